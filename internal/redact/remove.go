package redact

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/jsondoc"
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

// No pattern may match a marker, or Text would never settle.
var rules = []rule{
	newRule(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|$)`, secretMarker, "PRIVATE KEY"),
	newRule(`(://[^\s:/@\[\]]*:)[^\s/@\[\]]+@`, "${1}"+secretMarker+"@", "://"),
	newRule(keyPattern, keyMarker, "sk-"),
	newRule(emailPattern, emailMarker, "@"),
	newRule(wordStart+`(AKIA|ASIA)[A-Z0-9]{16}\b`, "${1}"+keyMarker, "AKIA", "ASIA"),
	newRule(wordStart+`(gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(live|test)_|AIza)[A-Za-z0-9_-]{16,}`, "${1}"+keyMarker,
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "k_live_", "k_test_", "AIza"),
	newRule(wordStart+`(hf|npm)_[A-Za-z0-9]{30,}`, "${1}"+keyMarker, "hf_", "npm_"),
	newRule(wordStart+`eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*`, "${1}"+secretMarker, "eyJ"),
	newRule(wordStart+`([Bb]earer |[Aa]uthorization: Basic )[A-Za-z0-9._~+/=-]{16,}`, "${1}${2}"+secretMarker, "earer ", "Basic "),
	newRule(`((?:SECRET|TOKEN|PASSWORD|API_KEY|ACCESS_KEY)=["']?)[^\s"'\[\]$\\]{8,}`, "${1}"+secretMarker, "SECRET=", "TOKEN=", "PASSWORD=", "_KEY="),
}

// Text replaces API keys, email addresses and other credentials with markers. Doing so again changes nothing.
func Text(text string) string {
	for {
		before := text
		for _, r := range rules {
			if slices.ContainsFunc(r.clues, func(clue string) bool { return strings.Contains(text, clue) }) {
				text = r.pattern().ReplaceAllString(text, r.replacement)
			}
		}
		if text == before {
			return text
		}
	}
}

// JSON applies [Text] to every string and key under v. Keys that would become equal are numbered.
func JSON(v jsondoc.Value) (redacted []byte, changed bool) {
	var r rewriter
	r.value(v)
	if !r.changed {
		return v.Raw(), false
	}
	return r.out, true
}

type rewriter struct {
	out     []byte
	changed bool
}

func (r *rewriter) value(v jsondoc.Value) {
	switch v.Kind() {
	case jsondoc.String:
		text := v.Text()
		clean := Text(text)
		r.changed = r.changed || clean != text
		r.out = jsondoc.AppendString(r.out, clean)
	case jsondoc.Array:
		r.out = append(r.out, '[')
		for n, item := range v.Items() {
			if n > 0 {
				r.out = append(r.out, ',')
			}
			r.value(item)
		}
		r.out = append(r.out, ']')
	case jsondoc.Object:
		r.object(v)
	default:
		r.out = append(r.out, v.Raw()...)
	}
}

func (r *rewriter) object(v jsondoc.Value) {
	var uses map[string]int
	r.out = append(r.out, '{')
	start := len(r.out)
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
			r.changed = true
		}
		if len(r.out) > start {
			r.out = append(r.out, ',')
		}
		r.out = append(jsondoc.AppendString(r.out, name), ':')
		r.value(value)
	}
	r.out = append(r.out, '}')
}
