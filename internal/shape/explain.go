package shape

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/supervisor/supervisor/internal/jsondoc"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/spelling"
)

type violation struct{ pointer, message string }

// explain flattens the validator's tree of errors into sentences for the author of the file.
func explain(root *jsonschema.ValidationError) (found []violation) {
	if root == nil {
		return nil
	}
	knownFields := map[string][]string{}
	var walk func(*jsonschema.ValidationError)
	walk = func(e *jsonschema.ValidationError) {
		for _, cause := range e.Causes {
			walk(cause)
		}
		if len(e.Causes) > 0 {
			return
		}
		at := jsondoc.Pointer(e.InstanceLocation...)
		switch k := e.ErrorKind.(type) {
		case *kind.Required:
			for _, name := range k.Missing {
				found = append(found, violation{at, fmt.Sprintf("the required field %q is missing", name)})
			}
		case *kind.AdditionalProperties:
			if knownFields[e.SchemaURL] == nil {
				knownFields[e.SchemaURL] = fieldsAt(e.SchemaURL)
			}
			for _, name := range k.Properties {
				hint := spelling.Hint(name, knownFields[e.SchemaURL])
				found = append(found, violation{at + jsondoc.Pointer(name), "unknown field " + show(name) + hint})
			}
		default:
			found = append(found, violation{at, describe(k)})
		}
	}
	walk(root)
	slices.SortFunc(found, func(a, b violation) int {
		return cmp.Or(cmp.Compare(a.pointer, b.pointer), cmp.Compare(a.message, b.message))
	})
	return found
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

// show redacts before it cuts, since half a secret would no longer be recognised.
func show(value any) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return fmt.Sprintf("%.240s", redact.Text(strings.TrimSpace(encoded.String())))
}

func fieldsAt(schemaURL string) (names []string) {
	file, pointer, _ := strings.Cut(schemaURL, "#")
	schema, _ := source(file) // it has compiled
	for name := range schema.At(pointer).Get("properties").Members() {
		names = append(names, name.Text())
	}
	return names
}
