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
	for _, s := range report.Subjects {
		p.subject(s)
	}
	for _, skipped := range report.Skipped {
		p.linef("%-12s %s: %s", "skipped", skipped.File, skipped.Reason)
	}
	if len(report.Subjects) > 1 {
		var counts []string
		for _, group := range slices.Backward(worstFirst(report)) {
			counts = append(counts, fmt.Sprintf("%d %s", len(group), group[0].Status))
		}
		p.linef("%d subjects: %s", len(report.Subjects), strings.Join(counts, ", "))
	}
	return p.Flush()
}

// worstFirst groups a report's subjects by their status.
func worstFirst(report *verify.Report) (groups [][]*verify.Subject) {
	for _, status := range []verify.Status{verify.Unreadable, verify.Unverifiable, verify.Failed, verify.Verified} {
		group := slices.DeleteFunc(slices.Clone(report.Subjects), func(s *verify.Subject) bool { return s.Status != status })
		if len(group) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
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
	return fmt.Sprintf("%s (%s)", Label(s), s.File)
}

func (p page) subject(s *verify.Subject) {
	p.status(s.Status, "%s", title(s))
	switch {
	case s.Coverage == nil:
	case IsSuite(s) || isImport(s):
		for _, line := range plainSummary(s) {
			p.linef("  %s", line)
		}
	default:
		p.linef("  %s", headline(s))
		if asserted := s.Coverage.Asserted; len(asserted) > 0 {
			p.linef("  asserted, not checked: %s", strings.Join(asserted, ", "))
		}
		if s.Coverage.Disposition != "" && !isMerelyUnchallenged(s) {
			p.linef("  %s", disposition(s))
		}
	}
	p.details(s)
}

var count = terminal.Count

// maxRows is the longest list in a report for people. JSON output is not cut.
const maxRows = 100

// idleSkills returns those that cover nothing, for a reason that no table shows.
func idleSkills(s *verify.Subject) []*verify.ListedSkill {
	return slices.DeleteFunc(slices.Clone(s.Skills), (*verify.ListedSkill).IsAccountedFor)
}

// shortfall words why a skill is idle.
func shortfall(s *verify.Subject, skill *verify.ListedSkill) (heading string, reasons []string) {
	if IsSuite(s) {
		return "test of " + CellLabel(skill.Cell) + " does not pass", PlainReasons(skill.Reasons)
	}
	return skill.Name + " does not cover " + CellLabel(skill.Cell), skill.Reasons
}

func (p page) details(s *verify.Subject) {
	if summary := scenarioSummary(s); summary != "" {
		p.linef("  %s", summary)
	}
	for _, line := range lineage(s) {
		p.linef("  %s", line)
	}
	p.rules(s)
	idle := idleSkills(s)
	for _, skill := range idle[:min(len(idle), maxRows)] {
		heading, reasons := shortfall(s, skill)
		if len(skill.FailedChecks) == 0 {
			p.linef("  %s: %s", heading, strings.Join(reasons, "; "))
			continue
		}
		p.linef("  %s:", heading)
		for _, reason := range reasons {
			p.linef("    %s", reason)
		}
	}
	if len(idle) > maxRows {
		p.linef("  and %d more skills do not cover; --format json lists them", len(idle)-maxRows)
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
