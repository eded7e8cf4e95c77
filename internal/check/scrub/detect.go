// Package scrub is the small rule about secrets that a verifier trusts, and keeps them out of its messages.
//
// [Detect], [DetectPlain], [HoldsMarker] and [Text] decide verdicts, so what they find must never change.
// The writer's search, which finds more and is free to grow, is package redact.
package scrub

import (
	"bytes"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// Detect names what the transcript_pii profile would remove from a string value under v, or returns "".
func Detect(v jsondoc.Value) (what string) {
	if !v.MayMatch(HoldsEither) {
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
	if !v.MayMatch(HoldsEither) {
		return ""
	}
	v.AnyText(false, func(raw []byte) bool {
		text := View(raw)
		for s := range Keys(text) {
			if IsPlainKey(text, s) {
				what = "an API key"
				return true
			}
		}
		for s := range Emails(text) {
			if IsPlainEmail(text, s) {
				what = "an email address"
				return true
			}
		}
		return false
	})
	return what
}

// HoldsMarker reports whether a string or key under v holds a redaction marker.
func HoldsMarker(v jsondoc.Value) bool {
	return v.MayHold(MarkerPrefix) && v.AnyText(true, func(text []byte) bool {
		return bytes.Contains(text, []byte(MarkerPrefix))
	})
}

// HoldsEither reports whether a text holds one of [Keys] or [Emails].
func HoldsEither(text []byte) bool { return holdsKey(text) || holdsEmail(text) }

// holdsKey and holdsEmail agree with [Keys] and [Emails], at the speed of a byte search.

func holdsKey(text []byte) bool {
	const tail = 20
	for {
		_, rest, found := bytes.Cut(text, []byte("sk-"))
		if !found || len(rest) < tail {
			return false
		}
		n := 0
		for n < tail && IsAlphanumericOr(rest[n], "_-") {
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
		hasLocalPart := at > 0 && IsAlphanumericOr(text[at-1], "._%+-")
		text = text[at+1:]
		for n := 0; hasLocalPart && n+2 < len(text) && IsAlphanumericOr(text[n], ".-"); n++ {
			if n > 0 && text[n] == '.' && IsLetter(text[n+1]) && IsLetter(text[n+2]) {
				return true
			}
		}
	}
}
