package shape

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A Slot is one place in a kind of document. The zero Slot is a place of which no schema speaks.
type Slot struct{ schema *jsonschema.Schema }

// SlotOf returns the place of a whole document of a kind.
func SlotOf(kind string) Slot { return slotAt(compiled[kind]()) }

func slotAt(schema *jsonschema.Schema) Slot {
	for schema != nil && schema.Ref != nil {
		schema = schema.Ref
	}
	return Slot{schema}
}

// Member returns the place of an object's member.
func (s Slot) Member(name string) Slot {
	if s.schema == nil {
		return s
	}
	schema, isNamed := s.schema.Properties[name]
	if !isNamed {
		schema, _ = s.schema.AdditionalProperties.(*jsonschema.Schema)
	}
	return slotAt(schema)
}

// Item returns the place of an array's items.
func (s Slot) Item() Slot {
	if s.schema == nil {
		return s
	}
	return slotAt(s.schema.Items2020)
}

// Takes reports whether the schema names a JSON type, such as "string", for the place.
func (s Slot) Takes(jsonType string) bool {
	switch {
	case s.schema == nil:
		return false
	case s.schema.Const != nil:
		_, isText := (*s.schema.Const).(string)
		return isText && jsonType == "string"
	}
	return s.schema.Types != nil && slices.Contains(s.schema.Types.ToStrings(), jsonType)
}
