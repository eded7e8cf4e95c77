package redact

import (
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// A program that has this package keeps all that it finds out of findings and notes too.
func init() { scrub.Register(pii) }

// Value returns v as compact JSON without its secrets.
func (r *Rules) Value(v jsondoc.Value) string {
	redacted, _ := r.JSON(v)
	clean, _ := jsondoc.Parse(redacted) // redacting leaves JSON valid
	return string(clean.Compact())
}
