// Package redact finds and removes secrets in text.
//
// [Detect] knows exactly the two patterns that the transcript_pii profile
// promises to remove, because every verifier must reach the same verdict.
// [Text] and [JSON], which producers use, remove those and more.
package redact

import (
	"bytes"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

const markerPrefix = "[REDACTED_"

// Detect names what the transcript_pii profile would remove from a string value under v, or returns "".
func Detect(v jsondoc.Value) (what string) {
	if !v.MayMatch(func(raw []byte) bool { return holdsKey(raw) || holdsEmail(raw) }) {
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

// HoldsMarker reports whether a string or key under v holds a redaction marker.
func HoldsMarker(v jsondoc.Value) bool {
	return v.MayHold(markerPrefix) && v.AnyText(true, func(text []byte) bool {
		return bytes.Contains(text, []byte(markerPrefix))
	})
}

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
	return isLetter(c) || '0' <= c && c <= '9' || strings.IndexByte(others, c) >= 0
}
