package scrub

import (
	"iter"
	"strings"
	"unsafe"
)

// Keys, Emails and the helpers below are shared with the writer, which has to remove whatever the gate would find.

// A Span is text[Start:End].
type Span struct{ Start, End int }

// Keys yields the matches of sk-[A-Za-z0-9_-]{20,}, and also those that start inside an earlier one.
func Keys(text string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for at, end := 0, 0; ; at += len("sk-") {
			n := strings.Index(text[at:], "sk-")
			if n < 0 {
				return
			}
			if at += n; at >= end {
				end = RunEnd(text, at, "_-")
			}
			if end-at >= len("sk-")+20 && !yield(Span{at, end}) {
				return
			}
		}
	}
}

// Emails yields the matches of [A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}.
func Emails(text string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for from := 0; ; {
			n := strings.IndexByte(text[from:], '@')
			if n < 0 {
				return
			}
			at := from + n
			start, dot := from+RunStart(text[from:], n, "._%+-"), RunEnd(text, at+1, ".-")-3
			for dot > at+1 && (text[dot] != '.' || !IsLetter(text[dot+1]) || !IsLetter(text[dot+2])) {
				dot--
			}
			if from = at + 1; start == at || dot <= at+1 {
				continue
			}
			for from = dot + 1; from < len(text) && IsLetter(text[from]); {
				from++
			}
			if !yield(Span{start, from}) {
				return
			}
		}
	}
}

// LongRun is the length from which a run of letters and digits is not taken for a word.
const LongRun = 16

// KeyTail returns the first 200 characters after a key's "sk-".
func KeyTail(text string, s Span) string {
	start := s.Start + len("sk-")
	return text[start:min(s.End, start+200)]
}

// IsPlainKey reports whether one of [Keys] is beyond doubt a key.
func IsPlainKey(text string, s Span) bool {
	if s.Start > 0 && IsAlphanumericOr(text[s.Start-1], "") {
		return false
	}
	for part := range strings.FieldsFuncSeq(KeyTail(text, s), func(r rune) bool { return r == '-' || r == '_' }) {
		if len(part) >= LongRun {
			return true
		}
	}
	return false
}

// IsPlainEmail reports whether one of [Emails] is beyond doubt an address.
func IsPlainEmail(text string, s Span) bool {
	user, host, _ := strings.Cut(text[s.Start:s.End], "@")
	return user != "" && user != "git" && IsLetter(host[0]) && !strings.HasPrefix(text[s.End:], ":") &&
		!strings.HasSuffix(text[:s.Start], "/") && !strings.HasSuffix(text[:s.Start], `\`)
}

// View reads bytes as a string without copying them, since one may be most of a huge document.
func View(raw []byte) string { return unsafe.String(unsafe.SliceData(raw), len(raw)) } //nolint:gosec // never kept

// RunEnd returns where the run of letters, digits and others that starts at an offset ends.
func RunEnd(text string, at int, others string) int {
	for at < len(text) && IsAlphanumericOr(text[at], others) {
		at++
	}
	return at
}

// RunStart returns where the run of letters, digits and others that ends at an offset starts.
func RunStart(text string, at int, others string) int {
	for at > 0 && IsAlphanumericOr(text[at-1], others) {
		at--
	}
	return at
}

// IsLetter reports whether a byte is an ASCII letter.
func IsLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// IsAlphanumericOr reports whether a byte is an ASCII letter, a digit or one of others.
func IsAlphanumericOr(c byte, others string) bool {
	return IsLetter(c) || '0' <= c && c <= '9' || others != "" && strings.IndexByte(others, c) >= 0
}
