package mcp

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A launch starts, in a scratch directory, a command that was written for the project's directory. It leads whatever
// looks for code back to the project, and nothing else: `.` or `tasks.db` must come to mean the scratch directory, and
// not the user's data. So the server itself is never started in the project.
type launch struct {
	project string
	command []string
	env     map[string]string
	build   build
	// modules is the project's node_modules, if the command names a package in it. Node looks for that above the
	// working directory, so it is linked there.
	modules string
}

// planLaunch reads the project's files, and runs nothing.
func planLaunch(config Config) (l *launch, err error) {
	l = &launch{command: slices.Clone(config.Command), env: map[string]string{}}
	maps.Copy(l.env, config.Env)
	if l.project, err = filepath.Abs(config.Dir); err != nil {
		return nil, err
	}
	if err := l.followScripts(); err != nil {
		return nil, err
	}
	switch program := programName(l.command[0]); {
	case program == "go":
		err = l.planGoRun()
	case program == "cargo":
		l.planCargoRun()
	case program == "uv" && slices.Contains(l.command, "run"):
		l.takeDirectory(l.command[:launcherEnd(l.command, 0)], "--directory")
		l.env["UV_PROJECT"] = cmp.Or(l.env["UV_PROJECT"], l.project)
	}
	l.findPythonModule()
	l.findNodeModules()
	l.anchorCommand()
	l.anchorVariables()
	return l, err
}

// needsProject reports whether a command depends on where it is run for more than the paths of its scripts.
func needsProject(config Config) bool {
	l, err := planLaunch(config)
	return err != nil || l.modules != "" || !maps.Equal(l.env, config.Env) ||
		!slices.Equal(l.command, anchored(config.Command, config.Dir))
}

func programName(word string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(word), ".exe"), ".cmd")
}

// cutAtDashes returns the words before and after the first "--".
func cutAtDashes(words []string) (before, after []string) {
	if dashes := slices.Index(words, "--"); dashes >= 0 {
		return words[:dashes], words[dashes+1:]
	}
	return words, nil
}

func pathIn(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// nearest returns the path of a file in the project or the closest directory above it, or "".
func (l *launch) nearest(name string) string {
	for dir := l.project; ; dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, name); exists(path) {
			return path
		} else if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func (l *launch) prependPath(variable, dir string) {
	l.env[variable] = strings.Join(append([]string{dir}, filepath.SplitList(l.env[variable])...), pathListSeparator)
}

const pathListSeparator = string(filepath.ListSeparator)

// takeDirectory takes out of the launcher's own words a flag that would start the server in a directory, and makes that
// the project.
func (l *launch) takeDirectory(own []string, flags ...string) {
	for n := 1; n < len(own); n++ {
		if flag, dir := flagAt(own, n); slices.Contains(flags, flag) && exists(pathIn(l.project, dir)) {
			first := n
			if l.command[n] == dir {
				first--
			}
			l.project, l.command = pathIn(l.project, dir), slices.Delete(l.command, first, n+1)
			return
		}
	}
}

// findPythonModule lets `-m` find a module in the project, as it would in the working directory.
func (l *launch) findPythonModule() {
	if n := slices.Index(l.command, "-m"); n > 0 && n+1 < len(l.command) {
		top, _, _ := strings.Cut(l.command[n+1], ".")
		if path := filepath.Join(l.project, top); top != "" && (exists(path) || exists(path+".py")) {
			l.prependPath("PYTHONPATH", l.project)
		}
	}
}

func (l *launch) findNodeModules() {
	for n := 1; n < len(l.command); n++ {
		flag, name := flagAt(l.command, n)
		if top, _, _ := strings.Cut(name, "/"); slices.Contains(preloadFlags, flag) && strings.Trim(top, ".") != "" {
			if found := l.nearest(filepath.Join("node_modules", top)); found != "" {
				l.modules = filepath.Dir(found)
			}
		}
	}
}

// anchorCommand makes absolute each path to code that is there by now.
func (l *launch) anchorCommand() {
	l.command = anchored(l.command, l.project)
	for n, isPath := range codePlaces(l.command) {
		_, value := flagAt(l.command, n)
		// `--from shop` means a package, even beside a directory of that name.
		if isPath || strings.HasPrefix(value, ".") || filepath.Base(value) != value {
			l.command[n] = strings.TrimSuffix(l.command[n], value) + l.anchorList(value)
		}
	}
}

func (l *launch) anchorVariables() {
	for name, value := range l.env {
		if slices.Contains(codeVariables, name) {
			l.env[name] = l.anchorList(value)
		}
	}
}

// anchorList makes absolute those paths of a list that are in the project. Node adds .js, and Java expands a *.
func (l *launch) anchorList(list string) string {
	paths := filepath.SplitList(list)
	for n, path := range paths {
		found := pathIn(l.project, path)
		if path != "" && (exists(strings.TrimSuffix(found, "*")) || exists(found+".js")) {
			paths[n] = found
		}
	}
	return strings.Join(paths, pathListSeparator)
}

// anchored makes the paths of a command's program and scripts absolute, so that it starts from any directory.
func anchored(command []string, dir string) []string {
	words := slices.Clone(command)
	for n, word := range words {
		path := pathIn(dir, word)
		info, err := os.Stat(path)
		isPath := filepath.Base(word) != word
		isProgram := n == 0 && isPath && err == nil && info.Mode().IsRegular()
		isScript := n > 0 && isCode(path) && (isPath || slices.Contains(scriptExtensions, filepath.Ext(word)))
		if absolute, err := filepath.Abs(path); err == nil && (isProgram || isScript) {
			words[n] = absolute
		}
	}
	return words
}

// advice says what to write if the server did not start.
func (l *launch) advice() string {
	for _, word := range l.command[1:] {
		name := word[strings.Index(word, "=")+1:]
		path := filepath.Join(l.project, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return fmt.Sprintf("It ran in a scratch directory, and not in your project. If it needs your %s, put a copy "+
				"in a directory and add --fixture DIR; or, if it only reads it, write %s instead and add --allow-path %[2]s",
				name, path)
		}
	}
	return "(If it fails only in a scratch directory, name the program itself, not make or poetry, or add --fixture DIR.)"
}
