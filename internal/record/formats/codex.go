package formats

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/record"
	"github.com/supervisor/supervisor/internal/record/claudecode"
)

type rolloutLine struct {
	Timestamp jsondoc.Value `json:"timestamp"`
	Type      string        `json:"type"`
	Payload   jsondoc.Value `json:"payload"`
}

func isRolloutLine(v jsondoc.Value) bool {
	kinds := []string{"session_meta", "response_item", "event_msg", "turn_context"}
	return v.Get("payload").Exists() && slices.Contains(kinds, v.Get("type").Text())
}

func (f *file) readCodex(lines []jsondoc.Value) *talk {
	t := newTalk(codex)
	t.Homes = ownHome()
	f.readRollout(t, lines, nil)
	return t
}

// A rollout is what must be known of a whole file to read its lines.
type rollout struct {
	// tools has the tool of each call by its id, and agents the subagent that a call started.
	tools, agents map[string]string
	// hasUserEvents is set if events have the user's words. The items in their name include what Codex injects.
	hasUserEvents bool
	// runsScripts is set if the agent calls tools from scripts, so that only events show what ran.
	runsScripts bool
}

func survey(lines []jsondoc.Value) rollout {
	r := rollout{tools: map[string]string{}, agents: map[string]string{}}
	for _, line := range lines {
		payload := line.Get("payload")
		event := cmp.Or(payload.Get("item"), payload)
		switch kind := event.Get("type").Text(); {
		case kind == "user_message" || kind == "UserMessage":
			r.hasUserEvents = true
		case event.Get("agent_thread_id").Exists() && event.Get("kind").Is("started"):
			r.agents[cmp.Or(event.Get("event_id"), event.Get("id")).Text()] = event.Get("agent_thread_id").Text()
		case strings.HasSuffix(kind, "_call"):
			r.tools[event.Get("call_id").Text()] = event.Get("name").Text()
			r.runsScripts = r.runsScripts || kind == "custom_tool_call" && event.Get("name").Is("exec")
		}
	}
	return r
}

// readRollout leaves out the calls that a subagent's file has copied from those above it.
func (f *file) readRollout(t *talk, lines []jsondoc.Value, above []rollout) {
	r := survey(lines)
	var ownFrom float64
	t.each("record", lines, func(v jsondoc.Value) {
		line := decoded[rolloutLine](t, v)
		payload := line.Payload
		id := cmp.Or(payload.Get("call_id"), payload.Get("item", "id")).Text()
		t.at = timeOf(line.Timestamp)
		claudecode.AddHome(t.Homes, payload.Get("cwd").Text())
		ordinal, _ := v.Get("ordinal").Float()
		switch {
		case line.Type == "" || !payload.Exists():
			t.unseen("it is no line of a rollout")
		case line.Type == "session_meta":
			from, _ := payload.Get("subagent_history_start_ordinal").Float()
			ownFrom = max(ownFrom, from)
		case t.delegated && ordinal < ownFrom:
		case id != "" && slices.ContainsFunc(above, func(parent rollout) bool { return parent.tools[id] != "" }):
		case line.Type == "turn_context":
			t.model(payload.Get("model").Text())
		case line.Type == "event_msg":
			t.readCodexEvent(cmp.Or(payload.Get("item"), payload), r.runsScripts && r.tools[id] == "" &&
				payload.Get("type").Is("item_completed"))
			if agent := r.agents[id]; agent != "" && r.tools[id] == "" { // a script started it
				f.followRollout(t, agent, append(above, r))
			}
		case payload.Get("role").Is("user"):
			text := record.Flattened(payload.Get("content"))
			if !r.hasUserEvents && !strings.HasPrefix(text.Text(), "# AGENTS.md") && !strings.HasPrefix(text.Text(), "<") {
				t.user(text)
			}
		case line.Type == "response_item" || isItem(payload):
			// A result that is not JSON is the words of a failure.
			spawned, err := jsondoc.Parse(record.Flattened(payload.Get("output")).TextBytes())
			if r.tools[id] == "spawn_agent" && err == nil {
				f.followRollout(t, cmp.Or(r.agents[id], spawned.Get("agent_id").Text(), "SUBAGENT"), append(above, r))
			}
			t.read(payload)
		}
	})
}

// readCodexEvent adds the user's words, and the calls that a script made, under the names of the same direct calls.
func (t *talk) readCodexEvent(event jsondoc.Value, byScript bool) {
	ran := func(tool string, arguments, result jsondoc.Value) {
		code, _ := event.Get("exit_code").Float()
		status := event.Get("status")
		if byScript {
			t.delegate(func() {
				t.call("", tool, arguments)
				t.result("", result, code != 0 || status.Is("failed") || status.Is("declined"))
			})
		}
	}
	only := func(key string) jsondoc.Value {
		return jsondoc.Text(fmt.Sprintf(`{%q:%s}`, key, cmp.Or(event.Get(key), jsondoc.Text("")).Raw()))
	}
	switch event.Get("type").Text() {
	case "user_message":
		t.user(event.Get("message"))
	case "UserMessage":
		var texts []jsondoc.Value
		for _, part := range event.Get("content").Items() {
			if text := part.Get("text"); text.Exists() {
				texts = append(texts, text)
			}
		}
		t.user(texts...)
	case "CommandExecution":
		ran("exec_command", only("command"), event.Get("aggregated_output"))
	case "FileChange":
		ran("apply_patch", only("changes"), event.Get("stdout"))
	case "McpToolCall":
		ran("mcp__"+event.Get("server").Text()+"__"+event.Get("tool").Text(), event.Get("arguments"), event.Get("result"))
	case "Extension":
		ran(event.Get("kind").Text(), event, event.Get("results"))
	}
}

// followRollout reads a subagent's rollout, which is filed under the same day or another of that month.
func (f *file) followRollout(t *talk, agent string, above []rollout) {
	dir := filepath.Dir(f.name)
	pattern := "rollout-*" + filepath.Base(agent+".jsonl")
	path := filepath.Join(dir, pattern)
	if found, _ := fs.Glob(os.DirFS(dir), pattern); found != nil {
		path = filepath.Join(dir, found[0])
	} else if found, _ = fs.Glob(os.DirFS(filepath.Join(dir, "..")), "[0-3][0-9]/"+pattern); found != nil {
		path = filepath.Join(dir, "..", found[0])
	}
	part := f.follow(t, path)
	if part == nil {
		return
	}
	defer part.Close()
	var lines []jsondoc.Value
	s := newStream(path, part)
	for b, err := s.peek(); (b != 0 || err != nil) && t.err == nil; b, err = s.peek() {
		line, err := s.value()
		t.fail(err)
		lines = append(lines, line)
	}
	t.delegate(func() { f.readRollout(t, lines, above) })
}
