package shape

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/spelling"
)

type violation struct{ pointer, message string }

// explain appends the validator's errors about the value at a pointer, as sentences for the author of the file.
func explain(found []violation, pointer string, e *jsonschema.ValidationError) []violation {
	for _, cause := range e.Causes {
		found = explain(found, pointer, cause)
	}
	if len(e.Causes) > 0 {
		return found
	}
	at := pointer + jsondoc.Pointer(e.InstanceLocation...)
	required, ok := e.ErrorKind.(*kind.Required)
	if !ok {
		return append(found, violation{at, describe(e.ErrorKind)})
	}
	for _, name := range required.Missing {
		found = append(found, violation{at, fmt.Sprintf("the required field %q is missing", name)})
	}
	return found
}

func unknownField(pointer, name string, schema *jsonschema.Schema) violation {
	hint := spelling.Hint(name, slices.Sorted(maps.Keys(schema.Properties)))
	return violation{pointer + jsondoc.Pointer(name), "unknown field " + show(name) + hint}
}

func describe(k jsonschema.ErrorKind) string {
	switch k := k.(type) {
	case *kind.Enum:
		return fmt.Sprintf("%s is not one of %s", show(k.Got), show(k.Want))
	case *kind.Const:
		if _, isNumber := k.Got.(float64); isNumber {
			return fmt.Sprintf("the number %s must be the text %s, in quotes", show(k.Got), show(k.Want))
		}
		return fmt.Sprintf("%s must be %s", show(k.Got), show(k.Want))
	case *kind.Type:
		if slices.Contains(k.Want, "string") && (k.Got == "number" || k.Got == "boolean") {
			return "expected text, found a " + k.Got + "; put it in quotes"
		}
		if k.Got == "null" {
			return fmt.Sprintf("expected %s, found null; give it a value, or leave it out", strings.Join(k.Want, " or "))
		}
		return fmt.Sprintf("expected %s, found %s", strings.Join(k.Want, " or "), k.Got)
	case *kind.Pattern:
		return fmt.Sprintf("%s does not match %s", show(k.Got), k.Want)
	case *kind.Format:
		return fmt.Sprintf("%s is not a valid %s", show(k.Got), k.Want)
	case *kind.MinItems, *kind.MinLength:
		return "must not be empty"
	case *kind.MaxLength:
		return fmt.Sprintf("holds %d characters, and may hold at most %d", k.Got, k.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("holds %d items, and may hold at most %d", k.Got, k.Want)
	case *kind.Minimum:
		got, _ := k.Got.Float64()
		return fmt.Sprintf("%v is below the minimum of %s", got, k.Want.RatString())
	case *kind.Maximum:
		got, _ := k.Got.Float64()
		return fmt.Sprintf("%v is above the maximum of %s", got, k.Want.RatString())
	}
	return k.LocalizedString(message.NewPrinter(language.English))
}

// show formats a value for a message. It redacts before it cuts, since half a secret would not be recognised.
func show(value any) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return fmt.Sprintf("%.240s", scrub.Message(strings.TrimSpace(encoded.String())))
}
