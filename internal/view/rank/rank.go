// Package rank orders submissions by their recomputed bound, within each commission.
package rank

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/grid"
	"github.com/supervisor/supervisor/internal/check/version"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A Board is a leaderboard. It does not depend on the order in which the submissions were added.
type Board struct {
	// Status is the worst of the submissions'.
	Status       verify.Status  `json:"status"`
	Commissions  []*Commission  `json:"commissions"`
	Refused      []Refusal      `json:"refused"`
	SharedTraces []*SharedTrace `json:"shared_traces"`
	NearCopies   []NearCopy     `json:"near_copies"`
	// VerifierVersion is the version of supervisor that made the board.
	VerifierVersion string `json:"verifier_version"`
	Policy          Policy `json:"policy"`
	Baseline        string `json:"baseline,omitempty"`
}

// A Commission holds the submissions that were set the same work, best first.
type Commission struct {
	Ref       string   `json:"commission_ref"`
	CharterID string   `json:"charter_id"`
	Entries   []*Entry `json:"entries"`
	// Ensemble is nil if there is only one entry.
	Ensemble *Ensemble `json:"ensemble,omitempty"`

	grid *grid.Grid
	// passed counts entries, by cell.
	passed map[int]int
}

// A Refusal is a submission that is not ranked.
type Refusal struct {
	Submission string           `json:"submission"`
	Status     verify.Status    `json:"status"`
	Findings   []verify.Finding `json:"findings"`
}

// A Ranker keeps a summary of each submission. The zero Ranker is ready.
type Ranker struct {
	// Policy is only recorded. The caller applies it.
	Policy Policy
	// Baseline, unless empty, names the submission that the others are compared with.
	Baseline string

	commissions map[string]*Commission
	entries     map[string]*Entry // by content hash
	refused     []Refusal
	traces      traces
}

// Add ranks or refuses one submission, given its verification report with any policy already applied.
func (r *Ranker) Add(submission string, report *verify.Report, replayed Replayed) {
	if r.entries == nil {
		r.commissions, r.entries, r.traces = map[string]*Commission{}, map[string]*Entry{}, traces{}
	}
	var findings []verify.Finding
	for _, s := range report.Subjects {
		findings = append(findings, s.Findings...)
	}
	findings = append(findings, replayed.Findings...)
	curricula := curriculaOf(report)
	if len(curricula) > 1 || len(curricula) == 0 && report.Status.IsHonest() {
		findings = append(findings, verify.Finding{Code: finding.RankCurricula, File: submission,
			Message: fmt.Sprintf("a submission must hold exactly one curriculum, and this holds %d", len(curricula))})
	}
	entry := &Entry{Submission: submission}
	if len(findings) == 0 {
		if err := entry.measure(curricula[0]); err != nil {
			findings = append(findings, finding.FromError(submission, err))
		}
	}
	if len(findings) > 0 {
		if slices.ContainsFunc(r.refused, func(earlier Refusal) bool { return earlier.Submission == submission }) {
			return
		}
		r.traces.add(entry, curricula)
		r.refused = append(r.refused, Refusal{submission, verify.StatusOf(findings), findings})
		return
	}
	entry.describe(curricula[0])
	entry.Notes = slices.Concat(entry.Notes, replayed.Notes)
	if first := r.entries[entry.ContentHash]; first != nil {
		r.fold(first, entry)
		return
	}
	r.traces.add(entry, curricula)
	r.enter(entry, curricula[0])
}

// fold makes one entry of two that hold the same curriculum. It has the baseline's name, or else the least.
func (r *Ranker) fold(first, again *Entry) {
	names := append([]string{first.Submission, again.Submission}, first.aliases...)
	if first.Submission != r.Baseline && (again.Submission == r.Baseline || again.Submission < first.Submission) {
		*first = *again
	}
	slices.Sort(names)
	first.aliases = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == first.Submission })
}

// curriculaOf returns the distinct curricula of a report, in the order of their hashes.
func curriculaOf(report *verify.Report) []*verify.Subject {
	curricula := map[string]*verify.Subject{}
	for _, s := range report.Subjects {
		if s.Kind == schemas.KindCurriculum {
			curricula[s.ContentHash] = s
		}
	}
	return slices.SortedFunc(maps.Values(curricula), func(a, b *verify.Subject) int {
		return cmp.Compare(a.ContentHash, b.ContentHash)
	})
}

func (r *Ranker) enter(e *Entry, s *verify.Subject) {
	r.entries[e.ContentHash] = e
	ref := s.Coverage.CommissionRef
	commission := cmp.Or(r.commissions[ref],
		&Commission{Ref: ref, CharterID: e.charterID, grid: s.Document.Charter.Grid, passed: map[int]int{}})
	commission.Entries, r.commissions[ref] = append(commission.Entries, e), commission
	commission.countPasses(s.Skills)
}

// Board returns the leaderboard. Call it once, when every submission has been added.
func (r *Ranker) Board() *Board {
	b := &Board{
		Commissions:  slices.AppendSeq([]*Commission{}, maps.Values(r.commissions)),
		Refused:      append([]Refusal{}, r.refused...),
		SharedTraces: r.traces.shared(),
		NearCopies:   nearCopies(slices.Collect(maps.Values(r.entries))),

		Status: verify.Verified, VerifierVersion: version.Number, Policy: r.Policy, Baseline: r.Baseline,
	}
	slices.SortFunc(b.Commissions, func(x, y *Commission) int {
		return cmp.Or(cmp.Compare(x.CharterID, y.CharterID), cmp.Compare(x.Ref, y.Ref))
	})
	slices.SortStableFunc(b.Refused, func(x, y Refusal) int { return cmp.Compare(x.Submission, y.Submission) })
	for _, c := range b.Commissions {
		c.Ensemble = c.ensemble()
		slices.SortFunc(c.Entries, func(x, y *Entry) int {
			return cmp.Or(cmp.Compare(y.Bound, x.Bound), cmp.Compare(scrutiny(y), scrutiny(x)),
				cmp.Compare(x.Submission, y.Submission))
		})
		for n, e := range c.Entries {
			if e.Rank = n + 1; n > 0 && c.Entries[n-1].Bound == e.Bound {
				e.Rank = c.Entries[n-1].Rank
			}
			if len(e.aliases) > 0 {
				e.note("it is ranked once, though the same curriculum was also given as " + strings.Join(e.aliases, ", "))
			}
		}
	}
	if r.Baseline != "" {
		b.compareWith(r.Baseline)
	}
	for _, refusal := range b.Refused {
		b.Status = b.Status.Worse(refusal.Status)
	}
	return b
}

// scrutiny orders entries of equal score, so that one which never looked for a counterexample does not come first.
func scrutiny(e *Entry) int {
	switch {
	case e.Disposition == schemas.Supported:
		return 3
	case e.Challenges > 0:
		return 2
	case e.Counterexamples > 0:
		return 1
	}
	return 0
}
