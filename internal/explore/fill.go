package explore

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A variation says how a call departs from the likeliest arguments. Its maps are keyed by place.
type variation struct {
	// choice is how far down its candidates a parameter goes. For an optional one, 1 means that it is given,
	// and -1 that it is left out.
	choice map[string]int
	// hint is a value that an error message offered.
	hint map[string]string
	// example is which of the tool's seeds is used.
	example int
	// isFull gives each optional parameter whose choice is not -1, and isLong gives each list two items.
	isFull, isLong bool
}

// full returns the variation with every optional parameter given.
func (v variation) full() variation {
	v.isFull, v.choice = true, maps.Clone(v.choice)
	maps.DeleteFunc(v.choice, func(_ string, choice int) bool { return choice < 0 })
	return v
}

// giving returns the variation with the parameter at a place given, and those that it is part of.
func (v variation) giving(place string) variation {
	for ; place != ""; place = place[:strings.LastIndex(place, "/")] {
		v = v.with(place+"?", 1)
	}
	return v
}

func (v variation) with(place string, choice int) variation {
	changed := v
	changed.choice = map[string]int{}
	maps.Copy(changed.choice, v.choice)
	changed.choice[place] = choice
	return changed
}

func (v variation) withHint(place, text string) variation {
	changed := v.with(place, 0)
	changed.hint = map[string]string{}
	maps.Copy(changed.hint, v.hint)
	changed.hint[place] = text
	return changed
}

// A parameter is a place in a tool's arguments. The items of a list go by the list's name.
type parameter struct {
	label
	name, description string
	path              []string
	shape             shape
}

func (p parameter) place() string { return jsondoc.Pointer(p.path...) }

func (p parameter) isNumber() bool {
	return p.shape.typeName() == "integer" || p.shape.typeName() == "number"
}

// A slot is a parameter with the value that one call gives it.
type slot struct {
	parameter
	candidate
	// refers is set if the value should name something that exists.
	refers bool
}

// A fork is a place at which a call could have been otherwise.
type fork struct {
	place, name string
	// left counts the choices not yet taken.
	left     int
	optional bool
	slot     *slot
	// isOpen marks an object that takes any members. Its hint lists those that errors have asked for.
	isOpen bool
	// mayBeEmpty marks a required list that has items.
	mayBeEmpty bool
}

// A filler makes one call's arguments from a tool's schema.
type filler struct {
	*trial
	variation
	step *step
	// favoured values are preferred, so that a read looks at what a write has just touched.
	favoured []string
	choose   chooser
	filled   int
}

// A chooser may pick a slot's value in place of the variation. There is at least one candidate.
type chooser func(*slot, []candidate) (c candidate, isChosen bool)

// maxFullDepth ends the optional parameters of a schema that is recursive.
const maxFullDepth = 4

// maxValues bounds the arguments for a schema that is recursive, or asks for huge lists.
const maxValues = 200

// plan returns a call to a tool that has not been made yet.
func (t *trial) plan(called *tool, v variation, favoured ...string) *step {
	return t.planBy(called, v, favoured, nil)
}

func (t *trial) planBy(called *tool, v variation, favoured []string, choose chooser) *step {
	f := &filler{trial: t, variation: v, favoured: favoured, choose: choose}
	f.step = &step{tool: called, variation: v, tag: t.tag}
	root := parameter{shape: f.flatten(shape{called.schema}, "")}
	f.step.arguments = f.object(root)
	return f.step
}

func (f *filler) flatten(schemas shape, place string) shape {
	return flatten(f.step.tool.schema, schemas, func(n int) int {
		place += "|"
		chosen := min(f.choice[place], n-1)
		f.step.forks = append(f.step.forks, fork{place: place, left: n - 1 - chosen})
		return chosen
	})
}

func (f *filler) member(of parameter, name string) parameter {
	p := parameter{name: name, path: append(slices.Clone(of.path), name)}
	p.label, p.shape = newLabel(name, surroundings(of.name, f.step.tool)), of.shape.all("properties", name)
	p.description = p.shape.get("description").Text()
	if p.description == "" {
		p.description = documented(f.step.tool.Description, name)
	}
	if opening := listsIDs().FindStringSubmatch(p.description); opening != nil && p.class == classOther {
		p.label = newLabel("other "+opening[1]+" id", f.step.tool.subject) // never those of a new record
	}
	return p
}

