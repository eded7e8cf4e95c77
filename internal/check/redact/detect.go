// Package redact finds and removes secrets in text.
//
// [Detect], [DetectPlain] and [Name] decide verdicts, so what they find must
// never change. The [Rules] that producers use remove that and more, and may grow.
package redact

import (
	"bytes"
	"strings"
	"unsafe"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

const markerPrefix = "[REDACTED_"

// Detect names what the transcript_pii profile would remove from a string value under v, or returns "".
func Detect(v jsondoc.Value) (what string) {
	if !v.MayMatch(holdsEither) {
		return ""
	}
	v.AnyText(false, func(text []byte) bool {
		if holdsKey(text) {
			what = "an API key"
		} else if holdsEmail(text) {
			what = "an email address"
		}
		return what != ""
	})
	return what
}

// DetectPlain names what the secrets profile forbids in a string value under v, or returns "".
func DetectPlain(v jsondoc.Value) (what string) {
	if !v.MayMatch(holdsEither) {
		return ""
	}
	v.AnyText(false, func(raw []byte) bool {
		text := view(raw)
		for s := range keys(text) {
			if isPlainKey(text, s) {
				what = "an API key"
				return true
			}
		}
		for s := range emails(text) {
			if isPlainEmail(text, s) {
				what = "an email address"
				return true
			}
		}
		return false
	})
	return what
}

// view reads bytes as a string without copying them, since one may be most of a huge document.
func view(raw []byte) string { return unsafe.String(unsafe.SliceData(raw), len(raw)) } //nolint:gosec // never kept

// longRun is the length from which a run of letters and digits is not taken for a word.
const longRun = 16

// keyTail returns the first 200 characters after a key's "sk-".
func keyTail(text string, s span) string {
	start := s.start + len("sk-")
	return text[start:min(s.end, start+200)]
}

func isPlainKey(text string, s span) bool {
	if s.start > 0 && isAlphanumericOr(text[s.start-1], "") {
		return false
	}
	for part := range strings.FieldsFuncSeq(keyTail(text, s), func(r rune) bool { return r == '-' || r == '_' }) {
		if len(part) >= longRun {
			return true
		}
	}
	return false
}

func isPlainEmail(text string, s span) bool {
	user, host, _ := strings.Cut(text[s.start:s.end], "@")
	return user != "" && user != "git" && isLetter(host[0]) && !strings.HasPrefix(text[s.end:], ":") &&
		!strings.HasSuffix(text[:s.start], "/") && !strings.HasSuffix(text[:s.start], `\`)
}

// HoldsMarker reports whether a string or key under v holds a redaction marker.
func HoldsMarker(v jsondoc.Value) bool {
	return v.MayHold(markerPrefix) && v.AnyText(true, func(text []byte) bool {
		return bytes.Contains(text, []byte(markerPrefix))
	})
}

func holdsEither(text []byte) bool { return holdsKey(text) || holdsEmail(text) }

// holdsKey and holdsEmail agree with keyPattern and emailPattern, at the speed of a byte search.

func holdsKey(text []byte) bool {
	const tail = 20
	for {
		_, rest, found := bytes.Cut(text, []byte("sk-"))
		if !found || len(rest) < tail {
			return false
		}
		n := 0
		for n < tail && isAlphanumericOr(rest[n], "_-") {
			n++
		}
		if n == tail {
			return true
		}
		text = rest[n:]
	}
}

func holdsEmail(text []byte) bool {
	for {
		at := bytes.IndexByte(text, '@')
		if at < 0 {
			return false
		}
		hasLocalPart := at > 0 && isAlphanumericOr(text[at-1], "._%+-")
		text = text[at+1:]
		for n := 0; hasLocalPart && n+2 < len(text) && isAlphanumericOr(text[n], ".-"); n++ {
			if n > 0 && text[n] == '.' && isLetter(text[n+1]) && isLetter(text[n+2]) {
				return true
			}
		}
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isAlphanumericOr(c byte, others string) bool {
	return isLetter(c) || '0' <= c && c <= '9' || others != "" && isOneOf(c, others)
}

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }
