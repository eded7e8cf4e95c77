package choose

import (
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/outline"
)

func TestEachAreaIsNamed(t *testing.T) {
	for tools, want := range map[string]string{
		"create_entities delete_entity getOrderByID read_graph": "create/delete entities, get order, read graph",
		"git_commit git_create_branch git_branch":               "create branch, commit",
		"add_task star_task get_task_status":                    "add/star task, get task status",
		"お茶":                                                    "",
	} {
		if got := strings.Join(areasOf(strings.Fields(tools)), ", "); got != want {
			t.Errorf("%s gave %q, want %q", tools, got, want)
		}
		e := &outline.Evidence{Tools: map[string]contract.Tool{}}
		for tool := range strings.FieldsSeq(tools) {
			e.Tools[tool] = contract.Tool{}
		}
		if _, err := e.Print(outline.Outline{Areas: areasOf(e.ToolNames())}, outline.Notes{}); err != nil {
			t.Errorf("%s: the printer refuses them: %v", tools, err)
		}
	}
}

func TestVerbsAreGivenUpBeforeAreas(t *testing.T) {
	var tools []string
	for letter := range strings.SplitSeq("abcdfghjklmnopqrtuvwxz", "") {
		tools = append(tools, "create_thing"+letter, "delete_thing"+letter)
	}
	if areas := areasOf(tools); len(areas) != len(tools)/2 || areas[len(areas)-1] != "thingz" {
		t.Errorf("got %q", areas)
	}
}
