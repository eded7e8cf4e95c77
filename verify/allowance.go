package verify

import (
	"bytes"
	"slices"

	"github.com/supervisor/supervisor/internal/check/cost"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/redact"
	"github.com/supervisor/supervisor/schemas"
)

// The prices of what a report keeps and prints, beyond the checks themselves, in the steps of package cost.
const (
	stepsPerFile      = 500
	stepsPerDocument  = 40
	stepsPerSubject   = 3500
	stepsPerSignature = 10_000 // a policy tries it with each key
)

// withAllowances gives each input that has no allowance one for the size of its files.
func withAllowances(inputs []Input) (given []Input) {
	for _, input := range inputs {
		if input.Allowance == nil {
			input.Allowance = cost.New(0)
			for _, file := range input.Files {
				input.Allowance.Grow(file.Size)
			}
		}
		given = append(given, input)
	}
	return given
}

// refuseExhausted replaces the entries of each input that has just run out of its allowance, since their checks
// were cut short, and which of them were is a matter of chance.
func refuseExhausted(inputs []Input, read [][]*entry, being string) {
	for n, input := range inputs {
		if !input.Allowance.Exhausted() || len(read[n]) == 1 && read[n][0].isRefusal {
			continue
		}
		for _, e := range read[n] {
			*e = entry{absorbed: true} // so that no other input can draw on it
		}
		refusal := &entry{Subject: Subject{Kind: KindInput, File: input.Name}, isRefusal: true}
		refusal.AddFindings(Finding(finding.OverAllowance(input.Name, input.Allowance, being).Findings[0]))
		read[n] = []*entry{refusal}
	}
}

// stepsToRead returns the price of parsing a document, where the size of its file does not cover that.
func stepsToRead(doc docfile.Document) int {
	const copiesOfYAML = 12
	if doc.FromYAML {
		return stepsPerDocument + copiesOfYAML*cost.OfJSON(doc.Raw())
	}
	return stepsPerDocument
}

// stepsToRefuse returns the price of a file that could not be read to its end.
func stepsToRefuse(refusal Finding, cause error) int {
	const limitReached = 20_000_000 // that takes much work, as when YAML aliases expand too far
	steps := stepsPerSubject + finding.Finding(refusal).Steps() + redact.MessageSteps(cause.Error())
	if refusal.Code == finding.Limit {
		steps += limitReached
	}
	return steps
}

// stepsToCheck returns the price of a document's schema and subject. A part costs more if it is decoded, and a
// charter is also hashed in several forms.
func stepsToCheck(e *entry, doc jsondoc.Value) int {
	const copies, perEscape = 6, 10 // each hash pass decodes an escape
	steps := stepsPerSubject + cost.OfFileName(e.File)
	if e.allowance.IsOfArchive() { // elsewhere, the size pays for them
		steps += perEscape * bytes.Count(doc.Raw(), []byte(`\u`))
	}
	for key, member := range doc.Members() {
		switch {
		case e.Kind == KindInput:
			return steps
		case key.Is("interaction_trace"), key.Is("evidence"):
		case key.Is("coverage"):
			steps += cost.OfJSON(member.Raw()) / 2
		case e.Kind == schemas.KindSkill, key.Is("mcp_targets_resolved"), key.Is("tools"), key.Is("tool_list"):
			steps += cost.OfJSON(member.Raw())
		case key.Is("invariant_claims"), key.Is("skill_bundles"):
			steps += 2 * cost.OfJSON(member.Raw())
		case key.Is("signatures") && e.Kind == schemas.KindSignature:
			steps += stepsPerSignature * member.Len()
			fallthrough
		default:
			steps += copies * cost.OfJSON(member.Raw())
		}
	}
	return steps
}

// stepsToLookUp returns the price of finding names in a sorted list, or of sorting them.
func stepsToLookUp(names ...string) (steps int) {
	for _, name := range names {
		steps += stepsPerDocument + len(name)/16
	}
	return steps
}

// drawOn adds to a curriculum's allowance the size of an input that holds its skill or parent, if that is not its own.
func (s *Subject) drawOn(other *entry) {
	if other.allowance != s.allowance && s.allowance.IsFirst(other.allowance) {
		s.allowance.Grow(other.inputSize)
	}
}

// Rest returns what the report's submissions have left of their allowances, for further work on them.
// It serves the other packages of this module, and is nil if the report was decoded from JSON.
func (r *Report) Rest() *cost.Allowance {
	if r == nil {
		return nil
	}
	var allowances []*cost.Allowance
	for _, s := range r.Subjects {
		if s != nil {
			allowances = append(allowances, s.allowance)
		}
	}
	return cost.Rest(allowances...)
}

// Afford returns a [RefusalError] unless each submission's allowance covers so many times the work of verifying it,
// on top of that work. It is for a caller that judges the evidence again.
func (r *Report) Afford(times int) error {
	for _, s := range r.Subjects {
		if s != nil && !s.allowance.Covers(times) {
			return finding.OverAllowance(s.File, s.allowance, "read again")
		}
	}
	return nil
}

// AffordReading is like [Report.Afford], for a caller that reads the documents and charters again, but runs no gate.
func (r *Report) AffordReading() error {
	const copies = 3
	rest := r.Rest()
	for _, s := range r.Subjects {
		if s == nil || s.allowance == nil {
			continue
		}
		sources := []*source{s.source}
		for _, skill := range s.Skills {
			sources = append(sources, skill.source)
		}
		for _, source := range slices.DeleteFunc(sources, func(s *source) bool { return s == nil }) {
			// Where much is left, a document is not worth reading just to find its price.
			steps := max(source.length, len(source.kept))
			if !rest.Exhausted() && rest.Limit() < 4*cost.New(0).Limit() {
				text, _ := source.unchecked() // the caller will meet the same error
				steps = cost.OfJSON(text)
			}
			rest.Spend(copies * steps)
		}
		if !rest.Spend(int(s.auditSteps)) || s.Kind == schemas.KindCharter && !s.allowance.Covers(1) {
			return finding.OverAllowance(s.File, rest, "read again")
		}
	}
	return nil
}
