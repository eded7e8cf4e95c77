// Package effect reads a server's answers as states, and takes the difference that each write makes to them.
//
// It goes by form alone, and knows no word of any language. Claims in stored evidence are recomputed with it, so
// what it returns for an input must not change.
package effect

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// maxDepth is how far records nest. What lies deeper is kept as flat text.
const maxDepth = 32

// A Record is a JSON object, an item of a list, a row of a table or a block of prose. A state is its outermost record.
type Record struct {
	// Place is the member of the parent that holds the record or its list. It is empty in prose.
	Place string
	// Listed is set for an item of a JSON array, a row, and a line with a bullet or a number.
	Listed  bool
	Fields  []Field
	Records []*Record
	Parent  *Record
	// Text is what the record itself says: the lines that it was read from if IsProse, and otherwise its values.
	Text    string
	IsProse bool

	// prose is the lines that the fields were read from.
	prose []string
	// words is what the record itself says, between spaces. digest covers all that is in it but the times.
	words  string
	digest [sha256.Size]byte
}

// A Field is a string's text, or any other scalar as it was written. A value with no name has its position, as in "#1".
type Field struct{ Name, Value string }

// Read returns the state that a tool's result shows, or the message of a JSON-RPC error.
func Read(answer jsondoc.Value) *Record {
	root := &Record{}
	structured := answer.Get("structuredContent")
	// SDKs wrap a plain text in an object of one member.
	isWrapper := structured.Len() == 1 && structured.AnyText(false, func(text []byte) bool {
		return len(text) > 0 && answer.Get("content").Item(0).Get("text").Is(string(text))
	})
	if structured.Len() > 0 && !isWrapper {
		root.readJSON(structured, 0)
	} else if !answer.Get("content").Exists() {
		root.readJSON(answer, 0)
	}
	for _, block := range answer.Get("content").Items() {
		if text := block.Get("text"); text.Kind() != jsondoc.String {
			root.add("", true).Fields = []Field{{"#1", block.Hash().String()}}
		} else if structured.Len() == 0 || isWrapper {
			root.readText(text.Text())
		}
	}
	return root.seal()
}

func (r *Record) add(place string, listed bool) *Record {
	inner := &Record{Place: place, Listed: listed, Parent: r}
	r.Records = append(r.Records, inner)
	return inner
}

// shared returns a name that many records may have, or be under. It is read again for each, so a long one is cut, and
// ends in its hash to stay distinct.
func shared(name string) string {
	const longest = 1024
	if len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%s…%x", strings.ToValidUTF8(name[:longest], ""), sha256.Sum256([]byte(name)))
}

func (r *Record) readJSON(v jsondoc.Value, depth int) {
	if v.Kind() != jsondoc.Object {
		r.readMember("", v, depth)
	}
	for key, member := range v.Members() {
		r.readMember(key.Text(), member, depth)
	}
}

func (r *Record) readMember(name string, v jsondoc.Value, depth int) {
	value := string(v.TextBytes())
	switch kind := v.Kind(); {
	case kind == jsondoc.Absent:
		return
	case kind == jsondoc.Object && depth < maxDepth:
		r.add(shared(name), false).readJSON(v, depth+1)
		return
	case kind == jsondoc.Array && depth < maxDepth:
		name = shared(name)
		for _, item := range v.Items() {
			r.add(name, true).readJSON(item, depth+1)
		}
		return
	case kind != jsondoc.String:
		value = string(v.Raw())
	}
	if name == "" {
		name = "#1"
	}
	r.Fields = append(r.Fields, Field{name, value})
}

// A time is a time of day with any date before it, seconds or milliseconds since 1970, or a short duration.
var timeForm = lazy.Regexp(`(\d{4}-\d\d-\d\d[T ]|\b)\d\d?:\d\d(:\d\d([.,]\d+)?)?(Z|[+-]\d\d:?\d\d)?|` +
	`\b(1[5-9]|2[01])\d{8}(\d{3})?(\.\d+)?\b|\b\d+(\.\d+)? ?[mµn]s\b|\b\d+\.\d+ ?s\b`)

func timeless(text string) string {
	if !strings.ContainsAny(text, "0123456789") {
		return text
	}
	return timeForm().ReplaceAllString(text, "\x00")
}

func (r *Record) seal() *Record {
	if limits.Reached() {
		return r
	}
	sum, said := sha256.New(), r.prose
	for _, f := range r.Fields {
		fmt.Fprintf(sum, "%q%q", f.Name, timeless(f.Value))
		if r.prose == nil {
			said = append(said, f.Value)
		}
	}
	for _, inner := range r.Records {
		fmt.Fprintf(sum, "%q%x", inner.Place, inner.seal().digest)
	}
	sum.Sum(r.digest[:0])
	r.Text, r.IsProse = strings.Join(said, "\n"), r.prose != nil
	for n, text := range said {
		said[n] = Spaced(Words(text))
	}
	r.words, r.prose = strings.Join(said, "\n"), nil
	return r
}

// All yields the record and those inside it, in order.
func (r *Record) All() iter.Seq[*Record] {
	return func(yield func(*Record) bool) { r.walk(yield) }
}

func (r *Record) walk(yield func(*Record) bool) bool {
	if !yield(r) {
		return false
	}
	for _, inner := range r.Records {
		if !inner.walk(yield) {
			return false
		}
	}
	return true
}

// Path joins the places that lead to the record, as in "/entities/observations".
func (r *Record) Path() string {
	if r.Parent == nil {
		return ""
	}
	if r.Place == "" {
		return r.Parent.Path()
	}
	return r.Parent.Path() + jsondoc.Pointer(r.Place)
}
