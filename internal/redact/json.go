package redact

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// JSON is [Rules.JSON] under transcript_pii, which removes the most.
func JSON(v jsondoc.Value) (redacted []byte, changed bool) { return pii.JSON(v) }

// Like redacts a live value by the rules that a recorded one seems to have been under: the first that leave as many
// markers as it holds.
func Like(recorded, live jsondoc.Value) (redacted []byte, changed bool) {
	markers := func(raw []byte) int { return bytes.Count(raw, []byte(scrub.MarkerPrefix)) }
	// By default, what a teacher made up stays, and a secret goes wherever it recurs.
	sparing := secrets.Sparing(func(secret string) bool { return IsExample(secret) || Holds(recorded, secret) })
	for _, rules := range []*Rules{secrets, sparing.Hiding(sparing.Find(live)), pii, fixedRule} {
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

// JSONAndTokens is [Rules.JSON], and also removes authority tokens, whatever their type and shape.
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
	r.value(r.root, ordinary)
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

// secrecyOf is what a name says under these rules. Those of 0.1.0 go by shape alone.
func (r *rewriter) secrecyOf(name string) secrecy {
	if r.rules == fixedRule {
		return ordinary
	}
	return secrecyOf(name)
}

func (r *rewriter) value(v jsondoc.Value, named secrecy) {
	switch v.Kind() {
	case jsondoc.String:
		text := v.Text()
		clean := r.rules.Text(text)
		if start := named.secretPart(clean); start >= 0 && !r.rules.spare(clean[start:]) {
			clean = clean[:start] + secretMarker
		}
		if clean != text {
			r.replace(v, clean)
		}
	case jsondoc.Number:
		if named == certain && len(v.Raw()) >= 4 && !r.rules.spare(string(v.Raw())) {
			r.replace(v, secretMarker)
		}
	case jsondoc.Array:
		r.array(v, named)
	case jsondoc.Object:
		r.object(v)
	}
}

var keyLine = lazy.Regexp(`^[ +-]?\s*[A-Za-z0-9+/]+=*\s*$`)

// array also reads items together: a flag with the next argument, and a private key as a list of lines.
func (r *rewriter) array(v jsondoc.Value, named secrecy) {
	flag, inKey := ordinary, false
	for _, item := range v.Items() {
		text := scrub.View(item.TextBytes())
		if inKey = inKey && keyLine().MatchString(text); inKey && !r.rules.spare(text) {
			r.replace(item, secretMarker)
			continue
		}
		if strings.HasPrefix(text, "-") {
			flag = ordinary
		}
		r.value(item, max(named, flag))
		if flag = ordinary; strings.HasPrefix(text, "--") && scrub.RunEnd(text, 0, "-_") == len(text) {
			flag = r.secrecyOf(text)
		}
		inKey = r.rules != fixedRule && strings.HasSuffix(text, "PRIVATE KEY-----") && !strings.Contains(text, "-END ")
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
		switch {
		case r.tokens && name == "authorization_token" && value.Kind() != jsondoc.Null && !value.Is(secretMarker):
			r.replace(value, secretMarker)
		case name == "value", name == "Value": // as in {"name": "DB_PASSWORD", "value": "…"}
			r.value(value, r.secrecyOf(cmp.Or(v.Get("name").Text(), v.Get("Name").Text(), v.Get("key").Text())))
		default:
			r.value(value, r.secrecyOf(name))
		}
	}
}
