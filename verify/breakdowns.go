package verify

import (
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
)

func describeBreakdown(b schemas.Breakdown) string {
	if b.Setup != "" {
		return scrub.Messagef("as recorded, an attempt at %s made no skill, since its set-up failed at %s",
			b.Manifestation.Key(), b.Setup)
	}
	when := "outside a call"
	if b.Tool != "" {
		when = scrub.Messagef("in a call of %q", b.Tool)
	}
	return scrub.Messagef("the server broke down %s, so an attempt at %s made no skill", when, b.Manifestation.Key())
}

// noteBreakdowns reports what the producer admits. Nothing can show that it left none out.
func (a *auditor) noteBreakdowns() {
	const maxNamed = 10
	all := a.stated.Breakdowns
	a.subject.Coverage.breakdowns = all
	for _, b := range all[:min(len(all), maxNamed)] {
		a.notef("%s", describeBreakdown(b))
	}
	if len(all) > maxNamed {
		a.notef("%d more attempts made no skill", len(all)-maxNamed)
	}
	first := map[string]schemas.Breakdown{}
	for _, b := range slices.Backward(all) {
		first[b.Manifestation[scenario.Dimension]] = b
	}
	for n, result := range a.subject.Coverage.Scenarios {
		if b, has := first[result.ID]; has && result.Status != ScenarioPassed {
			reasons := &a.subject.Coverage.Scenarios[n].Reasons
			*reasons = append(*reasons, describeBreakdown(b))
		}
	}
}

func refuseBreakdowns(c *Coverage, findings *finding.List) {
	for n, b := range c.breakdowns {
		if b.Setup == "" { // a scenario that never ran has a finding of its own
			findings.Addf(finding.PolicyAllPass, fmt.Sprintf("/breakdowns/%d", n), "%s", describeBreakdown(b))
		}
	}
}
