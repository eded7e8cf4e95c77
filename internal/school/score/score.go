// Package score rates work for the school's ledgers. No score has any bearing on a gate or a claim.
package score

import (
	"math"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/schemas"
)

// Tiers are the three signals, each from 0 to 100, or nil if it is missing.
type Tiers struct {
	Execution *float64 `json:"execution,omitempty"`
	Review    *float64 `json:"review,omitempty"`
	Heuristic *float64 `json:"heuristic,omitempty"`
}

// A Grounded score is from 0 to 100.
type Grounded struct {
	Tiers
	Total float64 `json:"total"`
	// Missing names the tiers that earned no credit because there was no signal.
	Missing []string `json:"missing,omitempty"`
}

// Combine weighs the tiers into one score. A review alone scores 0, because it is only a model's opinion.
func Combine(t Tiers) Grounded {
	g := Grounded{Tiers: t}
	add := func(name string, tier *float64, weight float64) {
		if tier == nil {
			g.Missing = append(g.Missing, name)
		} else {
			g.Total += weight * *tier
		}
	}
	add("execution", t.Execution, 0.5)
	add("review", t.Review, 0.3)
	add("heuristic", t.Heuristic, 0.2)
	if t.Execution == nil && t.Heuristic == nil {
		g.Total = 0
	}
	g.Total = math.Round(100*g.Total) / 100
	return g
}

var penalties = map[model.Severity]float64{model.Critical: 25, model.High: 12, model.Medium: 6, model.Low: 3}

// OfReview scores a review: 100, less a penalty for each finding.
// It returns nil for a review that reached no opinion, or that dissents without a finding.
func OfReview(review *model.Review) *float64 {
	if review == nil ||
		review.Opinion != schemas.OpinionConsent && (review.Opinion != schemas.OpinionDissent || len(review.Findings) == 0) {
		return nil
	}
	left := 100.0
	for _, finding := range review.Findings {
		left -= penalties[finding.Severity]
	}
	return new(max(left, 0))
}

// Average moves a model's standing, which starts at 0, towards its latest score.
func Average(standing, latest float64) float64 { return 0.7*standing + 0.3*latest }

// A Band is the role that a model's standing has earned.
type Band string

// The bands.
const (
	Student Band = "student"
	Teacher Band = "teacher"
	Faculty Band = "faculty"
)

// BandOf returns the band of a standing: Student below 25, Teacher below 75, and otherwise Faculty.
func BandOf(standing float64) Band {
	switch {
	case standing >= 75:
		return Faculty
	case standing >= 25:
		return Teacher
	}
	return Student
}

// A Difficulty is how hard a cell has proved.
type Difficulty string

// The difficulties, easiest first.
const (
	Easy    Difficulty = "easy"
	Medium  Difficulty = "medium"
	Hard    Difficulty = "hard"
	Diploma Difficulty = "diploma"
)

// OfCell rates a cell by its share of failed attempts.
// One success and one failure are added, so that an untried cell is Medium. The weight is from 1 to 3.
func OfCell(attempts, covered int) (level Difficulty, weight float64) {
	failing := float64(attempts-covered+1) / float64(attempts+2)
	switch weight = 1 + 2*failing; {
	case failing > 0.8:
		return Diploma, weight
	case failing > 0.6:
		return Hard, weight
	case failing > 0.3:
		return Medium, weight
	}
	return Easy, weight
}

// PatchWeight is a patch's difficulty. Complexity is from 0 to 1.
func PatchWeight(filesTouched, testFailures int, complexity float64) float64 {
	return 1 + 0.5*math.Log(float64(max(filesTouched, 1))) + 0.3*float64(testFailures) + 0.2*complexity
}
