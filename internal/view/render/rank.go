package render

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/supervisor/supervisor/internal/check/markdown"
	"github.com/supervisor/supervisor/internal/view/rank"
	"github.com/supervisor/supervisor/internal/view/terminal"
)

// BoardText writes a leaderboard for people.
func BoardText(w io.Writer, b *rank.Board, colour bool) error {
	p := newPage(w, colour)
	for _, c := range b.Commissions {
		p.linef("commission %s (%s)", c.CharterID, c.Ref)
		table := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
		for _, row := range boardRows(c, terminal.Safe) {
			_, _ = fmt.Fprintln(table, "  "+strings.Join(row, "\t"))
		}
		_ = table.Flush()
		for _, note := range boardNotes(c) {
			p.linef("  note: %s", note)
		}
		p.linef("")
	}
	for _, refusal := range b.Refused {
		p.status(refusal.Status, "%s is refused", refusal.Submission)
		for _, f := range refusal.Findings {
			p.linef("  %s", f)
		}
	}
	for _, line := range sharedTraceLines(b) {
		p.linef("%s", line)
	}
	p.linef("%s", boardSummary(b))
	return p.Flush()
}

// BoardMarkdown writes a leaderboard for a job summary or a comment.
func BoardMarkdown(w io.Writer, b *rank.Board) error {
	var page strings.Builder
	linef := func(format string, args ...any) { fmt.Fprintf(&page, format+"\n", args...) }
	linef("## Leaderboard\n\n%s.", boardSummary(b))
	for _, c := range b.Commissions {
		linef("\n### Commission %s\n\n`%s`\n", markdown.Text(c.CharterID), c.Ref)
		for n, row := range boardRows(c, markdown.Text) {
			linef("| %s |", strings.Join(row, " | "))
			if n == 0 {
				linef("|%s", strings.Repeat("---|", len(row)))
			}
		}
		for _, note := range boardNotes(c) {
			linef("\nNote: %s", markdown.Text(note))
		}
	}
	if len(b.Refused) > 0 {
		linef("\n### Refused\n\n| submission | status | reason |\n|---|---|---|")
	}
	for _, refusal := range b.Refused {
		for _, f := range refusal.Findings {
			linef("| %s | %s | %s |", markdown.Text(refusal.Submission), refusal.Status, markdown.Text(f.String()))
		}
	}
	if len(b.SharedTraces) > 0 {
		linef("\n### Shared traces\n")
	}
	for _, line := range sharedTraceLines(b) {
		linef("- %s", markdown.Text(line))
	}
	_, err := io.WriteString(w, page.String())
	return err
}

// boardRows returns a commission's table, with the heading as its first row.
func boardRows(c *rank.Commission, escape func(string) string) [][]string {
	rows := [][]string{{"rank", "bound", "covered", "claim", "model", "submission", "shared traces", "asserted"}}
	for _, e := range c.Entries {
		rows = append(rows, []string{
			strconv.Itoa(e.Rank), fmt.Sprintf("%.3f", e.Bound), fmt.Sprintf("%d/%d", e.CellsCovered, e.CellsTotal),
			string(e.Disposition), escape(e.Model), escape(e.Submission), strconv.Itoa(e.SharedTraces),
			cmp.Or(escape(strings.Join(e.Asserted, ", ")), "-"),
		})
	}
	return rows
}

func boardNotes(c *rank.Commission) (notes []string) {
	for _, e := range c.Entries {
		for _, note := range e.Notes {
			notes = append(notes, e.Submission+": "+note)
		}
	}
	return notes
}

// sharedTraceLines describes each shared trace in one line, which the caller must escape.
// Each line starts with fixed words, never with a stranger's text.
func sharedTraceLines(b *rank.Board) (lines []string) {
	for n, trace := range b.SharedTraces {
		if n == maxRows {
			return append(lines, fmt.Sprintf("and %d more shared traces; --format json lists them", len(b.SharedTraces)-maxRows))
		}
		var holders []string
		for _, h := range trace.Holders {
			holders = append(holders, fmt.Sprintf("%s (%s)", h.Submission, h.Skill))
		}
		weight := ""
		if trace.Skeleton {
			weight = " (a fully redacted skeleton, so weaker evidence)"
		}
		lines = append(lines, fmt.Sprintf("shared trace %.19s%s: %s", trace.TraceHash, weight, strings.Join(holders, ", ")))
	}
	return lines
}

func boardSummary(b *rank.Board) string {
	ranked := 0
	for _, c := range b.Commissions {
		ranked += len(c.Entries)
	}
	return fmt.Sprintf("%d ranked under %s, %d refused, %s", ranked,
		count(len(b.Commissions), "commission"), len(b.Refused), count(len(b.SharedTraces), "shared trace"))
}
