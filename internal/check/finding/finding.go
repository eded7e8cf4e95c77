// Package finding collects what is wrong with a document.
package finding

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/shape"
)

// MaxPerCode is how many findings of one code are kept. The rest are counted.
const MaxPerCode = 100

// A Finding is one thing that is wrong. It is public as verify.Finding, which documents the fields.
type Finding struct {
	Code    string `json:"code"`
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Pointer string `json:"pointer"`
	Message string `json:"message"`
}

func (f Finding) String() string {
	place := f.File
	if f.Line > 0 {
		place += fmt.Sprintf(":%d", f.Line)
	}
	if f.Pointer != "" {
		place += ": " + f.Pointer
	}
	return fmt.Sprintf("%s: %s [%s]", place, f.Message, f.Code)
}

// A List holds the findings about one file.
type List struct {
	File string
	// Document, if it is set, turns pointers into line numbers.
	Document docfile.Document

	kept   []Finding
	counts map[string]int
}

// Addf adds a finding. Whatever it quotes is cleared of secrets.
func (l *List) Addf(code, pointer, format string, args ...any) {
	if !l.admit(code) {
		return
	}
	f := Finding{
		Code: code, File: l.File, Pointer: scrub.Message(pointer), Message: scrub.Messagef(format, args...),
	}
	if l.Document.Exists() {
		f.Line = l.Document.LineOf(l.Document.At(pointer))
	}
	l.kept = append(l.kept, f)
}

// Adopt adds a finding that is already complete, and may be about another file.
func (l *List) Adopt(f Finding) {
	if l.admit(f.Code) {
		l.kept = append(l.kept, f)
	}
}

// Count adds to the total of a code without keeping any finding. It is for callers that stop listing faults early.
func (l *List) Count(code string, more int) {
	if more > 0 {
		l.counts[code] += more
	}
}

func (l *List) admit(code string) bool {
	if l.counts == nil {
		l.counts = map[string]int{}
	}
	l.counts[code]++
	return l.counts[code] <= MaxPerCode
}

// Len counts the findings that were kept.
func (l *List) Len() int { return len(l.kept) }

// All returns the findings, and one more for each code that was cut.
func (l *List) All() []Finding {
	all := slices.Clone(l.kept)
	for _, code := range slices.Sorted(maps.Keys(l.counts)) {
		if total := l.counts[code]; total > MaxPerCode {
			all = append(all, Finding{
				Code: code, File: l.File,
				Message: fmt.Sprintf("%d more like these are not shown (%d in all)", total-MaxPerCode, total),
			})
		}
	}
	return all
}

// Err returns the findings as an *Error, or nil if there are none.
func (l *List) Err() error {
	if l.Len() == 0 {
		return nil
	}
	return &Error{Findings: l.All()}
}

// Conform checks a document against the schema of its kind, then decodes it. It reports whether both went well.
func Conform[T any](l *List, kind string, v jsondoc.Value, into *T) bool {
	if !shape.Check(kind, v, func(pointer, message string) { l.Addf(Schema, pointer, "%s", message) }) {
		return false
	}
	var misfit *jsondoc.DecodeError
	if errors.As(jsondoc.Decode(v, into), &misfit) {
		l.Addf(Schema, misfit.Pointer, "%s", misfit.Cause)
	}
	return misfit == nil
}

// FromError turns a failure to read a file into a finding: about its content if that was at fault, else Unreadable.
func FromError(file string, err error) Finding {
	var bad *docfile.Error
	if !errors.As(err, &bad) {
		if over, isLimit := errors.AsType[limits.Error](err); isLimit {
			return Finding{Code: Limit, File: file, Message: over.Error()}
		}
		var pathErr *fs.PathError
		if errors.As(err, &pathErr) {
			err = pathErr.Err
		}
		return Finding{Code: Unreadable, File: file, Message: "cannot read it: " + err.Error()}
	}
	f := Finding{Code: codeOf(bad.Fault), File: bad.File, Line: bad.Line, Message: scrub.Message(bad.Cause)}
	if bad.Column > 0 {
		f.Message = fmt.Sprintf("column %d: %s", bad.Column, f.Message)
	}
	return f
}
