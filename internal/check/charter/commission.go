package charter

import (
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// Commission returns the charter without the members that say who teaches it (models, seed and school), so that the
// work of two models on the same task can be compared.
func (c *Charter) Commission() jsondoc.Value {
	staffing := jsondoc.Changes{
		"model": nil, "critic_model": nil, "faculty": nil, "ladder": nil, "rng_seed": nil, "school_ref": nil,
		"content_hash": nil, "signature": nil,
	}
	source, _ := jsondoc.Parse(c.Source.Compact()) // both are made from a document that parsed
	commission, _ := jsondoc.Parse(staffing.ApplyTo(source))
	return commission
}
