package mcp

import (
	"bytes"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A rewriter replaces each of several strings with another. Its zero value changes nothing.
type rewriter struct {
	old      []string
	replacer *strings.Replacer
}

func newRewriter(replacements map[string]string) rewriter {
	old := slices.Sorted(maps.Keys(replacements))
	slices.SortStableFunc(old, func(a, b string) int { return len(b) - len(a) }) // one may begin another
	var pairs []string
	for _, text := range old {
		pairs = append(pairs, text, replacements[text])
	}
	return rewriter{old, strings.NewReplacer(pairs...)}
}

// spellings are the ways in which a server may say a value back. Results often hold JSON as text, and URLs.
func spellings(value string) []string {
	quoted := string(jsondoc.Quote(value))
	quoted = quoted[1 : len(quoted)-1]
	forms := []string{
		value, quoted, strings.ReplaceAll(quoted, "/", `\/`),
		url.QueryEscape(value), url.PathEscape(value), (&url.URL{Path: value}).EscapedPath(),
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

func (r rewriter) text(text string) string {
	if r.replacer == nil {
		return text
	}
	return r.replacer.Replace(text)
}

func (r rewriter) each(words []string) []string {
	rewritten := make([]string, len(words))
	for n, word := range words {
		rewritten[n] = r.text(word)
	}
	return rewritten
}

func holdsAny(v jsondoc.Value, values []string) bool {
	holds := func(text []byte) bool {
		return slices.ContainsFunc(values, func(value string) bool { return bytes.Contains(text, []byte(value)) })
	}
	return len(values) > 0 && (holds(v.Raw()) || v.AnyText(true, holds))
}

// json rewrites strings, keys and numbers. The parts that hold nothing to replace keep their bytes.
func (r rewriter) json(v jsondoc.Value) (jsondoc.Value, error) {
	if !holdsAny(v, r.old) {
		return v, nil
	}
	return jsondoc.Parse(r.appendJSON(nil, v))
}

func (r rewriter) appendJSON(out []byte, v jsondoc.Value) []byte {
	text := string(v.Raw())
	switch v.Kind() {
	case jsondoc.Array:
		out = append(out, '[')
		for _, item := range v.Items() {
			out = append(r.appendJSON(out, item), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case jsondoc.Object:
		out = append(out, '{')
		for key, value := range v.Members() {
			out = append(r.appendJSON(append(r.appendJSON(out, key), ':'), value), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case jsondoc.String:
		text = v.Text()
	}
	if rewritten := r.text(text); rewritten != text {
		return jsondoc.AppendString(out, rewritten)
	}
	return append(out, v.Raw()...)
}
