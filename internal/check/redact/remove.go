package redact

import (
	"iter"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

const (
	keyMarker    = markerPrefix + "API_KEY]"
	emailMarker  = markerPrefix + "EMAIL]"
	secretMarker = markerPrefix + "SECRET]"
)

// wordStart also holds after an escaped line break, as in quoted text or JSON inside a string.
const wordStart = `(\b|\\[nrtbf]|\\u[0-9a-fA-F]{4}|\\x[0-9a-f]{2})`

// A rule replaces one kind of secret with a marker. None may match a marker, or redacting twice would change the text
// again. It leaves the secrets that spare accepts.
type rule func(text string, spare func(secret string) bool) string

// newRule makes a rule that runs its pattern only on text that holds one of its clues, since patterns are slow.
func newRule(pattern, replacement string, clues ...string) rule {
	compiled := lazy.Regexp(pattern)
	allClues = append(allClues, clues...)
	// The replacement is the groups that stay, a marker, and any text that stays after it.
	groups, rest, _ := strings.Cut(replacement, markerPrefix)
	kind, after, _ := strings.Cut(rest, "]")
	replace := replacing(func(text string) iter.Seq[span] {
		return func(yield func(span) bool) {
			for _, match := range compiled().FindAllStringSubmatchIndex(text, -1) {
				if !yield(span{match[0] + len(compiled().ExpandString(nil, groups, text, match)), match[1] - len(after)}) {
					return
				}
			}
		}
	}, markerPrefix+kind+"]")
	return func(text string, spare func(string) bool) string {
		if slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(text, clue) }) {
			return replace(text, spare)
		}
		return text
	}
}

// except returns a rule that also leaves what harmless accepts.
func (r rule) except(harmless func(string) bool) rule {
	return func(text string, spare func(string) bool) string {
		return r(text, func(secret string) bool { return harmless(secret) || spare(secret) })
	}
}

// A search yields the secrets in a text, in order.
type search = func(text string) iter.Seq[span]

// replacing makes a rule from a search. It skips a secret that starts inside the last.
func replacing(find search, marker string) rule {
	return func(text string, spare func(string) bool) string {
		var clean strings.Builder
		copied := 0
		for s := range find(text) {
			if s.start < copied || spare(text[s.start:s.end]) {
				continue
			}
			if copied == 0 {
				clean.Grow(len(text) + len(text)/8)
			}
			clean.WriteString(text[copied:s.start])
			clean.WriteString(marker)
			copied = s.end
		}
		if copied == 0 {
			return text
		}
		clean.WriteString(text[copied:])
		return clean.String()
	}
}

// Rules are what a producer removes under a profile.
type Rules struct {
	privateKey rule
	// local rules never match across a place where [firstPiece] cuts.
	local []rule
	// wide rules see the whole text.
	wide []rule
	// spare and known are set by [Rules.Sparing] and [Rules.Hiding].
	spare func(secret string) bool
	known *strings.Replacer
}

const keyOpening, keyClosing = `-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----`, `-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----`

var (
	// These two stop at a double quote, which may end a string of JSON inside the text.
	privateKey = newRule(`(?s)`+keyOpening+`(?:(?:[^"]|"[^"A-Za-z:{}\[\]]*")*?`+keyClosing+`|(?:[^"\\]|\\+[^"\\])*)`,
		secretMarker, "PRIVATE KEY")
	urlPassword = newRule(`(://[^\s:/@\[\]"]*:)[^\s/\[\]"]+@`, "${1}"+secretMarker+"@", "://")

	pii     = current(keys, emails)
	secrets = current(realKeys, realEmails)
	// released are the rules of 0.1.0. Verdicts depend on them through [Name], so they never change.
	released = &Rules{
		privateKey: newRule(`(?s)`+keyOpening+`.*?(`+keyClosing+`|$)`, secretMarker, "PRIVATE KEY"),
		local: append(withShapes(newRule(`(://[^\s:/@\[\]]*:)[^\s/@\[\]]+@`, "${1}"+secretMarker+"@", "://"), keys, emails),
			variable),
		spare: never,
	}
)

