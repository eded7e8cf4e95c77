package shape

import (
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A rule is the fast path for a schema: a function that tests a parsed value directly. It exists because compiling
// a schema for the validator takes longer than verifying a small skill, and running it takes longer than hashing
// one.
//
// A rule returns true only if the value surely fits. In any doubt, such as an unknown keyword, it returns false,
// and the validator then decides and explains.
type rule func(jsondoc.Value) bool

var rules sync.Map // kind to func() rule

func surelyFits(kind string, v jsondoc.Value) bool {
	get, known := rules.Load(kind)
	if !known {
		get, _ = rules.LoadOrStore(kind, sync.OnceValue(func() rule {
			return ruleMaker{}.reference("", kind+".schema.json")
		}))
	}
	return get.(func() rule)()(v)
}

// A ruleMaker holds the rules that it has made, by reference.
type ruleMaker map[string]rule

func (m ruleMaker) reference(from, ref string) rule {
	file, pointer, _ := strings.Cut(ref, "#")
	if file == "" {
		file = from
	}
	key := file + "#" + pointer
	if m[key] == nil {
		m[key] = never // in case it refers to itself
		if root, err := source(file); err == nil {
			m[key] = m.schema(file, root.At(pointer))
		}
	}
	return m[key]
}

func never(jsondoc.Value) bool { return false }

func (m ruleMaker) schema(file string, schema jsondoc.Value) rule {
	if schema.Kind() != jsondoc.Object {
		return func(jsondoc.Value) bool { return schema.IsTrue() }
	}
	var all []rule
	for keyword, argument := range schema.Members() {
		switch name := keyword.Text(); name {
		case "$schema", "$defs", "title", "description", "properties", "additionalProperties":
		default:
			all = append(all, m.keyword(file, name, argument))
		}
	}
	if schema.Get("properties").Exists() || schema.Get("additionalProperties").Exists() {
		all = append(all, m.members(file, schema))
	}
	return func(v jsondoc.Value) bool {
		return !slices.ContainsFunc(all, func(r rule) bool { return !r(v) })
	}
}

func (m ruleMaker) members(file string, schema jsondoc.Value) rule {
	named := map[string]rule{}
	for name, property := range schema.Get("properties").Members() {
		named[name.Text()] = m.schema(file, property)
	}
	others := func(jsondoc.Value) bool { return true }
	if additional := schema.Get("additionalProperties"); additional.Exists() {
		others = m.schema(file, additional)
	}
	return func(v jsondoc.Value) bool {
		for key, value := range v.Members() {
			if r := named[string(key.TextBytes())]; r != nil && !r(value) || r == nil && !others(value) {
				return false
			}
		}
		return true
	}
}

func (m ruleMaker) keyword(file, name string, argument jsondoc.Value) rule {
	limit, _ := argument.Float()
	switch name {
	case "$ref":
		return m.reference(file, argument.Text())
	case "type":
		names := append(argument.Texts(), argument.Text())
		return func(v jsondoc.Value) bool {
			return slices.Contains(names, typeNames[v.Kind()]) || isInteger(v) && slices.Contains(names, "integer")
		}
	case "const":
		return func(v jsondoc.Value) bool { return string(v.Raw()) == string(argument.Raw()) }
	case "enum":
		spellings := map[string]bool{}
		for _, choice := range argument.Items() {
			spellings[string(choice.Raw())] = true
		}
		return func(v jsondoc.Value) bool { return spellings[string(v.Raw())] }
	case "required":
		names := argument.Texts()
		return func(v jsondoc.Value) bool {
			return !slices.ContainsFunc(names, func(name string) bool { return !v.Get(name).Exists() })
		}
	case "items":
		each := m.schema(file, argument)
		return func(v jsondoc.Value) bool {
			for _, item := range v.Items() {
				if !each(item) {
					return false
				}
			}
			return true
		}
	case "minItems":
		return func(v jsondoc.Value) bool { return v.Item(int(limit) - 1).Exists() }
	case "maxItems":
		return func(v jsondoc.Value) bool { return !v.Item(int(limit)).Exists() }
	case "minLength": // a character has at most four bytes
		return func(v jsondoc.Value) bool { return (len(v.TextBytes())+3)/4 >= int(limit) }
	case "maxLength":
		return func(v jsondoc.Value) bool { return len(v.TextBytes()) <= int(limit) }
	case "minimum":
		return func(v jsondoc.Value) bool { f, isNumber := v.Float(); return !isNumber || f >= limit }
	case "maximum":
		return func(v jsondoc.Value) bool { f, isNumber := v.Float(); return !isNumber || f <= limit }
	case "pattern":
		return matching(argument.Text())
	case "format":
		return formatRule(argument.Text())
	}
	return never
}

var typeNames = map[jsondoc.Kind]string{
	jsondoc.Absent: "absent", jsondoc.Null: "null", jsondoc.Bool: "boolean", jsondoc.Number: "number",
	jsondoc.String: "string", jsondoc.Array: "array", jsondoc.Object: "object",
}

func isInteger(v jsondoc.Value) bool {
	f, isNumber := v.Float()
	return isNumber && f == math.Trunc(f)
}

func matching(pattern string) rule {
	compiled := lazy.Regexp(pattern)
	return func(v jsondoc.Value) bool { return compiled().Match(v.TextBytes()) }
}

// formatRule returns the rule for a format. It accepts only the usual spellings, and leaves others to the validator.
func formatRule(format string) rule {
	switch format {
	case "uuid":
		return matching(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	case "uri":
		return matching(`^(urn:[\w:.-]+|https?://[a-z0-9.-]+(/[\w./-]*)?(#[\w.-]*)?)$`)
	case "date-time":
		usual := matching(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$`)
		return func(v jsondoc.Value) bool {
			_, err := time.Parse(time.RFC3339, v.Text())
			return err == nil && usual(v)
		}
	}
	return never
}
