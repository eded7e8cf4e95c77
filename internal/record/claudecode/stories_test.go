package claudecode

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/record"
	"github.com/supervisor/supervisor/schemas"
)

// line writes a record. Its link is "ID<PARENT", "ID<" for a root, or "" for a record with no uuid.
func line(link, members string) string {
	if id, parent, isLinked := strings.Cut(link, "<"); isLinked {
		members += fmt.Sprintf(`,"uuid":%q,"parentUuid":%s`, id, strings.Replace(`"`+parent+`"`, `""`, "null", 1))
	}
	return "{" + members + "}\n"
}

func with(members, lines string) string { return strings.ReplaceAll(lines, "}\n", ","+members+"}\n") }

func ask(link, text string) string {
	return line(link, fmt.Sprintf(`"type":"user","message":{"content":%q}`, text))
}

func say(link, text string) string {
	return line(link, fmt.Sprintf(`"type":"assistant","message":{"content":%q}`, text))
}

func call(link, message, id string) string {
	return line(link, fmt.Sprintf(
		`"type":"assistant","message":{"id":%q,"content":[{"type":"tool_use","id":%q,"name":"Bash"}]}`, message, id))
}

func result(link, id, errorText string) string {
	return line(link, fmt.Sprintf(
		`"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,"is_error":%t,"content":%q}]}`,
		id, errorText != "", errorText))
}

func queue(link, text string) string {
	return line(link, fmt.Sprintf(`"type":"attachment","attachment":{"type":"queued_command","prompt":%q}`, text))
}

func TestWhatATranscriptTells(t *testing.T) {
	const (
		no       = "The user doesn't want to proceed with this tool use."
		boundary = `"type":"system","subtype":"compact_boundary"`
		command  = "<command-name>/sort</command-name>\n<command-args>by year</command-args>"
	)
	start := ask("1<", "go") + say("2<1", "ok")
	for name, c := range map[string]struct{ transcript, want string }{
		"results on side branches": {
			start + call("3<2", "m", "a") + call("4<3", "m", "b") + result("5<4", "b", "") + result("6<3", "a", "") +
				say("7<6", "done"),
			"go ok act:a act:b observe:b observe:a done",
		},
		"a failure that quotes a refusal": {
			start + call("3<2", "m", "a") + result("4<3", "a", "Exit code 1\n"+no), "go ok act:a tool_error:a",
		},
		"refused twice, then allowed": {
			start + call("", "", "a") + result("", "a", no) + call("", "", "b") + call("", "", "c") +
				result("", "b", "Permission to use Bash with command rm has been denied.") + result("", "c", ""),
			"go ok act:a deny:a deny:b allow: act:c observe:c",
		},
		"an id used again": {
			start + call("3<2", "m", "a") + result("4<3", "a", "") + call("5<4", "n", "a") + result("6<5", "a", "bad"),
			"go ok act:a observe:a act:a tool_error:a",
		},
		"no result": {start + call("3<2", "m", "a") + ask("4<3", "stop"), "go ok act:a protocol_error:a | stop"},
		"typed during a call": {
			start + call("3<2", "m", "a") + queue("", "wait") + result("4<3", "a", no) + queue("5<4", "also"),
			"go ok act:a deny:a wait also",
		},
		"rewound": {
			start + ask("3<2", "red") + call("4<3", "m", "a") + queue("", "dark") + ask("5<2", "blue") +
				result("6<4", "a", ""),
			"go ok | blue",
		},
		"rewound to the start": {start + ask("3<", "again") + say("4<3", "yes"), "again yes"},
		"a reply tried again":  {start + say("3<1", "better"), "go better"},
		"compacted, with repeats": {
			start + ask("3<2", "more") + line("4<", boundary+`,"logicalParentUuid":"3"`) +
				with(`"isCompactSummary":true`, ask("5<4", "summary")) + start + ask("6<2", "last"),
			"go ok | more | last",
		},
		"compacted, with no link": {start + line("3<", boundary) + ask("4<3", "more"), "go ok | more"},
		"written twice":           {strings.Repeat(start+ask("3<2", "red")+ask("4<2", "blue"), 2), "go ok | blue"},
		"a lost parent":           {start + "{cut\n" + ask("4<3", "more"), "go ok | more"},
		"a late parent": {
			start + say("4<3", "b") + line("3<2", `"type":"system"`) + ask("5<4", "c"), "go ok b | c",
		},
		"a loop":       {ask("1<2", "go") + say("2<1", "ok"), "go ok"},
		"two sessions": {start + with(`"sessionId":"s"`, ask("3<", "other")), "go ok | other"},
		"slash commands": {
			start + ask("", command) + with(`"isMeta":true`, ask("", "Sort them")) + say("", "sorted") +
				ask("", "<command-name>/cost</command-name>") + ask("", "<local-command-stdout>0</local-command-stdout>") +
				say("", "more"),
			"go ok | /sort by year sorted more",
		},
		"not the user's": {
			start + with(`"teamName":"t"`, ask("", "mate")) + ask("", "<tick>10:00</tick>") +
				queue("", "<task-notification>x</task-notification>") + with(`"origin":{"kind":"peer"}`, ask("", "peer")),
			"go ok",
		},
		"a subagent's file":    {with(`"isSidechain":true`, start), "go ok"},
		"a subagent's records": {with(`"isSidechain":true`, ask("8<", "sub")) + start, "go ok"},
	} {
		t.Run(name, func(t *testing.T) {
			skills, tally := recorded(t, []byte(c.transcript), schemas.ProfilePII)
			piped := NewReader("t.jsonl", io.MultiReader(strings.NewReader(c.transcript)))
			defer piped.Close()
			for turn, err := range record.Turns(piped) {
				must(turn, err)
			}
			if fmt.Sprint(piped.Tally) != fmt.Sprint(tally) {
				t.Errorf("a pipe gives %v, and a file %v", piped.Tally, tally)
			}
			var told []string
			for _, skill := range skills {
				for _, e := range skill.Get("interaction_trace", "edges").Items() {
					what := cmp.Or(e.Get("decision").Text(), e.Get("outcome").Text(), e.Get("kind").Text())
					told = append(told, cmp.Or(e.Get("observation", "content").Text(), what+":"+e.Get("call_id").Text()))
				}
				told = append(told, "|")
			}
			if got := strings.Join(told[:len(told)-1], " "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