// listsIDs matches the description of a list such as blocked_by, whose name does not say that it holds ids.
var listsIDs = lazy.Regexp(`(?i)^(?:(?:an?|the|optional|array|list|of) )*(?:(\w+) )?ids\b`)

// documented returns the line on which a tool's description explains a parameter, as docstrings do.
func documented(description, name string) string {
	for line := range strings.Lines(description) {
		rest, starts := strings.CutPrefix(strings.TrimLeft(line, " \t-*`"), name)
		if starts && strings.HasPrefix(strings.TrimLeft(rest, "`* "), ":") || starts && strings.HasPrefix(rest, " (") {
			return strings.TrimSpace(rest)
		}
	}
	return ""
}

func (f *filler) object(p parameter) []byte {
	object := jsondoc.Changes{}
	required, optional := p.shape.members()
	for _, name := range required {
		if member := f.member(p, name); len(required) > 1 && f.leavesEmpty(member) {
			object[name] = []byte("[]")
		} else {
			object[name] = f.value(member)
		}
	}
	usual := f.usualOption(p, required, optional)
	for _, name := range optional {
		member := f.member(p, name)
		switch place := member.place() + "?"; {
		case f.choice[place] > 0 || (name == usual || f.isCalledFor(member)) && f.choice[place] == 0 ||
			f.seedFor(member).Exists():
			object[name] = f.value(member)
		case f.isFull && f.choice[place] == 0 && len(p.path) < maxFullDepth && f.filled < maxValues/2:
			f.step.options = append(f.step.options, member.place())
			object[name] = f.value(member)
		default:
			f.step.forks = append(f.step.forks, fork{place: place, name: name, left: 1, optional: true})
		}
	}
	isOpen := len(required)+len(optional) == 0 && string(p.shape.get("additionalProperties").Raw()) != "false"
	if isOpen && len(p.path) > 0 {
		f.fillOpen(p, object)
	}
	if len(p.path) == 0 {
		for name, seed := range f.seeds.example(f.step.tool, f.example).Members() {
			if object[name.Text()] == nil {
				object[name.Text()] = seed.Raw()
			}
		}
	}
	return object.ApplyTo(jsondoc.Value{})
}

// leavesEmpty reports whether a required list gets no item. A new record's list of plain values counts as optional,
// since it may name others of its kind, of which the first has none.
func (f *filler) leavesEmpty(p parameter) bool {
	first := func(int) int { return 0 }
	list := flatten(f.step.tool.schema, p.shape, first)
	fewest, _ := list.get("minItems").Float()
	item := flatten(f.step.tool.schema, list.all("items"), first).typeName()
	if f.step.tool.effect != Makes || list.typeName() != "array" || fewest > 0 || item == "object" || item == "array" {
		return false
	}
	place := p.place() + "?"
	if f.choice[place] == 0 {
		f.step.forks = append(f.step.forks, fork{place: place, name: p.name, mayBeEmpty: true})
		if f.isFull {
			f.step.options = append(f.step.options, p.place())
		}
	}
	return f.choice[place] < 0
}

// isCalledFor reports whether an optional parameter says that a choice which the call has made requires it.
func (f *filler) isCalledFor(p parameter) bool {
	described := Words(p.description)
	return slices.Contains(described, "required") && slices.ContainsFunc(f.step.slots, func(chosen *slot) bool {
		words := Words(chosen.text)
		return chosen.shape.get("enum").Exists() && len(words) > 0 && shared(words, described) == len(words)
	})
}

// usualOption names the optional parameter without which a call would be pointless, or returns "".
func (f *filler) usualOption(p parameter, required, optional []string) string {
	first := func(among []string, classes ...class) string {
		for _, name := range among {
			if slices.Contains(classes, newLabel(name, nil).class) {
				return name
			}
		}
		return ""
	}
	switch effect := f.step.tool.effect; {
	case p.shape.get("oneOf").Exists():
	case len(p.path) > 0 && len(required) == 0 && len(optional) > 0:
		return optional[0]
	case effect == Reads && len(required) == 0:
		return first(optional, classQuery)
	case (effect == Changes || effect == Makes && len(required) == 0) && first(required, classText) == "":
		return first(optional, className, classText)
	}
	return ""
}

