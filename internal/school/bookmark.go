package school

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
)

// A bookmark says how far a ledger has been read. The zero bookmark is at its start.
type bookmark struct {
	offset     int64
	lineBreaks int
	// lastLine is the text that ends at offset.
	lastLine []byte
}

// holds reports whether the ledger still has the line that was read last, in the same place.
func (b *bookmark) holds(path string) bool {
	ledger, err := os.Open(path)
	if err != nil {
		return false
	}
	defer ledger.Close()
	found := make([]byte, len(b.lastLine))
	_, err = ledger.ReadAt(found, b.offset-int64(len(found)))
	return err == nil && bytes.Equal(found, b.lastLine)
}

// advance passes each further line to take, which fails if the line is no row, and must not keep its bytes.
// A ledger that does not exist yet has no lines.
func (b *bookmark) advance(path string, take func(line []byte, offset int64) error) error {
	ledger, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer ledger.Close()
	if _, err := ledger.Seek(b.offset, io.SeekStart); err != nil {
		return err
	}
	lines := bufio.NewScanner(ledger)
	lines.Buffer(make([]byte, 64<<10), math.MaxInt)
	lines.Split(linesWithBreaks)
	for lines.Scan() {
		line := lines.Bytes()
		fault, isWhole := take(line, b.offset), bytes.HasSuffix(line, []byte("\n"))
		switch {
		case fault != nil && !isWhole: // a last line may be torn, or still being written
			return lines.Err()
		case fault != nil && len(bytes.TrimSpace(line)) > 0:
			return fmt.Errorf("%s:%d: the row is damaged: %w", path, b.lineBreaks+1, fault)
		case isWhole:
			b.lineBreaks++
		}
		b.offset, b.lastLine = b.offset+int64(len(line)), append(b.lastLine[:0], line...)
	}
	return lines.Err()
}

func linesWithBreaks(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if end := bytes.IndexByte(data, '\n') + 1; end > 0 {
		return end, data[:end], nil
	} else if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
