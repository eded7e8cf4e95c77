package render

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/verify"
)

// maxSummaryBytes leaves room under the 1 MiB past which GitHub drops a step summary whole.
const maxSummaryBytes = 900 << 10

// A summary is a Markdown report that takes no more lines once it is full.
type summary struct {
	bytes.Buffer
	full bool
}

func (m *summary) linef(format string, args ...any) {
	line := fmt.Sprintf(format+"\n", args...)
	if m.full = m.full || m.Len()+len(line) > maxSummaryBytes; !m.full {
		m.WriteString(line)
	}
}

// Markdown writes a verification report for a CI job's summary, the worst subjects first.
func Markdown(w io.Writer, report *verify.Report) error {
	var m summary
	var counts []string
	groups := worstFirst(report)
	for _, group := range groups {
		counts = append(counts, fmt.Sprintf("%d %s", len(group), group[0].Status))
	}
	ordered := slices.Concat(groups...)
	m.linef("## supervisor: %s\n", report.Status)
	m.linef("%s: %s.\n", count(len(ordered), "subject"), strings.Join(counts, ", "))
	m.linef("| Status | Subject | Recomputed |\n|---|---|---|")
	for _, s := range ordered[:min(len(ordered), maxRows)] {
		m.linef("| **%s** | %s | %s |", s.Status, inert(title(s)), inert(recomputed(s)))
	}
	if len(ordered) > maxRows {
		m.linef("| | and %d more | |", len(ordered)-maxRows)
	}
	for _, s := range ordered {
		m.bugs(s)
		m.rules(s)
		m.details(s)
	}
	if len(report.Skipped) > 0 {
		m.linef("\n### Skipped\n")
	}
	for _, skipped := range report.Skipped {
		m.linef("- File %s: %s", inert(skipped.File), inert(skipped.Reason))
	}
	return m.writeTo(w)
}

// recomputed sums up a subject in one line.
func recomputed(s *verify.Subject) string {
	switch {
	case s.Coverage == nil:
		return string(s.Verdict)
	case IsSuite(s) || isImport(s):
		return cmp.Or(strings.Join(plainSummary(s), "; "), scenarioSummary(s))
	case s.Coverage.Disposition == "":
		return headline(s)
	}
	return headline(s) + "; " + disposition(s)
}

func (m *summary) writeTo(w io.Writer) error {
	if m.full {
		m.WriteString("\nThe report is cut here; `--format json` has all of it.\n")
	}
	_, err := m.WriteTo(w)
	return err
}

// details writes a subject's findings, lineage and notes as a list.
// Each item starts with fixed words, since a stranger's text is not safe at the start of a line.
func (m *summary) details(s *verify.Subject) {
	if m.full {
		return
	}
	var items []string
	for _, f := range s.Findings {
		items = append(items, "**Finding:** "+inert(f.String()))
	}
	if s.Coverage != nil && len(s.Coverage.Asserted) > 0 && !isImport(s) {
		items = append(items, "Asserted, not checked: "+inert(strings.Join(s.Coverage.Asserted, ", ")))
	}
	if summary := scenarioSummary(s); summary != "" {
		items = append(items, "Scenarios: "+inert(summary))
	}
	for _, line := range lineage(s) {
		items = append(items, "Lineage: "+inert(strings.TrimSpace(line)))
	}
	idle := idleSkills(s)
	for _, skill := range idle[:min(len(idle), maxRows)] {
		if heading, reasons := shortfall(s, skill); IsSuite(s) {
			items = append(items, inert("The "+heading+": "+strings.Join(reasons, "; ")))
			continue
		}
		items = append(items, inert(fmt.Sprintf("Skill %s does not cover %s: %s",
			skill.Name, scrub.Message(CellLabel(skill.Cell)), strings.Join(skill.Reasons, "; "))))
	}
	if len(idle) > maxRows {
		items = append(items, fmt.Sprintf("And %d more skills do not cover.", len(idle)-maxRows))
	}
	for _, note := range s.Notes {
		items = append(items, "Note: "+inert(note))
	}
	if len(items) > 0 {
		m.linef("\n### %s: %s\n", s.Status, inert(title(s)))
	}
	for _, item := range items {
		m.linef("- %s", item)
	}
}
