package discover

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/schemas"
)

// A Template is one invariant of a pack, on its way to being a charter.
type Template struct {
	Pack *charter.InvariantPack
	// InvariantID may be empty if the pack has only one.
	InvariantID string
	// Picked are the tools that the user named, if any.
	Picked []string
	// Listing is nil if no server was asked.
	Listing *Listing
}

// Charter returns a starter charter, and the sentences that its user should read before teaching it.
func (t Template) Charter() (*charter.Charter, []string, error) {
	invariant, err := t.invariant()
	if err != nil {
		return nil, nil, err
	}
	tools, err := t.tools(invariant)
	if err != nil {
		return nil, nil, err
	}
	notes, pack := t.review(tools), t.Pack
	starter := schemas.Charter{
		CharterID: pack.ServerID + "." + invariant.InvariantID, SpecVersion: "0.1",
		Name: pack.ServerID + ": " + invariant.InvariantID, Description: strings.Join(notes, " "),
		InvariantRef: schemas.InvariantRef{
			TableURI: "urn:supervisor:invariant-pack:" + url.PathEscape(pack.ServerID), InvariantID: invariant.InvariantID,
			Family: invariant.Family, FormalDefinition: invariant.FormalDefinition, ProofGate: invariant.ProofGate,
		},
		ManifestationSpace: space(invariant, tools), Budget: schemas.Budget{MaxSkills: 1},
		Rubric: schemas.Rubric{MinPassingGates: len(gate.All)}, Model: "builtin",
		MCPTargets: []schemas.MCPTarget{{
			ServerID: pack.ServerID, ServerVersion: pack.ServerVersion, ServerFingerprint: pack.ServerFingerprint,
			ToolSubset: tools, Discovery: "tools/list", ToolList: schemas.ToolListOnce,
			ErrorPattern: contract.DefaultErrorPattern,
		}},
	}
	sized, err := load(starter)
	if err != nil {
		return nil, nil, err
	}
	starter.Budget.MaxSkills = 2 * int64(sized.Grid.Total())
	sized, err = load(starter)
	return sized, notes, err
}

func load(starter schemas.Charter) (*charter.Charter, error) {
	source, err := jsondoc.From(starter)
	if err != nil {
		return nil, err
	}
	return charter.Load("the charter made from the invariant pack", docfile.Document{Value: source})
}

func (t Template) invariant() (schemas.PackInvariant, error) {
	var ids []string
	for _, invariant := range t.Pack.Invariants {
		if invariant.InvariantID == t.InvariantID || t.InvariantID == "" && len(t.Pack.Invariants) == 1 {
			return invariant, nil
		}
		ids = append(ids, invariant.InvariantID)
	}
	problem := "the pack has several invariants"
	if t.InvariantID != "" {
		problem = fmt.Sprintf("the pack has no invariant %q", t.InvariantID)
	}
	return schemas.PackInvariant{}, fmt.Errorf("%s; choose one with --invariant: %s", problem, strings.Join(ids, ", "))
}

func (t Template) tools(invariant schemas.PackInvariant) ([]string, error) {
	if len(t.Picked) > 0 {
		var known []string
		for _, tool := range t.Pack.Tools {
			known = append(known, tool.Name)
		}
		for _, name := range t.Picked {
			if !slices.Contains(known, name) {
				return nil, fmt.Errorf("--allow-tool: the server has no tool %q%s", name, spelling.Hint(name, known))
			}
		}
		invariant.AppliesToTools = t.Picked
	}
	tools := slices.DeleteFunc(sortedSet(invariant.AppliesToTools), t.needsTask)
	if len(tools) == 0 {
		return nil, errors.New("every tool must be run as an MCP task, so none can be called")
	}
	if len(t.Picked) > 0 {
		return tools, nil
	}
	if tools = slices.DeleteFunc(tools, t.reachesOutside); len(tools) == 0 {
		return nil, errors.New("every tool hints that it reaches the outside world; " +
			"name those that may be called with --allow-tool")
	}
	return tools, nil
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// listed returns the tool as the server listed it, or a tool with no hints if no server was asked.
func (t Template) listed(name string) contract.Tool {
	if t.Listing == nil {
		return contract.Tool{}
	}
	return t.Listing.Tools[name]
}

func (t Template) needsTask(name string) bool { return t.listed(name).NeedsTask() }

func (t Template) reachesOutside(name string) bool {
	return t.listed(name).Get("annotations", "openWorldHint").IsTrue()
}

func (t Template) review(allowed []string) []string {
	var writers, destroyers, reachers, tasks, outside, others []string
	for _, tool := range t.Pack.Tools {
		listed := t.listed(tool.Name)
		switch _, isAllowed := slices.BinarySearch(allowed, tool.Name); {
		case isAllowed:
			writes := tool.SideEffecting == nil || *tool.SideEffecting
			if writes {
				writers = append(writers, tool.Name)
			}
			if listed.Destructive() && (writes || listed.Exists()) {
				destroyers = append(destroyers, tool.Name)
			}
			if listed.Exists() && listed.OpenWorld() {
				reachers = append(reachers, tool.Name)
			}
		case listed.NeedsTask():
			tasks = append(tasks, tool.Name)
		case t.reachesOutside(tool.Name):
			outside = append(outside, tool.Name)
		default:
			others = append(others, tool.Name)
		}
	}
	notes := []string{
		"Review tool_subset: teaching really calls these tools, and what a server says of them is only a hint.",
	}
	add := func(label string, names []string) {
		if len(names) > 0 {
			notes = append(notes, label+": "+strings.Join(names, ", ")+".")
		}
	}
	add("May destroy data, as no hint rules that out", destroyers)
	add("May reach the outside world, as no hint rules that out", reachers)
	add("May write", writers)
	add("Left out, as they reach the outside world", outside)
	add("Left out, as they must be run as MCP tasks", tasks)
	add("Left out", others)
	if t.Listing == nil {
		notes = append(notes, "No server was asked which tools reach the outside world.")
	}
	return notes
}

// space returns the charter's dimensions: a tool dimension, then those that the pack suggests. If the pack suggests
// a tool dimension, those of its values that are allowed are used.
func space(invariant schemas.PackInvariant, tools []string) []schemas.Dimension {
	dimensions := []schemas.Dimension{{Dimension: coverage.DimensionTool, Values: tools}}
	for _, suggested := range invariant.SuggestedManifestationSpace {
		if suggested.Dimension != coverage.DimensionTool {
			dimensions = append(dimensions, suggested)
		} else if kept := slices.DeleteFunc(slices.Clone(tools), func(name string) bool {
			return !slices.Contains(suggested.Values, name)
		}); len(kept) > 0 {
			dimensions[0].Values = kept
		}
	}
	return dimensions
}
