package formats

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestErrorsInJSON(t *testing.T) {
	t.Chdir(t.TempDir())
	const anthropic = `[{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f"}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":%s`
	heedsResult := map[string]bool{
		`[{"role":"assistant","tool_calls":[{"name":"f"}]},{"role":"tool","content":%s}]`:   true,
		`[{"type":"function_call","name":"f"},{"type":"function_call_output","output":%s}]`: true,
		`{"schema_version":"ATIF-v1","steps":[{"source":"agent","tool_calls":[{"function_name":"f"}],
		"observation":{"results":[{"content":%s}]}}]}`: true,
		anthropic + `}]}]`:                  true,
		anthropic + `,"is_error":false}]}]`: false,
	}
	for result, isError := range map[string]bool{
		` {"error":"locked"}`:                                 true,
		`{"error":{"code":4},"invoice":1,"by":"Ann"}`:         true,
		`{"invoice":1,"code":409,"error":"locked"}`:           true,
		`{"a":1,"b":2,"success":false}`:                       true,
		`{"content":[],"isError":true}`:                       true,
		`{"status":"error","invoice":1,"by":"Ann"}`:           true,
		`{"status":"failed","reason":"locked"}`:               true,
		`{"data":null,"errors":[{"message":"locked"}]}`:       true,
		`{"error":null,"errors":[]}`:                          false,
		`{"error":"","total":4}`:                              false,
		`{"ok":true,"error":"none"}`:                          false,
		`{"id":7,"status":"failed"}`:                          false,
		`{"id":7,"amount":5,"error":"declined"}`:              false,
		`{"valid":false,"error":"too long"}`:                  false,
		`{"level":"warn","error":"disk full"}`:                false,
		`{"last":{"error":"disk full"}}`:                      false,
		`{"error":"disk full"}` + "\n" + `{"error":"no net"}`: false,
		`The file holds {"error":"locked"}`:                   false,
	} {
		for form, heeds := range heedsResult {
			text := fmt.Appendf(nil, form, jsondoc.Quote(result))
			if err := os.WriteFile("in.json", text, 0o600); err != nil {
				t.Fatal(err)
			}
			story := told(t, "in.json")
			if !strings.Contains(story, "observe") || strings.Contains(story, "tool_error") != (isError && heeds) {
				t.Errorf("%s gives:\n%s", text, story)
			}
		}
	}
}
