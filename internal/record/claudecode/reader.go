package claudecode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/record"
	"github.com/supervisor/supervisor/internal/redact"
)

// A Reader is the [record.Source] for one transcript. It holds one line at a time, and the tree of records.
type Reader struct {
	// Tally is complete once Next has returned io.EOF.
	Tally Tally

	lines *lines
	// pending holds the events of the current line that Next has yet to return.
	pending []record.Event
	// at is the latest time seen, which stands in where a record has none.
	at      time.Time
	hasTime bool
	// command is a slash command that opens a turn if the assistant answers it.
	command *record.Prompt

	// tree is nil until a record is met whose place depends on the rest, which is then read from again or spool.
	tree  *tree
	again io.Reader
	spool *os.File
	// sawMain is set once a message has been read that is not a subagent's.
	sawMain bool
	// homes is nil unless they are hidden.
	homes *redact.Homes
	// messages numbers the assistant's messages by their ids, and called holds the ids of the calls so far.
	messages     map[key]int
	messageCount int
	called       map[key]bool
	// whole is nil when the transcript is read by turns.
	whole *Whole
}

// NewReader reads src. The name goes into errors. The caller must Close the reader.
func NewReader(name string, src io.Reader) *Reader {
	return &Reader{
		again: rereadable(src), lines: newLines(name, src, limits.DocumentBytes),
		Tally: Tally{UnparsableAt: []int{}}, messages: map[key]int{}, called: map[key]bool{},
	}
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

// gap marks the current line as one that may hide work. Before the first turn, no skill would hold that work.
func (r *Reader) gap(cause string) {
	if r.Tally.Turns > 0 {
		cause += ", so what the agent did cannot be seen"
		r.emit(record.Gap{Cause: &docfile.Error{File: r.lines.name, Line: r.lines.number, Cause: cause}})
	}
}

// read turns one line into pending events, or counts why it has none.
func (r *Reader) read(line []byte) error {
	if r.whole != nil {
		line = bytes.Clone(line) // the events outlive the buffer
	}
	entry, err := jsondoc.Parse(line)
	var syntax *jsondoc.SyntaxError
	if errors.As(err, &syntax) && syntax.Fault == jsondoc.OverLimit {
		return r.lines.overLimit(syntax.Cause)
	}
	if entry.Kind() != jsondoc.Object {
		r.Tally.unparsable(r.lines.number)
		r.gap("the line is damaged")
		return nil
	}
	hasID, isSidechain := keyOf(entry.Get("uuid")) != 0, entry.Get("isSidechain").IsTrue()
	if r.tree == nil && (hasID || isSidechain) {
		line = bytes.Clone(line) // looking ahead reuses the buffer that holds it
		if err := r.lookAhead(line); err != nil {
			return err
		}
		return r.read(line)
	}
	r.Tally.record(entry.Get("type"))
	r.sawMain = r.sawMain || isMessage(entry) && !isSidechain
	isQueued := entry.Get("type").Is("attachment") && entry.Get("attachment", "type").Is("queued_command")
	var repeated, abandoned bool
	if r.tree != nil && (hasID || isQueued) {
		repeated, abandoned = r.tree.standing(r.lines.number, hasID)
	}
	switch left := &r.Tally.Excluded; {
	case !isMessage(entry) && !isQueued:
		left.NonMessage++
		if entry.Get("type").Is("assistant") {
			r.gap("the assistant's record has no message")
		}
		r.readTime(entry.Get("timestamp"))
		if entry.Get("subtype").Is("local_command") {
			r.dropCommand()
		}
	case isSidechain && !r.isSubagents() && r.whole == nil:
		left.Sidechain++
	case repeated:
		left.Repeated++
	case abandoned && r.whole == nil:
		left.Abandoned++
	default:
		if entry, err = r.withoutHomes(entry); err != nil {
			return err
		}
		return r.readLive(entry)
	}
	return nil
}

func (r *Reader) readLive(entry jsondoc.Value) error {
	if r.whole != nil && isDelegated(entry) && !r.isSubagents() {
		r.whole.HasSubagents = true
	}
	if stated := entry.Get("timestamp"); !r.readTime(stated) && stated.IsGiven() {
		if !r.hasTime {
			cause := scrub.Messagef("cannot read the time %s; expected one like 2026-03-01T10:00:00Z", stated.Raw())
			return &docfile.Error{File: r.lines.name, Line: r.lines.number, Fault: jsondoc.NoDocument, Cause: cause}
		}
		r.Tally.unreadableTime(r.lines.number)
	}
	switch entry.Get("type").Text() {
	case "user":
		r.user(entry)
	case "assistant":
		r.assistant(entry.Get("message"))
	default:
		r.queued(entry)
	}
	return nil
}

// readTime moves the reader's clock to a record's time, and reports whether it could.
func (r *Reader) readTime(stated jsondoc.Value) bool {
	at, err := time.Parse(time.RFC3339, stated.Text())
	if err != nil || at.Year() <= 1 || at.Year() >= 9999 {
		return false
	}
	r.at, r.hasTime = at, true
	return true
}

// isSubagents reports whether the transcript is a subagent's own file.
func (r *Reader) isSubagents() bool { return r.tree != nil && !r.tree.hasMain }

// isDelegated reports whether a record is a subagent's, as a transcript or as streamed output marks it.
func isDelegated(entry jsondoc.Value) bool {
	return entry.Get("isSidechain").IsTrue() || entry.Get("parent_tool_use_id").IsGiven()
}

func isMessage(entry jsondoc.Value) bool {
	kind := entry.Get("type")
	return (kind.Is("user") || kind.Is("assistant")) && entry.Get("message").Kind() == jsondoc.Object
}
