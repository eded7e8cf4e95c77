package teach

import (
	"fmt"
	"iter"

	"github.com/supervisor/supervisor/internal/charter"
	"github.com/supervisor/supervisor/internal/docfile"
	"github.com/supervisor/supervisor/internal/finding"
	"github.com/supervisor/supervisor/internal/input"
	"github.com/supervisor/supervisor/internal/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/shape"
)

// Documents is the input of a command.
type Documents = iter.Seq2[input.Document, error]

// ReadCharter returns the one charter of the input, if a curriculum for it can be sealed.
func ReadCharter(name string, documents Documents) (*charter.Charter, error) {
	var c *charter.Charter
	for doc, err := range documents {
		if err != nil {
			return nil, err
		}
		findings := doc.Findings()
		switch kind := shape.Identify(doc.Value); {
		case kind != shape.Charter && kind != "":
			findings.Addf(finding.NoArtifact, "", "expected a charter, found a %s", kind)
		case c != nil:
			findings.Addf(finding.NoArtifact, "", "expected one charter, found a second document")
		default:
			if c = charter.Check(doc.Value, findings); c != nil {
				if err := seal.CheckSize(c); err != nil {
					findings.Addf(finding.Limit, "/manifestation_space", "%v", err)
				}
			}
		}
		if findings.Len() > 0 {
			return nil, findings.Err()
		}
	}
	if c == nil {
		return nil, emptyInput(name, "charter")
	}
	return c, nil
}

func emptyInput(name, wanted string) error {
	findings := &finding.List{File: name}
	findings.Addf(finding.Empty, "", "the input holds no %s", wanted)
	return findings.Err()
}

// WithModel returns the charter with another model as its lead, and in every role that names none of its own.
func WithModel(c *charter.Charter, model string) (*charter.Charter, error) {
	changes := jsondoc.Changes{"model": jsondoc.AppendString(nil, model)}
	if c.Faculty.Lead != "" {
		changes["faculty"] = jsondoc.Changes{"lead": nil}.ApplyTo(c.Source.Get("faculty"))
	}
	return rewrite(c, changes)
}

func rewrite(c *charter.Charter, changes jsondoc.Changes) (*charter.Charter, error) {
	source, err := jsondoc.Parse(changes.ApplyTo(c.Source))
	if err != nil {
		return nil, fmt.Errorf("rewriting the charter: %w", err)
	}
	return charter.Load("the charter as the flags changed it", docfile.Document{Value: source})
}
