package choose

import (
	"testing"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/outline"
)

func TestOnlyUnforeseenErrorsSurprise(t *testing.T) {
	list, err := jsondoc.Parse([]byte(`[{"name": "stage_files"},
		{"name": "commit", "description": "Commit, with a progress of 0-100"}]`))
	if err != nil {
		t.Fatal(err)
	}
	tools, err := contract.Tools(list)
	if err != nil {
		t.Fatal(err)
	}
	for message, want := range map[string]bool{
		"Nothing to do. Use stage_files.":          true,
		"A signed commit must have an author":      true,
		"Number must be less than or equal to 100": false,
		"Branch not found; it must be made first":  false,
		"Something broke":                          false,
	} {
		if got := surpriseOf(&outline.Evidence{Tools: tools}, &effect.Call{Tool: "commit"}, message) > 0; got != want {
			t.Errorf("%q surprises: %t, want %t", message, got, want)
		}
	}
}

func TestBackwardRangesAreNoExamples(t *testing.T) {
	for arguments, want := range map[string]bool{
		`{"startLine": 2, "endLine": 1}`: true, `{"startLine": 1, "endLine": 2}`: false,
		`{"start": 5, "limit": 1}`: false,
	} {
		v, err := jsondoc.Parse([]byte(arguments))
		if err != nil || isBackwards(v) != want {
			t.Errorf("%s: want %t, and no error but %v", arguments, want, err)
		}
	}
}
