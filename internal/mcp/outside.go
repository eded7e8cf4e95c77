package mcp

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// checkInside fails if an argument or variable points a server at files beyond its scratch directory.
// Those are not put back between sessions, and may be the user's own.
func (s *Server) checkInside() error {
	code := codePlaces(s.command)
	for n := 1; n < len(s.command); n++ {
		if _, isCode := code[n]; isCode {
			continue
		}
		if path := s.outsidePath(s.command[n]); path != "" {
			return s.refuseOutside(path, "its command", inScratch(path))
		}
	}
	for _, variable := range s.variables() {
		name, value, _ := strings.Cut(variable, "=")
		if slices.Contains(codeVariables, name) || isLauncherVariable(name) {
			continue
		}
		if path := s.outsidePath(value); path != "" {
			return s.refuseOutside(path, name, s.setting(name, strings.Replace(value, path, inScratch(path), 1)))
		}
	}
	return nil
}

func inScratch(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return body.ScratchDir
	}
	return body.ScratchDir + "/" + filepath.Base(path)
}

// refuseOutside does not hide the server's variables, as other messages do, because it is about the path in one.
func (s *Server) refuseOutside(path, place, instead string) error {
	return fmt.Errorf("the MCP server %s is given %s in %s, outside its scratch directory; "+
		"write %s instead, or add --allow-path %[2]s if nothing there needs to be kept", s.label, path, place, instead)
}

// innerPath matches a path inside longer text: a URL such as sqlite:////db, a list, JSON or a shell's command.
var innerPath = lazy.Regexp(`(?:^|^-\w|[\s=,;:"'(\[<>@])(/+[^/\s,;:"'()\]<>?][^\s,;:"'()\]<>?]*)`)

// outsidePath returns the first path in a text that may hold data, or "".
func (s *Server) outsidePath(text string) string {
	if _, value, assigns := strings.Cut(text, "="); assigns && strings.HasPrefix(text, "-") {
		text = value
	}
	paths := []string{text}
	if _, err := os.Stat(text); err != nil { // a path that exists is one path, whatever it holds
		paths = nil
		for _, match := range innerPath().FindAllStringSubmatch(text, -1) {
			paths = append(paths, "/"+strings.TrimLeft(match[1], "/"))
		}
		if filepath.VolumeName(text) != "" {
			paths = append(paths, text)
		}
	}
	for _, path := range paths {
		if isOnThisMachine(path) && !isCode(path) && !s.isAllowedPath(path) {
			return path
		}
	}
	return ""
}

// leadsOutside reports whether a tool's argument is a path that leaves the session's own directories.
func (s *Session) leadsOutside(argument string) bool {
	path, own := pathIn(s.scratch.dir, strings.TrimPrefix(argument, "file://")), filepath.Dir(s.scratch.dir)
	isOwn := isWithin(own, path) && !isWithin(s.scratch.modules(), path)
	return !isOwn && isOnThisMachine(path) && !s.server.isAllowedPath(path)
}

func isWithin(dir, path string) bool {
	dir, _ = filepath.Abs(dir) // Rel then fails
	inside, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(inside)
}

// isOnThisMachine tells /home/me/new.db, which a server may be about to make, from /api/v1.
func isOnThisMachine(path string) bool {
	root := filepath.VolumeName(path) + string(filepath.Separator)
	top, _, _ := strings.Cut(strings.TrimPrefix(filepath.Clean(path), root), string(filepath.Separator))
	_, err := os.Stat(root + top)
	return filepath.IsAbs(path) && err == nil && path != os.DevNull && !strings.HasPrefix(path, "/dev/std")
}

func (s *Server) isAllowedPath(path string) bool {
	return slices.ContainsFunc(s.config.AllowedPaths, func(allowed string) bool { return isWithin(allowed, path) })
}
