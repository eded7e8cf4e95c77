package explore

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// fillOpen gives members to an object whose schema names none: those of its example and those that errors have asked
// for, or else something to hold if the object is there on purpose. A long one also gets the other JSON types, where
// they are allowed.
func (f *filler) fillOpen(p parameter, object jsondoc.Changes) {
	place := p.name + "{}" // which the items of a list share
	f.step.forks = append(f.step.forks, fork{place: place, name: p.name, isOpen: true})
	names := strings.Fields(f.hint[place])
	example := exampleOf(p, f.step.tool)
	for example.Kind() == jsondoc.Array {
		example = example.Item(0)
	}
	for name := range example.Members() {
		if !slices.Contains(names, name.Text()) {
			names = append(names, name.Text())
		}
	}
	if len(names) == 0 && (f.choose != nil || f.step.tool.effect == Changes) {
		if names = []string{"topic"}; f.isLong {
			names = append(names, "summary")
		}
		if f.isLong && p.shape.get("additionalProperties").Len() == 0 {
			object["sizes"], object["shelf"] = []byte(`[3,1.5]`), []byte(`{"row":2,"locked":false,"colours":["red","green"]}`)
		}
	}
	for _, name := range names {
		member := f.member(p, name)
		member.shape = p.shape.all("additionalProperties")
		if shown := example.Get(name); shown.Exists() && !member.shape.get("type").Exists() {
			schema, _ := jsondoc.Parse([]byte(schemaLike(shown))) // it is written as JSON
			member.shape = append(member.shape, schema)
		}
		object[name] = f.value(member)
	}
}

var opensJSON = lazy.Regexp(`\[\s*["{]|\{\s*"`)

// exampleOf returns the JSON in a parameter's description, or else that which follows its name in its tool's.
func exampleOf(p parameter, t *tool) jsondoc.Value {
	const mostTries, leadBytes = 20, 40
	for n, text := range []string{p.description, t.Description} {
		for _, at := range opensJSON().FindAllStringIndex(text, mostTries) {
			var raw json.RawMessage
			isIntroduced := n == 0 || shared(Words(p.name), Words(text[max(0, at[0]-leadBytes):at[0]])) > 0
			if !isIntroduced || json.NewDecoder(strings.NewReader(text[at[0]:])).Decode(&raw) != nil {
				continue
			}
			if example, err := jsondoc.Parse(raw); err == nil && !example.Get(p.name).Exists() { // not a whole call
				return example
			}
		}
	}
	return jsondoc.Value{}
}

// schemaLike returns a schema for values like an example. An object is sent as it is.
func schemaLike(example jsondoc.Value) string {
	switch example.Kind() {
	case jsondoc.Array:
		return `{"type":"array","items":` + schemaLike(example.Item(0)) + `}`
	case jsondoc.Number:
		return `{"type":"number"}`
	case jsondoc.Bool:
		return `{"type":"boolean"}`
	case jsondoc.Object:
		return `{"const":` + string(example.Raw()) + `}`
	}
	return `{"type":"string"}`
}

// lacksMembers reports whether an answer that is no error still asks for members of an open object.
func (s *step) lacksMembers(answer string) bool {
	return s.tool.effect != Reads && slices.ContainsFunc(s.forks, func(f fork) bool {
		if !f.isOpen {
			return false
		}
		_, isNew := s.withMembersFor(f, s, proseOf(answer))
		return isNew
	})
}

var (
	asksForMembers = lazy.Regexp(`(?i)\b(?:missing|required|must (?:have|contain|include)|KeyError)\b|(?:^|: )'\w+'$`)
	memberName     = lazy.Regexp(`['"\x60]([A-Za-z_]\w*)['"\x60]|[:,] ([a-z_]\w*)\b(?:$|,)|` +
		`\b(\w+) is (?:required|missing)`)
)

// withMembersFor returns the variation with the members that an error asks of an open object, if any is new.
func (v variation) withMembersFor(open fork, failed *step, message string) (changed variation, isNew bool) {
	known := strings.Fields(v.hint[open.place])
	names := slices.Clone(known)
	// Commas are doubled, since a match in a list uses up the comma that the next begins with.
	for _, match := range memberName().FindAllStringSubmatch(strings.ReplaceAll(message, ", ", ",, "), 12) {
		name := match[1] + match[2] + match[3]
		isSent := slices.ContainsFunc(failed.forks, func(f fork) bool {
			return f.name == name || f.slot != nil && f.slot.text == name
		})
		if !isSent && asksForMembers().MatchString(message) {
			names = append(names, name)
		}
	}
	slices.Sort(names) // Python prints a set in another order each time
	names = slices.Compact(names)
	return v.withHint(open.place, strings.Join(names, " ")), len(names) > len(known)
}
