package explore

import (
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// A Manner is a harder way to follow a recipe. Its text is how a goal asks for it, after the tool's name.
type Manner string

// The manners. The zero one follows the recipe as it is.
const (
	AfterProbes Manner = "amid awkward calls to it"
	OutOfOrder  Manner = "out of the usual order"
	OtherValues Manner = "on unusual values too"
)

// Manners lists the harder ways.
var Manners = []Manner{AfterProbes, OutOfOrder, OtherValues}

// OddText is legal in most places, and breaks code that quotes, splits or measures text carelessly.
const OddText = `Café "Ünïcode" & O'Clock <5> 100% 茶`

// Changes reports whether a manner makes other calls than the tool's recipe. Without a survey it is taken to.
func (s *Survey) Changes(tool string, m Manner) bool {
	if s == nil {
		return true
	}
	same := func(a, b Step) bool { return a.Tool == b.Tool && string(a.Arguments) == string(b.Arguments) }
	recipe := s.Recipes[tool]
	return recipe.Obstacle == "" && !slices.EqualFunc(recipe.Steps, s.arrange(tool, recipe.Steps, m), same)
}

// arrange returns a tool's steps as a manner has them. No set-up or main call moves ahead of one that it rests on.
func (s *Survey) arrange(tool string, steps []Step, m Manner) []Step {
	at := func(purposes ...schemas.Purpose) (positions []int) {
		for n, step := range steps {
			if slices.Contains(purposes, step.Purpose) {
				positions = append(positions, n)
			}
		}
		return positions
	}
	setup, main := at(schemas.PurposeSetup), at(schemas.PurposeMain)
	reads, probes := at(schemas.PurposeReadBack), at(schemas.PurposeProbe)
	recipe := s.Recipes[tool]
	// add gives the position of one more probe.
	add := func(step Step, kind string) []int {
		step.Purpose, step.Probe, step.Invented = schemas.PurposeProbe, kind, nil
		steps = append(slices.Clip(steps), step)
		return []int{len(steps) - 1}
	}
	var order []int
	switch {
	case len(main) == 0 || m == "":
		return steps
	case m == AfterProbes && recipe.Reads:
		order = slices.Concat(setup, probes, main)
	case m == AfterProbes:
		order = slices.Concat(setup, main, probes, reads)
	case m == OtherValues && len(steps) == len(recipe.Steps):
		order = slices.Concat(setup, main)
		for _, other := range recipe.Others {
			order = append(order, add(other, schemas.ProbeOtherValue)...)
		}
		if order = append(order, reads...); len(recipe.Others) == 0 {
			return steps
		}
	case m == OutOfOrder:
		// These calls come before what they refer to exists, so they take the values of an earlier session.
		for _, n := range slices.Concat(reads, main) {
			if early := steps[n]; n != main[0] && s.KnownState || len(setup) > 0 && (s.KnownState || recipe.Reads) {
				early.Links = nil
				order = append(order, add(early, schemas.ProbeOutOfOrder)...)
			}
		}
		if other, exists := s.plainRead(tool); len(order) == 0 && exists {
			order = add(other, schemas.ProbeOutOfOrder)
		}
		if order = slices.Concat(order, setup, main, reads); len(order) == len(setup)+len(main)+len(reads) {
			return steps
		}
	default:
		return steps
	}
	return reorder(steps, order)
}

// plainRead returns another tool's call that changes nothing and needs nothing.
func (s *Survey) plainRead(except string) (Step, bool) {
	for _, tool := range slices.Sorted(maps.Keys(s.Recipes)) {
		if recipe := s.Recipes[tool]; tool != except && recipe.Reads && len(recipe.ReadOnly) == 1 {
			return recipe.ReadOnly[0], true
		}
	}
	return Step{}, false
}

func reorder(steps []Step, order []int) (ordered []Step) {
	for _, n := range order {
		step := steps[n]
		step.Links = slices.Clone(step.Links)
		for l := range step.Links {
			step.Links[l].Step = slices.Index(order, step.Links[l].Step)
		}
		ordered = append(ordered, step)
	}
	return ordered
}

// variantsOf returns forms of a call that differ from it in one value, and that should work as well.
func variantsOf(main *step) (others []*step) {
	for _, s := range main.slots {
		var with []byte
		switch {
		case s.origin != nil && s.class != classQuery || s.isSeed || s.class == classPath:
		case s.shape.get("enum").Exists():
			for _, choice := range s.shape.get("enum").Items() {
				if string(choice.Raw()) != string(s.json) && choice.Kind() != jsondoc.Null {
					with = choice.Raw()
				}
			}
		case s.shape.typeName() == "boolean":
			with = []byte(map[string]string{"true": "false", "false": "true"}[s.text])
		case s.shape.typeName() == "integer":
			with = s.shape.nearest(7)
		case s.isNumber():
			with = s.shape.nearest(0.1)
		default:
			with = jsondoc.Quote(OddText)
		}
		if other := altered(main, schemas.ProbeOtherValue, s, with); other != nil && len(others) < maxProbes {
			others = append(others, other)
		}
	}
	return others
}
