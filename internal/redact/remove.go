// Package redact is the writer's search for secrets. It removes all that the gate's rule in package scrub would find,
// and more. No verdict or compiled file depends on it, so it is free to grow.
package redact

import (
	"iter"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
)

const keyMarker, emailMarker, secretMarker = scrub.KeyMarker, scrub.EmailMarker, scrub.SecretMarker

// wordStart also holds after an escaped line break, as in quoted text or JSON inside a string.
const wordStart = `(\b|\\[nrtbf]|\\u[0-9a-fA-F]{4}|\\x[0-9a-f]{2})`

// A rule replaces one kind of secret with a marker. None may match a marker, or redacting twice would change the text
// again. It leaves the secrets that spare accepts.
type rule func(text string, spare func(secret string) bool) string

// newRule makes a rule that runs its pattern only on text that holds one of its clues, since patterns are slow.
func newRule(pattern, replacement string, clues ...string) rule {
	compiled := lazy.Regexp(pattern)
	// The replacement is the groups that stay, a marker, and any text that stays after it.
	groups, rest, _ := strings.Cut(replacement, scrub.MarkerPrefix)
	kind, after, _ := strings.Cut(rest, "]")
	replace := replacing(func(text string) iter.Seq[span] {
		return func(yield func(span) bool) {
			for _, match := range compiled().FindAllStringSubmatchIndex(text, -1) {
				start := match[0] + len(compiled().ExpandString(nil, groups, text, match))
				if !yield(span{Start: start, End: match[1] - len(after)}) {
					return
				}
			}
		}
	}, scrub.MarkerPrefix+kind+"]")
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
			if s.Start < copied || spare(text[s.Start:s.End]) {
				continue
			}
			if copied == 0 {
				clean.Grow(len(text) + len(text)/8)
			}
			clean.WriteString(text[copied:s.Start])
			clean.WriteString(marker)
			copied = s.End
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
	// local rules never match across a place where [firstPiece] cuts.
	local []rule
	// spare and known are set by [Rules.Sparing] and [Rules.Hiding].
	spare func(secret string) bool
	known *strings.Replacer
	// clean is shared by all the rules that have these local ones.
	clean *cleanTexts
}

const keyOpening, keyClosing = `-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----`, `-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----`

var (
	// These two stop at a double quote, which may end a string of JSON inside the text.
	privateKey = newRule(`(?s)`+keyOpening+`(?:(?:[^"]|"[^"A-Za-z:{}\[\]]*")*?`+keyClosing+`|(?:[^"\\]|\\+[^"\\])*)`,
		secretMarker, "PRIVATE KEY")
	urlPassword = newRule(`(://[^\s:/@\[\]"]*:)[^\s/\[\]"]+@`, "${1}"+secretMarker+"@", "://")

	pii     = current(scrub.Keys, scrub.Emails)
	secrets = current(realKeys, realEmails)
	// fixedRule stands for [scrub.Text], which was all that release 0.1.0 removed from its evidence.
	fixedRule = &Rules{spare: never}
)

func current(keys, emails search) *Rules {
	isHarmless := func(value string) bool { return isPlaceholder(value) || amount().MatchString(value) }
	local := slices.Concat([]rule{urlPassword, replacing(keys, keyMarker), replacing(emails, emailMarker)},
		commonShapes, []rule{variable.except(isHarmless)}, unprefixedTokens)
	return &Rules{local: local, spare: never, clean: newCleanTexts()}
}

func never(string) bool { return false }

// wideRules see the whole text.
var wideRules = []rule{
	replacing(prefixedTokens, keyMarker), replacing(shapedTokens, keyMarker), replacing(webhooks, secretMarker),
	replacing(commands, secretMarker), replacing(namedValues, secretMarker), quoteNumbers,
}

var commonShapes = []rule{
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

// Under returns the rules of a profile other than none; the empty one is the default.
func Under(profile schemas.Profile) *Rules {
	if profile == schemas.ProfileSecrets || profile == "" {
		return secrets
	}
	return pii
}

// Text is [Rules.Text] under transcript_pii, which removes the most.
func Text(text string) string { return pii.Text(text) }

// Text replaces API keys, email addresses and other credentials with markers. Doing so again changes nothing.
func (r *Rules) Text(text string) string {
	if r == fixedRule {
		return scrub.Text(text)
	}
	if slot, mark := r.clean.find(text); slot.Load() != mark {
		isClean := true
		watched := *r
		watched.spare = func(secret string) bool {
			isClean = false
			return r.spare(secret)
		}
		if text = watched.apply(watched.behindColours(text)); isClean {
			slot.Store(mark)
		}
	}
	if r.known != nil {
		if hidden := r.known.Replace(text); hidden != text {
			return r.apply(hidden)
		}
	}
	return text
}

func (r *Rules) apply(text string) string {
	const mostRounds = 10
	text = r.applyLocal(privateKey(text, r.spare))
	// A marker changes what its neighbours look like, so the rules run until none finds more.
	for range mostRounds {
		before := text
		for _, apply := range wideRules {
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
