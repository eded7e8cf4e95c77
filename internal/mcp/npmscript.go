package mcp

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body/process"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/spelling"
)

var packageManagers = strings.Fields("npm pnpm yarn bun")

// A packageFile is a package.json.
type packageFile struct {
	Name, Version string
	Scripts       map[string]string
}

// followScripts puts in the place of `npm start` and its like the command that the script ends in. A package manager
// would run that in the project, whatever the working directory.
func (l *launch) followScripts() error {
	for seen := map[string]bool{}; ; {
		if slices.Contains(packageManagers, programName(l.command[0])) {
			l.takeDirectory(managersWords(l.command), "--prefix", "--dir", "--cwd", "-C")
		}
		l.findInstalledProgram()
		name, arguments := scriptCall(l.command)
		path := l.nearest("package.json")
		if name == "" || path == "" {
			return nil
		}
		var file packageFile
		data, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(data, &file)
		}
		if err != nil {
			return fmt.Errorf("reading %s: %w", path, err)
		}
		script := file.Scripts[name]
		if script == "" && name == "start" {
			script = "node server.js"
		}
		installed := slices.Concat([]string{name}, arguments)
		switch {
		case seen[name]:
			return fmt.Errorf("the script %q of %s runs itself", name, path)
		case script != "":
		case l.useInstalled(installed):
			l.command = installed
			return nil
		case slices.Contains(l.command[:2], "run") && !exists(pathIn(l.project, name)):
			return fmt.Errorf("%s has no script %q%s", path, name, spelling.Hint(name, slices.Sorted(maps.Keys(file.Scripts))))
		default: // it names a file or a subcommand
			return nil
		}
		own := managersWords(l.command)
		mayMatter := func(word string) bool { return strings.HasPrefix(word, "-") && !isQuietFlag(word) }
		if at := slices.IndexFunc(own, mayMatter); at >= 0 {
			flag, _, _ := strings.Cut(own[at], "=")
			return fmt.Errorf("the flag %s of %s is not followed in a scratch directory; for a workspace, "+
				"write --mcp 'npm --prefix DIR run %s', and put the server's own flags after --", flag, own[0], name)
		}
		if before := file.Scripts["pre"+name]; before != "" {
			script = before + " && " + script
		}
		seen[name], l.project = true, filepath.Dir(path)
		if err := l.takeScript(script); err != nil {
			return fmt.Errorf("the script %q of %s cannot be started in a scratch directory, since %w", name, path, err)
		}
		l.command = append(l.command, arguments...)
		l.env["npm_package_name"], l.env["npm_package_version"] = file.Name, file.Version
	}
}

// scriptCall returns the script that a package manager's command may name, or "", and the arguments for it.
func scriptCall(command []string) (name string, arguments []string) {
	if !slices.Contains(packageManagers, programName(command[0])) {
		return "", nil
	}
	for n, word := range command[1:] {
		if word == "run" || word == "run-script" || isQuietFlag(word) {
			continue
		}
		before, after := cutAtDashes(command[n+2:])
		if programName(command[0]) == "npm" {
			before = slices.DeleteFunc(slices.Clone(before), isQuietFlag)
		}
		return word, slices.Concat(before, after)
	}
	return "", nil
}

// managersWords returns the words in which a package manager looks for its flags. npm reads on past the script's name.
func managersWords(command []string) []string {
	if own, _ := cutAtDashes(command); programName(command[0]) == "npm" {
		return own
	}
	return command[:launcherEnd(command, 0)]
}

func isQuietFlag(word string) bool {
	return slices.Contains(strings.Fields("-s -q --silent --quiet -y --yes"), word) ||
		strings.HasPrefix(word, "--loglevel=")
}

// findInstalledProgram starts directly what `npx NAME` or `pnpm exec NAME` would find in the project.
func (l *launch) findInstalledProgram() {
	rest := slices.Clone(l.command[1:])
	switch program := programName(l.command[0]); {
	case slices.Contains(packageManagers, program) && len(rest) > 0 && rest[0] == "exec":
		rest = rest[1:]
	case program != "npx" && program != "bunx":
		return
	}
	for len(rest) > 0 && (isQuietFlag(rest[0]) || rest[0] == "--") {
		rest = rest[1:]
	}
	if len(rest) > 0 && l.useInstalled(rest) {
		l.command = rest
	}
}

// useInstalled gives a command the program of that name in node_modules, if there is one.
func (l *launch) useInstalled(command []string) bool {
	if filepath.Base(command[0]) != command[0] || strings.HasPrefix(command[0], ".") {
		return false
	}
	path := l.nearest(filepath.Join("node_modules", ".bin", command[0]))
	if path == "" {
		return false
	}
	if l.env["PATH"] == "" {
		l.env["PATH"] = os.Getenv("PATH")
	}
	command[0] = path
	l.prependPath("PATH", filepath.Dir(path))
	return true
}

var (
	assignment = lazy.Regexp(`^[A-Za-z_]\w*=`)
	// onlyBuilds matches what only compiles. Any other step, such as a migration, may change the project's data.
	onlyBuilds = lazy.Regexp(`^(tsc|(npm|pnpm|yarn|bun)( run)?( -s| --silent)? (build|compile))( |$)`)
)

// takeScript reads builds and then one plain command, joined by &&.
func (l *launch) takeScript(script string) error {
	steps := strings.Split(script, "&&")
	for n, step := range steps {
		step = strings.TrimSpace(step)
		words, err := process.Split(step)
		switch last := strings.TrimSpace(steps[len(steps)-1]); {
		case err != nil || strings.ContainsAny(step, "&|;<>$`()*~\n"):
			return fmt.Errorf("only a shell can run `%s`; give --mcp the plain command that starts the server, "+
				"as in --mcp 'node dist/index.js', and its variables with --mcp-env", step)
		case n == len(steps)-1:
			l.takeCommand(words)
		case len(words) == 2 && words[0] == "cd":
			l.project = pathIn(l.project, words[1])
		case !onlyBuilds().MatchString(step):
			return fmt.Errorf("`%s` would run in your project; run that yourself if it is needed, and write --mcp %s",
				step, CommandLine(last))
		default:
			l.useInstalled(words)
			l.addBuildStep(words)
		}
	}
	return nil
}

// takeCommand sets the variables that a command begins with, unless the user has given them.
func (l *launch) takeCommand(words []string) {
	for len(words) > 1 && (words[0] == "cross-env" || words[0] == "exec" || assignment().MatchString(words[0])) {
		if name, value, assigns := strings.Cut(words[0], "="); assigns && l.env[name] == "" {
			l.env[name] = value
		}
		words = words[1:]
	}
	l.useInstalled(words)
	l.command = words
}
