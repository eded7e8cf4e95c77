package skillmd_test

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/skillmd"
	"github.com/supervisor/supervisor/verify"
)

func guideOf(notes string, edges ...schemas.Edge) (*skillmd.Guide, error) {
	return skillmd.CompileGuide(verify.Bytes("used.jsonl", sealed("a", "A", edges...)), []byte(notes))
}

func TestAGuidesStepsAreTheCallsThatWorked(t *testing.T) {
	refusal := schemas.Edge{Kind: "authorize", Decision: "deny", DeniedCapability: "&host.other", CallID: "3"}
	guide := must(guideOf("", called("broken", "1"), called("works", "2"), called("refused", "3"),
		answered("fine", "2", ""), refusal, answered("out of ink", "1", "tool_error")))
	page := string(guide.Files["SKILL.md"])
	steps := regexp.MustCompile("(?m)^\\d+\\. `\\w+").FindAllString(page, -1)
	if !slices.Equal(steps, []string{"1. `works"}) || !strings.Contains(page, "Untested: `broken`") {
		t.Errorf("got %s", page)
	}
}

func TestNotesThatAHostWouldActOnAreRefusedWithTheirLine(t *testing.T) {
	work := []schemas.Edge{called("works", "1"), answered("fine", "1", "")}
	for _, notes := range []string{
		"Fine.\n!`id`", "Fine.\nUse $ARGUMENTS.", "Fine.\nRead @secrets.txt", "Fine.\n```\nopen",
		"---\nallowed-tools: Bash\n---", "---\nname: Not A Slug\n---", "---\ndescription: \"\\x21`id`\"\n---",
	} {
		_, err := guideOf(notes, work...)
		if refusal, ok := errors.AsType[*verify.RefusalError](err); !ok || refusal.Findings[0].Line != 2 {
			t.Errorf("%q gave %v, and not a refusal of line 2", notes, err)
		}
	}
	const notes = "---\nname: tea\nversion: 1.10\n---\n# Care\nAsk first.\n"
	clean := must(guideOf(notes, work...))
	saved := must(guideOf("\ufeff"+strings.ReplaceAll(notes, "\n", "\r\n"), work...))
	page := string(clean.Files["SKILL.md"])
	if clean.Name != "tea" || !strings.Contains(page, `version: "1.10"`) || page != string(saved.Files["SKILL.md"]) {
		t.Errorf("got %s\nand from Windows %s", page, saved.Files["SKILL.md"])
	}
}

// hostAction is [active] without tags, since a guide's own placeholders look like them.
var hostAction = regexp.MustCompile("!`|```|\\$|(^|[^A-Za-z0-9])@|" +
	"[\x00-\x09\x0b-\x1f\x7f\ufeff\u202e]|(?m)^allowed-tools")

func FuzzCompileGuide(f *testing.F) {
	for _, text := range append(awkwardTexts, "2026-01-02!", "{scratch}@a", "x!{scratch}") {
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
		guide, err := guideOf("", schemas.Edge{Kind: "user_message", Observation: must(json.Marshal(
			map[string]string{"content": text}))},
			call("1"), answered(text, "1", "tool_error"), call("2"), answered(string(value), "2", ""))
		if err != nil {
			t.Fatal(err)
		}
		var front struct{ Name, Description string }
		err = yaml.Unmarshal([]byte(strings.SplitN(string(guide.Files["SKILL.md"]), "---", 3)[1]), &front)
		if err != nil || !validName.MatchString(front.Name) || strings.ContainsAny(front.Description, "<>") {
			t.Errorf("%v: bad frontmatter in\n%s", err, guide.Files["SKILL.md"])
		}
		for name, file := range guide.Files {
			if hostAction.Match(file) || !utf8.Valid(file) || name == "SKILL.md" && len(file) >= 4000 {
				t.Errorf("%s is too long, or has %q:\n%s", name, hostAction.Find(file), file)
			}
		}
	})
}
