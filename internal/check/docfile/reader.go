// Package docfile turns the bytes of a file into the JSON documents that it holds, one after another.
package docfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/shape"
)

// An Error says where and why a file's content was refused. Any other error from a [Reader] is one of I/O.
type Error struct {
	File         string
	Line, Column int // from 1; 0 if unknown
	Fault        jsondoc.Fault
	Cause        string
}

func (e *Error) Error() string {
	switch {
	case e.Line == 0:
		return fmt.Sprintf("%s: %s", e.File, e.Cause)
	case e.Column == 0:
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause)
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Cause)
}

// A Document is one document of a file.
type Document struct {
	jsondoc.Value
	// Line is the line of the file on which the document starts.
	Line int
	// FileOffset is where the document's bytes stand in the file, or -1 if they were converted.
	FileOffset int64
	// FromYAML is set if the document was written as YAML.
	FromYAML bool
}

// LineOf returns the line of the file on which a value of the document stands.
func (d Document) LineOf(v jsondoc.Value) int {
	return d.Line + bytes.Count(d.Raw()[:v.Offset()-d.Offset()], newline)
}

var (
	newline       = []byte("\n")
	byteOrderMark = []byte("\ufeff")
)

// A Reader yields the documents of one file, holding little more than one of them in memory.
type Reader struct {
	name      string
	src       io.Reader
	slot      shape.Slot
	size      int // of the whole file, up to the limit on a document, or 0
	isPipe    bool
	atEOF     bool
	converted bool
	fromYAML  bool
	started   bool

	buffer  *[]byte // the memory that holds window
	window  []byte  // bytes that have been read, and not yet returned
	offset  int64   // where window starts in the file
	line    int     // the line on which window starts
	passed  []byte  // the document last returned, whose lines are not yet counted
	lastErr error
}

// minRead is large enough that a pipe's documents are seldom parsed twice.
const minRead = 1 << 20

// NewReader reads src. The name goes into errors, and size, if known, lets a long document be read at once.
func NewReader(name string, src io.Reader, size int64) *Reader {
	known := int(min(max(size, 0), limits.DocumentBytes))
	return &Reader{name: name, src: limits.Reader{Source: src}, line: 1, size: known, isPipe: size <= 0}
}

// Next returns the next document, or io.EOF. The document's index lives in
// parser; its bytes stay valid until [Reader.Recycle]. After an error, every call repeats it.
func (r *Reader) Next(parser *jsondoc.Parser) (doc Document, err error) {
	if r.lastErr == nil {
		doc, r.lastErr = r.next(parser)
	}
	return doc, r.lastErr
}

// More reports whether Next is known to have another document, or an error, at hand.
func (r *Reader) More() bool { return jsondoc.SkipSpace(r.window, 0) < len(r.window) }

func (r *Reader) next(parser *jsondoc.Parser) (Document, error) {
	if limits.Reached() {
		return Document{}, limits.ErrReached
	}
	if !r.started {
		if err := r.start(); err != nil {
			return Document{}, err
		}
	}
	for {
		r.skipGap()
		if len(r.window) == 0 && r.atEOF {
			return Document{}, io.EOF
		}
		value, end, err := parser.Next(r.window)
		var syntax *jsondoc.SyntaxError
		errors.As(err, &syntax)
		cutShort := err == nil && end == len(r.window) && value.Kind() == jsondoc.Number ||
			err != nil && (syntax.Fault == jsondoc.Truncated || len(r.window) < len(byteOrderMark))
		if cutShort && !r.atEOF {
			if err := r.fill(); err != nil {
				return Document{}, err
			}
			continue
		}
		if err != nil {
			return Document{}, r.locate(syntax)
		}
		doc := Document{Value: value, Line: r.line, FileOffset: r.offset, FromYAML: r.fromYAML}
		if r.converted {
			doc.FileOffset = -1
		}
		r.passed, r.window, r.offset = r.window[:end], r.window[end:], r.offset+int64(end)
		return doc, nil
	}
}

func (r *Reader) start() error {
	r.started = true
	buffered := bufio.NewReaderSize(r.src, 16)
	r.src = buffered
	// Only a byte-order mark starts this high, and other files are too large to copy through a transformer.
	if first, _ := buffered.Peek(1); len(first) == 1 && first[0] >= byteOrderMark[0] {
		r.src, r.converted = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)), true
	}
	if err := r.fill(); err != nil || !r.isYAML() {
		return err
	}
	converted, err := fromYAML(r.name, io.MultiReader(bytes.NewReader(r.window), r.src), r.slot)
	r.window, r.atEOF, r.converted, r.fromYAML = converted, true, true, true
	return err
}

