package builtin

import (
	"bytes"
	"math"
	"path"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/jsondoc"
)

// A parameter is a place in a tool's arguments. The items of a list go by the list's name.
type parameter struct {
	tool              body.Tool
	name, description string
	// ordinal tells apart the values that are invented for one call.
	ordinal int
}

// A filler makes one call's arguments from a schema.
type filler struct {
	*planner
	root jsondoc.Value
	// guess picks among each parameter's candidates.
	guess  int
	filled int
	used   map[string]bool
}

// maxValues bounds the arguments for a schema that is recursive, or asks for huge lists.
const maxValues = 200

// arguments returns the guess-th likeliest arguments. It fills in only what is required or has an example.
func (p *planner) arguments(tool body.Tool, guess int) []byte {
	f := &filler{planner: p, root: schemaOf(tool), guess: guess, used: map[string]bool{}}
	arguments := jsondoc.Changes{}
	f.addMembers(arguments, parameter{tool: tool}, f.resolve(f.root))
	for name, value := range p.examples.byTool[tool.Name].Members() {
		arguments[name.Text()] = value.Raw()
	}
	return arguments.ApplyTo(jsondoc.Value{})
}

// resolve follows local references, and takes the first alternative that is not null.
func (f *filler) resolve(schema jsondoc.Value) jsondoc.Value {
	for range 20 {
		next := jsondoc.Value{}
		if pointer, isLocal := strings.CutPrefix(schema.Get("$ref").Text(), "#"); isLocal {
			next = f.root.At(pointer)
		}
		for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
			for _, option := range schema.Get(keyword).Items() {
				if !next.Exists() && !option.Get("type").Is("null") && !schema.Get("properties").Exists() {
					next = option
				}
			}
		}
		if !next.Exists() {
			break
		}
		schema = next
	}
	return schema
}

func (f *filler) addMembers(object jsondoc.Changes, p parameter, schema jsondoc.Value) {
	for key := range schema.Get("properties").Members() {
		if example := f.examples.byName[key.Text()]; example.Exists() {
			object[key.Text()] = example.Raw()
		}
	}
	for _, name := range schema.Get("required").Texts() {
		if property := schema.Get("properties", name); object[name] == nil {
			object[name] = f.value(parameter{tool: p.tool, name: name, description: property.Get("description").Text()}, property)
		}
	}
}

func (f *filler) value(p parameter, schema jsondoc.Value) []byte {
	if f.filled++; f.filled > maxValues {
		return []byte("null")
	}
	schema, p.ordinal = f.resolve(schema), f.filled+f.guess*maxValues
	var stated [][]byte
	for _, v := range []jsondoc.Value{schema.Get("const"), schema.Get("default"), schema.Get("examples").Item(0)} {
		if v.Exists() && v.Kind() != jsondoc.Null {
			stated = append(stated, v.Raw())
		}
	}
	for _, choice := range schema.Get("enum").Items() {
		stated = append(stated, choice.Raw())
	}
	if len(stated) > 0 {
		return stated[f.guess%len(stated)]
	}
	switch typeOf(schema) {
	case "object":
		object := jsondoc.Changes{}
		f.addMembers(object, p, schema)
		return object.ApplyTo(jsondoc.Value{})
	case "array":
		return f.list(p, schema)
	case "boolean":
		return []byte("false")
	case "null":
		return []byte("null")
	case "integer", "number":
		return f.choose(append(f.memory.recall(p, jsondoc.Number), number(schema, float64(f.filled+1-f.guess))))
	}
	return f.choose(f.texts(p, schema))
}

func typeOf(schema jsondoc.Value) string {
	for _, name := range append(schema.Get("type").Texts(), schema.Get("type").Text()) {
		if name != "" && (name != "null" || schema.Get("type").Is("null")) {
			return name
		}
	}
	if schema.Get("properties").Exists() {
		return "object"
	}
	return "string"
}

func (f *filler) list(p parameter, schema jsondoc.Value) []byte {
	var items [][]byte
	for _, keyword := range []string{"prefixItems", "items"} { // a tuple, in either draft
		for _, item := range schema.Get(keyword).Items() {
			items = append(items, f.value(p, item))
		}
	}
	fewest, _ := schema.Get("minItems").Float()
	most, bounded := schema.Get("maxItems").Float()
	if len(items) == 0 {
		fewest = max(fewest, 1)
		// Two things can later be related to each other.
		if isMaker(p.tool) && len(f.memory.sightings) == 0 && typeOf(f.resolve(schema.Get("items"))) == "object" {
			fewest = max(fewest, 2)
		}
	}
	for float64(len(items)) < min(fewest, maxValues) && (!bounded || float64(len(items)) < most) {
		items = append(items, f.value(p, schema.Get("items")))
	}
	return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
}

