package host

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/supervisor/supervisor/internal/body/sandbox"
)

const maxEntries = 1000

// files implements the file tools.
// They run outside the sandbox, on a directory in which commands may have left links and pipes.
type files struct{ root *os.Root }

type listing struct {
	Entries   []string `json:"entries"`
	Truncated bool     `json:"truncated,omitempty"`
}

type text struct {
	Content   string `json:"content"`
	Truncated bool   `json:"truncated,omitempty"`
}

type written struct {
	Path  string `json:"path"`
	Bytes int    `json:"bytes"`
}

// relative makes a path relative to the scratch directory.
// It also accepts the absolute path that a command sees in the sandbox.
func relative(name string) string {
	if rest, inside := strings.CutPrefix(name+"/", sandbox.Workdir+"/"); inside {
		name = "./" + rest
	}
	return path.Clean(name)
}

// explain rewrites a file error to use the name that the teacher gave.
// That keeps the scratch directory's real path, which differs on each run, out of the trace.
func explain(name string, err error) error {
	if err == nil {
		return nil
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("%q: %w", name, err)
}

// open opens a file of the given kind: fs.ModeDir, or 0 for a regular file.
// It refuses any other kind, and never blocks on a named pipe.
func (f files) open(name string, flag int, kind fs.FileMode) (*os.File, error) {
	file, err := f.root.OpenFile(relative(name), flag|syscall.O_NONBLOCK, 0o644)
	if err != nil {
		return nil, explain(name, err)
	}
	if info, err := file.Stat(); err != nil || info.Mode().Type() != kind {
		file.Close()
		if kind.IsDir() {
			return nil, fmt.Errorf("%q is not a directory", name)
		}
		return nil, fmt.Errorf("%q is not a regular file", name)
	}
	return file, nil
}

func (f files) list(name string) (listing, error) {
	dir, err := f.open(name, os.O_RDONLY, fs.ModeDir)
	if err != nil {
		return listing{}, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	names := make([]string, len(entries))
	for i, entry := range entries {
		if names[i] = entry.Name(); entry.IsDir() {
			names[i] += "/"
		}
	}
	slices.Sort(names)
	return listing{names[:min(len(names), maxEntries)], len(names) > maxEntries}, explain(name, err)
}

func (f files) read(name string) (text, error) {
	file, err := f.open(name, os.O_RDONLY, 0)
	if err != nil {
		return text{}, err
	}
	defer file.Close()
	const limit = sandbox.MaxOutputBytes
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	return text{string(content[:min(len(content), limit)]), len(content) > limit}, explain(name, err)
}

func (f files) write(name, content string) (written, error) {
	if err := f.root.MkdirAll(path.Dir(relative(name)), 0o755); err != nil {
		return written{}, explain(name, err)
	}
	file, err := f.open(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0)
	if err != nil {
		return written{}, err
	}
	defer file.Close()
	size, err := file.WriteString(content)
	return written{name, size}, explain(name, err)
}
