package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/record"
)

// A sweRun is a .traj file. Its trajectory has each step once, and its history what the model was shown.
type sweRun struct {
	History    []jsondoc.Value `json:"history"`
	Trajectory []sweStep       `json:"trajectory"`
	// ReplayConfig is an object, or JSON in a string.
	ReplayConfig jsondoc.Value   `json:"replay_config"`
	Attempts     []jsondoc.Value `json:"attempts"`
}

type sweStep struct {
	Action      string        `json:"action"`
	Thought     jsondoc.Value `json:"thought"`
	Observation jsondoc.Value `json:"observation"`
}

func readSWE(v jsondoc.Value) *talk {
	t := newTalk(sweAgent)
	run := decoded[sweRun](t, v)
	config := run.ReplayConfig
	if config.Kind() == jsondoc.String {
		config, _ = jsondoc.Parse(config.TextBytes()) // it only names the model
	}
	t.Model = config.Get("agent", "model", "name").Text()
	if len(run.Attempts) == 0 {
		t.readAttempt(run)
	}
	for _, attempt := range run.Attempts {
		t.readAttempt(decoded[sweRun](t, attempt))
	}
	return t
}

func (t *talk) readAttempt(run sweRun) {
	steps := slices.DeleteFunc(run.Trajectory, func(s sweStep) bool { return strings.TrimSpace(s.Action) == "" })
	actions, started := 0, false
	t.each("message", run.History, func(m jsondoc.Value) {
		switch role := m.Get("role"); {
		case m.Get("is_demo").IsTrue():
		case role.Is("assistant"):
			started = true
			action := strings.TrimSpace(m.Get("action").Text())
			if action != "" || m.Get("tool_calls").Len() > 0 {
				actions++
			}
			if m.Get("tool_calls").Len() > 0 {
				t.read(m)
			} else {
				t.readStep(cmp.Or(m.Get("thought"), record.Flattened(m.Get("content"))), action)
			}
		case !started || role.Is("tool") && len(t.open) > 0:
			t.read(m)
		case len(t.open) > 0: // after the task, nothing in the user's name is the user's
			t.result("", m.Get("content"), false)
		case actions == 0 && len(steps) == 0 && !role.Is("system"):
			t.fail(record.ErrNoCall)
		}
	})
	// The history may stop before the last step's output, or before steps that the harness took.
	if len(t.open) == 1 && actions > 0 && actions <= len(steps) {
		t.result("", steps[actions-1].Observation, false)
	}
	for _, step := range steps[min(actions, len(steps)):] {
		t.readStep(step.Thought, strings.TrimSpace(step.Action))
		t.result("", step.Observation, false)
	}
}

func (t *talk) readStep(thought jsondoc.Value, action string) {
	t.nextMessage()
	if t.say(thought); action != "" {
		t.command(action)
	}
}

var (
	miniCommand = lazy.Regexp("(?s)```(?:mswea_bash_command|bash)\\s*\n(.*?)\n```|" +
		"<(?:mswea_bash_command|bash_code)>(.*?)</(?:mswea_bash_command|bash_code)>")
	miniExit = lazy.Regexp(`^\s*(?s:<exception>.*?</exception>\s*)?(?:<returncode>|\{\s*"returncode": )(-?\d+)`)
)

// isMinis reports whether a message shows that its list is mini-swe-agent's.
func isMinis(m jsondoc.Value) bool {
	return m.Get("extra", "actions").Exists() ||
		m.Get("role").Is("user") && miniExit().Match(record.Flattened(m.Get("content")).TextBytes())
}

func readMini(wrapper jsondoc.Value, list []jsondoc.Value) *talk {
	t := newTalk(miniSWEAgent)
	t.Task, t.Model = wrapper.Get("instance_id").Text(), wrapper.Get("info", "config", "model", "model_name").Text()
	started, hasResult, hasOtherReply := false, false, false
	t.each("message", list, func(m jsondoc.Value) {
		role, content := m.Get("role"), record.Flattened(cmp.Or(m.Get("content"), m.Get("output")))
		exit := miniExit().FindSubmatch(content.TextBytes())
		code, _ := m.Get("extra", "returncode").Float()
		interrupt := m.Get("extra", "interrupt_type")
		switch {
		case role.Is("assistant") || m.Get("object").Is("response"):
			started = true
			t.readMiniReply(m, content)
		case !started && exit == nil:
			t.read(m)
		case len(t.open) > 0 || exit != nil:
			hasResult = true
			id := nameOf(cmp.Or(m.Get("tool_call_id"), m.Get("call_id")))
			t.result(id, content, code != 0 || exit != nil && string(exit[1]) != "0" || interrupt.Is("UserRejection"))
		case interrupt.Is("UserNewTask") || interrupt.Is("UserInterruption"):
			t.user(content)
		case role.Is("tool") || isItem(m):
			t.fail(record.ErrNoCall)
		case role.Is("user"): // a complaint about the reply's form, or why the run ended
			hasOtherReply = true
		}
	})
	if hasOtherReply && !hasResult {
		t.unseen("the agent is answered, but wrote no command in a known form")
	}
	return t
}

// readMiniReply takes the commands that version 2 lists. Version 1 runs a message's command if it has exactly one.
func (t *talk) readMiniReply(m, content jsondoc.Value) {
	if !m.Get("role").Exists() || m.Get("tool_calls").Len() > 0 {
		t.read(m)
		return
	}
	t.nextMessage()
	t.say(jsondoc.Text(strings.TrimSpace(miniCommand().ReplaceAllString(content.Text(), ""))))
	actions := m.Get("extra", "actions")
	for _, action := range actions.Items() {
		t.command(cmp.Or(action.Get("command").Text(), action.Text()))
	}
	if written := miniCommand().FindAllStringSubmatch(content.Text(), 2); !actions.Exists() && len(written) == 1 {
		t.command(strings.TrimSpace(written[0][1] + written[0][2]))
	}
}
