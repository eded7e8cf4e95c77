package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

var errForeign = errors.New("it holds something other than skills that record wrote; name a new file with -o")

// A tail is the end of a recording, which journals account for.
type tail struct {
	start   int64
	content []byte
	// skills are those in it, by bundle id.
	skills map[string]jsondoc.Value
	// firstLine is the file's, unless that is in the tail. lacksBreak says that the line before the tail has no end.
	firstLine  []byte
	lacksBreak bool
}

// readTail finds the tail. It fails unless what comes before is blank, or begins and ends as a recording does.
func readTail(file *os.File, journals []*journaled) (t tail, err error) {
	t.skills = map[string]jsondoc.Value{}
	if t.start, err = file.Seek(0, io.SeekEnd); err != nil {
		return t, err
	}
	hasSkill, hasPack := false, false
	for end := t.start; end > 0 && !hasSkill; {
		line, err := lineBefore(file, end)
		if err != nil {
			return t, err
		}
		isLast := end == t.start
		end -= int64(len(line))
		if v, _ := jsondoc.Parse(line); isLast && slices.ContainsFunc(journals, wrote(line, v)) {
			t.start, t.content, t.skills[v.Get("bundle_id").Text()] = end, append(line, t.content...), v
			continue
		} else if hasSkill, hasPack = isSkill(v), hasPack || isPack(v); !isRecorded(line, v) {
			return t, errForeign
		}
		t.lacksBreak = t.lacksBreak || !bytes.HasSuffix(line, []byte("\n"))
	}
	t.firstLine, _ = bufio.NewReader(io.NewSectionReader(file, 0, t.start)).ReadBytes('\n')
	if first, _ := jsondoc.Parse(t.firstLine); hasPack && !hasSkill || !isRecorded(t.firstLine, first) {
		return t, errForeign
	}
	return t, nil
}

// wrote returns a test for whether a line is a journal's skill or pack, or the part of one that a kill left.
func wrote(line []byte, v jsondoc.Value) func(*journaled) bool {
	const skillOpening = `{"bundle_`
	isTorn := !v.Exists() && !bytes.HasSuffix(line, []byte("\n")) &&
		bytes.HasPrefix(line, []byte(skillOpening[:min(len(line), len(skillOpening))]))
	return func(j *journaled) bool {
		return isTorn || v.Get("bundle_id").Is(j.bundleID) || bytes.HasPrefix([]byte(j.Pack+"\n"), line)
	}
}

func isSkill(v jsondoc.Value) bool { return v.Get("bundle_version").Exists() && trace.IsRecording(v) }

func isPack(v jsondoc.Value) bool {
	return v.Get("invariants").Exists() && v.Get("server_fingerprint").Exists()
}

func isRecorded(line []byte, v jsondoc.Value) bool {
	return isSkill(v) || isPack(v) || len(bytes.TrimSpace(line)) == 0
}

// lineBefore returns the line that ends at an offset.
func lineBefore(file io.ReaderAt, end int64) ([]byte, error) {
	for size := int64(4096); ; size *= 4 {
		block := make([]byte, min(size, end))
		if _, err := file.ReadAt(block, end-int64(len(block))); err != nil {
			return nil, err
		}
		if at := bytes.LastIndexByte(block[:len(block)-1], '\n'); at >= 0 || size >= end {
			return block[at+1:], nil
		}
	}
}

// renew returns the tail as the journals now have it. A skill follows its invariant pack, unless the file opens with
// that. One that cannot be sealed stays as it was.
func (t tail) renew(journals []*journaled) (content []byte, unsealed map[*journaled]error) {
	unsealed = map[*journaled]error{}
	if t.lacksBreak {
		content = []byte("\n")
	}
	for _, j := range journals {
		line, err := j.line(t.skills[j.bundleID])
		if err != nil {
			line, unsealed[j] = t.skills[j.bundleID].Raw(), err
		}
		if len(line) == 0 {
			continue
		}
		if pack := []byte(j.Pack + "\n"); !bytes.Equal(pack, t.firstLine) {
			if content = append(content, pack...); len(t.firstLine) == 0 {
				t.firstLine = pack
			}
		}
		content = append(append(content, line...), '\n')
	}
	return content, unsealed
}
