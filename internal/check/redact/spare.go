package redact

import (
	"iter"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A span is text[start:end].
type span struct{ start, end int }

// keys yields the matches of sk-[A-Za-z0-9_-]{20,}, and also those that start inside an earlier one.
func keys(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for at, end := 0, 0; ; at += len("sk-") {
			n := strings.Index(text[at:], "sk-")
			if n < 0 {
				return
			}
			if at += n; at >= end {
				end = runEnd(text, at, "_-")
			}
			if end-at >= len("sk-")+20 && !yield(span{at, end}) {
				return
			}
		}
	}
}

// emails yields the matches of [A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}.
func emails(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for from := 0; ; {
			n := strings.IndexByte(text[from:], '@')
			if n < 0 {
				return
			}
			at := from + n
			start, dot := from+runStart(text[from:], n, "._%+-"), runEnd(text, at+1, ".-")-3
			for dot > at+1 && (text[dot] != '.' || !isLetter(text[dot+1]) || !isLetter(text[dot+2])) {
				dot--
			}
			if from = at + 1; start == at || dot <= at+1 {
				continue
			}
			for from = dot + 1; from < len(text) && isLetter(text[from]); {
				from++
			}
			if !yield(span{start, from}) {
				return
			}
		}
	}
}

// runEnd returns where the run of letters, digits and others that starts at an offset ends.
func runEnd(text string, at int, others string) int {
	for at < len(text) && isAlphanumericOr(text[at], others) {
		at++
	}
	return at
}

// runStart returns where the run of letters, digits and others that ends at an offset starts.
func runStart(text string, at int, others string) int {
	for at > 0 && isAlphanumericOr(text[at-1], others) {
		at--
	}
	return at
}

// realKeys yields those [keys] that are no ordinary words.
func realKeys(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		done := 0
		for s := range keys(text) {
			if s.start >= done && (isPlainKey(text, s) || !isOrdinaryKey(text, s)) {
				if done = s.end; !yield(s) {
					return
				}
			}
		}
	}
}

var (
	endsInEscape = lazy.Regexp(`(%[[:xdigit:]]{2}|\\(u[[:xdigit:]]{4}|x[[:xdigit:]]{2}))$`)
	keyKinds     = []string{"proj", "ant", "or", "live", "test", "admin", "svcacct", "lf"}
)

// isOrdinaryKey reports whether a match is a name such as task-queue-retry-policy or sk-learn-notes-for-beginners.
func isOrdinaryKey(text string, s span) bool {
	before := text[max(s.start-6, 0):s.start]
	parts := strings.FieldsFunc(keyTail(text, s), func(r rune) bool { return r == '-' || r == '_' })
	if before != "" && isOneOf(before[len(before)-1], "aeiouAEIOU") && !endsInEscape().MatchString(before) {
		return !slices.ContainsFunc(parts, func(part string) bool {
			return len(part) >= longRun && strings.ContainsAny(part, digits) && part != strings.ToLower(part)
		})
	}
	return len(parts) > 2 && !slices.Contains(keyKinds, parts[0]) && !slices.ContainsFunc(parts, func(part string) bool {
		isNumber := len(part) <= 4 && strings.Trim(part, digits) == ""
		return !isNumber && (len(part) >= longRun || strings.Trim(part, lowerCase) != "")
	})
}

const (
	digits    = "0123456789"
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
)

// realEmails yields those [emails] that are addresses, without an escape such as \n before them.
func realEmails(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for s := range emails(text) {
			if before := text[:s.start]; (len(before)-len(strings.TrimRight(before, `\`)))%2 == 1 {
				s.start += len(escapeLetters().FindString(text[s.start:s.end]))
			}
			if (isPlainEmail(text, s) || !isOrdinaryEmail(text, s)) && !yield(s) {
				return
			}
		}
	}
}

var (
	escapeLetters = lazy.Regexp(`^([nrtbf]|u[[:xdigit:]]{4})`)
	remotePath    = lazy.Regexp(`^:([/~]|[\w./-]+\.git\b|v3/)`)
	fileSuffix    = lazy.Regexp(`^(\d(\.\d)?x\.(png|jpe?g|gif|webp|svg|avif)$|\d+\.\d+\.\d)`)
)

// isOrdinaryEmail reports whether a match is a remote, the user and host of a URL, or a file such as icon@2x.png.
func isOrdinaryEmail(text string, s span) bool {
	user, host, _ := strings.Cut(text[s.start:s.end], "@")
	return user == "" || user == "git" || strings.HasSuffix(text[:s.start], "://") || fileSuffix().MatchString(host) ||
		remotePath().MatchString(text[s.end:min(s.end+200, len(text))])
}

// LookAlikeWarning tells the user what [HoldsLookAlike] found.
const LookAlikeWarning = "transcript_pii took ordinary text, such as a file name or an SSH remote, " +
	"for a key or an address"

// HoldsLookAlike reports whether transcript_pii would damage ordinary text under v, which secrets would spare.
func HoldsLookAlike(v jsondoc.Value) bool {
	return v.MayMatch(holdsEither) && v.AnyText(true, func(raw []byte) bool {
		if !holdsEither(raw) {
			return false
		}
		text := view(raw)
		for s := range keys(text) {
			if !isPlainKey(text, s) && isOrdinaryKey(text, s) {
				return true
			}
		}
		for s := range emails(text) {
			if !isPlainEmail(text, s) && isOrdinaryEmail(text, s) {
				return true
			}
		}
		return false
	})
}
