package formats

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/record"
	"github.com/supervisor/supervisor/internal/record/claudecode"
	"github.com/supervisor/supervisor/internal/redact"
)

// isTranscript reports whether a line at the start of a file is Claude Code's. The line may be cut short.
func isTranscript(head []byte) bool {
	const mostLines = 20
	for _, line := range bytes.SplitN(head, []byte("\n"), mostLines) {
		members := json.NewDecoder(bytes.NewReader(line))
		if opening, _ := members.Token(); opening != json.Delim('{') {
			continue
		}
		var kind string
		var value json.RawMessage
		for key, err := members.Token(); err == nil && key != json.Delim('}'); key, err = members.Token() {
			switch {
			case key == "parentUuid", key == "leafUuid", key == "isSidechain":
				return true
			case key == "message" && (kind == `"user"` || kind == `"assistant"`):
				return true
			}
			if members.Decode(&value) != nil {
				break
			}
			if key == "type" {
				kind = string(value)
			}
		}
		if kind == `"file-history-snapshot"` || kind == `"queue-operation"` ||
			(kind == `"user"` || kind == `"assistant"`) && bytes.Contains(line, []byte(`"message"`)) {
			return true
		}
	}
	return false
}

// ownHome starts the homes of a session, which is most often read where it ran.
func ownHome() *redact.Homes {
	homes := new(redact.Homes)
	own, _ := os.UserHomeDir() // with none, the session may still show its own
	homes.Add(own)
	return homes
}

func (f *file) readTranscript(src io.Reader) error {
	switch {
	case f.Transcript != nil && f.partsOnly:
		return nil
	case f.Transcript != nil:
		f.results++
		return f.Transcript(f.name, src)
	}
	t := newTalk(claudeCode)
	t.Homes = ownHome()
	f.readSession(t, f.name, src)
	// No call names the subagents that a workflow or a command starts.
	_ = filepath.WalkDir(f.subagentsDir(), func(path string, _ fs.DirEntry, _ error) error {
		if name := filepath.Base(path); strings.HasPrefix(name, "agent-") && strings.HasSuffix(name, ".jsonl") {
			f.followSession(t, path)
		}
		return nil
	})
	if t.Edges = t.log.Edges(); t.Edges == nil && t.err == nil {
		return nil
	}
	return f.emit(t, 0)
}

// readSession adds a transcript's events, with each subagent's work before the result that reports it.
func (f *file) readSession(t *talk, name string, src io.Reader) {
	session, err := claudecode.ReadWhole(name, src, t.Homes)
	if t.fail(err); err != nil {
		return
	}
	messages := map[int]int{} // a subagent's file counts its own
	numbered := func(message int) int {
		if messages[message] == 0 {
			t.message++
			messages[message] = t.message
		}
		return messages[message]
	}
	spawns := map[string]record.Call{}
	for _, event := range session.Events {
		switch e := event.(type) {
		case record.Prompt, record.UserText:
			if t.delegated {
				continue
			}
		case record.AssistantText:
			e.Message = numbered(e.Message)
			event = e
		case record.Call:
			e.Message = numbered(e.Message)
			if event = e; e.Capability == "&agent.spawn" {
				spawns[e.ID] = e
			}
		case record.Result:
			id := session.Agents[e.CallID]
			if call, isSpawn := spawns[e.CallID]; (isSpawn || id != "") && !session.HasSubagents {
				f.readSubagent(t, call, id, neverRan(e))
			}
			delete(spawns, e.CallID)
		}
		t.add(event)
	}
	for _, event := range session.Events {
		if call, isCall := event.(record.Call); isCall && spawns[call.ID].Tool != "" && !session.HasSubagents {
			f.readSubagent(t, call, "", false)
		}
	}
}

// neverRan reports whether a call was stopped before it began, and was not cut short.
func neverRan(r record.Result) bool {
	return r.Fate != record.Worked && !bytes.Contains(r.Content, []byte("interrupted")) &&
		(r.Fate == record.Refused || bytes.Contains(r.Content, []byte("<tool_use_error>")) ||
			bytes.Contains(r.Content, []byte("Agent type")))
}

// readSubagent finds a subagent's file by its id or, if the call ended without one, by the prompt that it was given.
func (f *file) readSubagent(t *talk, call record.Call, id string, neverRan bool) {
	dir := f.subagentsDir()
	if info, err := os.Stat(dir); err != nil || !info.IsDir() { // older versions keep them beside the session
		dir = filepath.Dir(f.name)
	}
	path := filepath.Join(dir, filepath.Base("agent-"+id+".jsonl"))
	if id == "" {
		if path = givenPrompt(t, dir, call); path == "" {
			if !neverRan {
				t.unseen("the subagent of the call %q has no file in %s", call.ID, dir)
			}
			return
		}
	}
	f.followSession(t, path)
}

func (f *file) subagentsDir() string {
	return filepath.Join(strings.TrimSuffix(f.name, ".jsonl"), "subagents")
}

func (f *file) followSession(t *talk, path string) {
	if part := f.follow(t, path); part != nil {
		defer part.Close()
		if !strings.HasPrefix(filepath.Base(path), "agent-acompact") { // which copies the session to summarise it
			t.delegate(func() { f.readSession(t, path, part) })
		}
	}
}

// givenPrompt returns a subagent's file, not yet read, that opens with a call's prompt. It is "" if there is none.
func givenPrompt(t *talk, dir string, call record.Call) string {
	var arguments struct {
		Prompt string `json:"prompt"`
	}
	if json.Unmarshal(call.Arguments, &arguments) != nil || arguments.Prompt == "" {
		return ""
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		isSubagents := strings.HasPrefix(entry.Name(), "agent-") && entry.Type().IsRegular()
		if !isSubagents || slices.Contains(t.parts, identity(path)) {
			continue
		}
		if part, err := os.Open(path); err == nil {
			first, _ := newStream(path, part).value()
			_ = part.Close()
			if record.Flattened(first.Get("message", "content")).Is(arguments.Prompt) {
				return path
			}
		}
	}
	return ""
}
