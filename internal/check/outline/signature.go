package outline

import (
	"path"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A signer writes a schema in the manner of TypeScript.
type signer struct {
	root jsondoc.Value
	// room bounds the work, since references can make a small schema stand for a vast one.
	room int
	open []string // the references that are being written
}

func signature(tool contract.Tool) string {
	const mostTypes = 400
	g := signer{root: tool.Get("inputSchema"), room: mostTypes}
	return "`" + identifier(tool.Name()) + " " + g.typeOf(g.root) + "`"
}

func literal(v jsondoc.Value) string {
	if v.Kind() == jsondoc.String {
		return `"` + inString(cut(v.Text(), 80)) + `"`
	}
	return identifier(string(v.Compact()))
}

func (g *signer) typeOf(schema jsondoc.Value) string {
	ref := schema.Get("$ref").Text()
	if g.room--; g.room < 0 || slices.Contains(g.open, ref) {
		return ellipsis
	}
	if pointer, isLocal := strings.CutPrefix(ref, "#"); isLocal {
		if pointer != "" && g.root.At(pointer) == g.root.At(path.Dir(pointer)) {
			return "any" // it leads nowhere
		}
		g.open = append(g.open, ref)
		defer func() { g.open = g.open[:len(g.open)-1] }()
		return g.typeOf(g.root.At(pointer))
	}
	if schema.Get("const").Exists() {
		return literal(schema.Get("const"))
	}
	if schema.Get("enum").Len() > 0 {
		return g.join(schema.Get("enum"), " | ", literal)
	}
	if schema.Get("properties").Len() == 0 {
		for _, by := range [][2]string{{"anyOf", " | "}, {"oneOf", " | "}, {"allOf", " & "}} {
			if schema.Get(by[0]).Len() > 0 {
				return g.join(schema.Get(by[0]), by[1], g.typeOf)
			}
		}
	}
	named := func(name jsondoc.Value) string { return g.named(name.Text(), schema) }
	if schema.Get("type").Kind() == jsondoc.Array {
		return g.join(schema.Get("type"), " | ", named)
	}
	return named(schema.Get("type"))
}

func (g *signer) join(list jsondoc.Value, separator string, spell func(jsondoc.Value) string) string {
	var parts []string
	for _, item := range list.Items() {
		if g.room--; g.room < 0 {
			parts = append(parts, ellipsis)
			break
		}
		parts = append(parts, spell(item))
	}
	return strings.Join(parts, separator)
}

func (g *signer) named(name string, schema jsondoc.Value) string {
	switch items := schema.Get("items"); {
	case name == "array" && schema.Get("prefixItems").Len() > 0:
		return "[" + g.join(schema.Get("prefixItems"), ", ", g.typeOf) + "]"
	case name == "array" && items.Kind() == jsondoc.Array:
		return "[" + g.join(items, ", ", g.typeOf) + "]"
	case name == "array":
		return "[" + g.typeOf(items) + ", " + ellipsis + "]"
	case name == "" && !schema.Get("properties").Exists():
		return "any"
	case name != "" && name != "object":
		return identifier(name)
	}
	var members []string
	required := schema.Get("required").Texts()
	for key, member := range schema.Get("properties").Members() {
		if g.room < 0 {
			return "{" + strings.Join(append(members, ellipsis), ", ") + "}"
		}
		text := identifier(key.Text())
		if !slices.Contains(required, key.Text()) {
			text += "?"
		}
		text += ": " + g.typeOf(member)
		if fallback := member.Get("default"); fallback.Exists() && fallback.Kind() != jsondoc.Null {
			text += " = " + literal(fallback)
		}
		members = append(members, text)
	}
	others := schema.Get("additionalProperties")
	if others.Len() > 0 || others.IsTrue() || !schema.Get("properties").Exists() && schema != g.root {
		members = append(members, "any name: "+g.typeOf(others))
	}
	return "{" + strings.Join(members, ", ") + "}"
}
