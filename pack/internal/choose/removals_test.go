package choose

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/outline"
)

func TestRemovalsAreOfOtherRecordsAndUntold(t *testing.T) {
	parse := func(text string) jsondoc.Value {
		v, err := jsondoc.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	skill := &outline.Skill{Origin: outline.Taught}
	for edge, call := range []string{
		`list_all {} {"boards":[{"id":"b1"}],"cards":[{"id":"c1","board":"b1"}],"tags":[{"id":"t1","board":"b1"}]}`,
		`delete_board {"board":"b1"} {}`,
		`list_all {} {"boards":[],"cards":[],"tags":[{"id":"t1","board":"b1"}]}`,
	} {
		parts := strings.Fields(call)
		skill.Calls = append(skill.Calls, &effect.Call{
			Edge: edge, Tool: parts[0], Arguments: parse(parts[1]), State: effect.Read(parse(parts[2])), Reads: edge != 1,
		})
	}
	skill.Effects = effect.Of(skill.Calls)
	for description, want := range map[string][]outline.Kind{
		"Delete a board.":                     {outline.Cascades},
		"Delete a board and each card on it.": nil,
	} {
		tool := contract.Tool{Value: parse(fmt.Sprintf(`{"description": %q}`, description))}
		e := &outline.Evidence{Skills: []*outline.Skill{skill}, Tools: map[string]contract.Tool{"delete_board": tool}}
		var got []outline.Kind
		for _, c := range removals(watchedWrites(e)) {
			got = append(got, c.Kind)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("with %q: got %v, want %v", description, got, want)
		}
	}
}
