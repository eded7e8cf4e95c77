package depth

import (
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A stranger's schema may branch without end, so only this much of it is read.
const (
	maxSchemaParts = 5000
	maxNesting     = 16
)

// inputs are a place in a tool's arguments: what its schema offers there, and what was sent.
type inputs struct {
	required, sent bool
	// values says of each enum value, as canonical JSON, whether it was sent.
	values  map[string]bool
	members map[string]*inputs
	items   *inputs
}

func newInputs() *inputs { return &inputs{values: map[string]bool{}, members: map[string]*inputs{}} }

func inputsOf(schema jsondoc.Value) *inputs {
	in := newInputs()
	(&schemaReader{root: schema, following: map[string]bool{}}).read(in, schema, false, 0)
	return in
}

type schemaReader struct {
	root  jsondoc.Value
	parts int
	// following holds the references under way, so that a type which holds itself is read once.
	following map[string]bool
}

func (r *schemaReader) read(in *inputs, schema jsondoc.Value, isAlternative bool, nesting int) {
	if r.parts++; r.parts > maxSchemaParts || nesting > maxNesting {
		return
	}
	if pointer, isLocal := strings.CutPrefix(schema.Get("$ref").Text(), "#"); isLocal && !r.following[pointer] {
		r.following[pointer] = true
		r.read(in, r.root.At(pointer), isAlternative, nesting+1)
		delete(r.following, pointer)
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		for _, part := range schema.Get(keyword).Items() {
			r.read(in, part, isAlternative || keyword != "allOf", nesting+1)
		}
	}
	for _, value := range schema.Get("enum").Items() {
		in.offer(value)
	}
	if isAlternative {
		in.offer(schema.Get("const"))
	}
	for key, property := range schema.Get("properties").Members() {
		if in.members[key.Text()] == nil {
			in.members[key.Text()] = newInputs()
		}
		r.read(in.members[key.Text()], property, isAlternative, nesting+1)
	}
	for _, name := range schema.Get("required").Texts() {
		if member := in.members[name]; member != nil {
			member.required = true
		}
	}
	if items := schema.Get("items"); items.Kind() == jsondoc.Object {
		if in.items == nil {
			in.items = newInputs()
		}
		r.read(in.items, items, false, nesting+1)
	}
}

func (in *inputs) offer(value jsondoc.Value) {
	if value.Exists() && value.Kind() != jsondoc.Null {
		in.values[string(value.Canonical())] = false
	}
}

// see notes what a call sent. An empty value is no ordinary one, and nor is any in an awkward call.
func (in *inputs) see(value jsondoc.Value, isAwkward bool) {
	if in == nil {
		return
	}
	text := string(value.Canonical())
	in.sent = in.sent || !isAwkward && !slices.Contains([]string{`null`, `""`, `[]`, `{}`}, text)
	if _, isOffered := in.values[text]; isOffered {
		in.values[text] = true
	}
	for key, member := range value.Members() {
		in.members[key.Text()].see(member, isAwkward)
	}
	for _, item := range value.Items() {
		in.items.see(item, isAwkward)
	}
}

// unsent names the optional arguments and enum values that were never sent, and adds all of them to the totals.
func (in *inputs) unsent(optional, enums *Share) (arguments, values []string) {
	arguments, values = []string{}, []string{}
	tally := func(total *Share, list *[]string, name string, sent bool) {
		if total.Of++; sent {
			total.Count++
		} else {
			*list = append(*list, name)
		}
	}
	var visit func(at *inputs, path string)
	visit = func(at *inputs, path string) {
		for _, value := range slices.Sorted(maps.Keys(at.values)) {
			tally(enums, &values, path+"="+value, at.values[value])
		}
		for _, name := range slices.Sorted(maps.Keys(at.members)) {
			member, inner := at.members[name], strings.TrimPrefix(path+"."+name, ".")
			if !member.required {
				tally(optional, &arguments, inner, member.sent)
			}
			visit(member, inner)
		}
		if at.items != nil {
			visit(at.items, path+"[]")
		}
	}
	visit(in, "")
	return arguments, values
}
