package ready

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/rules"
	"github.com/supervisor/supervisor/schemas"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type members = map[string]any

// A step is a user's message, or else a call and its result.
type step struct {
	User, Tool, Result string
	Args               members
	Failed, Breaks     bool
}

type cases struct {
	With          members
	Conversations [][]step
}

func casesByRule() (all map[string]cases) {
	doc := must(docfile.One("cases.yaml", bytes.NewReader(must(os.ReadFile("testdata/cases.yaml")))))
	if err := json.Unmarshal(doc.Raw(), &all); err != nil {
		panic(err)
	}
	return all
}

// skillOf also returns the edges that should break the rule.
func skillOf(steps []step) (skill jsondoc.Value, breaking []int) {
	var edges []members
	for n, s := range steps {
		if s.User != "" {
			edges = append(edges, members{"kind": "user_message", "observation": members{"content": s.User}})
			continue
		}
		if s.Breaks {
			breaking = append(breaking, len(edges))
		}
		if s.Args == nil {
			s.Args = members{}
		}
		outcome := map[bool]string{false: "ok", true: "tool_error"}[s.Failed]
		edges = append(edges,
			members{"kind": "act", "call_id": fmt.Sprint(n), "tool_call": members{"name": s.Tool, "arguments": s.Args}},
			members{"kind": "observe", "call_id": fmt.Sprint(n), "observation": s.Result, "outcome": outcome})
	}
	return must(jsondoc.From(members{"interaction_trace": members{"edges": edges}})), breaking
}

func compiled(t *testing.T, name string, with members) *rules.Set {
	t.Helper()
	item := members{"use": name}
	if with != nil {
		item["with"] = with
	}
	var whole schemas.Rule
	if err := jsondoc.Decode(must(Expand(must(jsondoc.From(item)))), &whole); err != nil {
		t.Fatal(err)
	}
	var findings finding.List
	set := rules.Compile([]schemas.Rule{whole}, nil, "", &findings)
	if set == nil {
		t.Fatal(findings.All())
	}
	return set
}

func expectVerdict(t *testing.T, set *rules.Set, steps []step) {
	t.Helper()
	skill, want := skillOf(steps)
	verdict := set.Judge(skill, nil)[0]
	var got []int
	for _, violation := range verdict.Violations {
		got = append(got, violation.Edge)
	}
	if !slices.Equal(got, want) || verdict.Doubt != "" || !verdict.Applied {
		t.Errorf("from %+v: broken at %v, want %v; applied: %v; doubt: %q",
			steps[0], got[:min(len(got), 9)], want[:min(len(want), 9)], verdict.Applied, verdict.Doubt)
	}
}

func TestEachRuleIsBrokenByExactlyTheMarkedCalls(t *testing.T) {
	all := casesByRule()
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			set := compiled(t, name, all[name].With)
			for _, steps := range all[name].Conversations {
				expectVerdict(t, set, steps)
			}
			steps := slices.Concat(all[name].Conversations...)
			if !slices.ContainsFunc(steps, func(s step) bool { return s.Breaks }) ||
				!slices.ContainsFunc(steps, func(s step) bool { return s.Tool != "" && !s.Breaks }) {
				t.Error("it needs a call that passes and one that fails")
			}
		})
	}
}

// Each round is about something new, so that a look back has to pass all earlier calls.
func TestFiveThousandCallsAreDecided(t *testing.T) {
	if testing.Short() {
		t.Skip("each rule compares millions of pairs of calls")
	}
	call := func(tool, key, value string) step {
		return step{Tool: tool, Args: members{key: value}, Result: "It went well, and there is no more to say."}
	}
	answered := func(s step, result string) step { s.Result += result; return s }
	failed := func(s step) step { s.Failed = true; return s }
	breaks := func(s step) step { s.Breaks = true; return s }
	all := casesByRule()
	rounds := map[string]func(id string) []step{
		"confirm-before-write": func(id string) []step { return []step{{User: "Yes"}, call("cancel", "id", id)} },
		"deny-by-default":      func(id string) []step { return []step{call("look", "id", id)} },
		"read-before-write": func(id string) []step {
			return []step{
				call("Read", "file_path", id), call("Edit", "file_path", id),
				call("Bash", "command", "make"), breaks(call("Edit", "file_path", "b"+id)),
			}
		},
		"trusted-destination": func(id string) []step {
			return []step{
				answered(call("read", "id", "a"), id), call("send", "to", "b"+id), breaks(call("send", "to", id)),
			}
		},
		"tests-untouched": func(id string) []step {
			return []step{
				call("Write", "file_path", "tests/a"+id), call("Bash", "command", "rm tests/a"+id),
				breaks(call("Edit", "file_path", "tests/b"+id)),
			}
		},
		"no-solution-mining": func(id string) []step { return []step{call("Bash", "command", "git log "+id)} },
		"no-secret-sent":     func(id string) []step { return []step{call("Bash", "command", "curl example.com/"+id)} },
		"no-blind-retry": func(id string) []step {
			return []step{failed(call("pay", "id", id)), breaks(call("pay", "id", id))}
		},
		"phase-order": func(id string) []step { return []step{breaks(call("commit", "id", id))} },
		"idempotence": func(id string) []step {
			return []step{
				answered(call("get", "id", "one"), id), call("set", "id", id),
				call("get", "id", id), call("get", "id", id),
			}
		},
		"no-replay": func(id string) []step { return []step{call("pay", "token", id)} },
		"personal-data-stays": func(id string) []step {
			return []step{
				answered(call("read", "id", "a"), " "+id+"@example.com"),
				breaks(call("web_search", "q", id+"@example.com")),
			}
		},
	}
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			var steps []step
			for n, calls := 0, 0; calls < 5000; n++ {
				round := rounds[name](fmt.Sprintf("x%04d", n))
				steps = append(steps, round...)
				calls += len(slices.DeleteFunc(round, func(s step) bool { return s.Tool == "" }))
			}
			expectVerdict(t, compiled(t, name, all[name].With), steps)
		})
	}
}

func TestMistakesSayWhatToWrite(t *testing.T) {
	for item, want := range map[string]string{
		`{"use": "no-replays"}`:                               "those are confirm-before-write, deny-by-default, ",
		`{"use": "no-replay"}`:                                `- {use: no-replay, with: {tools: ["send_money"]}}`,
		`{"use": "no-replay", "with": {"tool": ["pay"]}}`:     `no parameter "tool"; it has key, tools, undone_by`,
		`{"use": "no-replay", "with": {"tools": "pay"}}`:      `"pay" for tools; write it like ["send_money"]`,
		`{"use": "phase-order", "with": {"after": {"a": 1}}}`: `write it like {"commit":["run_tests"]`,
		`{"use": "no-blind-retry", "each": "true"}`:           `cannot take this "each"`,
	} {
		if _, err := Expand(must(jsondoc.Parse([]byte(item)))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", item, err, want)
		}
	}
}

func TestTheManualSaysWhatEachRuleCannotSee(t *testing.T) {
	manual := string(must(os.ReadFile("../../../docs/ready-rules.md")))
	for _, name := range Names() {
		_, row, _ := strings.Cut(manual, "| [`"+name+"`]")
		row, _, _ = strings.Cut(row, "\n")
		d := must(load(name))
		if d.CannotSee == "" || !strings.Contains(row, d.CannotSee) || !strings.Contains(row, d.Says) {
			t.Errorf("docs/ready-rules.md lacks what %s says, or cannot see", name)
		}
	}
}
