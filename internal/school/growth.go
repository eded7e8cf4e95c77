package school

import (
	"io"
	"math"
	"slices"
	"time"

	"github.com/supervisor/supervisor/internal/view/terminal"
)

// A Window is one model's work in one stretch of time.
type Window struct {
	Attempts int `json:"attempts"`
	Passed   int `json:"passed"`
	// Score is weighted by difficulty. It is nil with too few attempts.
	Score      *float64   `json:"score,omitempty"`
	Difficulty float64    `json:"average_difficulty"`
	Escalation Escalation `json:"escalation"`
}

// A Progress compares a model's latest window with the one before.
type Progress struct {
	Model    string `json:"model"`
	Current  Window `json:"current"`
	Previous Window `json:"previous"`
	// Trend is the change in score, and nil unless both windows have one.
	Trend *float64 `json:"trend,omitempty"`
	// Direction is improving, steady, declining or insufficient data.
	Direction  string   `json:"direction"`
	Strengths  []string `json:"strengths"`
	Weaknesses []string `json:"weaknesses"`
}

// Growth reports each model's progress, as computed from the ledger.
type Growth struct {
	Models []Progress `json:"models"`
}

// A field is a strength at strongScore or above, and a weakness below weakScore.
// A score that changes by less than noise counts as steady.
const (
	strongScore = 75
	weakScore   = 50
	noise       = 1
)

// GrowthOf says whether each model did better in the window that ends now than in the one before.
func GrowthOf(rows []Row, now time.Time, window time.Duration) Growth {
	ending := func(end time.Time) []Row {
		return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
			return row.Time.After(end) || !row.Time.After(end.Add(-window))
		})
	}
	current, previous := ending(now), ending(now.Add(-window))
	view := Growth{[]Progress{}}
	for _, model := range models(rows) {
		p := Progress{
			Model: model, Current: windowOf(model, current), Previous: windowOf(model, previous),
			Strengths: []string{}, Weaknesses: []string{},
		}
		p.judge()
		special := specialties(taughtBy(model, rows)) // they count rows dated after now, which no window holds
		for _, field := range groups(taughtBy(model, current), func(row Row) string { return row.Field }) {
			if score := windowOf(model, field).Score; score != nil && *score >= strongScore {
				p.Strengths = append(p.Strengths, field[0].Field)
			} else if score != nil && *score < weakScore && !slices.Contains(special, field[0].Field) {
				p.Weaknesses = append(p.Weaknesses, field[0].Field)
			}
		}
		view.Models = append(view.Models, p)
	}
	return view
}

func (p *Progress) judge() {
	if p.Current.Score == nil || p.Previous.Score == nil {
		p.Direction = "insufficient data"
		return
	}
	switch p.Trend = new(math.Round(100*(*p.Current.Score-*p.Previous.Score)) / 100); {
	case *p.Trend >= noise:
		p.Direction = "improving"
	case *p.Trend <= -noise:
		p.Direction = "declining"
	default:
		p.Direction = "steady"
	}
}

func windowOf(model string, rows []Row) Window {
	own := taughtBy(model, rows)
	var all weighing
	for _, row := range own {
		all.add(row)
	}
	return Window{
		Attempts: len(own), Passed: passes(own), Score: all.score(),
		Difficulty: all.weights / float64(max(len(own), 1)), Escalation: escalationOf(model, rows),
	}
}

// A weighing averages the scores of attempts by their difficulty.
type weighing struct {
	attempts        int
	points, weights float64
}

func (w *weighing) add(row Row) {
	w.attempts++
	w.points += row.Weight * row.Score.Total
	w.weights += row.Weight
}

// score is nil with too few attempts.
func (w weighing) score() *float64 {
	if w.attempts < fewestAttempts || w.weights <= 0 {
		return nil
	}
	return new(math.Round(100*w.points/w.weights) / 100)
}

// WriteText writes the view for people.
func (view Growth) WriteText(w io.Writer) {
	if len(view.Models) == 0 {
		terminal.Linef(w, "insufficient data")
	}
	for _, p := range view.Models {
		if p.Trend != nil {
			terminal.Linef(w, "%s: %s (%+.1f)", p.Model, p.Direction, *p.Trend)
		} else {
			terminal.Linef(w, "%s: %s for a trend", p.Model, p.Direction)
		}
		p.Current.writeText(w, "this window")
		p.Previous.writeText(w, "the one before")
		terminal.Linef(w, "  strengths: %s; weaknesses: %s", list(p.Strengths), list(p.Weaknesses))
	}
}

func (window Window) writeText(w io.Writer, name string) {
	if window.Score == nil {
		terminal.Linef(w, "  %s: %s, and a score needs %d", name, terminal.Count(window.Attempts, "attempt"), fewestAttempts)
		return
	}
	terminal.Linef(w, "  %s: score %.1f over %d attempts, average difficulty %.2f, declined %.0f%%",
		name, *window.Score, window.Attempts, window.Difficulty, 100*window.Escalation.Rate)
}
