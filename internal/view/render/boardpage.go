package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/view/rank"
)

// A BoardPage is a leaderboard in words, so that every form says the same. Its text is not escaped.
type BoardPage struct {
	Summary      string
	Terms        []Term
	Commissions  []BoardSection
	Refused      []rank.Refusal
	SharedTraces []string
	NearCopies   []string
}

// A Term is one thing to know about how a board was made.
type Term struct{ Name, Text string }

// A BoardSection is one commission's part of a board.
type BoardSection struct {
	CharterID, Ref string
	// Standings has a row for each entry.
	Standings Table
	Details   []Detail
	Notes     []string
	// Ensemble is nil if there is only one entry.
	Ensemble *EnsembleSection
}

// A Detail is a further table about a commission's entries. Each row starts with a submission.
type Detail struct {
	Title string
	Table Table
}

// NewBoardPage puts a board into words.
func NewBoardPage(b *rank.Board) *BoardPage {
	page, ranked := &BoardPage{Terms: boardTerms(b), Refused: b.Refused, SharedTraces: sharedTraceLines(b)}, 0
	for _, c := range b.Commissions {
		section := BoardSection{
			CharterID: c.CharterID, Ref: c.Ref, Standings: standings(c), Details: details(c), Notes: importNotes(c),
			Ensemble: newEnsembleSection(c),
		}
		for _, e := range c.Entries {
			for _, note := range entryNotes(e) {
				section.Notes = append(section.Notes, e.Submission+": "+note)
			}
		}
		page.Commissions, ranked = append(page.Commissions, section), ranked+len(c.Entries)
	}
	page.Summary = fmt.Sprintf("%d ranked under %s, %d refused, %s", ranked,
		count(len(b.Commissions), "commission"), len(b.Refused), count(len(b.SharedTraces), "shared trace"))
	if page.NearCopies = nearCopyLines(b); len(b.NearCopies) == 1 {
		page.Summary += ", 1 near copy"
	} else if len(b.NearCopies) > 1 {
		page.Summary += fmt.Sprintf(", %d near copies", len(b.NearCopies))
	}
	return page
}

func boardTerms(b *rank.Board) []Term {
	var demands []string
	p := b.Policy
	if p.CommissionRef != "" {
		demands = append(demands, "the commission "+p.CommissionRef)
	}
	if p.MinCoverage != nil {
		demands = append(demands, fmt.Sprintf("--min-coverage %v", *p.MinCoverage))
	}
	for _, name := range p.Require {
		demands = append(demands, "--require-"+name)
	}
	if len(p.Keys) > 0 {
		demands = append(demands, "signed by "+strings.Join(p.Keys, " or "))
	}
	terms := []Term{
		{"verifier", "supervisor " + b.VerifierVersion},
		{"policy", cmp.Or(strings.Join(demands, "; "), "none")},
		{"replay", replayTerms(p.Replay)},
	}
	if b.Baseline != "" {
		terms = append(terms, Term{"baseline", b.Baseline})
	}
	return terms
}

func replayTerms(r *rank.ReplayTerms) string {
	if r == nil {
		return "none, so invented traces would rank"
	}
	text := "by value, on the gatekeeper's " + r.On
	if state := r.KnownState; state != nil {
		text += strings.TrimSuffix(", with --"+state.By+" "+state.FixtureHash, " ")
	}
	if len(r.Tools) > 0 {
		text += ", allowing only " + strings.Join(r.Tools, ", ")
	}
	return text
}

// A column gives its text for an entry, which is empty if the entry has nothing for it.
type column struct {
	heading string
	text    func(*rank.Entry) string
}

var submissionColumn = column{"submission", func(e *rank.Entry) string { return e.Submission }}

var nearCopiesColumn = column{"near copies", func(e *rank.Entry) string {
	if e.NearCopies == 0 {
		return ""
	}
	return strconv.Itoa(e.NearCopies)
}}

// tabulate leaves out the columns that no entry of the commission has anything for.
func tabulate(c *rank.Commission, columns []column) Table {
	table := make(Table, 1+len(c.Entries))
	for _, column := range columns {
		if !slices.ContainsFunc(c.Entries, func(e *rank.Entry) bool { return column.text(e) != "" }) {
			continue
		}
		table[0] = append(table[0], column.heading)
		for n, e := range c.Entries {
			table[n+1] = append(table[n+1], cmp.Or(column.text(e), "-"))
		}
	}
	return table
}

func standings(c *rank.Commission) Table {
	columns := []column{
		{"rank", func(e *rank.Entry) string { return strconv.Itoa(e.Rank) }},
		submissionColumn,
		{"bound", func(e *rank.Entry) string { return fmt.Sprintf("%.3f", e.Bound) }},
	}
	shared := column{"shared traces", func(e *rank.Entry) string { return strconv.Itoa(e.SharedTraces) }}
	if first := c.Entries[0]; first.IsImported() {
		return tabulate(c, slices.Concat(columns, importColumns(first.Trials.Imported), []column{shared, nearCopiesColumn}))
	}
	return tabulate(c, append(columns, []column{
		{"trials passed", trialsPassed},
		{"covered", func(e *rank.Entry) string { return fmt.Sprintf("%d/%d", e.CellsCovered, e.CellsTotal) }},
		{"claim", func(e *rank.Entry) string { return string(e.Disposition) }},
		{"challenges", func(e *rank.Entry) string { return strconv.Itoa(e.Challenges) }},
		{"counterexamples", func(e *rank.Entry) string { return strconv.Itoa(e.Counterexamples) }},
		{"model", modelsNamed},
		{"skill", skillsGiven},
		shared,
		nearCopiesColumn,
		{"asserted", func(e *rank.Entry) string { return strings.Join(e.Asserted, ", ") }},
	}...))
}

// details returns the further tables that have anything to say.
func details(c *rank.Commission) []Detail {
	differing := Table{{"submission", "measure", "difference", "95% interval", "cells", "result"}}
	for _, e := range c.Entries {
		differing = append(differing, differences(e)...)
	}
	return slices.DeleteFunc([]Detail{
		{"Chance that k trials of a task all pass", tabulate(c, passKColumns(c))},
		{"Conversations that broke each rule, of those it applied to", tabulate(c, ruleColumns(c))},
		{"Difference from the baseline", differing},
	}, func(d Detail) bool { return len(d.Table) < 2 || len(d.Table[0]) < 2 })
}

func trialsPassed(e *rank.Entry) string {
	if e.Trials == nil {
		return ""
	}
	text := fmt.Sprintf("%d/%d", e.Trials.Passed, e.Trials.Total)
	if missing := e.Trials.Missing(); missing > 0 {
		text += fmt.Sprintf(" (%d missing)", missing)
	}
	if e.Trials.Identical > 0 {
		text += fmt.Sprintf(" (%d identical)", e.Trials.Identical)
	}
	return text
}

func modelsNamed(e *rank.Entry) string {
	if slices.Equal(e.Models, []string{e.Model}) {
		return e.Model
	}
	return fmt.Sprintf("%s (charter: %s)", cmp.Or(strings.Join(e.Models, ", "), "unnamed"), e.Model)
}

func skillsGiven(e *rank.Entry) string {
	var names []string
	for _, skill := range e.GivenSkills {
		name := fmt.Sprintf("%s (%.19s)", skill.Name, skill.Hash)
		if skill.Attempts < e.Attempts {
			name += fmt.Sprintf(" in only %d of %d attempts", skill.Attempts, e.Attempts)
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

func differences(e *rank.Entry) (rows Table) {
	if e.AgainstBaseline == nil {
		return nil
	}
	row := func(measure string, d *rank.Difference, decimals int) []string {
		if d == nil {
			return []string{e.Submission, measure, "-", "-", "0", "not recorded"}
		}
		result := strings.ReplaceAll(string(d.Direction), "_", " ")
		switch {
		case d.Direction != rank.Unclear || d.Low <= 0 && d.High >= 0:
		case d.CellsDiffering < rank.FewestDiffering:
			result += fmt.Sprintf(" (fewer than %d cells differ)", rank.FewestDiffering)
		default:
			result += " (trials are missing)"
		}
		return []string{
			e.Submission, measure, fmt.Sprintf("%+.*f", decimals, d.Mean),
			fmt.Sprintf("%+.*f to %+.*f", decimals, d.Low, decimals, d.High), strconv.Itoa(d.Cells), result,
		}
	}
	c := e.AgainstBaseline
	if c.CleanRate != nil {
		rows = append(rows, row(cleanLabel(e.Trials.Imported), c.CleanRate, 3))
	}
	if c.PassRate != nil {
		rows = append(rows, row("pass rate", c.PassRate, 3))
	}
	return append(rows, row("calls per trial", c.Calls, 2), row("tokens per trial", c.Tokens, 1))
}

// entryNotes says what each repair gave up or changed, and then what else there is to know.
func entryNotes(e *rank.Entry) (notes []string) {
	for n, r := range e.Repairs {
		if n == maxRows {
			notes = append(notes, fmt.Sprintf("and %s; --format json lists them", count(len(e.Repairs)-n, "earlier repair")))
			break
		}
		notes = append(notes, fmt.Sprintf("the repair of %s, which is falsified by %s, %s", r.Parent,
			count(r.ParentCounterexamples, "counterexample"), strings.Join(repairTerms(&r.Repair, r.ParentCellsTotal), "; ")))
	}
	return append(notes, e.Notes...)
}

// nearCopyLines describes each near copy in one line, which the caller must escape.
func nearCopyLines(b *rank.Board) (lines []string) {
	copies := slices.Compact(slices.Clone(b.NearCopies)) // trials often share a name
	for n, c := range copies {
		if n == maxRows {
			return append(lines, "and more near copies; --format json lists them")
		}
		lines = append(lines, fmt.Sprintf("near copy, with calls %.0f%% alike: %s (%s), %s (%s)", 100*c.Likeness,
			c.Holders[0].Submission, c.Holders[0].Skill, c.Holders[1].Submission, c.Holders[1].Skill))
	}
	return lines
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
