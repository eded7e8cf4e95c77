package verify

import (
	"fmt"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
)

func describeBreakdown(b schemas.Breakdown) string {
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
		a.notef("the server broke down in %d more", len(all)-maxNamed)
	}
}

func refuseBreakdowns(c *Coverage, findings *finding.List) {
	for n, b := range c.breakdowns {
		findings.Addf(finding.PolicyAllPass, fmt.Sprintf("/breakdowns/%d", n), "%s", describeBreakdown(b))
	}
}
