package teach

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/schemas"
)

// Documents is the input of a command.
type Documents = iter.Seq2[input.Document, error]

// ReadCharter returns the one charter of the input, if a curriculum for it can be sealed.
func ReadCharter(name string, documents Documents) (*charter.Charter, error) {
	var c *charter.Charter
	for doc, err := range documents {
		if err != nil {
			return nil, err
		}
		findings := doc.Findings()
		switch kind := shape.Identify(doc.Value); {
		case kind == shape.Signature: // a signed charter is still one charter
		case kind != shape.Charter && kind != "":
			findings.Addf(finding.NoArtifact, "", "expected a charter, found a %s", kind)
		case c != nil:
			findings.Addf(finding.NoArtifact, "", "expected one charter, found a second document")
		default:
			if c = charter.Check(doc.Value, findings); c != nil {
				if err := seal.CheckSize(c); err != nil {
					findings.Addf(finding.Limit, "/manifestation_space", "%v", err)
				}
			}
		}
		if findings.Len() > 0 {
			return nil, findings.Err()
		}
	}
	if c == nil {
		return nil, emptyInput(name, "charter")
	}
	return c, nil
}

// ReadCommission is [ReadCharter] for input that may hold an invariant pack as well, or instead.
func ReadCommission(name string, documents Documents) (c *charter.Charter, pack *charter.InvariantPack, err error) {
	others := 0
	c, err = ReadCharter(name, func(yield func(input.Document, error) bool) {
		for doc, err := range documents {
			if err == nil && pack == nil && shape.Identify(doc.Value) == shape.InvariantPack {
				findings := doc.Findings()
				if pack = charter.CheckInvariantPack(doc.Value, findings); pack != nil {
					continue
				}
				err = findings.Err()
			}
			if others++; !yield(doc, err) {
				return
			}
		}
	})
	if c != nil && c.Imported != nil {
		return nil, nil, finding.Refusef(finding.Schema, name,
			"the charter is for imported conversations; pass it to `supervisor record --charter`")
	}
	if pack != nil && others == 0 {
		return nil, pack, nil
	}
	return c, pack, err
}

func emptyInput(name, wanted string) error {
	return finding.Refusef(finding.Empty, name, "the input holds no %s", wanted)
}

// WithModel returns the charter with another model as its lead, and in every role that names none of its own.
func WithModel(c *charter.Charter, model string) (*charter.Charter, error) {
	changes := jsondoc.Changes{"model": jsondoc.Quote(model), "ladder": nil}
	if c.Faculty.Lead != "" {
		changes["faculty"] = jsondoc.Changes{"lead": nil}.ApplyTo(c.Source.Get("faculty"))
	}
	return rewrite(c, changes)
}

// WithTools fills an empty tool_subset, or narrows one. The cells of the tools that it shuts out
// become exclusions, since attempts at them could only fail, and would halt the run.
func WithTools(c *charter.Charter, tools []string) (*charter.Charter, error) {
	if len(tools) == 0 {
		return c, nil
	}
	if c.Target == nil {
		return nil, errors.New("--allow-tool was given, but the charter has no mcp_targets")
	}
	for _, name := range tools {
		if !c.Allows(name) {
			return nil, fmt.Errorf("--allow-tool can only narrow the charter's tool_subset, which lacks %q%s",
				name, spelling.Hint(name, c.Target.ToolSubset))
		}
	}
	subsets := map[string][]string{}
	for _, tool := range slices.Compact(slices.Sorted(slices.Values(tools))) {
		server, name := c.Servers.Split(tool)
		if server == "" {
			return nil, fmt.Errorf("--allow-tool takes SERVER/TOOL, and %q names none of the charter's servers", tool)
		}
		subsets[server] = append(subsets[server], name)
	}
	var targets [][]byte
	for _, target := range c.Source.Get("mcp_targets").Items() {
		subset, _ := json.Marshal(append([]string{}, subsets[target.Get("server_id").Text()]...)) // it holds only strings
		targets = append(targets, jsondoc.Changes{"tool_subset": subset}.ApplyTo(target))
	}
	changes := jsondoc.Changes{"mcp_targets": seal.Array(targets)}
	excludes := slices.Clone(c.ManifestationExcludes)
	for _, dimension := range c.ManifestationSpace {
		for _, value := range dimension.Values {
			if dimension.Dimension == coverage.DimensionTool && !slices.Contains(tools, value) {
				excludes = append(excludes, schemas.Cell{coverage.DimensionTool: value})
			}
		}
	}
	if len(excludes) > 0 {
		changes["manifestation_excludes"], _ = json.Marshal(excludes) // a cell always encodes
	}
	return rewrite(c, changes)
}

func rewrite(c *charter.Charter, changes jsondoc.Changes) (*charter.Charter, error) {
	source, err := jsondoc.Parse(changes.ApplyTo(c.Source))
	if err != nil {
		return nil, fmt.Errorf("rewriting the charter: %w", err)
	}
	changed, err := charter.Load("the charter as the flags changed it", docfile.Document{Value: source})
	if err == nil {
		changed.Origin = c.Origin
	}
	return changed, err
}

// checkBans refuses a charter with a ban that can match nothing. A run that has begun keeps its charter.
func (t *Teacher) checkBans(runDir string) error {
	if runDir != "" && journal.HoldsRun(runDir) {
		return nil
	}
	var capabilities []string
	if t.served != nil {
		for _, tool := range t.served.Tools {
			capabilities = append(capabilities, tool.Capability)
		}
	}
	return t.Charter.RefuseIdleBans(capabilities)
}

// warnOfCharter warns of a coverage target that is out of reach, and of what else looks like a mistake.
func (t *Teacher) warnOfCharter() {
	c := t.Charter
	if target, best := c.Rubric.CoverageTarget, coverage.BestBound(c); target != nil && best < *target {
		t.warn(fmt.Sprintf("coverage_target is %v, but %.3f is the most that %d skill(s) over %d cell(s) can reach",
			*target, best, c.Budget.MaxSkills, c.Grid.Total()))
	}
	for _, doubt := range coverage.Doubts(c) {
		t.warn(doubt)
	}
}
