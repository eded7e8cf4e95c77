package formats

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// A stream takes JSON apart one value at a time, so that a file may be larger than memory.
// It reads Python's NaN and Infinity as null.
type stream struct {
	name string
	src  *bufio.Reader
	// line is where the next byte is.
	line int
	// scratch is reused, so that each value is allocated once and at its size.
	scratch []byte
}

func newStream(name string, src io.Reader) *stream {
	decoded := transform.NewReader(src, unicode.BOMOverride(transform.Nop))
	return &stream{name: name, src: bufio.NewReaderSize(decoded, 64<<10), line: 1}
}

func (s *stream) errorAt(line int, fault jsondoc.Fault, cause string) error {
	return &docfile.Error{File: s.name, Line: line, Fault: fault, Cause: cause}
}

// peek returns the next byte that is not white space, or 0 at the end.
func (s *stream) peek() (byte, error) {
	for {
		b, err := s.src.ReadByte()
		switch {
		case err == io.EOF:
			return 0, nil
		case err != nil:
			return 0, fmt.Errorf("reading %s: %w", s.name, err)
		case b == '\n':
			s.line++
		case b == 0:
			return 0, s.errorAt(s.line, jsondoc.Malformed, "a NUL byte is no JSON")
		case b != ' ' && b != '\t' && b != '\r':
			return b, s.src.UnreadByte()
		}
	}
}

// take passes over the next byte if it is the wanted one. A failure to read shows again at the next read.
func (s *stream) take(wanted byte) bool {
	if b, _ := s.peek(); b != wanted {
		return false
	}
	_, err := s.src.Discard(1)
	return err == nil
}

func (s *stream) expect(wanted byte) error {
	if s.take(wanted) {
		return nil
	}
	b, err := s.peek()
	if err != nil {
		return err
	} else if b == 0 {
		return s.errorAt(s.line, jsondoc.Truncated, "the file is cut short")
	}
	return s.errorAt(s.line, jsondoc.Malformed, fmt.Sprintf("the JSON is damaged: expected %q, found %q", wanted, b))
}

// each calls read at the start of each item between a pair of brackets.
func (s *stream) each(opening, closing byte, read func() error) error {
	if err := s.expect(opening); err != nil || s.take(closing) {
		return err
	}
	for more := true; more; more = s.take(',') {
		if b, err := s.peek(); err != nil {
			return err
		} else if b == closing {
			return s.errorAt(s.line, jsondoc.Malformed, "the JSON is damaged: a comma has nothing after it")
		}
		if err := read(); err != nil {
			return err
		}
	}
	return s.expect(closing)
}

// value reads one whole value.
func (s *stream) value() (jsondoc.Value, error) {
	if _, err := s.peek(); err != nil {
		return jsondoc.Value{}, err
	}
	line := s.line
	raw, err := s.raw()
	if err != nil {
		return jsondoc.Value{}, err
	}
	return s.parse(raw, line)
}

// parse reads bytes that started on a line.
func (s *stream) parse(raw []byte, line int) (jsondoc.Value, error) {
	v, err := jsondoc.Parse(raw)
	if syntax, ok := errors.AsType[*jsondoc.SyntaxError](err); ok {
		line += bytes.Count(raw[:min(syntax.Offset, len(raw))], []byte("\n"))
		return v, s.errorAt(line, syntax.Fault, "the JSON is damaged: "+syntax.Cause)
	}
	return v, err
}

// raw returns the bytes of the next value. It only matches brackets and quotes; parsing finds any other damage.
func (s *stream) raw() ([]byte, error) {
	var scan scanner
	s.scratch = s.scratch[:0]
	for !scan.done {
		if _, err := s.src.Peek(1); err == io.EOF {
			break
		} else if err != nil {
			return nil, fmt.Errorf("reading %s: %w", s.name, err)
		}
		chunk, _ := s.src.Peek(s.src.Buffered())
		n := scan.over(chunk, len(s.scratch))
		if s.scratch = append(s.scratch, chunk[:n]...); len(s.scratch) > limits.DocumentBytes {
			return nil, s.errorAt(s.line, jsondoc.OverLimit,
				fmt.Sprintf("the value is over the size limit of %d MiB", limits.DocumentBytes>>20))
		}
		_, _ = s.src.Discard(n) // they are buffered
	}
	s.line += bytes.Count(s.scratch, []byte("\n"))
	if scan.cut {
		return nil, s.errorAt(s.line-1, jsondoc.Truncated, "the JSON is damaged: the line ends inside a string")
	}
	var raw []byte
	from := 0
	for _, at := range scan.constants {
		for _, constant := range []string{"NaN", "Infinity"} {
			if at >= from && bytes.HasPrefix(s.scratch[at:], []byte(constant)) {
				raw = append(append(raw, bytes.TrimSuffix(s.scratch[from:at], []byte("-"))...), "null"...)
				from = at + len(constant)
			}
		}
	}
	return append(raw, s.scratch[from:]...), nil
}

// A scanner finds where a value ends.
type scanner struct {
	depth                   int
	inString, escaped, done bool
	// cut is set if a line ends inside a string.
	cut bool
	// constants has the offsets at which NaN or Infinity may start.
	constants []int
}

// over returns how many bytes of a chunk belong to the value, of which offset bytes came before.
func (s *scanner) over(chunk []byte, offset int) int {
	for i := 0; i < len(chunk); i++ {
		switch b := chunk[i]; {
		case s.escaped:
			s.escaped = false
		case s.inString:
			for ; b != '"' && b != '\\' && b != '\n'; b = chunk[i] {
				if i++; i == len(chunk) {
					return i
				}
			}
			s.escaped, s.inString = b == '\\', b == '\\'
			s.cut = b == '\n'
			s.done = s.cut || !s.inString && s.depth == 0
		case s.depth == 0 && (b <= ' ' || b == ',' || b == ']' || b == '}'):
			s.done = true
			return i
		case b == '"':
			s.inString = true
		case b == '{' || b == '[':
			s.depth++
		case b == '}' || b == ']':
			s.depth--
			s.done = s.depth == 0
		case b == 'N' || b == 'I':
			s.constants = append(s.constants, offset+i)
		}
		if s.done {
			return i + 1
		}
	}
	return len(chunk)
}
