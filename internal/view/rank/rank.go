// Package rank orders submissions by their recomputed bound, within each commission.
package rank

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/redact"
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
}

// A Commission holds the submissions that were set the same work, best first.
type Commission struct {
	Ref       string   `json:"commission_ref"`
	CharterID string   `json:"charter_id"`
	Entries   []*Entry `json:"entries"`
}

// An Entry is a submission that was accepted.
type Entry struct {
	// Rank is one more than the number of entries with a higher bound.
	Rank         int                 `json:"rank"`
	Submission   string              `json:"submission"`
	CurriculumID string              `json:"curriculum_id"`
	ContentHash  string              `json:"content_hash"`
	Model        string              `json:"model"`
	CellsCovered int                 `json:"cells_covered"`
	CellsTotal   int                 `json:"cells_total"`
	Bound        float64             `json:"wilson_lower_bound"`
	Asserted     []string            `json:"asserted_dimensions"`
	Disposition  schemas.Disposition `json:"disposition"`
	SharedTraces int                 `json:"shared_trace_count"`
	SignedBy     []string            `json:"signed_by,omitempty"`
	Notes        []string            `json:"notes,omitempty"`
}

// A Refusal is a submission that is not ranked.
type Refusal struct {
	Submission string           `json:"submission"`
	Status     verify.Status    `json:"status"`
	Findings   []verify.Finding `json:"findings"`
}

// A Ranker keeps a summary of each submission. The zero Ranker is ready.
type Ranker struct {
	commissions map[string]*Commission
	refused     []Refusal
	traces      traces
}

// Add ranks or refuses one submission, given its verification report with any policy already applied.
func (r *Ranker) Add(submission string, report *verify.Report) {
	outcome := &verify.Subject{}
	outcome.AddFindings()
	curricula := map[string]*verify.Subject{}
	for _, s := range report.Subjects {
		outcome.AddFindings(s.Findings...)
		if s.Kind == schemas.KindCurriculum {
			curricula[s.ContentHash] = s
		}
	}
	if len(curricula) > 1 ||
		len(curricula) == 0 && (outcome.Status == verify.Verified || outcome.Status == verify.Failed) {
		outcome.AddFindings(verify.Finding{Code: finding.RankCurricula, File: submission,
			Message: fmt.Sprintf("a submission must hold exactly one curriculum, and this holds %d", len(curricula))})
	}
	subjects := slices.SortedFunc(maps.Values(curricula), func(a, b *verify.Subject) int {
		return cmp.Compare(a.ContentHash, b.ContentHash)
	})
	entry := &Entry{Submission: submission}
	r.traces.add(entry, subjects)
	if outcome.Status == verify.Verified {
		if err := r.enter(entry, subjects[0]); err != nil {
			outcome.AddFindings(verify.Finding(finding.FromError(submission, err)))
		}
	}
	if outcome.Status != verify.Verified {
		r.refused = append(r.refused, Refusal{submission, outcome.Status, outcome.Findings})
	}
}

func (r *Ranker) enter(e *Entry, s *verify.Subject) error {
	data, err := s.Document()
	if err != nil {
		return err
	}
	curriculum, err := jsondoc.Parse(data)
	if err != nil {
		return err
	}
	stated := func(key string) string { return redact.Message(curriculum.Get("charter", key).Text()) }
	c := s.Coverage
	e.CurriculumID, e.ContentHash, e.Model = s.Name, s.ContentHash, stated("model")
	e.SignedBy, e.Notes = s.SignedBy, s.Notes
	e.CellsCovered, e.CellsTotal, e.Bound, e.Asserted = c.CellsCovered, c.CellsTotal, c.WilsonLowerBound, c.Asserted
	e.Disposition = c.Disposition
	if r.commissions == nil {
		r.commissions = map[string]*Commission{}
	}
	commission := cmp.Or(r.commissions[c.CommissionRef],
		&Commission{Ref: c.CommissionRef, CharterID: stated("charter_id")})
	commission.Entries, r.commissions[c.CommissionRef] = append(commission.Entries, e), commission
	return nil
}

// Board returns the leaderboard of the submissions added so far.
func (r *Ranker) Board() *Board {
	b := &Board{
		Commissions:  slices.AppendSeq([]*Commission{}, maps.Values(r.commissions)),
		Refused:      append([]Refusal{}, r.refused...),
		SharedTraces: r.traces.shared(),
	}
	slices.SortFunc(b.Commissions, func(x, y *Commission) int {
		return cmp.Or(cmp.Compare(x.CharterID, y.CharterID), cmp.Compare(x.Ref, y.Ref))
	})
	slices.SortStableFunc(b.Refused, func(x, y Refusal) int { return cmp.Compare(x.Submission, y.Submission) })
	for _, c := range b.Commissions {
		slices.SortFunc(c.Entries, func(x, y *Entry) int {
			return cmp.Or(cmp.Compare(y.Bound, x.Bound), cmp.Compare(x.Submission, y.Submission))
		})
		for n, e := range c.Entries {
			if e.Rank = n + 1; n > 0 && c.Entries[n-1].Bound == e.Bound {
				e.Rank = c.Entries[n-1].Rank
			}
		}
	}
	b.Status = b.Report().Status
	return b
}

// Report turns the board into a verification report with a subject for each submission,
// for the output formats that can write only reports.
func (b *Board) Report() *verify.Report {
	report := &verify.Report{}
	for _, c := range b.Commissions {
		for _, e := range c.Entries {
			standing := fmt.Sprintf("rank %d of %d under the commission %s: %s covers %d of %d cells; "+
				"Wilson lower bound %.3f; the claim is %s; shared traces: %d",
				e.Rank, len(c.Entries), c.Ref, e.Model, e.CellsCovered, e.CellsTotal, e.Bound, e.Disposition, e.SharedTraces)
			report.Add(&verify.Subject{
				Kind: schemas.KindCurriculum, File: e.Submission, Name: e.CurriculumID, ContentHash: e.ContentHash,
				Status: verify.Verified, Notes: append([]string{standing}, e.Notes...),
			})
		}
	}
	for _, refusal := range b.Refused {
		report.Add(&verify.Subject{
			Kind: verify.KindInput, File: refusal.Submission, Status: refusal.Status, Findings: refusal.Findings,
		})
	}
	return report
}
