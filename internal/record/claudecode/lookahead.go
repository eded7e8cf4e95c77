package claudecode

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// rereadable returns a second view of a source that is a file, or nil for a pipe.
func rereadable(src io.Reader) io.Reader {
	if file, ok := src.(interface {
		io.ReaderAt
		io.Seeker
	}); ok {
		if start, err := file.Seek(0, io.SeekCurrent); err == nil {
			return io.NewSectionReader(file, start, math.MaxInt64-start)
		}
	}
	return nil
}

// lookAhead builds the tree, since only the end of a transcript shows which branch is live.
func (r *Reader) lookAhead(current []byte) error {
	ahead := newLines(r.lines.name, r.again, r.lines.limit)
	if r.again == nil {
		size, err := r.spoolRest(current)
		if err != nil {
			return fmt.Errorf("keeping a temporary copy of %s: %w", r.lines.name, err)
		}
		ahead = newLines(r.lines.name, io.NewSectionReader(r.spool, 0, size), r.lines.limit)
		ahead.number = r.lines.number - 1
		rest := int64(len(current) + 1)
		r.lines.src.Reset(io.NewSectionReader(r.spool, rest, size-rest))
	}
	r.tree = newTree()
	r.tree.hasMain = r.sawMain
	for {
		line, err := ahead.next()
		if err == io.EOF {
			r.tree.resolve()
			return nil
		} else if err != nil {
			return err
		}
		entry, _ := jsondoc.Parse(line) // the second reading reports a bad line
		r.tree.add(ahead.number, entry)
		if !r.hasTime { // the first readable time stands in for any before it
			r.readTime(entry.Get("timestamp"))
		}
	}
}

// spoolRest copies the current line and all that follows it to a file that only the user can read.
func (r *Reader) spoolRest(current []byte) (size int64, err error) {
	if r.spool, err = os.CreateTemp("", "supervisor-transcript-"); err != nil {
		return 0, err
	}
	_ = os.Remove(r.spool.Name()) // so that a kill leaves no secret behind; Windows allows it only after Close
	return io.Copy(r.spool, io.MultiReader(bytes.NewReader(current), strings.NewReader("\n"), r.lines.src))
}

// Close removes the temporary copy of a transcript that came through a pipe.
func (r *Reader) Close() {
	if r.spool != nil {
		_ = r.spool.Close()
		_ = os.Remove(r.spool.Name())
	}
}
