package explore

import (
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// A mistake is a value that a schema forbids at a path. Without one, the member is left out.
type mistake struct {
	path []string
	json []byte
}

// mistakesIn returns the slips that a caller could make in a call, one of each kind before a second of any.
func mistakesIn(call *step) []mistake {
	const longest = 1000
	kinds, order := map[string][]mistake{}, []string{}
	add := func(kind string, path []string, json []byte) {
		if kinds[kind] == nil {
			order = append(order, kind)
		}
		if !slices.ContainsFunc(kinds[kind], func(m mistake) bool { return slices.Equal(m.path, path) }) {
			kinds[kind] = append(kinds[kind], mistake{path, json})
		}
	}
	for _, each := range call.slots {
		for n := range each.path {
			if _, err := strconv.Atoi(each.path[n]); err != nil {
				add("missing", each.path[:n+1], nil)
			} else if n == len(each.path)-1 {
				add("list", each.path[:n], each.json)
			}
		}
		switch {
		case each.shape.get("enum").Exists():
			add("enum", each.path, jsondoc.Quote("unlisted"))
		case each.shape.typeName() == "boolean":
			add("boolean", each.path, jsondoc.Quote("false"))
		case each.isNumber():
			add("number", each.path, jsondoc.Quote("several"))
		case each.source == nil:
			add("text", each.path, slices.Concat([]byte("["), each.json, []byte("]")))
		default:
			add("text", each.path, []byte(`["one","two"]`))
		}
		for _, bound := range []struct {
			keyword string
			past    float64
		}{{"minimum", -1}, {"exclusiveMinimum", 0}, {"maximum", 1}, {"minLength", -1}, {"maxLength", 1}} {
			n, isStated := each.shape.get(bound.keyword).Float()
			switch n += bound.past; {
			case !isStated || max(n, -n) > longest || bound.past > 0 && waitWords.hasAny(each.words):
			case each.isNumber():
				add(bound.keyword, each.path, strconv.AppendFloat(nil, n, 'f', -1, 64))
			case n >= 0:
				add(bound.keyword, each.path, jsondoc.Quote(strings.Repeat("a", int(n))))
			}
		}
	}
	var all []mistake
	for round, before := 0, -1; len(all) > before; round++ {
		before = len(all)
		for _, kind := range order {
			if round < len(kinds[kind]) {
				all = append(all, kinds[kind][round])
			}
		}
	}
	return all
}

// with returns a call that has the mistake, or nil if the call has no such place, or its schema allows it after all.
func (m mistake) with(call *step) *step {
	place, last := jsondoc.Pointer(m.path...), len(m.path)-1
	given, _ := jsondoc.Parse(call.arguments) // they are made from parts that parsed
	parent := given.At(jsondoc.Pointer(m.path[:last]...))
	if given.At(place) == parent { // the pointer leads no further
		return nil
	}
	wrong := &step{tool: call.tool, purpose: schemas.PurposeProbe, isForbidden: true}
	wrong.slots = slices.DeleteFunc(slices.Clone(call.slots), func(s *slot) bool { return isWithin(s.place(), place) })
	if m.json != nil {
		wrong.arguments = replaceAt(call.arguments, m.path, m.json)
	} else {
		rest := jsondoc.Changes{m.path[last]: nil}.ApplyTo(parent)
		wrong.arguments = replaceAt(call.arguments, m.path[:last], rest)
	}
	if fits(call.tool, wrong.arguments) == nil {
		return nil
	}
	return wrong
}
