package mcp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// This file tells the words of a command that lead to code from those that may lead to data.

var (
	scriptExtensions = strings.Fields(`.py .pyz .js .mjs .cjs .ts .mts .cts .tsx
		.rb .php .pl .lua .sh .go .jar .java .dll .exs .exe`)
	codeVariables = strings.Fields(`PATH PYTHONPATH PYTHONHOME VIRTUAL_ENV UV_PROJECT NODE_PATH CLASSPATH JAVA_HOME
		GOROOT GEM_HOME GEM_PATH DOTNET_ROOT LD_LIBRARY_PATH DYLD_LIBRARY_PATH`)

	// The first operand of an interpreter is code, even if it is a directory.
	interpreters = strings.Fields("node tsx ts-node bun deno")
	launchers    = append(strings.Fields("uv uvx pipx npx poetry pdm java dotnet"), interpreters...)
	subcommands  = strings.Fields("run tool")

	// These are flags of launchers that take the next word: a path to code, a package or such a path, a module for
	// Node to load first, and anything else.
	pathFlags    = strings.Fields("--project -cp -classpath")
	packageFlags = strings.Fields("--from --with --with-editable --spec --package --python")
	preloadFlags = strings.Fields("--import --require -r --loader --experimental-loader")
	otherFlags   = strings.Fields(`--directory --env-file --extra --group --index --index-url --configuration -c
		--prefix --dir --cwd -C`)
	valueFlags = slices.Concat(pathFlags, packageFlags, preloadFlags, otherFlags)
)

// isCode reports whether a path is a script, or a program. On some file systems a database is executable too, but it
// has an extension, and not one such as that of python3.12.
func isCode(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	extension := filepath.Ext(path)
	return slices.Contains(scriptExtensions, extension) ||
		info.Mode()&0o111 != 0 && strings.Trim(extension, ".0123456789") == ""
}

// flagAt reads the nth word as the value of a flag: the one that it begins with, or else the word before it.
func flagAt(command []string, n int) (flag, value string) {
	if flag, value, isJoined := strings.Cut(command[n], "="); isJoined && strings.HasPrefix(flag, "-") {
		return flag, value
	}
	return command[n-1], command[n]
}

// launcherEnd returns the position of what the launcher at a position starts. The words after that are not the
// launcher's: the --project of a server is its data.
func launcherEnd(command []string, launcher int) int {
	n := launcher + 1
	for n < len(command) && command[n] != "--" && (strings.HasPrefix(command[n], "-") ||
		slices.Contains(subcommands, command[n]) || slices.Contains(valueFlags, command[n-1])) {
		n++
	}
	return n
}

// codePlaces has the positions of the words that tell a launcher where code is. The value is false for one that may be
// the name of a package instead.
func codePlaces(command []string) map[int]bool {
	places := map[int]bool{}
	// One launcher may start another, as in `npx tsx .`.
	for launcher := 0; launcher < len(command) && slices.Contains(launchers, programName(command[launcher])); {
		end := launcherEnd(command, launcher)
		for n := launcher + 1; n < end; n++ {
			if flag, _ := flagAt(command, n); slices.Contains(pathFlags, flag) || slices.Contains(packageFlags, flag) {
				places[n] = slices.Contains(pathFlags, flag)
			}
		}
		if slices.Contains(interpreters, programName(command[launcher])) && end < len(command) {
			places[end] = true
		}
		launcher = end
	}
	return places
}
