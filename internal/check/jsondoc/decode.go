package jsondoc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// A Shape says how much of a document [Value.Skeleton] keeps. Its keys are
// object keys. A member that maps to an empty Shape is opaque; one that is not named is kept whole.
type Shape map[string]Shape

// Plain converts the value to maps, slices, strings, float64 and bool.
func (v Value) Plain() any { return v.Skeleton(nil) }

// Skeleton is like [Value.Plain], but an opaque object is left empty and an
// opaque array keeps at most one element, an empty object.
func (v Value) Skeleton(shape Shape) any { return v.convert(shape, asDouble) }

func asDouble(number Value) any {
	f, _ := number.Float()
	return f
}

func (v Value) convert(shape Shape, number func(Value) any) any {
	opaque := shape != nil && len(shape) == 0
	switch v.Kind() {
	case Object:
		members := map[string]any{}
		for key, value := range v.Members() {
			if opaque {
				break
			}
			name := key.Text()
			members[name] = value.convert(shape[name], number)
		}
		return members
	case Array:
		items := []any{}
		for _, item := range v.Items() {
			if opaque {
				return []any{map[string]any{}}
			}
			items = append(items, item.convert(shape, number))
		}
		return items
	case String:
		return v.Text()
	case Number:
		return number(v)
	case Bool:
		return v.IsTrue()
	}
	return nil
}

// Decode fills a struct by its json tags. It stands in for encoding/json, which
// matches keys in any case and replaces lone surrogates, and so would let a
// struct differ from what was hashed. Unknown keys and nulls are passed over.
// A field of type [Value] takes any JSON without a copy. The error is a *DecodeError.
func Decode[T any](v Value, into *T) error {
	if err := v.decode(reflect.ValueOf(into).Elem()); err != nil {
		return err
	}
	return nil
}

// A DecodeError says which value does not fit its Go type.
type DecodeError struct{ Pointer, Cause string }

func (e *DecodeError) Error() string { return strings.TrimPrefix(e.Pointer+": "+e.Cause, ": ") }

func (e *DecodeError) under(token string) *DecodeError {
	return &DecodeError{Pointer(token) + e.Pointer, e.Cause}
}

var rawMessage, valueType = reflect.TypeFor[json.RawMessage](), reflect.TypeFor[Value]()

func (v Value) decode(into reflect.Value) *DecodeError {
	kind, target := v.Kind(), into.Kind()
	switch {
	case into.Type() == rawMessage:
		into.SetBytes(bytes.Clone(v.Raw()))
	case kind == Absent || kind == Null:
	case into.Type() == valueType:
		*into.Addr().Interface().(*Value) = v
	case target == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return v.decode(into.Elem())
	case kind == String && target == reflect.String:
		into.SetString(v.Text())
	case kind == Bool && target == reflect.Bool:
		into.SetBool(v.IsTrue())
	case kind == Number && (into.CanFloat() || into.CanInt()):
		return v.decodeNumber(into)
	case kind == Array && target == reflect.Slice:
		n := v.Len()
		into.Set(reflect.MakeSlice(into.Type(), n, n))
		for i, item := range v.Items() {
			if err := item.decode(into.Index(i)); err != nil {
				return err.under(strconv.Itoa(i))
			}
		}
	case kind == Object && (target == reflect.Map || target == reflect.Struct):
		return v.decodeObject(into)
	default:
		return &DecodeError{Cause: "expected " + wantedKind(into)}
	}
	return nil
}

func wantedKind(into reflect.Value) string {
	switch into.Kind() {
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Slice:
		return "an array"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	}
	return "a number"
}

func (v Value) decodeNumber(into reflect.Value) *DecodeError {
	f, _ := v.Float()
	switch {
	case into.CanFloat():
		into.SetFloat(f)
	case f != math.Trunc(f) || math.Abs(f) >= math.MaxInt64 || into.OverflowInt(int64(f)):
		return &DecodeError{Cause: fmt.Sprintf("%g is not an integer of at most %d bits", f, into.Type().Bits())}
	default:
		into.SetInt(int64(f))
	}
	return nil
}

func (v Value) decodeObject(into reflect.Value) *DecodeError {
	var fields map[string]int
	if into.Kind() == reflect.Map {
		into.Set(reflect.MakeMap(into.Type()))
	} else {
		fields = fieldsOf(into.Type())
	}
	for key, value := range v.Members() {
		var err *DecodeError
		if into.Kind() == reflect.Map {
			element := reflect.New(into.Type().Elem()).Elem()
			err = value.decode(element)
			into.SetMapIndex(reflect.ValueOf(key.Text()).Convert(into.Type().Key()), element)
		} else if n, known := fields[string(key.TextBytes())]; known {
			err = value.decode(into.Field(n))
		}
		if err != nil {
			return err.under(key.Text())
		}
	}
	return nil
}

var fieldCache sync.Map // reflect.Type to map[string]int

func fieldsOf(t reflect.Type) map[string]int {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(map[string]int)
	}
	fields := map[string]int{}
	for n := range t.NumField() {
		if name, _, _ := strings.Cut(t.Field(n).Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = n
		}
	}
	fieldCache.Store(t, fields)
	return fields
}
