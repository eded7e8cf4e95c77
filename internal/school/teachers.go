package school

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/school/score"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/schemas"
)

// A Teacher is one model's report card.
type Teacher struct {
	Model    string  `json:"model"`
	Attempts int     `json:"attempts"`
	Passed   int     `json:"passed"`
	PassRate float64 `json:"pass_rate"`
	// DollarsPerPass is nil if nothing passed, or the cost of any attempt is unknown.
	DollarsPerPass *float64 `json:"dollars_per_passing_skill,omitempty"`
	// Specialties are the fields in which it passes four in five, and in which its latest work is not weak.
	Specialties []string   `json:"specialties"`
	Standing    float64    `json:"standing"`
	Role        score.Band `json:"role"`
	Escalation  Escalation `json:"escalation"`
}

// Escalation is how often a model declined a cell that it was offered.
type Escalation struct {
	Offered  int     `json:"offered"`
	Declined int     `json:"declined"`
	Rate     float64 `json:"rate"`
}

// A Reviewer is one model's record as the advocate, over its last 50 opinions.
type Reviewer struct {
	Model         string  `json:"model"`
	Reviews       int     `json:"reviews"`
	AgreementRate float64 `json:"agreement_rate"`
	DoublePasses  int     `json:"double_passes"`
	// Flagged is set once it has given 50 opinions, and agreed in more than 85% of them.
	Flagged bool `json:"flagged"`
}

// Teachers holds the report cards of the teachers and reviewers, as computed from the ledger.
type Teachers struct {
	Teachers  []Teacher  `json:"teachers"`
	Reviewers []Reviewer `json:"reviewers"`
}

const (
	reviewWindow     = 50
	highestAgreement = 0.85
	// fewestAttempts is the least on which a field, or a window, is judged.
	fewestAttempts = 3
)

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// models lists every model that taught or declined.
func models(rows []Row) (names []string) {
	for _, row := range rows {
		names = append(names, row.Model)
		for _, decline := range row.Declined {
			names = append(names, decline.Model)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// taughtBy returns a model's attempts, without the void ones, which say nothing about the teacher.
func taughtBy(model string, rows []Row) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return row.Model != model || row.Void })
}

func passes(rows []Row) (n int) {
	for _, row := range rows {
		if row.Passed {
			n++
		}
	}
	return n
}

func escalationOf(model string, rows []Row) (e Escalation) {
	for _, row := range rows {
		for _, decline := range row.Declined {
			if decline.Model == model && !row.Void {
				e.Declined++
			}
		}
	}
	e.Offered = e.Declined + len(taughtBy(model, rows))
	e.Rate = share(e.Declined, e.Offered)
	return e
}

// ReportCards says which model teaches well, and which reviewer agrees too readily.
func ReportCards(rows []Row) Teachers {
	view := Teachers{[]Teacher{}, []Reviewer{}}
	for _, model := range models(rows) {
		own := taughtBy(model, rows)
		t := Teacher{
			Model: model, Attempts: len(own), Passed: passes(own), Specialties: specialties(own),
			Escalation: escalationOf(model, rows),
		}
		for _, row := range own {
			t.Standing = score.Average(t.Standing, row.Score.Total)
		}
		t.PassRate, t.Role = share(t.Passed, t.Attempts), score.BandOf(t.Standing)
		t.DollarsPerPass = dollarsPerPass(model, rows)
		view.Teachers = append(view.Teachers, t)
	}
	opinions := slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
		return row.Review == nil ||
			row.Review.Opinion != schemas.OpinionConsent && row.Review.Opinion != schemas.OpinionDissent
	})
	for _, reviews := range groups(opinions, func(row Row) string { return row.Reviewer }) {
		view.Reviewers = append(view.Reviewers, reviewerOf(reviews[max(len(reviews)-reviewWindow, 0):]))
	}
	return view
}

func specialties(own []Row) []string {
	fields := []string{}
	for _, field := range groups(own, func(row Row) string { return row.Field }) {
		if len(field) >= fewestAttempts && 5*passes(field) >= 4*len(field) && !endsWeakly(field) {
			fields = append(fields, field[0].Field)
		}
	}
	return fields
}

// endsWeakly reports whether the growth view would call a field a weakness, for a window of any length.
func endsWeakly(field []Row) bool {
	var latest weighing
	newestFirst := slices.SortedStableFunc(slices.Values(field), func(a, b Row) int { return b.Time.Compare(a.Time) })
	for _, row := range newestFirst {
		latest.add(row)
		if score := latest.score(); score != nil && *score < weakScore {
			return true
		}
	}
	return false
}

// dollarsPerPass divides the cost of all of a model's attempts at cells, including reviews and void attempts,
// by the number that passed. It returns nil if none passed, or a cost is unknown.
func dollarsPerPass(model string, rows []Row) *float64 {
	dollars, passed := 0.0, 0
	for _, row := range rows {
		if row.Model != model || row.Cell == nil {
			continue
		}
		if row.Usage.Dollars == nil {
			return nil
		}
		if dollars += *row.Usage.Dollars; row.Passed {
			passed++
		}
	}
	if passed == 0 {
		return nil
	}
	return new(dollars / float64(passed))
}

func reviewerOf(reviews []Row) Reviewer {
	r, agreed := Reviewer{Model: reviews[0].Reviewer, Reviews: len(reviews)}, 0
	for _, row := range reviews {
		if row.Review.Opinion == schemas.OpinionConsent {
			agreed++
		}
		if row.Review.DoublePass {
			r.DoublePasses++
		}
	}
	r.AgreementRate = share(agreed, r.Reviews)
	r.Flagged = r.Reviews == reviewWindow && r.AgreementRate > highestAgreement
	return r
}

// WriteText writes the view for people.
func (view Teachers) WriteText(w io.Writer) {
	for _, t := range view.Teachers {
		cost := "unknown"
		if t.DollarsPerPass != nil {
			cost = fmt.Sprintf("$%.4f", *t.DollarsPerPass)
		}
		terminal.Linef(w, "%s: %s, standing %.1f", t.Model, t.Role, t.Standing)
		terminal.Linef(w, "  passed %d of %d (%.0f%%); cost of a passing skill: %s",
			t.Passed, t.Attempts, 100*t.PassRate, cost)
		terminal.Linef(w, "  specialties: %s", list(t.Specialties))
		if e := t.Escalation; e.Declined > 0 {
			terminal.Linef(w, "  declined %d of %d cells (%.0f%%)", e.Declined, e.Offered, 100*e.Rate)
		}
	}
	for _, r := range view.Reviewers {
		flag := ""
		if r.Flagged {
			flag = "; FLAGGED: it agrees too readily"
		}
		terminal.Linef(w, "%s as reviewer: agreed in %.0f%% of the last %d, with %d double passes%s",
			r.Model, 100*r.AgreementRate, r.Reviews, r.DoublePasses, flag)
	}
}

func list(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }
