package claudecode

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// lines reads the lines that are not blank. Unlike bufio.Scanner, it keeps no buffer as long as the longest.
type lines struct {
	name   string
	src    *bufio.Reader
	limit  int
	number int
}

func newLines(name string, src io.Reader, limit int) *lines {
	decoded := transform.NewReader(src, unicode.BOMOverride(transform.Nop))
	return &lines{name: name, limit: limit, src: bufio.NewReaderSize(decoded, 64<<10)}
}

// next returns a line that is valid until the next call, or io.EOF.
func (l *lines) next() ([]byte, error) {
	for {
		l.number++
		var parts [][]byte
		line, err := l.src.ReadSlice('\n')
		size := len(line)
		for ; err == bufio.ErrBufferFull && size <= l.limit; size += len(line) {
			parts = append(parts, bytes.Clone(line))
			line, err = l.src.ReadSlice('\n')
		}
		if size > l.limit {
			return nil, l.overLimit(fmt.Sprintf("the line is over the size limit of %d MiB", l.limit>>20))
		}
		if err != nil && err != io.EOF {
			return nil, fmt.Errorf("reading %s: %w", l.name, err)
		}
		if parts != nil {
			line = bytes.Join(append(parts, line), nil)
		}
		// Transcripts that were joined with cat have byte-order marks in the middle.
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			return line, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func (l *lines) overLimit(cause string) error {
	return &docfile.Error{File: l.name, Line: l.number, Fault: jsondoc.OverLimit, Cause: cause}
}