func current(keys, emails search) *Rules {
	local := append(withShapes(urlPassword, keys, emails),
		variable.except(func(value string) bool { return isPlaceholder(value) || amount().MatchString(value) }))
	return &Rules{privateKey: privateKey, local: append(local, unprefixedTokens...), wide: wideRules, spare: never}
}

func never(string) bool { return false }

var wideRules = []rule{
	replacing(prefixedTokens, keyMarker), replacing(shapedTokens, keyMarker), replacing(webhooks, secretMarker),
	replacing(commands, secretMarker), replacing(namedValues, secretMarker), quoteNumbers,
}

func withShapes(url rule, keys, emails search) []rule {
	return append([]rule{url, replacing(keys, keyMarker), replacing(emails, emailMarker)}, releasedShapes...)
}

// releasedShapes and variable are part of [released], and never change either.
var releasedShapes = []rule{
	newRule(wordStart+`(AKIA|ASIA)[A-Z0-9]{16}\b`, "${1}"+keyMarker, "AKIA", "ASIA"),
	newRule(wordStart+`(gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(live|test)_|AIza)[A-Za-z0-9_-]{16,}`,
		"${1}"+keyMarker,
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "k_live_", "k_test_", "AIza"),
	newRule(wordStart+`(hf|npm)_[A-Za-z0-9]{30,}`, "${1}"+keyMarker, "hf_", "npm_"),
	newRule(wordStart+`eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*`, "${1}"+secretMarker, "eyJ"),
	newRule(wordStart+`([Bb]earer |[Aa]uthorization: Basic )[A-Za-z0-9._~+/=-]{16,}`,
		"${1}${2}"+secretMarker, "earer ", "Basic "),
}

var variable = newRule(`((?:SECRET|TOKEN|PASSWORD|API_KEY|ACCESS_KEY)=["']?)[^\s"'\[\]$\\]{8,}`,
	"${1}"+secretMarker, "SECRET=", "TOKEN=", "PASSWORD=", "_KEY=")

// Under returns the rules of a profile other than none; the empty one is the default. It cannot name the type, since
// schemas imports this package.
func Under[Profile ~string](profile Profile) *Rules {
	if profile == "secrets" || profile == "" {
		return secrets
	}
	return pii
}

// Name returns the one spelling, other than its own, that a redacted call may give to its tool or server.
func Name(name string) string { return released.Text(name) }

// Text is [Rules.Text] under transcript_pii, which removes the most.
func Text(text string) string { return pii.Text(text) }

// Text replaces API keys, email addresses and other credentials with markers. Doing so again changes nothing.
func (r *Rules) Text(text string) string {
	if r != released {
		text = r.behindColours(text)
	}
	text = r.apply(text)
	if r.known != nil {
		if hidden := r.known.Replace(text); hidden != text {
			return r.apply(hidden)
		}
	}
	return text
}

func (r *Rules) apply(text string) string {
	const mostRounds = 10
	text = r.applyLocal(r.privateKey(text, r.spare))
	// A marker changes what its neighbours look like, so the rules run until none finds more.
	for range mostRounds {
		before := text
		for _, apply := range r.wide {
			text = apply(text, r.spare)
		}
		if text == before {
			break
		}
		text = r.applyLocal(text)
	}
	return text
}

func (r *Rules) applyLocal(text string) string {
	var clean strings.Builder
	copied := 0
	for at := 0; at < len(text); {
		piece := firstPiece(text[at:])
		settled := r.settle(piece)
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

func (r *Rules) settle(text string) string {
	for {
		before := text
		for _, apply := range r.local {
			text = apply(text, r.spare)
		}
		if text == before {
			return text
		}
	}
}
