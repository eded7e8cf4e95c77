package charter

import (
	"fmt"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// Commission returns the charter without the members that say who teaches it (models, seed and school), so that the
// work of two models on the same task can be compared. That of an import also leaves out how often each task was tried.
func (c *Charter) Commission() jsondoc.Value {
	staffing := jsondoc.Changes{
		"model": nil, "critic_model": nil, "faculty": nil, "ladder": nil, "rng_seed": nil, "school_ref": nil,
		"content_hash": nil, "signature": nil,
	}
	if c.Imported != nil {
		staffing["trials"], staffing["budget"] = nil, nil
		staffing["imported"] = fmt.Appendf(nil, `{"rewards":%t}`, c.Imported.Rewards)
	}
	source, _ := jsondoc.Parse(c.Source.Compact()) // both are made from a document that parsed
	commission, _ := jsondoc.Parse(staffing.ApplyTo(source))
	return commission
}
