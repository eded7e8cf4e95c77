// Package terminal keeps strangers' text from acting on a terminal, and knows when there is one.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Safe returns text as one line, with whatever could move the cursor or reorder the line spelt out as an escape.
func Safe(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			quoted := strconv.QuoteToASCII(text[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// Linef formats one line, escapes it with [Safe] and writes it.
// It ignores a failed write, since the loss of progress or a warning is no reason to stop.
func Linef(w io.Writer, format string, args ...any) {
	_, _ = io.WriteString(w, Safe(fmt.Sprintf(format, args...))+"\n")
}

// Is reports whether a file is a terminal.
func Is(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Styled reports whether colour and live updates may be written to a file.
func Styled(f *os.File) bool {
	return Is(f) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// Width returns a terminal's columns, or 80.
func Width(f *os.File) int {
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}
