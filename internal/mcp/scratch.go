package mcp

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
)

var errNoScratch = errors.New(body.ScratchDir + " names a directory that only --scratch or --fixture makes")

var placeholders = []string{body.ScratchDir, body.HomeDir}

// A scratch is one session's working directory, with a home beside it. Its zero value stands for none, and changes
// no text.
type scratch struct {
	// The home is not in the working directory, which a server may list or take for a repository.
	dir, home string
	// expand writes the directories for their placeholders, and conceal does the reverse.
	expand, conceal rewriter
}

func newScratch(files *fixture) (scratch, error) {
	parent, err := os.MkdirTemp("", "supervisor-")
	if err != nil {
		return scratch{}, err
	}
	// Links are resolved, so that a server says each path as it was given.
	resolved, err := filepath.Abs(parent)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return scratch{}, errors.Join(err, os.Remove(parent))
	}
	// The last parts are always the same, since servers name things after their directory.
	s := scratch{dir: filepath.Join(resolved, "scratch"), home: filepath.Join(resolved, "home")}
	if err := errors.Join(os.Mkdir(s.dir, 0o700), os.MkdirAll(s.temp(), 0o700), files.copyTo(s.dir)); err != nil {
		s.remove()
		return scratch{}, err
	}
	var toPlaceholder []string
	for placeholder, dir := range map[string]string{body.ScratchDir: s.dir, body.HomeDir: s.home} {
		for _, spelling := range spellings(dir) {
			s.conceal.old, toPlaceholder = append(s.conceal.old, spelling), append(toPlaceholder, spelling, placeholder)
		}
	}
	s.conceal.replacer = strings.NewReplacer(toPlaceholder...)
	s.expand = rewriter{placeholders, strings.NewReplacer(body.ScratchDir, s.dir, body.HomeDir, s.home)}
	return s, nil
}

func (s scratch) temp() string { return filepath.Join(s.home, "tmp") }

// env returns the variables that keep a server's files out of the user's home. The XDG directories follow HOME,
// since their variables are not passed on.
func (s scratch) env() []string {
	if s.dir == "" {
		return nil
	}
	env := []string{"HOME=" + s.home, "TMPDIR=" + s.temp()}
	if runtime.GOOS == "windows" {
		env = append(env, "USERPROFILE="+s.home, "APPDATA="+s.home, "LOCALAPPDATA="+s.home, "TEMP="+s.temp())
	}
	return env
}

func (s scratch) remove() {
	parent := filepath.Dir(s.dir)
	if s.dir == "" || os.RemoveAll(parent) == nil {
		return
	}
	// The server left a directory that cannot be written to.
	_ = filepath.WalkDir(parent, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(parent)
}

func (s scratch) expandAll(words []string) []string {
	expanded := make([]string, len(words))
	for n, word := range words {
		expanded[n] = s.expand.text(word)
	}
	return expanded
}

func namesScratch(text string) bool { return strings.Contains(text, body.ScratchDir) }
