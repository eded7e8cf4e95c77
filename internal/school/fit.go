package school

import (
	"encoding/json"
	"maps"
	"reflect"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A fit reports whether encoding/json is sure to decode a value into some Go type, taking each key as it is spelt.
// It builds nothing, and so is several times as fast as decoding. When in doubt it says no.
type fit func(jsondoc.Value) bool

func fitOf(t reflect.Type) fit {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return func(v jsondoc.Value) bool {
			return reflect.New(t).Interface().(json.Unmarshaler).UnmarshalJSON(v.Raw()) == nil
		}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return fitOf(t.Elem())
	case reflect.String:
		return nullOr(jsondoc.String, nil)
	case reflect.Bool:
		return nullOr(jsondoc.Bool, nil)
	case reflect.Float64:
		return nullOr(jsondoc.Number, nil)
	case reflect.Int, reflect.Int64:
		return nullOr(jsondoc.Number, func(v jsondoc.Value) bool {
			_, err := strconv.ParseInt(string(v.Raw()), 10, t.Bits())
			return err == nil
		})
	case reflect.Slice:
		return nullOr(jsondoc.Array, everyItem(fitOf(t.Elem())))
	case reflect.Map:
		element := fitOf(t.Elem())
		return nullOr(jsondoc.Object, everyMember(func([]byte) fit { return element }))
	case reflect.Struct:
		return nullOr(jsondoc.Object, everyMember(fieldsOf(t).named))
	}
	return never
}

func never(jsondoc.Value) bool { return false }

func always(jsondoc.Value) bool { return true }

// nullOr accepts null, and a value of one kind that also passes the further test, if there is one.
func nullOr(kind jsondoc.Kind, further fit) fit {
	return func(v jsondoc.Value) bool {
		found := v.Kind()
		return found == jsondoc.Null || found == kind && (further == nil || further(v))
	}
}

func everyItem(fits fit) fit {
	return func(v jsondoc.Value) bool {
		for _, item := range v.Items() {
			if !fits(item) {
				return false
			}
		}
		return true
	}
}

func everyMember(fitFor func(key []byte) fit) fit {
	return func(v jsondoc.Value) bool {
		for key, value := range v.Members() {
			if !fitFor(key.TextBytes())(value) {
				return false
			}
		}
		return true
	}
}

// fields has the fit of each field of a struct, by its JSON name.
type fields map[string]fit

func fieldsOf(t reflect.Type) fields {
	f := fields{}
	for field := range t.Fields() {
		if field.Anonymous {
			maps.Copy(f, fieldsOf(field.Type))
		} else {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			f[name] = fitOf(field.Type)
		}
	}
	return f
}

func (f fields) named(key []byte) fit {
	if fits, known := f[string(key)]; known {
		return fits
	}
	for name := range f {
		if strings.EqualFold(name, string(key)) { // encoding/json would take it for that field
			return never
		}
	}
	return always
}
