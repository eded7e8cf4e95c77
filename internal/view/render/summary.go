package render

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// IsSuite reports whether a subject is the tools or the scenarios of a suite that `supervisor test` wrote.
func IsSuite(s *verify.Subject) bool {
	file := "/" + filepath.ToSlash(s.File)
	if s.Kind != schemas.KindCurriculum || s.Coverage == nil || s.Coverage.Trials != nil ||
		!strings.HasSuffix(file, "/"+layout.SuiteToolsFile) && !strings.HasSuffix(file, "/"+layout.SuiteScenariosFile) {
		return false
	}
	dimensions := s.Coverage.Dimensions()
	return len(dimensions) == 1 && (dimensions[0].Dimension == coverage.DimensionTool || s.Coverage.Scenarios != nil)
}

// plainSummary sums up a suite or an import. Whoever tests a server or checks traces has made no claim, and so is told
// of bugs and rules, and of no bound.
func plainSummary(s *verify.Subject) []string {
	c := s.Coverage
	switch {
	case isImport(s):
		lines := []string{importShare(s)}
		if len(s.Rules) > 0 {
			lines[0] = ruleCounts(s.Rules) + "; " + lines[0]
		}
		if c.Trials.Imported.Rewards {
			lines = append(lines, rewardSummary(s))
		}
		return lines
	case c.Scenarios != nil: // its details count them
		return nil
	}
	lines := []string{fmt.Sprintf("a passing test for %d of the suite's %s", c.CellsCovered, count(c.CellsTotal, "tool"))}
	if s.Status.IsHonest() { // otherwise its bugs are not listed
		lines[0] = count(len(s.Bugs), "known bug") + "; " + lines[0]
	}
	var lacking []string
	for cell := range c.Frontier() {
		lacking = append(lacking, short(cell[coverage.DimensionTool]))
	}
	if lacking != nil {
		lines = append(lines, "no passing test: "+scrub.Message(strings.Join(lacking, ", ")))
	}
	return lines
}

// isMerelyUnchallenged reports whether the disposition is that of every ordinary honest run, and so tells nothing.
func isMerelyUnchallenged(s *verify.Subject) bool {
	why := s.Coverage.UnresolvedBecause
	return s.Status.IsHonest() && (why == coverage.Unchallenged || why == coverage.Unchallengeable)
}

func headline(s *verify.Subject) string {
	c := s.Coverage
	if s.Kind == schemas.KindCharter {
		return fmt.Sprintf("%s for %s; its budget can reach a bound of %.3f at best",
			count(c.CellsTotal, "cell"), c.GateOfRecord, c.BestReachableBound)
	}
	bound := fmt.Sprintf("; Wilson lower bound %.3f", c.WilsonLowerBound)
	if isImport(s) {
		if s.NoRuleApplied() {
			bound = ""
		}
		return importShare(s) + bound
	}
	covered := fmt.Sprintf("%d of %s covered for %s, by %s",
		c.CellsCovered, count(c.CellsTotal, "cell"), c.GateOfRecord, count(len(s.Skills), "skill"))
	t := c.Trials
	if t == nil {
		return covered + bound
	}
	return fmt.Sprintf("%d of %s passed (%.1f%%), %d a cell%s%s; %s", t.Passed, count(t.Total, "trial"),
		100*float64(t.Passed)/float64(t.Total), t.PerCell, bound, missingTrials(t), covered)
}

func importShare(s *verify.Subject) string {
	c, t := s.Coverage, s.Coverage.Trials
	if s.NoRuleApplied() {
		return fmt.Sprintf("no rule applied to any call in %s%s",
			count(t.Total-t.Missing(), "conversation"), missingTrials(t))
	}
	return fmt.Sprintf("%d of %s (%.1f%%) on %s %s%s",
		t.Imported.Clean, count(t.Total, "conversation"), 100*float64(t.Imported.Clean)/float64(t.Total),
		count(c.CellsTotal, "task"), strings.Replace(cleanLabel(t.Imported), "rewarded", "were rewarded", 1),
		missingTrials(t))
}

func missingTrials(t *verify.Trials) string {
	if t.Missing() == 0 {
		return ""
	}
	return fmt.Sprintf("; %d missing, counted as failed", t.Missing())
}

func disposition(s *verify.Subject) string {
	switch c := s.Coverage; {
	case isImport(s): // the table of rules says what became of its claim
		return rewardSummary(s)
	case c.Disposition == schemas.Falsified:
		return "the claim is falsified by " + count(len(c.Counterexamples), "counterexample")
	case c.Disposition == schemas.Supported:
		return fmt.Sprintf("the claim is supported: every cell is covered and challenged, and %s found no counterexample",
			count(c.Challenges, "challenge"))
	case !s.Status.IsHonest():
		return "the claim is unresolved: its evidence is " + string(s.Status)
	}
	return "the claim is unresolved: " + s.Coverage.UnresolvedBecause
}