// isYAML reports whether to read the input as YAML, going by its name. Input whose name does not tell, such as a
// pipe, is YAML if it starts like a YAML mapping.
func (r *Reader) isYAML() bool {
	if ext := path.Ext(strings.TrimSuffix(strings.ToLower(r.name), ".gz")); ext == ".json" || ext == ".jsonl" {
		return false
	}
	return HasYAMLName(r.name) || yamlOpening().Match(r.window[:min(len(r.window), 1024)])
}

// HasYAMLName reports whether a file's name says that it is YAML.
func HasYAMLName(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".yaml" || ext == ".yml"
}

// fill reads more. It only ever appends, because documents already returned point into the buffer.
func (r *Reader) fill() error {
	had := len(r.window)
	if cap(r.window) <= 2*had {
		want := max(minRead, 4*had)
		if r.size > 0 && r.offset == 0 && (had > 0 || r.size < minRead) { // the file may well be one document
			want = max(r.size+1, 2*had)
		}
		r.buffer = newBuffer(min(want, limits.DocumentBytes+1))
		r.window = append(*r.buffer, r.window...)
	}
	for len(r.window) < cap(r.window) && !r.atEOF {
		n, err := r.src.Read(r.window[len(r.window):cap(r.window)])
		r.window, r.atEOF = r.window[:len(r.window)+n], err == io.EOF
		if err != nil && !r.atEOF {
			return fmt.Errorf("reading %s: %w", r.name, err)
		}
		// Stop at what looks like the end of a document, so that a command in a pipeline does not wait for the next one.
		// Stopping only once the window has doubled keeps the parsing of a long document linear.
		if r.isPipe && len(r.window) > 2*had && bytes.HasSuffix(r.window, []byte("}\n")) {
			break
		}
	}
	return nil
}

var buffers sync.Pool // of *[]byte, each empty

func newBuffer(size int) *[]byte {
	if spare, ok := buffers.Get().(*[]byte); ok && cap(*spare) >= size {
		return spare
	}
	// Allocate a little extra, so that the buffer can be reused for another file of about this size.
	fresh := make([]byte, 0, min(size+min(size/4, minRead), limits.DocumentBytes+1))
	return &fresh
}

// Recycle returns the reader's buffer to a pool. No document that it returned may be used afterwards.
func (r *Reader) Recycle() {
	if r.buffer != nil {
		buffers.Put(r.buffer)
	}
	*r = Reader{lastErr: io.EOF}
}

// skipGap passes what stands between documents, including the byte-order marks that cat leaves there.
func (r *Reader) skipGap() {
	n := jsondoc.SkipSpace(r.window, 0)
	for bytes.HasPrefix(r.window[n:], byteOrderMark) {
		n = jsondoc.SkipSpace(r.window, n+len(byteOrderMark))
	}
	if n < len(r.window) || !r.atEOF {
		r.line += bytes.Count(r.passed, newline) + bytes.Count(r.window[:n], newline)
	}
	r.passed, r.window, r.offset = nil, r.window[n:], r.offset+int64(n)
}

func (r *Reader) locate(syntax *jsondoc.SyntaxError) *Error {
	before := r.window[:syntax.Offset]
	located := &Error{File: r.name, Line: r.line + bytes.Count(before, newline), Fault: syntax.Fault, Cause: syntax.Cause}
	if !r.fromYAML {
		located.Column = utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	}
	return located
}

// All reads every document of a file.
func All(name string, src io.Reader) ([]Document, error) { return AllAs(shape.Slot{}, name, src) }

// AllAs is [All] for documents that are no artifacts. The slot says which values of a YAML file are text.
func AllAs(slot shape.Slot, name string, src io.Reader) ([]Document, error) {
	var docs []Document
	r := NewReader(name, src, 0)
	for r.slot = slot; ; {
		doc, err := r.Next(new(jsondoc.Parser))
		if err == io.EOF {
			return slices.Clip(docs), nil
		}
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
}

// One reads a file that must hold exactly one document.
func One(name string, src io.Reader) (Document, error) { return OneAs(shape.Slot{}, name, src) }

// OneAs is to [One] as [AllAs] is to [All].
func OneAs(slot shape.Slot, name string, src io.Reader) (Document, error) {
	docs, err := AllAs(slot, name, src)
	if err != nil {
		return Document{}, err
	}
	if len(docs) == 0 {
		return Document{}, &Error{File: name, Fault: jsondoc.NoDocument, Cause: "it is empty, or holds only comments"}
	}
	if len(docs) > 1 {
		return Document{}, &Error{File: name, Cause: fmt.Sprintf("expected one document, found %d", len(docs))}
	}
	return docs[0], nil
}
