package contract

import (
	"errors"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

const levelsPerToll = 16

func depthOf(v jsondoc.Value) (depth int) {
	for child := range v.Children() {
		depth = max(depth, depthOf(child))
	}
	return depth + 1
}

// inPlace lists the subschemas that apply to the same value as s.
func inPlace(s *jsonschema.Schema) []*jsonschema.Schema {
	list := slices.Concat([]*jsonschema.Schema{s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else},
		s.AllOf, s.AnyOf, s.OneOf)
	if s.DynamicRef != nil {
		list = append(list, s.DynamicRef.Ref)
	}
	return schemasAmong(slices.AppendSeq(list, maps.Values(s.DependentSchemas)),
		slices.Collect(maps.Values(s.Dependencies))...)
}

// below lists the subschemas that apply to a value's members, items or keys.
func below(s *jsonschema.Schema) []*jsonschema.Schema {
	list := []*jsonschema.Schema{s.PropertyNames, s.UnevaluatedProperties, s.Contains, s.Items2020, s.UnevaluatedItems}
	list = append(list, s.PrefixItems...)
	list = slices.AppendSeq(slices.AppendSeq(list, maps.Values(s.Properties)), maps.Values(s.PatternProperties))
	return schemasAmong(list, s.AdditionalProperties, s.Items, s.AdditionalItems)
}

// schemasAmong appends to list the schemas held by keywords whose type varies, and drops nil entries.
func schemasAmong(list []*jsonschema.Schema, keywords ...any) []*jsonschema.Schema {
	for _, keyword := range keywords {
		switch keyword := keyword.(type) {
		case *jsonschema.Schema:
			list = append(list, keyword)
		case []*jsonschema.Schema:
			list = append(list, keyword...)
		}
	}
	return slices.DeleteFunc(list, func(s *jsonschema.Schema) bool { return s == nil })
}

func reachable(pending []*jsonschema.Schema) (all []*jsonschema.Schema) {
	seen := map[*jsonschema.Schema]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if s := pending[0]; !seen[s] {
			seen[s], all = true, append(all, s)
			pending = append(append(pending, inPlace(s)...), below(s)...)
		}
	}
	return all
}

// longestChain returns how many subschemas can apply, one inside another, to a single value. It refuses a loop of
// references, which has no meaning, and which inside "not" would let every value pass.
func longestChain(all []*jsonschema.Schema) (longest int, err error) {
	const open = -1
	lengths := map[*jsonschema.Schema]int{}
	var measure func(*jsonschema.Schema) int
	measure = func(s *jsonschema.Schema) int {
		switch lengths[s] {
		case open:
			err = errors.New("its references form a loop")
		case 0:
			lengths[s] = open
			rest := 0
			for _, next := range inPlace(s) {
				rest = max(rest, measure(next))
			}
			lengths[s] = rest + 1
		}
		return lengths[s]
	}
	jumps := 0 // each may start another chain
	for _, s := range all {
		longest = max(longest, measure(s))
		if s.DynamicRef != nil || s.RecursiveRef != nil {
			jumps++
		}
	}
	return longest * (jumps + 1), err
}
