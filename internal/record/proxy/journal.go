package proxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/supervisor/supervisor/internal/check/atomicfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

// The journals of the recording NAME are .NAME.open/TIME_BUNDLEID.calls. Each is a header and then an entry for each
// call, one on a line. Its writer holds the lock beside it, so the skill is finished once that lock is free.
const (
	journalsSuffix = ".open"
	journalSuffix  = ".calls"
	lockSuffix     = ".lock"
)

// A header is what a skill needs besides its edges.
type header struct {
	Profile  schemas.Profile  `json:"profile"`
	At       string           `json:"at"`
	Origin   string           `json:"origin"`
	Server   string           `json:"server"`
	Evidence schemas.Evidence `json:"evidence"`
	// Pack is the line of the server's invariant pack.
	Pack string `json:"pack"`
	// Replaces names a journal that has this one's first calls too, until it is withdrawn.
	Replaces string `json:"replaces,omitempty"`
}

func (h header) draft() seal.Draft {
	return seal.Draft{Body: schemas.BodyHost, At: h.At, Origin: h.Origin, Evidence: h.Evidence}
}

// withdrawal is the entry that says that a journal's calls have moved to other journals.
const withdrawal = `{"withdrawn":true}` + "\n"

// entry returns the line for some redacted edges. They came from one line each way, and so hold no line break.
func entry(edges []json.RawMessage, removed bool) []byte {
	line := fmt.Appendf(nil, `{"removed":%t,"edges":[`, removed)
	for _, edge := range edges {
		line = append(append(line, edge...), ',')
	}
	return append(line[:len(line)-1], "]}\n"...)
}

// A journal keeps the calls of a skill that is still growing, so that a call costs one append.
type journal struct {
	path   string
	lock   *flock.Flock
	header []byte
	trace  seal.Growing
	size   int
}

func newJournal(r recording, h header) (*journal, error) {
	line, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%019d_%s%s", time.Now().UnixNano(), h.draft().ID("bundle"), journalSuffix)
	j := &journal{path: filepath.Join(r.journalDir(), name), header: append(line, '\n')}
	j.trace.Profile, j.lock = h.Profile, flock.New(j.path+lockSuffix)
	for range 3 { // another process removes the directory whenever it finds it empty
		if err = os.MkdirAll(r.journalDir(), 0o700); err == nil {
			err = j.lock.Lock()
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return j, err
}

// write stores the trace's last edges, or all of them in a new file. It does not sync, since what is written outlives
// a killed process.
func (j *journal) write(last int, all bool) error {
	edges := j.trace.Edges
	if all {
		content := slices.Concat(j.header, entry(edges, j.trace.Removed))
		j.size = len(content)
		return atomicfile.WritePrivate(j.path, content)
	}
	line := entry(edges[len(edges)-last:], j.trace.Removed)
	if j.size == 0 {
		line = slices.Concat(j.header, line)
	}
	return j.append(line)
}

func (j *journal) append(line []byte) error {
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	j.size += len(line)
	return errors.Join(err, file.Close())
}

// finish says that the skill will grow no more.
func (j *journal) finish() {
	_ = j.lock.Close()
	if j.size == 0 {
		_ = os.Remove(j.lock.Path())
	}
}

// A journaled skill is what some process has put in a journal so far.
type journaled struct {
	header
	path, bundleID      string
	trace               seal.Growing
	finished, withdrawn bool
}

// readJournals returns the skills in a directory of journals, the finished ones first, and otherwise the oldest.
func readJournals(dir string) ([]*journaled, error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var finished, growing []*journaled
	for _, file := range files {
		name, isJournal := strings.CutSuffix(file.Name(), journalSuffix)
		if !isJournal || !file.Type().IsRegular() {
			continue
		}
		j := &journaled{path: filepath.Join(dir, file.Name())}
		_, j.bundleID, _ = strings.Cut(name, "_")
		if err := j.read(); err != nil {
			return nil, fmt.Errorf("reading %s: %w", j.path, err)
		}
		if j.finished {
			finished = append(finished, j)
		} else {
			growing = append(growing, j)
		}
	}
	for _, j := range finished { // if its proxy was killed while it replaced a journal, the old one counts
		j.withdrawn = j.withdrawn || j.Replaces != "" && slices.ContainsFunc(finished, func(old *journaled) bool {
			return filepath.Base(old.path) == j.Replaces && !old.withdrawn
		})
	}
	return append(finished, growing...), err
}

func (j *journaled) read() (err error) {
	// The lock is tried first, so that nothing can be added after what is read of a finished journal.
	if j.finished, err = isUnlocked(j.path + lockSuffix); err != nil {
		return err
	}
	content, err := os.ReadFile(j.path)
	whole := content[:bytes.LastIndexByte(content, '\n')+1] // the host has not had the answer in a torn line
	first, entries, found := bytes.Cut(whole, []byte("\n"))
	if err != nil || !found {
		return err
	}
	if err := json.Unmarshal(first, &j.header); err != nil {
		return err
	}
	j.trace.Profile = j.Profile
	for line := range bytes.Lines(entries) {
		e, err := jsondoc.Parse(line)
		if err != nil {
			return err
		}
		for _, edge := range e.Get("edges").Items() {
			j.trace.Edges = append(j.trace.Edges, edge.Raw())
		}
		j.trace.Removed, j.withdrawn = e.Get("removed").IsTrue(), e.Get("withdrawn").IsTrue()
	}
	return nil
}

// isUnlocked reports whether no writer holds a journal's lock, which need not exist.
func isUnlocked(path string) (bool, error) {
	if err := checkRegular(path); err != nil {
		return false, err
	}
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return free, err
}

// line returns the sealed skill, or nil if there is none. It reuses the stored one if that has all the edges.
func (j *journaled) line(stored jsondoc.Value) ([]byte, error) {
	if j.withdrawn {
		return nil, nil
	}
	if stored.Get("interaction_trace", "edges").Len() >= len(j.trace.Edges) {
		return stored.Raw(), nil
	}
	draft := j.draft()
	if draft.Name, draft.Description = titles(j.Server, j.trace.Edges); draft.Name == "" {
		return nil, nil
	}
	return j.trace.Seal(draft)
}
