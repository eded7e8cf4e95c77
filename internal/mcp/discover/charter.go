package discover

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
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

// Charter returns a starter charter, and a short summary of the tools that it allows.
func (t Template) Charter() (*charter.Charter, string, error) {
	invariant, err := t.invariant()
	if err != nil {
		return nil, "", err
	}
	tools, err := t.tools(invariant)
	if err != nil {
		return nil, "", err
	}
	pack := t.Pack
	starter := schemas.Charter{
		CharterID: pack.ServerID + "." + invariant.InvariantID, SpecVersion: "0.1",
		Name: pack.ServerID + ": " + invariant.InvariantID,
		InvariantRef: schemas.InvariantRef{
			TableURI: "urn:supervisor:invariant-pack:" + url.PathEscape(pack.ServerID), InvariantID: invariant.InvariantID,
			Family: invariant.Family, FormalDefinition: invariant.FormalDefinition, ProofGate: invariant.ProofGate,
		},
		ManifestationSpace: space(invariant, tools), Budget: schemas.Budget{MaxSkills: 1},
		Rubric: schemas.Rubric{MinPassingGates: len(gate.All)}, Model: "builtin",
		MCPTargets: t.Listing.targets(schemas.MCPTarget{
			ServerID: pack.ServerID, ServerVersion: pack.ServerVersion, ServerFingerprint: pack.ServerFingerprint,
			ToolSubset: tools, Discovery: "tools/list", ToolList: schemas.ToolListOnce,
			ErrorPattern: contract.DefaultErrorPattern,
		}),
	}
	sized, err := load(starter)
	if err != nil {
		return nil, "", err
	}
	starter.Budget.MaxSkills = 2 * int64(sized.Grid.Total())
	sized, err = load(starter)
	return sized, t.summary(tools), err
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
	why := t.Listing.Dropped(tools[0])
	if tools = slices.DeleteFunc(tools, t.isDropped); len(tools) == 0 {
		return nil, fmt.Errorf("hosts drop every tool; in the first, %s", scrub.Message(why.Error()))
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

func (t Template) isDropped(name string) bool { return t.Listing.Dropped(name) != nil }

func (t Template) reachesOutside(name string) bool { return t.listed(name).ReachesOutside() }

func (t Template) summary(allowed []string) string {
	var tasks, outside, dropped []string
	writers := 0
	for _, tool := range t.Pack.Tools {
		switch _, isAllowed := slices.BinarySearch(allowed, tool.Name); {
		case isAllowed && (tool.SideEffecting == nil || *tool.SideEffecting):
			writers++
		case isAllowed:
		case t.needsTask(tool.Name):
			tasks = append(tasks, tool.Name)
		case t.isDropped(tool.Name):
			dropped = append(dropped, scrub.Messagef("%s (%v)", tool.Name, t.Listing.Dropped(tool.Name)))
		case t.reachesOutside(tool.Name):
			outside = append(outside, tool.Name)
		}
	}
	text := fmt.Sprintf("the charter allows %d of %d tools", len(allowed), len(t.Pack.Tools))
	if writers > 0 {
		text += fmt.Sprintf("; %d may write, which takes --scratch, --fixture, --reset or --allow-tool", writers)
	}
	if outside != nil {
		text += "; left out for reaching the outside world: " + body.FewNames(outside)
	}
	if tasks != nil {
		text += "; left out for being MCP tasks: " + body.FewNames(tasks)
	}
	if dropped != nil {
		text += "; left out because hosts drop them: " + body.FewNames(dropped)
	}
	return text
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
