// Package render writes reports for people and for other programs.
package render

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// JSON writes one document on one line.
func JSON[T any](w io.Writer, document T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// A page is a text report. A failed write surfaces when it is flushed.
type page struct {
	*bufio.Writer
	colour bool
}

func newPage(w io.Writer, colour bool) page { return page{bufio.NewWriter(w), colour} }

func (p page) linef(format string, args ...any) { terminal.Linef(p, format, args...) }

func (p page) status(status verify.Status, format string, args ...any) {
	label := fmt.Sprintf("%-12s", status)
	if p.colour {
		code := map[verify.Status]int{verify.Verified: 32, verify.Failed: 33}[status]
		label = fmt.Sprintf("\x1b[1;%dm%s\x1b[0m", cmp.Or(code, 31), label)
	}
	_, _ = p.WriteString(label + " ")
	p.linef(format, args...)
}

// Text writes a verification report for people.
func Text(w io.Writer, report *verify.Report, colour bool) error {
	p := newPage(w, colour)
	counts := map[verify.Status]int{}
	for _, s := range report.Subjects {
		counts[s.Status]++
		p.subject(s)
	}
	for _, skipped := range report.Skipped {
		p.linef("%-12s %s: %s", "skipped", skipped.File, skipped.Reason)
	}
	if len(report.Subjects) > 1 {
		var parts []string
		for _, status := range []verify.Status{verify.Verified, verify.Failed, verify.Unverifiable, verify.Unreadable} {
			if counts[status] > 0 {
				parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
			}
		}
		p.linef("%d subjects: %s", len(report.Subjects), strings.Join(parts, ", "))
	}
	return p.Flush()
}

// Problems writes only the subjects that are not verified, for a command whose output is something else.
func Problems(w io.Writer, report *verify.Report) {
	p := newPage(w, false)
	for _, s := range report.Subjects {
		if s.Status != verify.Verified {
			p.subject(s)
		}
	}
	_ = p.Flush()
}

func title(s *verify.Subject) string {
	if s.Kind == verify.KindInput {
		return s.File
	}
	return fmt.Sprintf("%s (%s)", strings.TrimSpace(string(s.Kind)+" "+s.Name), s.File)
}

func (p page) subject(s *verify.Subject) {
	p.status(s.Status, "%s", title(s))
	if s.Coverage != nil {
		p.linef("  %s", headline(s))
		if asserted := s.Coverage.Asserted; len(asserted) > 0 && !isImport(s) {
			p.linef("  asserted, not checked: %s", strings.Join(asserted, ", "))
		}
		if s.Coverage.Disposition != "" && !isMerelyUnchallenged(s) {
			p.linef("  %s", disposition(s))
		}
	}
	p.details(s)
}

// isMerelyUnchallenged reports whether the disposition is that of every ordinary honest run, and so tells nothing.
func isMerelyUnchallenged(s *verify.Subject) bool {
	why := s.Coverage.UnresolvedBecause
	return s.Status.IsHonest() && !isImport(s) && (why == coverage.Unchallenged || why == coverage.Unchallengeable)
}

func headline(s *verify.Subject) string {
	c := s.Coverage
	if s.Kind == schemas.KindCharter {
		return fmt.Sprintf("%s for %s; its budget can reach a bound of %.3f at best",
			count(c.CellsTotal, "cell"), c.GateOfRecord, c.BestReachableBound)
	}
	if isImport(s) {
		return importHeadline(c)
	}
	covered := fmt.Sprintf("%d of %s covered for %s, by %s",
		c.CellsCovered, count(c.CellsTotal, "cell"), c.GateOfRecord, count(len(s.Skills), "skill"))
	t := c.Trials
	if t == nil {
		return fmt.Sprintf("%s; Wilson lower bound %.3f", covered, c.WilsonLowerBound)
	}
	text := fmt.Sprintf("%d of %s passed (%.1f%%), %d a cell; Wilson lower bound %.3f",
		t.Passed, count(t.Total, "trial"), 100*float64(t.Passed)/float64(t.Total), t.PerCell, c.WilsonLowerBound)
	if missing := t.Missing(); missing > 0 {
		text += fmt.Sprintf("; %d missing, counted as failed", missing)
	}
	return text + "; " + covered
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
	case s.Status == verify.Unverifiable || s.Status == verify.Unreadable:
		return "the claim is unresolved: its evidence is " + string(s.Status)
	}
	return "the claim is unresolved: " + s.Coverage.UnresolvedBecause
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// maxRows is the longest list in a report for people. JSON output is not cut.
const maxRows = 100

func (p page) details(s *verify.Subject) {
	if summary := scenarioSummary(s); summary != "" {
		p.linef("  %s", summary)
	}
	for _, line := range lineage(s) {
		p.linef("  %s", line)
	}
	p.rules(s)
	idle := 0
	for _, skill := range s.Skills {
		if skill.IsAccountedFor() {
			continue
		}
		switch idle++; {
		case idle > maxRows:
		case len(skill.FailedChecks) > 0:
			p.linef("  %s does not cover %s:", skill.Name, CellLabel(skill.Cell))
			for _, reason := range skill.Reasons {
				p.linef("    %s", reason)
			}
		default:
			p.linef("  %s does not cover %s: %s", skill.Name, CellLabel(skill.Cell), strings.Join(skill.Reasons, "; "))
		}
	}
	if idle > maxRows {
		p.linef("  and %d more skills do not cover; --format json lists them", idle-maxRows)
	}
	for _, f := range s.Findings {
		p.linef("  %s", f)
	}
	for _, note := range s.Notes {
		p.linef("  note: %s", note)
	}
	Bugs(p, s.Bugs, "  ")
}

// CellLabel spells a cell as name=value pairs.
func CellLabel(cell schemas.Cell) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(cell)) {
		if len(pairs) == maxRows {
			return strings.Join(pairs, " ") + " …"
		}
		pairs = append(pairs, short(name)+"="+short(cell[name]))
	}
	return strings.Join(pairs, " ")
}

// short cuts a name that is repeated in each row of a list, or that each is padded to.
func short(name string) string {
	const longest = 128
	if len(name) <= longest {
		return name
	}
	return strings.ToValidUTF8(name[:longest], "") + "…"
}
