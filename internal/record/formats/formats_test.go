package formats

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/verify"
)

// told retells what the arguments hold, a line for each edge, after checking that each conversation's skill verifies.
func told(t *testing.T, arguments ...string) string {
	t.Helper()
	var story strings.Builder
	for c, err := range Conversations(arguments, Options{}) {
		if err != nil {
			fmt.Fprintln(&story, "refused:", filepath.ToSlash(err.Error()))
			continue
		}
		skill, err := seal.Skill(c.Draft(seal.DefaultProfile))
		if report := verify.Bytes("skill.json", skill); err != nil || report.Status != verify.Verified {
			t.Errorf("%s: %v, %s", c.Place(), err, report.Status)
		}
		reward, _ := jsondoc.From(c.Reward)
		fmt.Fprintf(&story, "%s: task %q, trial %d, model %q, reward %s\n", c.Format, c.Task, c.Trial, c.Model, reward.Raw())
		for _, e := range c.Edges {
			observed, _ := jsondoc.Parse(e.Observation)
			line := fmt.Sprintf("%s %s %s", e.CallID, e.Outcome, e.Observation)
			if e.ToolCall != nil {
				line = fmt.Sprintf("%d %s %s %s", e.Message, e.CallID, e.ToolCall.Name, e.ToolCall.Arguments)
			} else if e.CallID == "" {
				line = fmt.Sprintf("%d %s", e.Message, observed.Get("content").Raw())
			}
			fmt.Fprintln(&story, " ", strings.Join(strings.Fields(e.TS+" "+e.Kind+" "+strings.TrimPrefix(line, "0 ")), " "))
		}
	}
	return story.String()
}

// Each archive has invented traces, and as its comment what they hold.
func TestInventedTraces(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar")
	if len(files) == 0 {
		t.Fatal("there are no archives")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			t.Chdir(t.TempDir())
			if err := txtar.Write(archive, "in"); err != nil {
				t.Fatal(err)
			}
			if got := told(t, "in"); got != string(archive.Comment) {
				t.Errorf("got:\n%s", got)
			}
		})
	}
}

func TestLogsThatInspectWrote(t *testing.T) {
	for _, file := range []string{"testdata/inspect.json.gz", "testdata/inspect.eval"} {
		story := told(t, file)
		for text, want := range map[string]int{
			`task "jars", trial 1, model "mockllm/model", reward 1`: 1,
			`task "jars", trial 2, model "mockllm/model", reward 1`: 1,
			`task "2", trial 2, model "mockllm/model", reward 0`:    1,
			`tool_error "There is no attic."`:                       4,
			`count {"shelf":"cellar"}`:                              4, // the subagent's
			`"jar jar `:                                             4, // an attachment
			" act ":                                                 12,
			"user_message":                                          4,
		} {
			if got := strings.Count(story, text); got != want {
				t.Errorf("%s has %q %d times, want %d", file, text, got, want)
			}
		}
	}
}

func TestSkillsThatMentionAnotherFormatAreReadOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.json", "b.json"} {
		if err := os.WriteFile(name, []byte(`[{"role":"user","content":"What is \"ATIF-v1\"?"}]`), 0o600); err != nil {
			t.Fatal(err)
		}
		for c := range Conversations([]string{name}, Options{}) {
			c.Task = name
			skill, _ := seal.Skill(c.Draft(seal.DefaultProfile))
			if err := os.WriteFile(name, skill, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	if story := told(t, "."); strings.Count(story, ownSkills) != 2 {
		t.Error(story)
	}
}
