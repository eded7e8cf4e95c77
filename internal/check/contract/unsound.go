package contract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// An Unsoundness is a schema for which hosts refuse a server's whole list of tools.
type Unsoundness struct {
	// Key is inputSchema or outputSchema.
	Key, Why string
	// Certain is set if no revision of the protocol and no dialect allows it, whatever this validator can do.
	Certain bool
}

// Unsound returns what is wrong with a tool's schemas, or nil.
func (c *Checker) Unsound(tool Tool) *Unsoundness {
	empty, _ := jsondoc.Parse([]byte("{}"))
	for _, key := range []string{"inputSchema", "outputSchema"} {
		schema := tool.Get(key)
		if key == "outputSchema" && !schema.IsGiven() {
			continue
		}
		if !schema.Get("type").Is("object") { // since 2026-07-28 a result may be any JSON
			return &Unsoundness{key, `its type is not "object"`, key == "inputSchema"}
		}
		if fit, why := c.Check(schema, empty); fit == Unknown {
			if flaws := flawsIn(c.schemas[schema].err); len(flaws) > 0 {
				return &Unsoundness{key, slices.Min(flaws), true}
			}
			return &Unsoundness{key, why, false}
		}
	}
	return nil
}

// flawsIn picks from a compiler's error what is wrong in every dialect.
func flawsIn(err error) (flaws []string) {
	if missing, ok := errors.AsType[*jsonschema.JSONPointerNotFoundError](err); ok {
		_, pointer, _ := strings.Cut(missing.URL, "#")
		return []string{fmt.Sprintf("it refers to %q, which it does not hold", "#"+pointer)}
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = invalid.Err
	}
	e, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return nil
	}
	for _, cause := range e.Causes {
		flaws = append(flaws, flawsIn(cause)...)
	}
	if len(e.Causes) > 0 || len(e.InstanceLocation) == 0 {
		return flaws
	}
	_, isFormat := e.ErrorKind.(*kind.Format)
	if isFormat || slices.Contains(dialectal, e.InstanceLocation[len(e.InstanceLocation)-1]) {
		return nil
	}
	return []string{fmt.Sprintf("it is no valid JSON Schema at %q", jsondoc.Pointer(e.InstanceLocation...))}
}

// dialectal has the keywords whose form differs between drafts.
var dialectal = []string{"items", "exclusiveMinimum", "exclusiveMaximum", "$id"}
