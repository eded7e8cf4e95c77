package charter

import (
	"fmt"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/schemas"
)

// An InvariantPack is a server's catalogue of charter templates that has been found sound.
type InvariantPack struct {
	schemas.InvariantPack
	Source jsondoc.Value
	Ref    string // the hash of Source
}

// CheckInvariantPack checks and decodes an invariant pack. It returns nil if there are findings.
func CheckInvariantPack(source jsondoc.Value, findings *finding.List) *InvariantPack {
	p := &InvariantPack{Source: source, Ref: source.ContentHash().String()}
	if !finding.Conform(findings, shape.InvariantPack, source, &p.InvariantPack) {
		return nil
	}
	tools, ids := gate.Set{}, gate.Set{}
	for n, tool := range p.Tools {
		if tools[tool.Name] {
			findings.Addf(finding.Repeat, fmt.Sprintf("/tools/%d/name", n), "the tool %q is repeated", tool.Name)
		}
		tools[tool.Name] = true
	}
	names := slices.Sorted(maps.Keys(tools))
	for n, invariant := range p.Invariants {
		at := fmt.Sprintf("/invariants/%d", n)
		if ids[invariant.InvariantID] {
			findings.Addf(finding.Repeat, at+"/invariant_id", "the invariant %q is repeated", invariant.InvariantID)
		}
		ids[invariant.InvariantID] = true
		CheckGate(invariant.ProofGate, gate.All, at+"/proof_gate", findings)
		CheckDimensions(invariant.SuggestedManifestationSpace, at+"/suggested_manifestation_space", findings)
		for t, name := range invariant.AppliesToTools {
			if !tools[name] {
				findings.Addf(finding.UnknownTool, fmt.Sprintf("%s/applies_to_tools/%d", at, t),
					"the pack lists no tool %q%s", name, spelling.Hint(name, names[:min(len(names), 200)]))
			}
		}
	}
	if findings.Len() > 0 {
		return nil
	}
	return p
}

// Idempotent returns the sorted names of the tools that the pack marks as idempotent.
func (p *InvariantPack) Idempotent() []string {
	names := []string{}
	for _, tool := range p.Tools {
		if tool.Idempotent {
			names = append(names, tool.Name)
		}
	}
	slices.Sort(names)
	return names
}
