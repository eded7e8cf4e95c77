package endpoint

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// acceptableSchema returns a tool's schema in a form that providers take, since one that they dislike fails the
// whole request. The form is plain if the caller asks for that, or if even the lenient providers would misread the
// original. Only the model sees it: arguments are still checked against the original.
func acceptableSchema(original json.RawMessage, plain bool) json.RawMessage {
	root, _ := jsondoc.Parse(original)
	has := func(keyword string) bool { return root.Get(keyword).Exists() }
	if !plain && root.Get("properties").Kind() == jsondoc.Object && !isMisread(root) &&
		!slices.ContainsFunc([]string{"oneOf", "anyOf", "allOf", "enum", "const", "not"}, has) {
		return original
	}
	reader := schemaReader{root: root, open: []int{root.Offset()}}
	arguments := reader.read(root).asObject()
	if arguments.properties == nil {
		arguments.properties = []property{}
	}
	return new(schemaWriter).write(arguments)
}

// isMisread reports whether a schema has an array that says nothing of its items, which OpenAI refuses, or a
// reference, which Ollama drops without a word.
func isMisread(v jsondoc.Value) bool {
	if slices.Contains(typesOf(v), "array") && v.Get("items").Kind() != jsondoc.Object ||
		v.Get("$ref").Kind() == jsondoc.String {
		return true
	}
	for _, member := range v.Members() {
		if isMisread(member) {
			return true
		}
	}
	for _, item := range v.Items() {
		if isMisread(item) {
			return true
		}
	}
	return false
}

func typesOf(schema jsondoc.Value) []string {
	if name := schema.Get("type").Text(); name != "" {
		return []string{name}
	}
	return schema.Get("type").Texts()
}

// maxShapes bounds the work on one schema, since references that are written out can grow exponentially.
const maxShapes = 2000

// A shape is a schema without references. Its methods leave it unchanged.
type shape struct {
	types, enum, required []string
	// notes hold the description, and in words each rule that the plain form has no keyword for.
	notes      []string
	items      *shape
	properties []property
	choices    []shape
}

type property struct {
	name string
	shape
}

type schemaReader struct {
	root jsondoc.Value
	// open holds the offsets of the schemas whose references are being followed.
	open  []int
	count int
}

func (r *schemaReader) read(schema jsondoc.Value) shape {
	r.count++
	s := shape{types: typesOf(schema), required: schema.Get("required").Texts()}
	if description := schema.Get("description").Text(); description != "" {
		s.notes = []string{description}
	}
	var parts []shape
	for key, value := range schema.Members() {
		switch keyword := key.Text(); {
		case keyword == "properties":
			for name, member := range value.Members() {
				s.properties = append(s.properties, property{name.Text(), r.read(member)})
			}
		case keyword == "items" && value.Kind() == jsondoc.Object:
			s.items = new(r.read(value))
		case keyword == "$ref":
			parts = append(parts, r.follow(value.Text()))
		case keyword == "allOf":
			parts = append(parts, r.readEach(value)...)
		case keyword == "anyOf" || keyword == "oneOf":
			parts = append(parts, shape{choices: r.readEach(value)})
		case keyword == "const" && value.Text() != "":
			s.enum = []string{value.Text()}
		case keyword == "enum" && len(value.Texts()) == value.Len() && !slices.Contains(value.Texts(), ""):
			s.enum = value.Texts()
		case keyword == "additionalProperties" && value.Kind() == jsondoc.Object:
			s.notes = append(s.notes, "("+keyword+": "+string(new(schemaWriter).write(r.read(value)))+")")
		case !slices.Contains([]string{"type", "required", "description", "title", "definitions"}, keyword) &&
			!strings.HasPrefix(keyword, "$"):
			s.notes = append(s.notes, "("+keyword+": "+string(value.Compact())+")")
		}
	}
	for _, part := range parts {
		s = s.and(part)
	}
	return s
}

func (r *schemaReader) readEach(list jsondoc.Value) (shapes []shape) {
	for _, item := range list.Items() {
		shapes = append(shapes, r.read(item))
	}
	return shapes
}

// follow writes a reference out. One that leads back into itself, or nowhere, is only named.
func (r *schemaReader) follow(reference string) shape {
	pointer, isLocal := strings.CutPrefix(reference, "#")
	pointer, _ = url.PathUnescape(pointer)
	target := r.root.At(pointer)
	named := shape{notes: []string{"(as " + reference + ")"}}
	parent := r.root.At(pointer[:max(strings.LastIndex(pointer, "/"), 0)])
	if !isLocal || pointer != "" && target.Offset() == parent.Offset() { // At stops where the pointer leads nowhere
		return named
	}
	if slices.Contains(r.open, target.Offset()) || r.count > maxShapes {
		named.types = typesOf(target)
		return named
	}
	r.open = append(r.open, target.Offset())
	defer func() { r.open = r.open[:len(r.open)-1] }()
	return r.read(target)
}

// and returns a shape with the rules of both. Where they have the same kind of rule, that of s is kept.
func (s shape) and(other shape) shape {
	s.types, s.enum = firstOf(s.types, other.types), firstOf(s.enum, other.enum)
	s.items, s.choices = cmp.Or(s.items, other.items), slices.Concat(s.choices, other.choices)
	s.required, s.notes = union(s.required, other.required), union(s.notes, other.notes)
	s.properties = join(s.properties, other.properties, shape.and)
	return s
}

