package redact

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// The profile's own two patterns.
const (
	keyPattern   = `sk-[A-Za-z0-9_-]{20,}`
	emailPattern = `[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}`
)

const (
	keyMarker    = markerPrefix + "API_KEY]"
	emailMarker  = markerPrefix + "EMAIL]"
	secretMarker = markerPrefix + "SECRET]"
)

// wordStart also holds after an escaped line break, as in quoted text or JSON inside a string.
const wordStart = `(\b|\\[nrtbf]|\\u[0-9a-fA-F]{4}|\\x[0-9a-f]{2})`

// A rule runs its pattern only on text that holds one of its clues, since patterns are slow.
type rule struct {
	clues       []string
	pattern     func() *regexp.Regexp
	replacement string
}

func newRule(pattern, replacement string, clues ...string) rule {
	return rule{clues, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }), replacement}
}

func (r rule) apply(text string) string {
	holds := func(clue string) bool { return strings.Contains(text, clue) }
	if slices.ContainsFunc(r.clues, holds) && r.pattern().MatchString(text) {
		return r.pattern().ReplaceAllString(text, r.replacement)
	}
	return text
}

var privateKey = newRule(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|$)`,
	secretMarker, "PRIVATE KEY")

// rules are the secrets that [Text] removes. No pattern may match a marker, or redacting twice would change the
// text again. Nor may one match across a place where [firstPiece] cuts.
var rules = []rule{
	newRule(`(://[^\s:/@\[\]]*:)[^\s/@\[\]]+@`, "${1}"+secretMarker+"@", "://"),
	newRule(keyPattern, keyMarker, "sk-"),
	newRule(emailPattern, emailMarker, "@"),
	newRule(wordStart+`(AKIA|ASIA)[A-Z0-9]{16}\b`, "${1}"+keyMarker, "AKIA", "ASIA"),
	newRule(wordStart+`(gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(live|test)_|AIza)[A-Za-z0-9_-]{16,}`,
		"${1}"+keyMarker,
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "k_live_", "k_test_", "AIza"),
	newRule(wordStart+`(hf|npm)_[A-Za-z0-9]{30,}`, "${1}"+keyMarker, "hf_", "npm_"),
	newRule(wordStart+`eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*`, "${1}"+secretMarker, "eyJ"),
	newRule(wordStart+`([Bb]earer |[Aa]uthorization: Basic )[A-Za-z0-9._~+/=-]{16,}`,
		"${1}${2}"+secretMarker, "earer ", "Basic "),
	newRule(`((?:SECRET|TOKEN|PASSWORD|API_KEY|ACCESS_KEY)=["']?)[^\s"'\[\]$\\]{8,}`,
		"${1}"+secretMarker, "SECRET=", "TOKEN=", "PASSWORD=", "_KEY="),
}

// Text replaces API keys, email addresses and other credentials with markers. Doing so again changes nothing.
func Text(text string) string {
	text = privateKey.apply(text)
	var clean strings.Builder
	copied := 0
	for at := 0; at < len(text); {
		piece := firstPiece(text[at:])
		settled := settle(piece)
		if len(piece) == len(text) {
			return settled
		}
		if settled != piece {
			if copied == 0 {
				clean.Grow(len(text) + len(text)/8)
			}
			clean.WriteString(text[copied:at])
			clean.WriteString(settled)
			copied = at + len(piece)
		}
		at += len(piece)
	}
	if copied == 0 {
		return text
	}
	clean.WriteString(text[copied:])
	return clean.String()
}

// firstPiece cuts text after white space that no rule spans, so that patterns run only near their clues.
func firstPiece(text string) string {
	const shortest = 256
	for end := shortest; end < len(text); end++ {
		endsWith := func(word string) bool { return strings.HasSuffix(text[:end], word) }
		if c := text[end]; c == '\n' || c == ' ' && !slices.ContainsFunc(spacedWords, endsWith) {
			return text[:end+1]
		}
	}
	return text
}

// spacedWords are those that a rule matches together with the space after them.
var spacedWords = []string{"earer", "uthorization:", "Basic"}

func settle(text string) string {
	for {
		before := text
		for _, r := range rules {
			text = r.apply(text)
		}
		if text == before {
			return text
		}
	}
}

// JSON applies [Text] to every string and key under v. Keys that would become equal are numbered.
func JSON(v jsondoc.Value) (redacted []byte, changed bool) { return (&rewriter{root: v}).rewrite() }

// JSONAndTokens is [JSON], and also removes authority tokens, which are known by their key and not by their shape.
func JSONAndTokens(v jsondoc.Value) (redacted []byte, changed bool) {
	return (&rewriter{root: v, tokens: true}).rewrite()
}

// A rewriter redacts the strings of a JSON document. It copies nothing until a string changes.
type rewriter struct {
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
		if clean := Text(text); clean != text {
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
		if clean := Text(name); clean != name {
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
