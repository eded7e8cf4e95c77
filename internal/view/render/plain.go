package render

import (
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/depth"
	"github.com/supervisor/supervisor/verify"
)

// Label says what a subject is. Whoever tests a server or checks traces need not know that theirs is a curriculum.
func Label(s *verify.Subject) string {
	switch {
	case isImport(s):
		return "conversations " + s.Name
	case !IsSuite(s):
		return strings.TrimSpace(string(s.Kind) + " " + s.Name)
	case s.Coverage.Scenarios != nil:
		return "scenario tests"
	}
	return "tool tests"
}

var gateOpening = lazy.Regexp(`(gate\.goal_met|the gate of record, [\w.]+,) gives (fail: )?`)

// PlainReasons returns why a test does not pass, without the names of the gates that found it.
func PlainReasons(reasons []string) (plain []string) {
	for _, reason := range reasons {
		plain = append(plain, gateOpening().ReplaceAllString(reason, ""))
	}
	return plain
}

// An Outcome is what the evidence of a suite or an import shows, which its status does not say.
type Outcome struct {
	Text string
	// IsBad is set for a bug, a failure or a broken rule, and IsDoubtful if anything else falls short.
	IsBad, IsDoubtful bool
}

// OutcomeOf sums up a suite or an import, whose tools have these ratings. It is nil for any other subject, and for one
// that is not to be trusted.
func OutcomeOf(s *verify.Subject, ratings map[string]depth.Status) *Outcome {
	c := s.Coverage
	switch {
	case !s.Status.IsHonest():
		return nil
	case isImport(s):
		return importOutcome(s)
	case !IsSuite(s):
		return nil
	case c.Scenarios != nil:
		o := &Outcome{Text: scenarioSummary(s)}
		for _, r := range c.Scenarios {
			o.IsBad = o.IsBad || r.Status == verify.ScenarioFailed
			o.IsDoubtful = o.IsDoubtful || r.Status != verify.ScenarioPassed
		}
		return o
	}
	lacking, hollow := 0, 0
	for _, tool := range c.Dimensions()[0].Values {
		if tool.CellsCovered == 0 || ratings[tool.Value] == depth.Untested {
			lacking++
		} else if ratings[tool.Value] == depth.Hollow {
			hollow++
		}
	}
	o := &Outcome{count(len(s.Bugs), "known bug"), len(s.Bugs)+len(c.Counterexamples) > 0, lacking+hollow > 0}
	if lacking > 0 {
		o.Text += fmt.Sprintf(", %s with no passing test", count(lacking, "tool"))
	}
	if hollow > 0 {
		o.Text += ", " + count(hollow, "hollow tool")
	}
	return o
}

func importOutcome(s *verify.Subject) *Outcome {
	t := s.Coverage.Trials
	o := &Outcome{Text: ruleCounts(s.Rules)}
	for _, r := range s.Rules {
		o.IsBad, o.IsDoubtful = o.IsBad || r.Broken > 0, o.IsDoubtful || ruleStatus(r) != "kept"
	}
	if isShort := t.Imported.Clean < t.Total; len(s.Rules) == 0 || isShort && !o.IsDoubtful {
		o.Text, o.IsDoubtful = importShare(s), isShort
	} else if s.NoRuleApplied() && !o.IsBad {
		o.Text = importShare(s)
	}
	return o
}
