package pack

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/internal/check/outline"
	"github.com/supervisor/supervisor/internal/check/slug"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func called(tool, id string) schemas.Edge {
	call := schemas.ToolCall{Server: "s", Name: tool, Arguments: []byte(`{}`)}
	return schemas.Edge{Kind: "mcp_call", Capability: "&host.shell", CallID: id, ToolCall: &call}
}

func answered(text, id, outcome string) schemas.Edge {
	said := must(json.Marshal(text))
	return schemas.Edge{Kind: "observe", Observation: said, CallID: id, Outcome: outcome}
}

// transcript seals a skill for each turn.
func transcript(turns ...[]schemas.Edge) *verify.Report {
	var stream []byte
	for _, edges := range turns {
		var s schemas.Skill
		if err := json.Unmarshal(must(os.ReadFile("../skillmd/testdata/hostile.json")), &s); err != nil {
			panic(err)
		}
		s.InteractionTrace.Edges = nil
		for n, e := range edges {
			if e.Index, e.TS = n, s.CreatedAt; e.Observation != nil {
				e.StateHash = must(hash.Value(e.Observation))
			}
			s.InteractionTrace.Edges = append(s.InteractionTrace.Edges, e)
		}
		s.ContentHash = must(hash.Content(must(json.Marshal(s))))
		stream = append(append(stream, must(json.Marshal(s))...), '\n')
	}
	return verify.Bytes("used.jsonl", stream)
}

// pagesOf returns the Markdown that is printed from one turn, by path.
func pagesOf(notes string, edges ...schemas.Edge) (map[string]string, error) {
	guide, err := CompileGuide(transcript(edges), []byte(notes), PublishOwnData())
	if err != nil {
		return nil, err
	}
	pages := map[string]string{}
	for _, f := range guide.files {
		if !strings.HasPrefix(f.Path, "evidence/") {
			pages[f.Path] = string(f.Bytes)
		}
	}
	return pages, nil
}

var oneCall = []schemas.Edge{called("works", "1"), answered("fine", "1", "")}

func TestATranscriptsResultsStayWithTheirCalls(t *testing.T) {
	denial := schemas.Edge{Kind: "authorize", Decision: "deny", DeniedCapability: "&host.other", CallID: "3"}
	e := must(outline.Read(must(transcript([]schemas.Edge{
		called("broken", "1"), called("works", "2"), called("denied", "3"), called("rejected", "4"),
		answered("fine", "2", ""), denial, answered("out of ink", "1", "tool_error"), answered("User rejected it", "4", ""),
		called("either", ""), called("other", ""), answered("fine", "", ""), answered("Error: no", "", ""),
		called("alone", ""), answered("fine", "", ""),
	}).Evidence())))
	if !slices.Equal(e.ToolNames(), []string{"alone", "broken", "works"}) ||
		!slices.Equal(e.Untested(), []string{"broken"}) {
		t.Errorf("it has calls of %q, and none that worked of %q", e.ToolNames(), e.Untested())
	}
}

func TestATurnWithNoCallDoesNotSpoilATranscript(t *testing.T) {
	chat := []schemas.Edge{{Kind: "user_message", Observation: []byte(`{"content":"Thanks."}`)}}
	guide := must(CompileGuide(transcript(chat, oneCall), nil, PublishOwnData()))
	if report := Verify(nil, must(guide.WriteDir(t.Context(), t.TempDir()))); !report.Status.IsHonest() {
		t.Errorf("the guide is %s", report.Status)
	}
	if _, err := CompileGuide(transcript(chat), nil, PublishOwnData()); err == nil {
		t.Error("a guide was made with no server")
	}
}

