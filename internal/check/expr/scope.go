package expr

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// ErrTooCostly means that a formula was given up, so that its value is unknown.
var ErrTooCostly = errors.New("it is over the cost limit")

// scopeCostPerByte is what each byte that is bound adds to a scope's cost limit.
const scopeCostPerByte = 32

// A Scope gives formulas their variables, and one cost limit to share. It is not safe for concurrent use.
type Scope struct {
	values    map[string]jsondoc.Value
	variables map[string]any
	costLeft  uint64
}

// NewScope returns a scope with no variables.
func NewScope() *Scope {
	return &Scope{values: map[string]jsondoc.Value{}, variables: map[string]any{}, costLeft: baseCost}
}

// Bind sets a variable.
func (s *Scope) Bind(name string, v jsondoc.Value) {
	exact := &adapter{exactIntegers: true}
	s.values[name], s.variables[name] = v, exact.NativeToValue(v)
	s.costLeft += scopeCostPerByte * uint64(len(v.Compact()))
}

// Holds evaluates a condition. An error means that it is neither true nor false.
func (s *Scope) Holds(f *Formula) (bool, error) {
	result, err := s.evaluate(f)
	if err != nil {
		return false, err
	}
	return truthOf(result)
}

// Value evaluates a formula to JSON.
func (s *Scope) Value(f *Formula) (jsondoc.Value, error) {
	result, err := s.evaluate(f)
	if err != nil {
		return jsondoc.Value{}, err
	}
	encoded, err := appendJSON(nil, result)
	if err != nil {
		return jsondoc.Value{}, err
	}
	return jsondoc.Parse(encoded)
}

func (s *Scope) evaluate(f *Formula) (ref.Val, error) {
	result, spent, err := f.run(s.variables, s.costLeft)
	if errors.Is(err, errOverCost) {
		s.costLeft = 0
		return nil, ErrTooCostly
	}
	s.costLeft -= min(spent, s.costLeft)
	return result, err
}

func truthOf(result ref.Val) (bool, error) {
	holds, isBool := result.(types.Bool)
	if !isBool {
		return false, fmt.Errorf("it gave a %s, not true or false", result.Type().TypeName())
	}
	return bool(holds), nil
}

// A Reading is a value that a formula looks at, such as result.status.
type Reading struct {
	Name  string
	Value jsondoc.Value
}

// Readings lists what a formula looks at. For a member that is missing, it has the value that lacks it.
func (s *Scope) Readings(f *Formula) (readings []Reading) {
	for _, read := range f.reads {
		r := Reading{read.name, s.values[read.name]}
		for _, k := range read.keys {
			inner := Reading{r.Name + "." + k.member, r.Value.Get(k.member)}
			if !k.isMember {
				inner = Reading{fmt.Sprintf("%s[%d]", r.Name, k.position), r.Value.Item(k.position)}
			}
			if !inner.Value.Exists() {
				break
			}
			r = inner
		}
		if r.Value.Exists() && !slices.Contains(readings, r) {
			readings = append(readings, r)
		}
	}
	return readings
}

func appendJSON(out []byte, v ref.Val) (_ []byte, err error) {
	switch v := v.(type) {
	case types.Null:
		return append(out, "null"...), nil
	case types.Bool, types.Int, types.Uint:
		return fmt.Append(out, v.Value()), nil
	case types.Double:
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return nil, fmt.Errorf("it gave %v, which JSON cannot hold", v)
		}
		return strconv.AppendFloat(out, float64(v), 'g', -1, 64), nil
	case types.String:
		return jsondoc.AppendString(out, string(v)), nil
	case *types.Optional:
		if !v.HasValue() {
			return nil, errors.New("it found nothing")
		}
		return appendJSON(out, v.GetValue())
	case traits.Mapper:
		return appendEach(out, "{}", itemsOf(sortedKeys(v)), func(out []byte, key ref.Val) ([]byte, error) {
			name, isText := key.(types.String)
			if !isText {
				return nil, errors.New("it gave a map with a key that is not a string")
			}
			return appendJSON(append(jsondoc.AppendString(out, string(name)), ':'), v.Get(key))
		})
	case traits.Lister:
		return appendEach(out, "[]", itemsOf(v), appendJSON)
	}
	return nil, fmt.Errorf("it gave a %s, which JSON cannot hold; convert it with string()", v.Type().TypeName())
}

func appendEach(
	out []byte, brackets string, items []ref.Val, appendItem func([]byte, ref.Val) ([]byte, error),
) (_ []byte, err error) {
	out = append(out, brackets[0])
	for n, item := range items {
		if n > 0 {
			out = append(out, ',')
		}
		if out, err = appendItem(out, item); err != nil {
			return nil, err
		}
	}
	return append(out, brackets[1]), nil
}
