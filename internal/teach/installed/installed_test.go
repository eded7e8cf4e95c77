package installed

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
	"github.com/supervisor/supervisor/schemas"
)

func TestALeadReadsTheWholeSkillAndNothingElse(t *testing.T) {
	dir, long := t.TempDir(), strings.Repeat("é \"quoted\"\n", 3000)
	err := os.CopyFS(dir, fstest.MapFS{
		"outside.txt":        {Data: []byte("private")},
		"skill/SKILL.md":     {Data: []byte("\uFEFF---\r\nname: saved-on-windows\r\n---\r\nText.\r\n")},
		"skill/docs/long.md": {Data: []byte(long)},
		"skill/logo.png":     {Data: []byte("\x89PNG\x00")},
		"skill/.git/config":  {Data: []byte("private")},
	})
	if err == nil {
		err = os.Symlink("../outside.txt", filepath.Join(dir, "skill", "link.txt"))
	}
	if err != nil {
		t.Fatal(err)
	}
	var warnings []string
	s, err := Load(filepath.Join(dir, "skill"), func(w string) { warnings = append(warnings, w) })
	if err != nil || s.Name != "saved-on-windows" || len(warnings) != 1 {
		t.Fatalf("got %+v, %v and the warnings %q", s, err, warnings)
	}
	// With no conversation behind it, a call that went on to the body would panic.
	request, talk := s.Lend(model.LeadRequest{Tools: []body.Tool{{Name: "read_skill_file"}}}, nil)
	if request.Tools[1].Name == request.Tools[0].Name {
		t.Fatal("the skill's tool hides the body's")
	}
	read := func(path string, page int) body.Result {
		arguments := fmt.Appendf(nil, `{"path":%q,"page":%d}`, path, page)
		result, err := talk.Call(t.Context(), body.Call{Tool: request.Tools[1].Name, Arguments: arguments})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	var whole strings.Builder
	for n := 1; read("./docs/long.md", n).Outcome == trace.OK; n++ {
		var page struct{ Text string }
		if err := json.Unmarshal([]byte(chat.QuoteResult(read("docs/long.md", n))), &page); err != nil {
			t.Fatal(err)
		}
		whole.WriteString(page.Text)
	}
	if whole.String() != long {
		t.Errorf("the pages have %d of %d bytes", whole.Len(), len(long))
	}
	outside := filepath.Join(dir, "outside.txt")
	for _, path := range []string{"../outside.txt", outside, "link.txt", ".git/config", "logo.png"} {
		if result := read(path, 1); result.Outcome == trace.OK {
			t.Errorf("%s gave %s", path, result.Observation)
		}
	}
}

func TestAGuidesEvidenceGivesItsScenariosAway(t *testing.T) {
	s, err := Load("../../../examples/guide/memory-server", func(w string) { t.Error(w) })
	if err != nil {
		t.Fatal(err)
	}
	leaks := s.Leaks([]schemas.Scenario{
		{ID: "same", Goal: "The project ${made.entities[0].name} was cancelled.\nForget it, and keep everything else."},
		{ID: "new", Goal: "Delete Scanner."},
	})
	if len(leaks) != 1 || !strings.Contains(leaks[0], "evidence/runs.jsonl holds the scenario same") {
		t.Errorf("got %q", leaks)
	}
}
