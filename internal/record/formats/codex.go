package formats

import (
	"cmp"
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
	f.readRollout(t, lines)
	return t
}

// readRollout takes the user's words from the events, as the items in their name include what Codex injects.
func (f *file) readRollout(t *talk, lines []jsondoc.Value) {
	hasEvents := slices.ContainsFunc(lines, func(v jsondoc.Value) bool {
		return v.Get("payload", "type").Is("user_message")
	})
	spawns := map[string]bool{}
	t.each("record", lines, func(v jsondoc.Value) {
		line := decoded[rolloutLine](t, v)
		payload := line.Payload
		t.at = timeOf(line.Timestamp)
		claudecode.AddHome(t.Homes, payload.Get("cwd").Text())
		switch {
		case line.Type == "" || !payload.Exists():
			t.unseen("it is no line of a rollout")
		case line.Type == "turn_context":
			t.model(payload.Get("model").Text())
		case line.Type == "event_msg":
			if payload.Get("type").Is("user_message") {
				t.user(payload.Get("message"))
			}
		case payload.Get("role").Is("user"):
			text := record.Flattened(payload.Get("content"))
			if !hasEvents && !strings.HasPrefix(text.Text(), "# AGENTS.md") && !strings.HasPrefix(text.Text(), "<") {
				t.user(text)
			}
		case line.Type == "response_item" || isItem(payload):
			id := payload.Get("call_id").Text()
			if spawns[id] {
				f.followRollout(t, payload.Get("output"))
			}
			spawns[id] = payload.Get("name").Is("spawn_agent")
			t.read(payload)
		}
	})
}

// followRollout reads the rollout of the subagent that a result names. It is filed under that day or another.
func (f *file) followRollout(t *talk, output jsondoc.Value) {
	spawned, err := jsondoc.Parse(output.TextBytes())
	if err != nil { // the words of a failure
		return
	}
	dir, suffix := filepath.Dir(f.name), cmp.Or(spawned.Get("agent_id").Text(), "SUBAGENT")+".jsonl"
	path := filepath.Join(dir, "rollout-*"+filepath.Base(suffix))
	days, _ := os.ReadDir(filepath.Join(dir, ".."))
	for _, day := range days {
		if found, _ := filepath.Glob(filepath.Join(dir, "..", day.Name(), filepath.Base(path))); found != nil {
			path = found[0]
			break
		}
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
	t.delegate(func() { f.readRollout(t, lines) })
}
