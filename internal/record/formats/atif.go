package formats

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/record"
)

type trajectory struct {
	ID        string `json:"trajectory_id"`
	SessionID string `json:"session_id"`
	Agent     struct {
		Model string        `json:"model_name"`
		Extra jsondoc.Value `json:"extra"`
	} `json:"agent"`
	Steps        []jsondoc.Value `json:"steps"`
	Continuation string          `json:"continued_trajectory_ref"`
	Subagents    []trajectory    `json:"subagent_trajectories"`
}

type atifStep struct {
	Source    string        `json:"source"`
	Timestamp jsondoc.Value `json:"timestamp"`
	Model     string        `json:"model_name"`
	Message   jsondoc.Value `json:"message"`
	IsCopied  bool          `json:"is_copied_context"`
	Calls     []struct {
		ID        string        `json:"tool_call_id"`
		Name      string        `json:"function_name"`
		Arguments jsondoc.Value `json:"arguments"`
	} `json:"tool_calls"`
	Observation struct {
		Results []atifResult `json:"results"`
	} `json:"observation"`
}

type atifResult struct {
	CallID    string        `json:"source_call_id"`
	Content   jsondoc.Value `json:"content"`
	Extra     jsondoc.Value `json:"extra"`
	Subagents []struct {
		ID        string `json:"trajectory_id"`
		SessionID string `json:"session_id"`
		Path      string `json:"trajectory_path"`
	} `json:"subagent_trajectory_ref"`
}

func (f *file) readATIF(v jsondoc.Value) *talk {
	t := newTalk(atif)
	root := decoded[trajectory](t, v)
	if index, _ := root.Agent.Extra.Get("continuation_index").Float(); index > 0 {
		t.unseen("it continues a trajectory that was not given")
	}
	f.readTrajectory(t, root, filepath.Dir(f.name))
	return t
}

func (f *file) readTrajectory(t *talk, run trajectory, dir string) {
	t.each("step", run.Steps, func(v jsondoc.Value) {
		step := decoded[atifStep](t, v)
		if step.IsCopied && (len(t.parts) > 0 || t.delegated) { // it was read where it was copied from
			return
		}
		t.at = timeOf(step.Timestamp)
		switch step.Source {
		case "system":
		case "user":
			t.readUser(message{Content: step.Message})
		case "agent":
			t.model(cmp.Or(step.Model, run.Agent.Model))
			t.nextMessage()
			t.readContent(step.Message, t.say)
		default:
			t.unseen("the source %q is unknown", step.Source)
		}
		for _, call := range step.Calls {
			t.call(call.ID, call.Name, call.Arguments)
		}
		for _, result := range step.Observation.Results {
			f.readSubagents(t, &run, result, dir)
		}
		t.readObservation(step)
	})
	for _, unclaimed := range run.Subagents {
		t.delegate(func() { f.readTrajectory(t, unclaimed, dir) })
	}
	if run.Continuation != "" {
		f.followTrajectory(t, dir, run.Continuation)
	}
}

func (t *talk) readObservation(step atifStep) {
	results := step.Observation.Results
	for n, r := range results {
		failed := r.Extra.Get("is_error").IsTrue() || r.Extra.Get("tool_result_is_error").IsTrue() ||
			!cmp.Or(r.Extra.Get("is_error"), r.Extra.Get("tool_result_is_error")).IsGiven() && t.isErrorObject(r.Content)
		switch {
		case r.CallID != "":
			t.result(r.CallID, r.Content, failed)
		case len(step.Calls) > 0:
			// The last result answers all calls that are left, as one screen of a terminal does.
			for more := len(t.open) > 0; more; more = len(t.open) > 0 && n == len(results)-1 {
				t.result("", r.Content, failed)
			}
		case step.Source == "agent" && len(r.Subagents) == 0:
			t.fail(record.ErrNoCall)
		}
	}
}

// readSubagents reads the trajectories that a result refers to, and takes those that are embedded out of run.
func (f *file) readSubagents(t *talk, run *trajectory, result atifResult, dir string) {
	for _, ref := range result.Subagents {
		n := slices.IndexFunc(run.Subagents, func(s trajectory) bool {
			return ref.ID != "" && s.ID == ref.ID || ref.ID == "" && ref.Path == "" && s.SessionID == ref.SessionID
		})
		switch name := "embedded:" + cmp.Or(ref.ID, ref.SessionID); {
		case n >= 0:
			embedded := run.Subagents[n]
			run.Subagents, t.parts = slices.Delete(run.Subagents, n, n+1), append(t.parts, name)
			t.delegate(func() { f.readTrajectory(t, embedded, dir) })
		case slices.Contains(t.parts, name) && ref.Path == "":
		case ref.Path != "":
			t.delegate(func() { f.followTrajectory(t, dir, ref.Path) })
		default:
			t.unseen("the trajectory of the subagent %q is missing", cmp.Or(ref.ID, ref.SessionID))
		}
	}
}

// followTrajectory looks only in and under dir, so that a submitted file cannot draw on the reader's own files.
func (f *file) followTrajectory(t *talk, dir, reference string) {
	if !filepath.IsLocal(reference) {
		reference = filepath.Base(reference)
	}
	path := filepath.Join(dir, reference)
	part := f.follow(t, path)
	if part == nil {
		return
	}
	defer part.Close()
	v, err := newStream(path, part).value()
	if t.fail(err); !v.Get("steps").Exists() {
		t.unseen("%s is no trajectory", path)
	}
	f.readTrajectory(t, decoded[trajectory](t, v), filepath.Dir(path))
}
