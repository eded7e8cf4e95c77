package proxy

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/supervisor/supervisor/internal/check/atomicfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

const (
	lockWait  = 5 * time.Second
	lockRetry = 2 * time.Millisecond
)

// A store keeps one session's skills in a file that other sessions may share. Each save replaces the whole file at
// once, under a lock, so a reader or a kill never meets half a skill.
type store struct {
	output, session string
	// written are this session's lines that the next save replaces.
	written [][]byte
	// hasSaved is set once the file has been found to be a recording.
	hasSaved bool
}

func newStore(output string) *store {
	return &store{output: output, session: time.Now().UTC().Format("20060102-150405-") + rand.Text()[:8]}
}

// settle leaves the first n written lines in the file for good.
func (s *store) settle(n int) { s.written = slices.Clone(s.written[n:]) }

func (s *store) path() string {
	if info, err := os.Stat(s.output); err == nil && info.IsDir() || strings.HasSuffix(s.output, "/") {
		return filepath.Join(s.output, s.session+".jsonl")
	}
	if target, err := filepath.EvalSymlinks(s.output); err == nil {
		return target
	}
	return s.output
}

// replace puts lines in the place of those that were written before, or else at the end of the file.
// It adds those of the invariant packs that the file lacks.
func (s *store) replace(packs, lines [][]byte) error {
	if len(lines)+len(s.written) == 0 {
		return nil
	}
	path := s.path()
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if !s.hasSaved { // before the lock, which would leave a file beside one of the user's
		if _, err := s.read(path); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if filepath.Base(path) != s.session+".jsonl" {
		unlock, err := lock(path)
		if err != nil {
			return err
		}
		defer unlock()
	}
	content, err := s.read(path)
	if err != nil {
		return err
	}
	var kept, added []byte
	for _, pack := range packs {
		if !bytes.Contains(content, pack) && !bytes.Contains(added, pack) {
			added = append(append(added, pack...), '\n')
		}
	}
	for _, line := range lines {
		added = append(append(added, line...), '\n')
	}
	for line := range bytes.Lines(content) {
		line = bytes.TrimSuffix(line, []byte("\n"))
		if slices.ContainsFunc(s.written, func(ours []byte) bool { return bytes.Equal(ours, line) }) {
			kept, added = append(kept, added...), nil
		} else {
			kept = append(append(kept, line...), '\n')
		}
	}
	if err := atomicfile.Write(path, append(kept, added...)); err != nil {
		return err
	}
	s.written, s.hasSaved = lines, true
	return nil
}

// lock takes a lock on a file beside path, since path itself is replaced.
func lock(path string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	file := flock.New(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock"))
	if _, err := file.TryLockContext(ctx, lockRetry); err != nil {
		return nil, fmt.Errorf("taking its lock: %w", err)
	}
	return func() { _ = file.Close() }, nil
}

// read fails for a file that the user may not write, or that is no recording, which a rename would not respect.
func (s *store) read(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if err == nil && !s.hasSaved && !isRecording(content) {
		return nil, errors.New("it holds something other than skills that record wrote; name a new file with -o")
	}
	return content, err
}

// isRecording reports whether a file is blank, or holds recorded skills and their invariant packs, one on each line.
func isRecording(content []byte) bool {
	skills, packs := 0, 0
	for line := range bytes.Lines(content) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		switch v, err := jsondoc.Parse(line); {
		case err != nil:
			return false
		case v.Get("bundle_version").Exists() && trace.IsRecording(v):
			skills++
		case v.Get("invariants").Exists() && v.Get("server_fingerprint").Exists():
			packs++
		default:
			return false
		}
	}
	return skills > 0 || packs == 0
}
