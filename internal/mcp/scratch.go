package mcp

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

var errNoScratch = errors.New(body.ScratchDir + " names a directory that only --scratch or --fixture makes")

// A scratch is one session's working directory, with a home beside it. Its zero value stands for none, and changes
// no text.
type scratch struct {
	// The home is not in the working directory, which a server may list or take for a repository.
	dir, home string
	// conceal writes the placeholders for the directories.
	conceal rewriter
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
	placeholders := map[string]string{}
	for placeholder, dir := range map[string]string{body.ScratchDir: s.dir, body.HomeDir: s.home} {
		for _, spelling := range spellings(dir) {
			placeholders[spelling] = placeholder
		}
	}
	s.conceal = newRewriter(placeholders)
	return s, nil
}

func (s scratch) temp() string { return filepath.Join(s.home, "tmp") }

// modules is where Node finds packages from the working directory, without their being in it.
func (s scratch) modules() string { return filepath.Join(filepath.Dir(s.dir), "node_modules") }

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

// portable returns text without the user's home directory. That is {home} if it is the server's too, and otherwise ~.
func (s *Server) portable(text []byte) []byte {
	if s.hasScratch() {
		return s.homes.Replace(text, "~")
	}
	return s.homes.Replace(text, body.HomeDir)
}

// portableJSON is [Server.portable] for a value. Most name no home, and are not parsed again.
func (s *Server) portableJSON(v jsondoc.Value) (jsondoc.Value, error) {
	if text := s.portable(v.Raw()); !bytes.Equal(text, v.Raw()) {
		return jsondoc.Parse(text)
	}
	return v, nil
}

// expansion turns placeholders back into a session's real paths. Beside a scratch directory, the user's own home is
// reached only where they allowed it.
func (s *Server) expansion(place scratch) rewriter {
	home, _ := os.UserHomeDir() // without one, none was concealed
	paths := map[string]string{body.HomeDir: home}
	if s.hasScratch() {
		paths = map[string]string{body.ScratchDir: place.dir, body.HomeDir: place.home}
		for _, allowed := range s.config.AllowedPaths {
			if allowed, _ = filepath.Abs(allowed); string(s.portable([]byte(allowed))) != allowed {
				paths[string(s.portable([]byte(allowed)))] = allowed
			}
		}
	}
	return newRewriter(paths)
}

func namesScratch(text string) bool { return strings.Contains(text, body.ScratchDir) }
