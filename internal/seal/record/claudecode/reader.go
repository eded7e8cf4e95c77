// Package claudecode reads a Claude Code transcript as the events that package record makes skills of.
// A transcript has one JSON object, called a record, on each line. What becomes no event is counted in a [Tally].
package claudecode

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal/record"
)

// A Reader is the [record.Source] for one transcript. It holds one line at a time.
type Reader struct {
	// Tally is complete once Next has returned io.EOF.
	Tally Tally

	lines *lines
	// pending holds the events of the current line that Next has yet to return.
	pending []record.Event
	// at is the latest time seen, which stands in where a record has none.
	at time.Time
}

// NewReader reads src. The name goes into errors.
func NewReader(name string, src io.Reader) *Reader {
	return &Reader{lines: newLines(name, src, jsondoc.MaxBytes), at: time.Unix(0, 0), Tally: Tally{UnparsableAt: []int{}}}
}

// Next returns the next event, or io.EOF. A transcript with no user turn is an error.
func (r *Reader) Next() (record.Event, error) {
	for len(r.pending) == 0 {
		line, err := r.lines.next()
		if err == io.EOF && r.Tally.Turns == 0 {
			return nil, &docfile.Error{File: r.lines.name, Fault: jsondoc.NoDocument, Cause: r.Tally.whyNoTurn()}
		}
		if err == nil {
			err = r.read(line)
		}
		if err != nil {
			return nil, err
		}
	}
	event := r.pending[0]
	r.pending[0] = nil // the event points into its line, which may be huge and must be free to go
	r.pending = r.pending[1:]
	return event, nil
}

// Place names the file and line of the latest event.
func (r *Reader) Place() string { return fmt.Sprintf("%s:%d", r.lines.name, r.lines.number) }

func (r *Reader) emit(event record.Event) { r.pending = append(r.pending, event) }

// read turns one line into pending events, or counts why it has none.
func (r *Reader) read(line []byte) error {
	entry, err := jsondoc.Parse(line)
	var syntax *jsondoc.SyntaxError
	if errors.As(err, &syntax) && syntax.Fault == jsondoc.OverLimit {
		return r.lines.overLimit(syntax.Cause)
	}
	if entry.Kind() != jsondoc.Object {
		r.Tally.unparsable(r.lines.number)
		return nil
	}
	kind := entry.Get("type")
	r.Tally.record(kind)
	at, err := time.Parse(time.RFC3339, entry.Get("timestamp").Text())
	if err == nil && at.Year() > 1 && at.Year() < 9999 {
		r.at = at
	}
	switch left := &r.Tally.Excluded; {
	case !kind.Is("user") && !kind.Is("assistant") || entry.Get("message").Kind() != jsondoc.Object:
		left.NonMessage++
	case entry.Get("isSidechain").IsTrue():
		left.Sidechain++
	case kind.Is("user"):
		r.user(entry)
	case r.Tally.Turns == 0:
		left.Preamble++
	default:
		r.assistant(entry.Get("message"))
	}
	return nil
}
