package jsondoc

import (
	"bytes"
	"iter"
	"strconv"
	"strings"
	"sync"
)

// A Kind is a JSON type, or Absent.
type Kind uint8

// The kinds of value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// A Value is a place in a parsed document. The zero Value is absent. Asking a
// value for what it does not have gives an absent or zero result, so lookups chain.
type Value struct {
	x *index
	i uint32
}

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.x == nil {
		return Absent
	}
	switch v.x.data[v.x.nodes[v.i].start] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	return Number
}

// Exists reports whether the value is present. A JSON null counts as present.
func (v Value) Exists() bool { return v.x != nil }

// IsGiven reports whether the value is present and not null.
func (v Value) IsGiven() bool { return v.Exists() && v.Kind() != Null }

// Raw returns the value's bytes as they were written.
func (v Value) Raw() []byte {
	if v.x == nil {
		return nil
	}
	return v.x.raw(v.i)
}

// Offset returns where the value starts in the parsed bytes.
func (v Value) Offset() int { return int(v.x.nodes[v.i].start) }

// Text returns a copy of a string's text, and "" for any other kind.
func (v Value) Text() string { return string(v.TextBytes()) }

// TextBytes is like [Value.Text], but may point into the document.
func (v Value) TextBytes() []byte {
	if v.Kind() != String {
		return nil
	}
	inside := v.x.inside(v.i)
	if v.x.nodes[v.i].link&escaped == 0 {
		return inside
	}
	return appendUnescaped(make([]byte, 0, len(inside)), inside)
}

// Is reports whether the value is the given string.
func (v Value) Is(text string) bool { return v.Kind() == String && v.spells(text) }

func (v Value) spells(text string) bool {
	if n := &v.x.nodes[v.i]; n.link&escaped == 0 {
		return int(n.end-n.start) == len(text)+2 && string(v.x.data[n.start+1:n.end-1]) == text
	}
	return string(v.TextBytes()) == text
}

// IsTrue reports whether the value is the literal true.
func (v Value) IsTrue() bool { return string(v.Raw()) == "true" }

// Float returns a number, rounded to a double as it is for hashing.
func (v Value) Float() (f float64, ok bool) {
	if v.Kind() != Number {
		return 0, false
	}
	f, err := strconv.ParseFloat(string(v.Raw()), 64)
	return f, err == nil
}

// Get follows keys through nested objects.
func (v Value) Get(keys ...string) Value {
	for _, want := range keys {
		found := Value{}
		for key, value := range v.Members() {
			if key.spells(want) {
				found = value
				break
			}
		}
		v = found
	}
	return v
}

// At follows an RFC 6901 pointer as far as it leads, and returns the last value reached.
func (v Value) At(pointer string) Value {
	for _, token := range strings.Split(pointer, "/")[1:] {
		next := v.Get(pointerUnescaper.Replace(token))
		if n, err := strconv.Atoi(token); err == nil && v.Kind() == Array {
			next = v.Item(n)
		}
		if !next.Exists() {
			break
		}
		v = next
	}
	return v
}

var (
	pointerEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Pointer joins tokens into an RFC 6901 pointer.
func Pointer(tokens ...string) string {
	var b strings.Builder
	for _, token := range tokens {
		b.WriteString("/" + pointerEscaper.Replace(token))
	}
	return b.String()
}

// Members yields an object's keys and values in document order.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		if v.Kind() != Object {
			return
		}
		for key, end := v.i+1, v.x.after(v.i); key < end; key = v.x.after(key + 1) {
			if !yield(Value{v.x, key}, Value{v.x, key + 1}) {
				return
			}
		}
	}
}

// Items yields an array's elements.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.Kind() != Array {
			return
		}
		for n, item, end := 0, v.i+1, v.x.after(v.i); item < end; n, item = n+1, v.x.after(item) {
			if !yield(n, Value{v.x, item}) {
				return
			}
		}
	}
}

// Children yields an array's elements, or the values of an object's members.
func (v Value) Children() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for _, item := range v.Items() {
			if !yield(item) {
				return
			}
		}
		for _, member := range v.Members() {
			if !yield(member) {
				return
			}
		}
	}
}

// Item returns an array's n-th element, in time linear in n.
func (v Value) Item(n int) Value {
	for i, item := range v.Items() {
		if i == n {
			return item
		}
	}
	return Value{}
}

// Len counts an array's elements or an object's members.
func (v Value) Len() (n int) {
	for range v.Items() {
		n++
	}
	for range v.Members() {
		n++
	}
	return n
}

// Texts returns the strings of an array.
func (v Value) Texts() (texts []string) {
	for _, item := range v.Items() {
		if item.Kind() == String {
			texts = append(texts, item.Text())
		}
	}
	return texts
}

var scratches = sync.Pool{New: func() any { return new([]byte) }}

// AnyText reports whether match accepts a string in or under v. Keys are tried only
// if withKeys is set. The bytes are valid only during the call.
func (v Value) AnyText(withKeys bool, match func(text []byte) bool) bool {
	scratch := scratches.Get().(*[]byte)
	defer scratches.Put(scratch)
	var search func(Value) bool
	search = func(v Value) bool {
		if v.Kind() == String {
			text := v.x.inside(v.i)
			if v.x.nodes[v.i].link&escaped != 0 {
				*scratch = appendUnescaped((*scratch)[:0], text)
				text = *scratch
			}
			return match(text)
		}
		for _, item := range v.Items() {
			if search(item) {
				return true
			}
		}
		for key, value := range v.Members() {
			if withKeys && search(key) || search(value) {
				return true
			}
		}
		return false
	}
	return search(v)
}

// MayHold is a quick test that saves decoding strings: if it is false, no string under v contains text. The text
// must consist of ASCII letters, digits and punctuation that JSON has no short escape for.
func (v Value) MayHold(text string) bool {
	return v.MayMatch(func(raw []byte) bool { return bytes.Contains(raw, []byte(text)) })
}

// MayMatch is like [Value.MayHold], but takes a function that searches raw JSON for such text.
func (v Value) MayMatch(search func(raw []byte) bool) bool {
	if search(v.Raw()) {
		return true
	}
	if v.x == nil {
		return false
	}
	for _, n := range v.x.nodes[v.i:v.x.after(v.i)] {
		if n.link&(escaped|rewrite) == escaped|rewrite {
			return true
		}
	}
	return false
}