// choose prefers a value that this call does not hold yet.
func (f *filler) choose(candidates [][]byte) []byte {
	seen := map[string]bool{}
	distinct := slices.DeleteFunc(slices.Clone(candidates), func(c []byte) bool {
		repeated := seen[string(c)] || f.used[string(c)]
		seen[string(c)] = true
		return repeated
	})
	if len(distinct) == 0 {
		distinct = candidates
	}
	chosen := distinct[min(f.guess, len(distinct)-1)]
	f.used[string(chosen)] = true
	return chosen
}

func number(schema jsondoc.Value, n float64) []byte {
	if most, ok := schema.Get("maximum").Float(); ok {
		n = min(n, most)
	}
	if above, ok := schema.Get("exclusiveMaximum").Float(); ok && n >= above {
		n = math.Ceil(above) - 1
	}
	if least, ok := schema.Get("minimum").Float(); ok {
		n = max(n, least)
	}
	if below, ok := schema.Get("exclusiveMinimum").Float(); ok && n <= below {
		n = math.Floor(below) + 1
		if above, ok := schema.Get("exclusiveMaximum").Float(); ok && n >= above {
			n = below/2 + above/2
		}
	}
	if step, _ := schema.Get("multipleOf").Float(); step > 0 {
		n = math.Ceil(n/step) * step
	}
	return strconv.AppendFloat(nil, n, 'f', -1, 64)
}

// formatted values name only hosts that cannot exist, so that no server is sent anywhere.
var formatted = map[string]string{
	"date": "2026-01-02", "date-time": "2026-01-02T03:04:05Z", "time": "03:04:05Z", "duration": "PT1M",
	"email": "desk@example.invalid", "hostname": "example.invalid", "uri": "https://example.invalid/", "url": "https://example.invalid/",
	"uuid": "00000000-0000-4000-8000-000000000001",
}

var quotedWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`['"\x60]([A-Za-z][\w-]*)['"\x60]`) })

func (f *filler) texts(p parameter, schema jsondoc.Value) (candidates [][]byte) {
	add := func(text string) { candidates = append(candidates, jsondoc.AppendString(nil, text)) }
	own := words(p.name)
	if !shares(own, freshWords) {
		candidates = f.memory.recall(p, jsondoc.String)
	}
	if pattern, err := syntax.Parse(schema.Get("pattern").Text(), syntax.Perl); err == nil && schema.Get("pattern").Exists() {
		add(shortestMatch(pattern))
	}
	for _, format := range append([]string{schema.Get("format").Text()}, own...) {
		if text, known := formatted[format]; known {
			add(text)
		}
	}
	if !shares(own, namingWords) {
		for _, quoted := range quotedWord().FindAllStringSubmatch(p.description, maxGuesses) {
			add(quoted[1])
		}
	}
	invented := fit(f.memory.invent(p), schema)
	if shares(own, pathWords) {
		for _, directory := range f.memory.directories() {
			add(path.Join(directory, invented))
		}
		if p.tool.ReadOnly {
			candidates = slices.Insert(candidates, min(len(candidates), 1), []byte(`"."`))
		}
	}
	add(invented)
	return candidates
}

func fit(text string, schema jsondoc.Value) string {
	if shortest, _ := schema.Get("minLength").Float(); float64(len(text)) < shortest {
		text += strings.Repeat("x", int(min(shortest-float64(len(text)), 10000)))
	}
	if longest, ok := schema.Get("maxLength").Float(); ok && longest >= 0 && float64(len(text)) > longest {
		text = text[len(text)-int(longest):]
	}
	return text
}

func shortestMatch(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		for _, plain := range "a1A" {
			for span := range slices.Chunk(re.Rune, 2) {
				if span[0] <= plain && plain <= span[1] {
					return string(plain)
				}
			}
		}
		return string(re.Rune[:min(len(re.Rune), 1)])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return shortestMatch(re.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(shortestMatch(re.Sub[0]), re.Min)
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range re.Sub {
			text.WriteString(shortestMatch(part))
		}
		return text.String()
	}
	return ""
}
