package redact

import (
	"bytes"
	"strconv"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// JSON is [Rules.JSON] under transcript_pii, which removes the most.
func JSON(v jsondoc.Value) (redacted []byte, changed bool) { return pii.JSON(v) }

// Like redacts a live value by the rules that a recorded one seems to have been under: the first that leave as many
// markers as it holds.
func Like(recorded, live jsondoc.Value) (redacted []byte, changed bool) {
	markers := func(raw []byte) int { return bytes.Count(raw, []byte(markerPrefix)) }
	for _, rules := range []*Rules{secrets, pii, released} {
		if redacted, changed = rules.JSON(live); markers(redacted) == markers(recorded.Raw()) {
			return redacted, changed
		}
	}
	return secrets.JSON(live)
}

// JSON applies [Rules.Text] to every string and key under v. Keys that would become equal are numbered.
func (r *Rules) JSON(v jsondoc.Value) (redacted []byte, changed bool) {
	return (&rewriter{rules: r, root: v}).rewrite()
}

// JSONAndTokens is [Rules.JSON], and also removes authority tokens, which are known by their key and not by their shape.
func (r *Rules) JSONAndTokens(v jsondoc.Value) (redacted []byte, changed bool) {
	return (&rewriter{rules: r, root: v, tokens: true}).rewrite()
}

// A rewriter redacts the strings of a JSON document. It copies nothing until a string changes.
type rewriter struct {
	rules  *Rules
	root   jsondoc.Value
	tokens bool
	out    []byte
	copied int // how much of root is in out
}

func (r *rewriter) rewrite() ([]byte, bool) {
	r.value(r.root)
	if r.out == nil {
		return r.root.Raw(), false
	}
	return append(r.out, r.root.Raw()[r.copied:]...), true
}

func (r *rewriter) replace(v jsondoc.Value, text string) {
	raw, start := r.root.Raw(), v.Offset()-r.root.Offset()
	if r.out == nil {
		r.out = make([]byte, 0, len(raw)+len(raw)/8)
	}
	r.out = jsondoc.AppendString(append(r.out, raw[r.copied:start]...), text)
	r.copied = start + len(v.Raw())
}

func (r *rewriter) value(v jsondoc.Value) {
	switch v.Kind() {
	case jsondoc.String:
		text := v.Text()
		if clean := r.rules.Text(text); clean != text {
			r.replace(v, clean)
		}
	case jsondoc.Array:
		for _, item := range v.Items() {
			r.value(item)
		}
	case jsondoc.Object:
		r.object(v)
	}
}

func (r *rewriter) object(v jsondoc.Value) {
	var uses map[string]int
	for key, value := range v.Members() {
		name := key.Text()
		if clean := r.rules.Text(name); clean != name {
			if uses == nil {
				uses = map[string]int{}
				for key := range v.Members() {
					uses[key.Text()] = 1
				}
			}
			for name = clean; uses[name] > 0; name = clean + " " + strconv.Itoa(uses[clean]) {
				uses[clean]++
			}
			uses[name]++
			r.replace(key, name)
		}
		if r.tokens && name == "authorization_token" && value.Kind() != jsondoc.Null && !value.Is(secretMarker) {
			r.replace(value, secretMarker)
		} else {
			r.value(value)
		}
	}
}
