package schemas_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/schemas"
)

const charter = `{
	"charter_id": "replay", "spec_version": "0.1", "model": "builtin",
	"invariant_ref":
		{"table_uri": "https://example.test/table", "invariant_id": "replay_fidelity", "family": "embodiment"},
	"manifestation_space": [{"dimension": "turn_count", "values": ["single", "short"]}],
	"budget": {"max_skills": 2}, "rubric": {"min_passing_gates": 6}
}`

func Example() {
	kind, violations, _ := schemas.Validate([]byte(strings.Replace(charter, "max_skills", "max_skils", 1)))
	for _, v := range violations {
		fmt.Println(kind, v.Pointer, v.Message)
	}
	// Output:
	// charter /budget the required field "max_skills" is missing
	// charter /budget/max_skils unknown field "max_skils"; did you mean "max_skills"?
}

func TestValidCharterFitsItsSchema(t *testing.T) {
	extended := strings.Replace(charter, `"model"`, `"rng_seed": 7, "school_ref": "s", "faculty": {"lead": "builtin"},
		"manifestation_excludes": [{"turn_count": "short"}], "mcp_targets": [{"server_id": "notes"}], "model"`, 1)
	for _, document := range []string{charter, extended} {
		if kind, violations, err := schemas.Validate([]byte(document)); kind != schemas.KindCharter ||
			violations != nil || err != nil {
			t.Errorf("got %q, %v, %v", kind, violations, err)
		}
	}
}

func TestInvalidCharterGetsAClearError(t *testing.T) {
	for _, c := range []struct{ old, new, pointer, message string }{
		{`"model": "builtin",`, ``, "", `the required field "model" is missing`},
		{`"charter_id": "replay",`, ``, "", `the required field "charter_id" is missing`},
		{`, "family": "embodiment"`, ``, "/invariant_ref", `the required field "family" is missing`},
		{`"model"`, `"Body": "host", "model"`, "/Body", `unknown field "Body"; did you mean "body"?`},
		{`"model"`, `"body": "robot", "model"`, "/body", `"robot" is not one of ["simulator","browser","host"]`},
		{`"0.1"`, `0.1`, "/spec_version", `the number 0.1 must be the text "0.1", in quotes`},
		{`"short"`, `2`, "/manifestation_space/0/values/1", "expected text, found a number; put it in quotes"},
		{`["single", "short"]`, `[]`, "/manifestation_space/0/values", "must not be empty"},
		{`"max_skills": 2`, `"max_skills": 0`, "/budget/max_skills", "0 is below the minimum of 1"},
		{`"max_skills": 2`, `"max_skills": 1.5`, "/budget/max_skills", "expected integer, found number"},
		{`: 6`, `: 10`, "/rubric/min_passing_gates", "10 is above the maximum of 9"},
		{`: 6`, `: 6, "required_capabilities": [""` + strings.Repeat(`,""`, 1000) + `]`,
			"/rubric/required_capabilities", "holds 1001 items, and may hold at most 1000"},
		{`https://example.test/table`, `sk-abcdefghijklmnopqrstuvwxyz`, "/invariant_ref/table_uri",
			`"[REDACTED_API_KEY]" is not a valid uri`},
	} {
		_, got, err := schemas.Validate([]byte(strings.Replace(charter, c.old, c.new, 1)))
		if want := []schemas.Violation{{Pointer: c.pointer, Message: c.message}}; !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func TestKinds(t *testing.T) {
	for document, want := range map[string]schemas.Kind{
		`{"bundle_version":1}`: schemas.KindSkill, `{"interaction_trace":1}`: schemas.KindSkill,
		`{"curriculum_id":1}`: schemas.KindCurriculum, `{"skill_bundles":1}`: schemas.KindCurriculum,
		`{"server_id":1,"invariants":1}`: schemas.KindInvariantPack,
		`{"name":"package"}`:             "", `[]`: "", `{`: "",
	} {
		kind, violations, err := schemas.Validate([]byte(document))
		if kind != want || (err != nil) != (want == "") || (violations == nil) != (want == "") {
			t.Errorf("%s: got %q, %v, %v", document, kind, violations, err)
		}
		if _, err := fs.Stat(schemas.Files(), string(want)+".schema.json"); want != "" && err != nil {
			t.Error(err)
		}
	}
}

func TestCellKeyIsCanonical(t *testing.T) {
	cell := schemas.Cell{"\uffff": "<", "😀": "\n", "a": "\xed\xa0\xbd"}
	if got, want := cell.Key(), `{"a":"\ud83d","😀":"\n","`+"\uffff"+`":"<"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
