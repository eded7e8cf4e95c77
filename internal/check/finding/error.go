package finding

import (
	"errors"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// An Error is a refusal, with at least one finding that says why. It is public as verify.RefusalError.
type Error struct {
	Findings []Finding

	// cause is the error that [Wrap] was given, or nil.
	cause error
}

// Error returns the text of the wrapped error if there is one, and otherwise one line for each finding.
func (e *Error) Error() string {
	if e.cause != nil {
		return e.cause.Error()
	}
	lines := make([]string, len(e.Findings))
	for n, f := range e.Findings {
		lines[n] = f.String()
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the error that the refusal was made from, or nil if it was made from findings.
func (e *Error) Unwrap() error { return e.cause }

// Refusef returns an *Error with one finding about a file as a whole.
func Refusef(code, file, format string, args ...any) error {
	findings := &List{File: file}
	findings.Addf(code, "", format, args...)
	return findings.Err()
}

// Wrap gives an error a code by making it an *Error with one finding. The error's text stays the same.
func Wrap(code, file string, err error) error {
	return &Error{Findings: []Finding{{Code: code, File: file, Message: scrub.Message(err.Error())}}, cause: err}
}

// ParseJSON is [jsondoc.Parse] for the public packages: its error is an *Error with the code of the fault.
func ParseJSON(data []byte) (jsondoc.Value, error) {
	v, err := jsondoc.Parse(data)
	if bad := (*jsondoc.SyntaxError)(nil); errors.As(err, &bad) {
		err = Wrap(codeOf(bad.Fault), "", err)
	}
	return v, err
}

func codeOf(fault jsondoc.Fault) string {
	switch fault {
	case jsondoc.DuplicateKey:
		return DuplicateKey
	case jsondoc.NoDocument:
		return Empty
	case jsondoc.OverLimit:
		return Limit
	}
	return Syntax
}
