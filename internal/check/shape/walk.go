package shape

import (
	"errors"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// maxViolations ends a walk, since a document can break its schema in millions of places.
const maxViolations = 1000

// A walk shows the validator one level of a document at a time. Given the whole, it
// would copy every value and keep every error, at 700 bytes for each.
//
// That is sound only while no keyword but $ref, properties, additionalProperties
// and items looks inside a container. A test holds the schemas to it.
type walk struct {
	path  []string
	found []violation
}

func (w *walk) stopped() bool { return len(w.found) >= maxViolations }

func (w *walk) check(schema *jsonschema.Schema, v jsondoc.Value, opaque jsondoc.Shape) {
	if opaque != nil && len(opaque) == 0 {
		w.validate(schema, v.Skeleton(opaque))
		return
	}
	if w.stopped() {
		return
	}
	if kind := v.Kind(); kind != jsondoc.Object && kind != jsondoc.Array {
		w.validate(schema, v.Plain())
		return
	}
	level := *schema
	level.Ref, level.Properties, level.AdditionalProperties, level.Items2020 = nil, nil, nil, nil
	w.validate(&level, hollow(schema, v))
	if schema.Ref != nil {
		w.check(schema.Ref, v, opaque)
	}
	for n, item := range v.Items() {
		if schema.Items2020 == nil || w.stopped() {
			break
		}
		w.descend(strconv.Itoa(n), schema.Items2020, item, opaque)
	}
	for key, member := range v.Members() {
		if w.stopped() {
			break
		}
		name := key.Text()
		if property := schema.Properties[name]; property != nil {
			w.descend(name, property, member, opaque[name])
		} else if others, ok := schema.AdditionalProperties.(*jsonschema.Schema); ok {
			w.descend(name, others, member, nil)
		} else if schema.AdditionalProperties == false {
			w.found = append(w.found, unknownField(jsondoc.Pointer(w.path...), name, schema))
		}
	}
}

func (w *walk) descend(token string, schema *jsonschema.Schema, v jsondoc.Value, opaque jsondoc.Shape) {
	w.path = append(w.path, token)
	w.check(schema, v, opaque)
	w.path = w.path[:len(w.path)-1]
}

func (w *walk) validate(schema *jsonschema.Schema, value any) {
	var invalid *jsonschema.ValidationError
	if errors.As(schema.Validate(value), &invalid) {
		w.found = explain(w.found, jsondoc.Pointer(w.path...), invalid)
	}
}

// hollow returns a value without its nested content. Of an object or array it keeps only what the keywords
// required, minItems and maxItems need.
func hollow(schema *jsonschema.Schema, v jsondoc.Value) any {
	if v.Kind() == jsondoc.Array {
		return make([]any, v.Len())
	}
	members := map[string]any{}
	for _, name := range schema.Required {
		if v.Get(name).Exists() {
			members[name] = nil
		}
	}
	return members
}
