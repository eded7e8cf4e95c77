package render

import (
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// lineage describes each repair that led to a subject, the latest first.
func lineage(s *verify.Subject) (lines []string) {
	for shown := 0; s.Parent != nil; s, shown = s.Parent, shown+1 {
		if shown == maxRows {
			return append(lines, fmt.Sprintf("and %s; --format json lists them", count(len(s.Ancestors()), "earlier repair")))
		}
		parent := s.Parent
		lines = append(lines, fmt.Sprintf("%s repairs %s, which is falsified by %s",
			s.Name, title(parent), count(len(parent.Coverage.Counterexamples), "counterexample")))
		for _, term := range repairTerms(s.Repair, parent.Coverage.CellsTotal) {
			lines = append(lines, "  "+term)
		}
		for _, f := range parent.Findings {
			lines = append(lines, fmt.Sprintf("  the parent %s: %s", parent.Status, f))
		}
	}
	return lines
}

// repairTerms says what a repair gave up and changed, and why.
func repairTerms(r *verify.Repair, parentCells int) []string {
	terms := []string{GivenUp(r.CellsGivenUp, parentCells, r.Exclusions)}
	if len(r.Changed) > 0 {
		terms = append(terms, "also changed: "+strings.Join(r.Changed, ", "))
	}
	if r.CounterexamplesKept > 0 {
		terms = append(terms, "still claims the cells of "+count(r.CounterexamplesKept, "counterexample"))
	}
	return append(terms, "rationale: "+r.Rationale)
}

// GivenUp says what a repair no longer claims.
func GivenUp(cells, total int, exclusions []schemas.Cell) string {
	text, separator := fmt.Sprintf("gave up %d of %s", cells, count(total, "cell")), ", excluding "
	for n, exclusion := range exclusions {
		if n == maxRows {
			return fmt.Sprintf("%s; and %d more", text, len(exclusions)-n)
		}
		text, separator = text+separator+scrub.Message(CellLabel(exclusion)), "; "
	}
	return text
}
