package school

import (
	"encoding/json"
	"fmt"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/school/score"
	"github.com/supervisor/supervisor/schemas"
)

// Enrol stores a charter, so that reports can later list the cells of its grid.
func (s School) Enrol(c *charter.Charter) error {
	return put(s.path(chartersDir, c.Ref), c.Source.Compact())
}

// Record completes an attempt's row with its skill, which it stores, and appends it. Without a skill, placement is nil.
func (s School) Record(row *Row, skill jsondoc.Value, placement *coverage.Placement) error {
	tiers := score.Tiers{Execution: new(0.0), Heuristic: new(0.0), Review: score.OfReview(row.Review)}
	if placement != nil {
		w := workOf(skill)
		row.Skill, row.Passed, row.OwnData = placement.Skill.Hash, placement.Covers(), trace.OwnData(skill) != ""
		if !row.OwnData {
			row.ToolErrors = w.errors
		}
		if record := placement.Gate(row.Gate); record != nil {
			row.Verdict = record.Verdict
		}
		if server := placement.Skill.Server; server != nil {
			row.ServerID, row.ServerFingerprint, row.Members = server.ID, server.Fingerprint, Fingerprints{}
			for id, member := range server.Members {
				row.Members[id] = member.Fingerprint
			}
		}
		tiers.Execution, tiers.Heuristic = new(w.execution(placement)), new(w.heuristic(placement))
		if err := put(s.path(skillsDir, row.Skill), skill.Raw()); err != nil {
			return err
		}
	}
	row.Score, row.Review = score.Combine(tiers), redacted(row.Review)
	return s.Append(*row)
}

func redacted(review *model.Review) (clean *model.Review) {
	if encoded, err := jsondoc.From(review); err == nil {
		text, _ := redact.JSON(encoded)
		_ = json.Unmarshal(text, &clean) // redaction changes only strings
	}
	return clean
}

// work is what a trace shows of how well it was done.
type work struct {
	calls, failures, refusals, repeats int
	endsInAnswer                       bool
	errors                             []string
}

func workOf(skill jsondoc.Value) (w work) {
	const quotedErrors = 3
	var last jsondoc.Value
	for e := range trace.Of(skill) {
		// A probe is meant to be refused, or to repeat a call, and so is the read that shows a removal.
		purpose := schemas.Purpose(e.Purpose.Text())
		if purpose.IsExaminers() || purpose == schemas.PurposeProbe || purpose == schemas.PurposeReadBack {
			continue
		}
		w.endsInAnswer = e.Kind.Is(trace.AssistantMessage)
		if e.Decision.Is(trace.Deny) {
			w.refusals++
		}
		if e.ToolCall.Exists() {
			if w.calls++; e.Arguments().Len() > 0 && e.ToolCall.Equal(last) {
				w.repeats++
			}
			last = e.ToolCall
		}
		if e.Outcome.Exists() && !e.Outcome.Is(trace.OK) {
			if w.failures++; len(w.errors) < quotedErrors && e.Observation.Exists() {
				said, _ := redact.JSON(e.Observation)
				w.errors = append(w.errors, fmt.Sprintf("%s failed with %.200s", last.Get("name").Text(), said))
			}
		}
	}
	return w
}

// execution scores a skill from 0 to 100: the share of gates that pass, times the share of calls that worked.
// A trace with no call scores 0.
func (w work) execution(p *coverage.Placement) float64 {
	gates, passing := append(p.Skill.Verdicts(), p.OwnVerdicts()...), 0
	for _, gate := range gates {
		if gate.Verdict == schemas.Pass {
			passing++
		}
	}
	return 100 * float64(passing) / float64(len(gates)) * float64(max(w.calls-w.failures, 0)) / float64(max(w.calls, 1))
}

func (w work) heuristic(p *coverage.Placement) (points float64) {
	checks := [...]bool{p.Covers(), w.endsInAnswer, w.calls > 0 && w.refusals == 0, w.calls > 0 && w.repeats == 0}
	for _, holds := range checks {
		if holds {
			points += 25
		}
	}
	return points
}
