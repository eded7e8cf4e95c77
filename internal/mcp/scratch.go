package mcp

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
)

var errNoScratch = errors.New(body.ScratchDir + " names a directory that only --scratch or --fixture makes")

// A scratch is one session's working directory. Its zero value stands for none, and changes no text.
type scratch struct {
	dir string
	// expand writes the directory for its placeholder, and conceal does the reverse.
	expand, conceal rewriter
}

func newScratch(files *fixture) (scratch, error) {
	parent, err := os.MkdirTemp("", "supervisor-")
	if err != nil {
		return scratch{}, err
	}
	// The last part is always the same, since servers name things after their directory.
	s := scratch{dir: filepath.Join(parent, "scratch")}
	given, err := filepath.Abs(s.dir)
	if err == nil {
		err = errors.Join(os.Mkdir(given, 0o700), files.copyTo(given))
	}
	var resolved string
	if err == nil {
		resolved, err = filepath.EvalSymlinks(given)
	}
	if err != nil {
		s.remove()
		return scratch{}, err
	}
	paths := slices.Concat(spellings(given), spellings(resolved))
	return scratch{resolved, newRewriter(resolved, body.ScratchDir), newRewriter(body.ScratchDir, paths...)}, nil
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

var scriptExtensions = strings.Fields(`.py .pyz .js .mjs .cjs .ts .mts .cts .tsx
	.rb .php .pl .lua .sh .go .jar .java .dll .exs`)

// anchored makes the paths of a command's program and scripts absolute, so that it starts from any directory.
// Other paths stay relative: `.` or `tasks.db` must come to mean the scratch directory, and not the user's data.
func anchored(command []string, dir string) []string {
	words := slices.Clone(command)
	for n, word := range words {
		path := word
		if !filepath.IsAbs(word) {
			path = filepath.Join(dir, word)
		}
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		isProgram := filepath.Base(word) != word && (n == 0 || info.Mode()&0o111 != 0 && filepath.Ext(word) == "")
		isScript := n > 0 && slices.Contains(scriptExtensions, filepath.Ext(word))
		if absolute, err := filepath.Abs(path); err == nil && (isProgram || isScript) {
			words[n] = absolute
		}
	}
	return words
}

// Outside names the arguments and variables that point a server at files beyond its scratch directory.
// Those files are not put back between sessions, and may be the user's own.
func (s *Server) Outside() (places []string) {
	if !s.hasScratch() {
		return nil
	}
	isOutside := func(text string) bool {
		if _, value, assigns := strings.Cut(text, "="); assigns {
			text = value
		}
		info, err := os.Stat(text)
		isProgram := err == nil && !info.IsDir() && info.Mode()&0o111 != 0
		if err != nil && filepath.Dir(text) != string(filepath.Separator) {
			_, err = os.Stat(filepath.Dir(text)) // the server may be about to make it
		}
		return filepath.IsAbs(text) && err == nil && !isProgram && !slices.Contains(scriptExtensions, filepath.Ext(text))
	}
	for n, word := range s.command[1:] {
		if isOutside(word) {
			places = append(places, fmt.Sprintf("argument %d", n+1))
		}
	}
	for _, variable := range s.variables() {
		if name, _, _ := strings.Cut(variable, "="); name != "PATH" && isOutside(variable) {
			places = append(places, name)
		}
	}
	return places
}