// seedFor returns the seed for a tool's own parameter, or else the one for any parameter of that name.
func (f *filler) seedFor(p parameter) jsondoc.Value {
	if seed := f.seeds.example(f.step.tool, f.example).Get(p.name); len(p.path) == 1 && seed.Exists() {
		return seed
	}
	return f.seeds.byName[p.name]
}

func (f *filler) value(p parameter) []byte {
	if f.filled++; f.filled > maxValues {
		return []byte("null")
	}
	p.shape = f.flatten(p.shape, p.place())
	if p.description == "" {
		p.description = p.shape.get("description").Text()
	}
	seed, typeName := f.seedFor(p), p.shape.typeName()
	isStated := p.shape.get("enum").Exists() || p.shape.get("const").Exists()
	switch {
	case isStated:
	case typeName == "object" && seed.Kind() == jsondoc.Object, typeName == "array" && seed.Kind() == jsondoc.Array:
		if f.hasKnownState || !f.step.tool.risky || f.isPermitted() {
			return seed.Raw()
		}
		fallthrough
	case typeName == "object" || typeName == "array":
		if typeName == "array" {
			return f.list(p)
		}
		return f.object(p)
	case typeName == "null":
		return []byte("null")
	}
	return f.scalar(p)
}

func (f *filler) scalar(p parameter) []byte {
	s := &slot{parameter: p}
	candidates := f.candidates(s)
	if len(candidates) == 0 {
		f.step.unsafe = true
		return []byte("null")
	}
	chosen := min(f.choice[p.place()], len(candidates)-1)
	s.candidate = candidates[chosen]
	if f.choose != nil {
		if c, isChosen := f.choose(s, candidates); isChosen {
			s.candidate = c
		}
	}
	f.step.slots = append(f.step.slots, s)
	f.step.forks = append(f.step.forks, fork{place: p.place(), name: p.name, left: len(candidates) - 1 - chosen, slot: s})
	return s.json
}

func (f *filler) list(p parameter) []byte {
	var items [][]byte
	add := func(schemas shape) {
		item := p
		item.path, item.shape = append(slices.Clone(p.path), strconv.Itoa(len(items))), schemas
		items = append(items, f.value(item))
	}
	for _, keyword := range []string{"prefixItems", "items"} { // a tuple, in either draft
		for _, schema := range p.shape.get(keyword).Items() {
			add(shape{schema})
		}
	}
	each := p.shape.all("items")
	item := flatten(f.step.tool.schema, each, func(int) int { return 0 })
	if len(items) == 0 && item.typeName() == "array" && f.choice[p.place()+"#"] < 2 {
		f.step.forks = append(f.step.forks, fork{place: p.place() + "#", name: p.name, left: 2 - f.choice[p.place()+"#"]})
		if table := f.table(item, f.choice[p.place()+"#"] > 0); table != nil {
			return table
		}
	}
	fewest, _ := p.shape.get("minItems").Float()
	most, bounded := p.shape.get("maxItems").Float()
	if len(items) == 0 {
		if fewest = max(fewest, 1); f.isLong {
			fewest = max(fewest, 2)
		}
		if (parameter{shape: item}).isNumber() && p.class != classID {
			fewest = max(fewest, 3)
		}
	}
	for float64(len(items)) < min(fewest, maxValues) && (!bounded || float64(len(items)) < most) {
		add(each)
	}
	return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
}

var bareNumber = lazy.Regexp(`,([\d.]+)`)

// table returns rows for a list of lists, or nil if its cells are neither texts nor numbers.
func (f *filler) table(row shape, asText bool) []byte {
	switch flatten(f.step.tool.schema, row.all("items"), func(int) int { return 0 }).typeName() {
	case "integer", "number":
		return []byte("[[2,1],[1,3]]")
	case "string":
		f.step.invented = append(f.step.invented, "Green tea")
		if asText {
			return bareNumber().ReplaceAll([]byte(sampleTable), []byte(`,"$1"`))
		}
		return []byte(sampleTable)
	}
	return nil
}
