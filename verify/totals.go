package verify

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// tolerance is how far a stated number may be from the recomputed one. It allows for rounding only.
const tolerance = 1e-9

func (a *auditor) checkCount(code, pointer string, stated *int64, recomputed int64, why string) {
	if stated != nil && *stated != recomputed {
		a.Addf(code, pointer, "%s is stated as %d, but recomputes to %d%s",
			pointer[strings.LastIndex(pointer, "/")+1:], *stated, recomputed, why)
	}
}

func (a *auditor) checkCoverage() {
	stated, grid := a.stated.Coverage, a.charter.Grid
	a.checkCount(finding.Coverage, "/coverage/cells_total", &stated.CellsTotal, int64(grid.Total()), "")
	a.checkCount(finding.Coverage, "/coverage/cells_visited", &stated.CellsVisited, int64(a.tally.Visited), "")
	if stated.IntentionallyExcluded != nil {
		a.checkCellSet("intentionally_excluded", grid.ExcludedCells(), "is not excluded by the charter")
	}
	if !a.complete {
		return
	}
	if covered := int64(a.sealed.Covered); stated.CellsCovered != covered {
		a.checkCount(finding.Coverage, "/coverage/cells_covered", &stated.CellsCovered, covered, a.whyNotCovered())
	}
	if bound := a.sealed.Bound(); math.Abs(stated.WilsonLowerBound-bound) > tolerance {
		a.Addf(finding.Coverage, "/coverage/wilson_lower_bound",
			"wilson_lower_bound is stated as %v, but %d of %d cells give %v",
			stated.WilsonLowerBound, a.sealed.Covered, grid.Total(), bound)
	}
	a.checkCellSet("frontier_remaining", a.sealed.Frontier(), "is covered or excluded")
}

func (a *auditor) whyNotCovered() string {
	const shown = 3
	var reasons []string
	for _, p := range a.sealed.Placements {
		if !a.sealed.IsCovered(p.Cell) && len(reasons) < shown {
			reasons = append(reasons, "; "+whyUncounted(p))
		}
	}
	return strings.Join(reasons, "")
}

// checkCellSet compares a list of cells with the recomputed one as a set, without repeats.
func (a *auditor) checkCellSet(field string, recomputed iter.Seq[int], whyNot string) {
	const (
		unexpected = iota
		expected
		seen
	)
	grid := a.charter.Grid
	state := make([]uint8, grid.Size())
	for cell := range recomputed {
		state[cell] = expected
	}
	for n, item := range a.document.Get("coverage", field).Items() {
		cell, inGrid := grid.FindValue(item)
		if inGrid && state[cell] == expected {
			state[cell] = seen
			continue
		}
		fault := whyNot
		if !inGrid {
			fault = "is outside the grid"
		} else if state[cell] == seen {
			fault = "is repeated"
		}
		a.Addf(finding.Coverage, fmt.Sprintf("/coverage/%s/%d", field, n), "%s lists %s, which %s",
			field, lazyText(item.Canonical), fault)
	}
	missing := 0
	for cell := range state {
		if state[cell] != expected {
			continue
		}
		if missing++; missing <= finding.MaxPerCode {
			key := schemas.Cell(grid.Cell(cell)).Key()
			a.Addf(finding.Coverage, "/coverage/"+field, "%s leaves out %s", field, key)
		}
	}
	a.Count(finding.Coverage, missing-finding.MaxPerCode)
}

// A lazyText is text that is built only when it is printed, so findings that are only counted cost nothing.
type lazyText func() []byte

func (l lazyText) String() string { return string(l()) }

func (a *auditor) checkScores() {
	if !a.complete {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(a.stated.PrismScores)) {
		at, stated := jsondoc.Pointer("prism_scores", id), a.stated.PrismScores[id]
		if !a.charter.HasGate(id) {
			a.Addf(finding.Scores, at, "prism_scores names the unknown gate %q", id)
		} else if rate := a.tally.PassRate(id); math.Abs(stated-rate) > tolerance {
			a.Addf(finding.Scores, at, "prism_scores states %v for %s, but the pass rate recomputes to %v", stated, id, rate)
		}
	}
	if stated := a.stated.PanelSummary; stated != nil {
		panel := a.tally.Panel(a.stated.InvariantClaims)
		a.checkCount(finding.Scores, "/panel_summary/skills_total", stated.SkillsTotal, panel.Skills, "")
		a.checkCount(finding.Scores, "/panel_summary/examiner_pass", stated.ExaminerPass, panel.ExaminerPass, "")
		a.checkCount(finding.Scores, "/panel_summary/advocate_consent", stated.AdvocateConsent, panel.Consent, "")
		a.checkCount(finding.Scores, "/panel_summary/advocate_dissent", stated.AdvocateDissent, panel.Dissent, "")
	}
}
