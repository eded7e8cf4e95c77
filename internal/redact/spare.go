package redact

import (
	"iter"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

type span = scrub.Span

// realKeys yields those [scrub.Keys] that are no ordinary words.
func realKeys(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		done := 0
		for s := range scrub.Keys(text) {
			if s.Start >= done && (scrub.IsPlainKey(text, s) || !isOrdinaryKey(text, s)) {
				if done = s.End; !yield(s) {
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
	before := text[max(s.Start-6, 0):s.Start]
	parts := strings.FieldsFunc(scrub.KeyTail(text, s), func(r rune) bool { return r == '-' || r == '_' })
	if before != "" && isOneOf(before[len(before)-1], "aeiouAEIOU") && !endsInEscape().MatchString(before) {
		return !slices.ContainsFunc(parts, func(part string) bool {
			return len(part) >= scrub.LongRun && strings.ContainsAny(part, digits) && part != strings.ToLower(part)
		})
	}
	return len(parts) > 2 && !slices.Contains(keyKinds, parts[0]) && !slices.ContainsFunc(parts, func(part string) bool {
		isNumber := len(part) <= 4 && strings.Trim(part, digits) == ""
		return !isNumber && (len(part) >= scrub.LongRun || strings.Trim(part, lowerCase) != "")
	})
}

const (
	digits    = "0123456789"
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
)

// realEmails yields those [scrub.Emails] that are addresses, without an escape such as \n before them.
func realEmails(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for s := range scrub.Emails(text) {
			if before := text[:s.Start]; (len(before)-len(strings.TrimRight(before, `\`)))%2 == 1 {
				s.Start += len(escapeLetters().FindString(text[s.Start:s.End]))
			}
			if (scrub.IsPlainEmail(text, s) || !isOrdinaryEmail(text, s)) && !yield(s) {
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
	user, host, _ := strings.Cut(text[s.Start:s.End], "@")
	return user == "" || user == "git" || strings.HasSuffix(text[:s.Start], "://") || fileSuffix().MatchString(host) ||
		remotePath().MatchString(text[s.End:min(s.End+200, len(text))])
}

// LookAlikeWarning tells the user what [HoldsLookAlike] found.
const LookAlikeWarning = "transcript_pii took ordinary text, such as a file name or an SSH remote, " +
	"for a key or an address"

// HoldsLookAlike reports whether transcript_pii would damage ordinary text under v, which secrets would spare.
func HoldsLookAlike(v jsondoc.Value) bool {
	return v.MayMatch(scrub.HoldsEither) && v.AnyText(true, func(raw []byte) bool {
		if !scrub.HoldsEither(raw) {
			return false
		}
		text := scrub.View(raw)
		for s := range scrub.Keys(text) {
			if !scrub.IsPlainKey(text, s) && isOrdinaryKey(text, s) {
				return true
			}
		}
		for s := range scrub.Emails(text) {
			if !scrub.IsPlainEmail(text, s) && isOrdinaryEmail(text, s) {
				return true
			}
		}
		return false
	})
}

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }
