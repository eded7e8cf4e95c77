package grade

import (
	"fmt"
	"io"
	"strings"

	"github.com/supervisor/supervisor/internal/view/terminal"
)

var outcomeWords = map[Outcome]string{
	Empty: "none: the work is empty", ProseOnly: "none: the work is only prose", Rejected: "does not apply: ",
	NoChange: "changes nothing that counts", Applied: "applied",
}

// Text writes the report for a terminal.
func (report *Report) Text(w io.Writer) error {
	var b strings.Builder
	row := func(label, format string, args ...any) {
		terminal.Linef(&b, "%-14s%s", label, fmt.Sprintf(format, args...))
	}
	tier := func(label string, value *float64, otherwise string) {
		if value == nil {
			row(label, "missing, and earns nothing: %s", otherwise)
		} else {
			row(label, "%g", *value)
		}
	}
	row("score", "%g of 100", report.Score.Total)
	tier("  execution", report.Score.Execution, "no --test was given")
	if report.Review == nil {
		tier("  review", report.Score.Review, "no --critic-model was given")
	} else {
		tier("  review", report.Score.Review, "the review is inconclusive")
	}
	checks := report.Checks
	row("  heuristic", "%g (syntax %g, size %g, grounding %g)",
		*report.Score.Heuristic, checks.Syntax, checks.Size, checks.Grounding)
	row("weight", "%g", report.Weight)
	row("patch", "%s%s", outcomeWords[report.Patch], report.Error)
	for _, f := range report.Files {
		row("  changed", "%s", f)
	}
	for _, name := range report.Protected {
		row("  protected", "%s: its change was left out", name)
	}
	for _, name := range checks.Unknown {
		row("  unknown", "%s is cited, and does not exist", name)
	}
	if report.Before != nil {
		row("tests before", "%s", report.Before)
	}
	if report.After != nil {
		row("tests after", "%s", report.After)
		for _, line := range report.After.Output {
			row("", "| %s", strings.ReplaceAll(line, "\t", "  "))
		}
	}
	if review := report.Review; review != nil {
		verdict := fmt.Sprintf("%s: %s: %s", report.Reviewer, review.Opinion, review.Rationale)
		row("reviewer", "%s", strings.TrimSuffix(verdict, ": "))
		for _, finding := range review.Findings {
			row("  "+string(finding.Severity), "%s (%s): %s", finding.Citation, finding.Lens, finding.Summary)
		}
		if review.DoublePass {
			row("", "a second opinion found nothing either")
		}
	}
	for _, note := range report.Notes {
		row("note", "%s", note)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (f File) String() string {
	text := fmt.Sprintf("%s (±%d)", f.Name, f.Lines)
	if f.Syntax != "" {
		text += ", syntax " + strings.ReplaceAll(string(f.Syntax), "_", " ")
	}
	return strings.TrimSuffix(text+": "+f.Cause, ": ")
}

func (r *TestRun) String() string {
	switch {
	case r.TimedOut:
		return "out of time"
	case r.Truncated:
		return fmt.Sprintf("exit code %d, with too much output to count", r.ExitCode)
	case r.Count == nil:
		return fmt.Sprintf("exit code %d", r.ExitCode)
	}
	return fmt.Sprintf("%d passed, %d failed, exit code %d", r.Count.Passed, r.Count.Failed+r.Count.Errors, r.ExitCode)
}
