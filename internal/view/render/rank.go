package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/view/rank"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// BoardText writes a leaderboard for people.
func BoardText(w io.Writer, b *BoardPage, colour bool) error {
	p := newPage(w, colour)
	for _, c := range b.Commissions {
		p.linef("commission %s (%s)", c.CharterID, c.Ref)
		p.table("  ", c.Standings)
		for _, detail := range c.Details {
			p.linef("")
			p.linef("  %s", strings.ToLower(detail.Title))
			p.table("  ", detail.Table)
		}
		for _, note := range c.Notes {
			p.linef("  note: %s", note)
		}
		if c.Ensemble != nil {
			p.linef("")
			p.linef("  %s", strings.ToLower(c.Ensemble.Summary))
			p.table("  ", c.Ensemble.Table)
		}
		p.linef("")
	}
	for _, refusal := range b.Refused {
		p.status(refusal.Status, "%s is refused", refusal.Submission)
		for _, f := range refusal.Findings {
			p.linef("  %s", f)
		}
	}
	for _, line := range slices.Concat(b.SharedTraces, b.NearCopies) {
		p.linef("%s", line)
	}
	for _, term := range b.Terms {
		p.linef("%s: %s", term.Name, term.Text)
	}
	p.linef("%s", b.Summary)
	return p.Flush()
}

// BoardMarkdown writes a leaderboard for a job summary or a comment.
func BoardMarkdown(w io.Writer, b *BoardPage) error {
	var page strings.Builder
	linef := func(format string, args ...any) { fmt.Fprintf(&page, format+"\n", args...) }
	writeTable := func(rows Table) {
		for n, row := range rows {
			linef("| %s |", joinEscaped(row, inert, " | "))
			if n == 0 {
				linef("|%s", strings.Repeat("---|", len(row)))
			}
		}
	}
	linef("## Leaderboard\n\n%s.\n", b.Summary)
	for _, term := range b.Terms {
		linef("- %s: %s", term.Name, inert(term.Text))
	}
	for _, c := range b.Commissions {
		linef("\n### Commission %s\n\n`%s`\n", inert(c.CharterID), c.Ref)
		writeTable(c.Standings)
		for _, detail := range c.Details {
			linef("\n#### %s\n", detail.Title)
			writeTable(detail.Table)
		}
		for _, note := range c.Notes {
			linef("\nNote: %s", inert(note))
		}
		if c.Ensemble != nil {
			linef("\n#### Entries that passed each cell\n\n%s.\n", c.Ensemble.Summary)
			writeTable(c.Ensemble.Table)
		}
	}
	if len(b.Refused) > 0 {
		linef("\n### Refused\n\n| submission | status | reason |\n|---|---|---|")
	}
	for _, refusal := range b.Refused {
		for _, f := range refusal.Findings {
			linef("| %s | %s | %s |", inert(refusal.Submission), refusal.Status, inert(f.String()))
		}
	}
	writeList := func(title string, lines []string) {
		if len(lines) > 0 {
			linef("\n### %s\n\n- %s", title, joinEscaped(lines, inert, "\n- "))
		}
	}
	writeList("Shared traces", b.SharedTraces)
	writeList("Near copies", b.NearCopies)
	_, err := io.WriteString(w, page.String())
	return err
}

// BoardJUnit writes a test case for each submission. Each has the board's terms, since a reader may see only one.
func BoardJUnit(w io.Writer, b *rank.Board) error {
	var terms []string
	for _, term := range boardTerms(b) {
		terms = append(terms, term.Name+": "+term.Text)
	}
	report := &verify.Report{}
	for _, c := range b.Commissions {
		table, further := standings(c), details(c)
		for n, e := range c.Entries {
			// The first two columns are the rank and the submission.
			notes := []string{fmt.Sprintf("rank %d of %d under the commission %s: %s",
				e.Rank, len(c.Entries), c.Ref, labelled(table[0][2:], table[n+1][2:]))}
			for _, detail := range further {
				for _, row := range detail.Table[1:] {
					if row[0] == e.Submission {
						notes = append(notes, strings.ToLower(detail.Title)+": "+labelled(detail.Table[0][1:], row[1:]))
					}
				}
			}
			report.Add(&verify.Subject{
				Kind: schemas.KindCurriculum, File: e.Submission, Name: e.CurriculumID, ContentHash: e.ContentHash,
				Status: verify.Verified, Notes: slices.Concat(notes, importNotes(c), entryNotes(e), terms),
			})
		}
	}
	for _, refusal := range b.Refused {
		report.Add(&verify.Subject{
			Kind: verify.KindInput, File: refusal.Submission, Status: refusal.Status, Findings: refusal.Findings,
			Notes: terms,
		})
	}
	return JUnit(w, report)
}

func labelled(headings, row []string) string {
	pairs := make([]string, len(row))
	for n, text := range row {
		pairs[n] = headings[n] + ": " + text
	}
	return strings.Join(pairs, "; ")
}
