// Package record turns a Claude Code transcript into skills, one for each user turn.
package record

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/clock"
)

// A Reader yields the turns of one transcript. It holds one turn, and the line that starts the next.
type Reader struct {
	// Tally is complete once Next has returned io.EOF.
	Tally Tally

	lines *lines
	open  *Turn
	// at is the latest time seen, which stands in where a record has none.
	at string
}

// NewReader reads src. The name goes into errors.
func NewReader(name string, src io.Reader) *Reader {
	return &Reader{lines: newLines(name, src, jsondoc.MaxBytes), at: stamp(time.Unix(0, 0)), Tally: Tally{UnparsableAt: []int{}}}
}

func stamp(at time.Time) string { return clock.Fixed(at).Stamp() }

// Next returns the next whole turn, or io.EOF. A transcript with no turn is an error.
func (r *Reader) Next() (*Turn, error) {
	for turn := r.open; ; turn = r.open {
		line, err := r.lines.next()
		switch {
		case err == io.EOF && turn != nil:
			r.open = nil
			return turn, nil
		case err == io.EOF && r.Tally.Turns == 0:
			return nil, &docfile.Error{File: r.lines.name, Fault: jsondoc.NoDocument, Cause: r.Tally.whyNoTurn()}
		case err != nil:
			return nil, err
		}
		if err := r.read(line); err != nil {
			return nil, err
		}
		if turn != nil && turn != r.open {
			return turn, nil
		}
	}
}

func (r *Reader) read(line []byte) error {
	record, err := jsondoc.Parse(line)
	var syntax *jsondoc.SyntaxError
	if errors.As(err, &syntax) && syntax.Fault == jsondoc.OverLimit {
		return r.lines.overLimit(syntax.Cause)
	}
	if record.Kind() != jsondoc.Object {
		r.Tally.unparsable(r.lines.number)
		return nil
	}
	kind := record.Get("type")
	r.Tally.record(kind)
	if at, err := time.Parse(time.RFC3339, record.Get("timestamp").Text()); err == nil && at.Year() > 1 && at.Year() < 9999 {
		r.at = stamp(at)
	}
	switch left := &r.Tally.Excluded; {
	case !kind.Is("user") && !kind.Is("assistant") || record.Get("message").Kind() != jsondoc.Object:
		left.NonMessage++
	case record.Get("isSidechain").IsTrue():
		left.Sidechain++
	case kind.Is("user"):
		err = r.user(record)
	case r.open == nil:
		left.Preamble++
	default:
		err = r.assistant(record.Get("message"))
	}
	if err != nil {
		return fmt.Errorf("%s:%d: %w", r.lines.name, r.lines.number, err)
	}
	return nil
}