// asObject turns choices into one object that has the properties of them all, and says in words what each needs.
func (s shape) asObject() shape {
	var offered []property
	var needs []string
	for _, choice := range s.choices {
		choice = choice.asObject()
		offered = join(offered, choice.properties, func(a, b shape) shape { return shape{choices: []shape{a, b}} })
		var needed []string
		for _, name := range choice.required {
			if n := indexOf(choice.properties, name); n >= 0 && len(choice.properties[n].enum) == 1 {
				name += "=" + choice.properties[n].enum[0]
			}
			needed = append(needed, name)
		}
		needs = append(needs, "{"+strings.Join(needed, ", ")+"}")
	}
	if len(needs) > 0 {
		s.notes = union(s.notes, []string{"(needs one of these sets: " + strings.Join(needs, " or ") + ")"})
	}
	s.types, s.choices, s.properties = []string{"object"}, nil, join(s.properties, offered, shape.and)
	return s
}

// variants returns the forms that a value may take, each with one type and no choices.
func (s shape) variants() (variants []shape) {
	if len(s.choices) > 0 && len(s.properties) > 0 {
		return []shape{s.asObject()}
	}
	for _, choice := range s.choices {
		variants = append(variants, choice.and(shape{types: s.types, enum: s.enum, items: s.items}).variants()...)
	}
	if len(variants) > 0 {
		variants[0].notes = union(s.notes, variants[0].notes)
		return variants
	}
	types := s.types
	switch {
	case len(types) > 0:
	case len(s.properties) > 0:
		types = []string{"object"}
	case s.items != nil:
		types = []string{"array"}
	case len(s.enum) > 0:
		types = []string{"string"}
	default:
		types = []string{"string", "number", "boolean", "object", "array"}
	}
	for _, name := range types {
		variant := shape{types: []string{name}, enum: s.enum, required: s.required, items: s.items, properties: s.properties}
		variants = append(variants, variant)
	}
	variants[0].notes = s.notes
	return variants
}

// A plainSchema has only the keywords that every provider knows. It has a Type or AnyOf, and never both.
type plainSchema struct {
	Type        string            `json:"type,omitempty"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Items       json.RawMessage   `json:"items,omitempty"`
	Properties  json.RawMessage   `json:"properties,omitempty"`
	Required    []string          `json:"required,omitempty"`
	AnyOf       []json.RawMessage `json:"anyOf,omitempty"`
}

func (p plainSchema) encode() json.RawMessage {
	encoded, _ := json.Marshal(p) // its raw parts come from this method
	return encoded
}

type schemaWriter struct{ count int }

func (w *schemaWriter) write(s shape) json.RawMessage {
	variants := s.variants()
	isNull := func(v shape) bool { return v.types[0] == "null" }
	if others := slices.DeleteFunc(slices.Clone(variants), isNull); len(others) > 0 && len(others) < len(variants) {
		others[0].notes = union(union(variants[0].notes, others[0].notes), []string{"(may be null)"})
		variants = others
	}
	var choices []json.RawMessage
	seen := map[string]bool{}
	for _, variant := range variants {
		if choice := w.writeVariant(variant); !seen[string(choice)] {
			choices, seen[string(choice)] = append(choices, choice), true
		}
	}
	if len(choices) == 1 {
		return choices[0]
	}
	return plainSchema{AnyOf: choices}.encode()
}

func (w *schemaWriter) writeVariant(s shape) json.RawMessage {
	w.count++
	plain := plainSchema{Type: s.types[0], Description: strings.Join(s.notes, " ")}
	switch {
	case plain.Type == "string":
		plain.Enum = s.enum
	case plain.Type == "array" && (s.items == nil || w.count > 2*maxShapes):
		plain.Items = w.write(shape{types: []string{"string", "number", "boolean", "object"}})
	case plain.Type == "array":
		plain.Items = w.write(*s.items)
	case plain.Type == "object" && s.properties != nil && w.count <= 2*maxShapes:
		var members []string // in their own order, which a map would lose
		for _, p := range s.properties {
			members = append(members, string(jsondoc.Quote(p.name))+":"+string(w.write(p.shape)))
			if slices.Contains(s.required, p.name) {
				plain.Required = append(plain.Required, p.name)
			}
		}
		plain.Properties = json.RawMessage("{" + strings.Join(members, ",") + "}")
	}
	return plain.encode()
}

// join returns the properties of both lists. Two with one name are combined by the function.
func join(first, second []property, combine func(a, b shape) shape) []property {
	joined := slices.Clone(first)
	for _, p := range second {
		if n := indexOf(joined, p.name); n >= 0 {
			joined[n].shape = combine(joined[n].shape, p.shape)
		} else {
			joined = append(joined, p)
		}
	}
	return joined
}

func indexOf(properties []property, name string) int {
	return slices.IndexFunc(properties, func(p property) bool { return p.name == name })
}

func union(first, second []string) []string {
	isKnown := func(text string) bool { return slices.Contains(first, text) }
	return slices.Concat(first, slices.DeleteFunc(slices.Clone(second), isKnown))
}

func firstOf(first, second []string) []string {
	if len(first) > 0 {
		return first
	}
	return second
}
