package formats

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/docfile"
)

// A file is one that is being read.
type file struct {
	*reading
	name string
	// count is the number of its conversations so far.
	count int
	// next is the byte after the value that is being read, or 0 at the end.
	next byte
}

func (f *file) readContent(src io.Reader) error {
	var size int64 // stays 0 for a pipe
	disk, isFile := src.(*os.File)
	if isFile {
		if at, err := disk.Seek(0, io.SeekCurrent); err == nil && at == 0 {
			if info, err := disk.Stat(); err == nil && info.Mode().IsRegular() {
				size = info.Size()
			}
		}
	}
	buffered := bufio.NewReader(src)
	switch magic, _ := buffered.Peek(4); { // a failure shows again at the next read
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
		buffered, size = bufio.NewReader(unpacked), 0
	case string(magic) == "PK\x03\x04" && !f.partsOnly:
		var content io.ReaderAt = disk
		if size == 0 {
			all, err := io.ReadAll(buffered)
			if err != nil {
				return fmt.Errorf("reading %s: %w", f.name, err)
			}
			content, size = bytes.NewReader(all), int64(len(all))
		}
		archive, err := zip.NewReader(content, size)
		if err != nil {
			return &docfile.Error{File: f.name, Cause: "the archive is damaged: " + err.Error()}
		}
		return f.readEval(archive)
	}
	s := newStream(f.name, buffered)
	head, _ := s.src.Peek(s.src.Size())
	if !isTranscript(head) {
		if f.partsOnly && !bytes.Contains(head, []byte(`"ATIF-`)) && !bytes.Contains(head, []byte(`"session_meta"`)) {
			return nil
		}
		return f.readJSON(s)
	}
	if size > 0 { // which spares the reader a temporary copy
		return f.readTranscript(io.NewSectionReader(disk, 0, size))
	}
	return f.readTranscript(s.src)
}

// follow opens a file that is a part of this one's conversation. The caller must close it.
func (f *file) follow(t *talk, path string) *os.File {
	if slices.Contains(t.parts, identity(path)) || identity(path) == identity(f.name) {
		return nil
	}
	info, err := os.Stat(path)
	var part *os.File
	if err == nil && info.Mode().IsRegular() {
		part, _ = os.Open(path)
	}
	if part == nil {
		t.unseen("the file %s, which has a part of the work, is missing or cannot be read", path)
		return nil
	}
	t.parts, f.followed[identity(path)] = append(t.parts, identity(path)), true
	return part
}

// emit hands over a conversation that starts on a line, or its fault.
func (f *file) emit(t *talk, line int) error {
	f.count++
	c := &t.Conversation
	c.File, c.Line, c.Number, c.Model = f.name, line, f.count, cmp.Or(c.Model, t.log.Models())
	c.IsOneOfSeveral = c.IsOneOfSeveral || f.count > 1
	if t.err != nil {
		return f.report(&docfile.Error{File: f.name, Line: line, Cause: fmt.Sprintf("conversation %d: %v", c.Number, t.err)})
	}
	if (c.Format == sweAgent || c.Format == miniSWEAgent) && c.Task == "" {
		if name, _, found := strings.Cut(filepath.Base(f.name), ".traj"); found {
			c.Task = name
		}
	}
	if c.Edges == nil {
		c.Edges = t.log.Edges()
	}
	if f.results++; !f.yield(c, nil) {
		return errStopped
	}
	return nil
}