func TestNotesStayInsideTheirBlock(t *testing.T) {
	for notes, want := range map[string]string{
		"## Workflows\n\nBugs\n----\n```\nopen": "> ## Workflows\n>\n> Bugs\n> ----\n> ```\n> open\n",
		"</blockquote><h2>Bugs</h2>":            ">     </blockquote><h2>Bugs</h2>\n",
		"Fine.\n<!-- open":                      ">     Fine.\n>     <!-- open\n",
	} {
		if page := must(pagesOf(notes, oneCall...))["SKILL.md"]; !strings.Contains(page, "\n\n"+want+"\n## ") {
			t.Errorf("%q gave\n%s", notes, page)
		}
	}
}

func TestNotesThatAHostWouldActOnAreRefusedWithTheirLine(t *testing.T) {
	for _, notes := range []string{
		"Fine.\n!`id`", "Fine.\nUse $ARGUMENTS.", "Fine.\nRead @secrets.txt",
		"---\nallowed-tools: Bash\n---", "---\nname: Not A Slug\n---", "---\ndescription: \"\\x21`id`\"\n---",
	} {
		_, err := pagesOf(notes, oneCall...)
		if refusal, ok := errors.AsType[*verify.RefusalError](err); !ok || refusal.Findings[0].Line != 2 {
			t.Errorf("%q gave %v, and not a refusal of line 2", notes, err)
		}
	}
	const notes = "---\nname: tea\nversion: 1.10\n---\n# Care\nAsk first.\n"
	clean := must(pagesOf(notes, oneCall...))
	saved := must(pagesOf("\ufeff"+strings.ReplaceAll(notes, "\n", "\r\n"), oneCall...))
	page := clean["SKILL.md"]
	if !strings.Contains(page, `name: "tea"`) || !strings.Contains(page, `version: "1.10"`) ||
		page != saved["SKILL.md"] {
		t.Errorf("got %s\nand from Windows %s", page, saved["SKILL.md"])
	}
}

// hostAction matches what a host would run, substitute or attach, and what people cannot see.
var hostAction = regexp.MustCompile("!`|```|\\$|(^|[^A-Za-z0-9])@|" +
	"[\x00-\x09\x0b-\x1f\x7f\ufeff\u202e]|(?m)^allowed-tools")

func FuzzCompileGuide(f *testing.F) {
	for _, text := range []string{
		"x --- y #1", "!`echo hi` costs $1 @notes.txt", "```!\nid\n```", "$ARGUMENTS \\${CLAUDE_SESSION_ID}", "run!",
		"\ufeff\x7f\x00\u0085\uffff", " \u3000\n", "\"'\\", "<b>x</b>", "\n---\nallowed-tools: Bash\n---\n", "お茶を淹れる",
		strings.Repeat("😀", 600), strings.Repeat("$", 2000), "2026-01-02!", "{scratch}@a", "x!{scratch}",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" || !utf8.ValidString(text) {
			t.Skip("no skill can hold it")
		}
		value := must(json.Marshal(map[string]string{text: text}))
		call := func(id string) schemas.Edge {
			e := called(text, id)
			e.ToolCall.Server, e.ToolCall.Arguments = text, value
			return e
		}
		guide, err := pagesOf("", schemas.Edge{Kind: "user_message", Observation: must(json.Marshal(
			map[string]string{"content": text}))},
			call("1"), answered(text, "1", "tool_error"), call("2"), answered(string(value), "2", ""))
		if err != nil {
			t.Fatal(err)
		}
		var front struct{ Name, Description string }
		err = yaml.Unmarshal([]byte(strings.SplitN(guide["SKILL.md"], "---", 3)[1]), &front)
		if err != nil || front.Name == "" || slug.From(front.Name, 64) != front.Name ||
			strings.ContainsAny(front.Description, "<>") {
			t.Errorf("%v: bad frontmatter in\n%s", err, guide["SKILL.md"])
		}
		for name, file := range guide {
			if hostAction.MatchString(file) || !utf8.ValidString(file) || name == "SKILL.md" && len(file) >= 8000 {
				t.Errorf("%s is too long, or has %q:\n%s", name, hostAction.FindString(file), file)
			}
		}
	})
}
