package jsondoc

import (
	"fmt"
	"unicode/utf8"
)

// A Fault is the class of a [SyntaxError].
type Fault int

// The reasons for which a document is refused.
const (
	Malformed Fault = iota
	Truncated
	DuplicateKey
	OverLimit
	// NoDocument is for input that holds no document.
	NoDocument
)

// A SyntaxError says where and why the input is not an acceptable document.
type SyntaxError struct {
	Offset int
	Fault  Fault
	Cause  string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("byte %d: %s", e.Offset, e.Cause) }

// describeAt describes the character at offset i for an error message. It shows no more, since the rest may be a
// secret.
func describeAt(data []byte, i int) string {
	r, size := utf8.DecodeRune(data[i:])
	switch {
	case r == utf8.RuneError && size == 1:
		return fmt.Sprintf("byte 0x%02x, which is not UTF-8", data[i])
	case r == 0:
		return "a NUL byte (UTF-16 needs a byte-order mark)"
	case r == '/':
		return "'/' (JSON has no comments)"
	case r == '}' || r == ']':
		return fmt.Sprintf("%q (is there a stray comma or bracket?)", r)
	}
	return fmt.Sprintf("%q", r)
}
