package teach

import (
	"errors"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/schemas"
)

// within takes findings about the part of doc at pointer, and returns them as findings about doc, with its file
// name and line numbers.
func within(doc input.Document, pointer string, refused *finding.Error) error {
	findings := doc.Findings()
	for _, f := range refused.Findings {
		findings.Addf(f.Code, pointer+f.Pointer, "%s", f.Message)
	}
	return findings.Err()
}

func isArtifact(v jsondoc.Value) bool {
	return !v.Get("attempt_version").Exists() && shape.Identify(v) != ""
}

// An attemptReader checks attempts, which may come from the user's own program, and holds them to one charter.
type attemptReader struct{ charter *charter.Charter }

func (r *attemptReader) read(doc input.Document, s Stage) (*Attempt, error) {
	a, findings := &Attempt{}, doc.Findings()
	var misfit *jsondoc.DecodeError
	switch {
	case !doc.Get("attempt_version").Is(attemptVersion):
		findings.Addf(finding.NoArtifact, "", `expected an attempt, which has "attempt_version": "1"`)
	case errors.As(jsondoc.Decode(doc.Value, a), &misfit):
		findings.Addf(finding.Schema, misfit.Pointer, "%s", misfit.Cause)
	default:
		if err := r.useCharter(doc, "/charter"); err != nil {
			return nil, err
		}
		a.parsed.Document = doc.Get("skill")
		if a.Spent != nil {
			*a.Spent = a.Spent.WithReservedPart()
		}
		r.check(a, doc.Value, s, findings)
	}
	return a, findings.Err()
}

// useCharter takes the charter at a place in a document, if there is one, and refuses a second that differs.
func (r *attemptReader) useCharter(doc input.Document, pointer string) error {
	source, findings := doc.Value, doc.Findings()
	if pointer != "" {
		source = doc.Get(pointer[1:])
	}
	switch {
	case r.charter == nil && !source.Exists():
		findings.Addf(finding.Schema, "", "the attempt has no charter, and none came before it")
	case r.charter == nil:
		inner := &finding.List{File: doc.File, Document: docfile.Document{Value: source, Line: doc.LineOf(source)}}
		if r.charter = charter.Check(source, inner); r.charter == nil {
			return within(doc, pointer, &finding.Error{Findings: inner.All()})
		}
	case source.Exists() && !source.Equal(r.charter.Source):
		member, _, _ := jsondoc.FirstDifference(r.charter.Source, source)
		findings.Addf(finding.CharterRef, pointer+member,
			"this charter differs from the one before it, or from --charter; a stream holds the work of one charter")
	}
	return findings.Err()
}

func (r *attemptReader) check(a *Attempt, doc jsondoc.Value, s Stage, findings *finding.List) {
	if _, err := r.charter.Grid.Find(a.Cell); err != nil {
		findings.Addf(finding.Cell, "/cell", "the cell %s is outside the grid: %v", a.Cell.Key(), err)
	}
	if trials := r.charter.Trials; trials > 0 && (a.Try < 0 || a.Try >= trials) {
		findings.Addf(finding.Trial, "/try", "try is %d, but the charter's %d trial(s) have the tries 0 to %d",
			a.Try, trials, trials-1)
	}
	if s.needs != "" && a.Error == "" && doc.Get(s.needs).Kind() != jsondoc.Object {
		findings.Addf(finding.Schema, "",
			"the attempt has neither a %s nor an error; it must go through `supervisor stage %s` first", s.needs, s.from)
	}
	if a.Goal != nil && strings.TrimSpace(a.Goal.Text) == "" {
		findings.Addf(finding.Schema, "/goal", `the goal has no "text"`)
	}
	example := doc.Get("review", "counter_example")
	if example.Exists() && example.Kind() != jsondoc.Object && example.Kind() != jsondoc.Null {
		findings.Addf(finding.Schema, "/review/counter_example", `a counter-example is an object, such as {"summary": "…"}`)
	}
	opinions := []schemas.Opinion{
		schemas.OpinionConsent, schemas.OpinionDissent, schemas.OpinionSkipped, schemas.OpinionInconclusive,
	}
	if a.Review != nil && !slices.Contains(opinions, a.Review.Opinion) {
		findings.Addf(finding.Schema, "/review/opinion", "the opinion %q is not one of %q", a.Review.Opinion, opinions)
	}
}
