package expr

import (
	"math"
	"strconv"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// An expression may cost baseCost, and costPerByte more for each byte of the skill's canonical form.
const (
	baseCost    = 1_000_000
	costPerByte = 8
)

// A Subject is a skill in a cell, as expressions see it. It is not safe for concurrent use.
type Subject struct {
	variables map[string]any
	costLimit uint64
}

// NewSubject prepares a skill and its cell for expressions. Values are converted only when an expression reads them.
func NewSubject(skill jsondoc.Value, cell map[string]string) *Subject {
	lazy := &adapter{exactIntegers: gate.EditionOf(skill) != 1}
	members := map[string]any{}
	for key, value := range skill.Members() {
		if !key.Is("signature") { // it lies outside the hash
			members[key.Text()] = value
		}
	}
	return &Subject{
		variables: map[string]any{
			"skill": types.NewStringInterfaceMap(lazy, members),
			"edges": lazy.NativeToValue(skill.Get("interaction_trace", "edges")),
			"cell":  types.NewStringStringMap(types.DefaultTypeAdapter, cell),
		},
		costLimit: baseCost + costPerByte*uint64(len(skill.Content())),
	}
}

// An adapter converts JSON values to CEL values, one level at a time, and caches the results.
type adapter struct {
	// exactIntegers keeps all the digits of a 64-bit id, which hashing rounds to a double.
	exactIntegers bool
	converted     map[jsondoc.Value]ref.Val
}

func (a *adapter) NativeToValue(native any) ref.Val {
	v, ok := native.(jsondoc.Value)
	if !ok {
		return types.DefaultTypeAdapter.NativeToValue(native)
	}
	if a.converted == nil {
		a.converted = map[jsondoc.Value]ref.Val{}
	}
	if a.converted[v] == nil {
		a.converted[v] = a.convert(v)
	}
	return a.converted[v]
}

func (a *adapter) convert(v jsondoc.Value) ref.Val {
	switch v.Kind() {
	case jsondoc.Object:
		members := map[string]any{}
		for key, value := range v.Members() {
			members[key.Text()] = value
		}
		return types.NewStringInterfaceMap(a, members)
	case jsondoc.Array:
		items := []any{}
		for _, item := range v.Items() {
			items = append(items, item)
		}
		return types.NewDynamicList(a, items)
	case jsondoc.String:
		return types.String(v.Text())
	case jsondoc.Bool:
		return types.Bool(v.IsTrue())
	case jsondoc.Number:
		if a.exactIntegers {
			if n, err := strconv.ParseInt(string(v.Raw()), 10, 64); err == nil {
				return types.Int(n)
			} else if n, err := strconv.ParseUint(string(v.Raw()), 10, 64); err == nil {
				return types.Uint(n)
			}
		}
		// Whether a number is an int or a double depends on its value, not its spelling, since 1 and 1.0 hash alike.
		f, _ := v.Float()
		if f == math.Trunc(f) && math.Abs(f) <= 1<<53 {
			return types.Int(f)
		}
		return types.Double(f)
	}
	return types.NullValue
}
