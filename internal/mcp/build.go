package mcp

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/process"
)

// A build is what is run once in the project, before the server is first started. It stands in for `go run` and
// `cargo run`, which need the project's directory and would leave the server running there.
type build struct {
	steps []buildStep
	// programIn, if set, finds the server's program in the output of the last step.
	programIn func(output []byte) (string, error)

	mu   sync.Mutex
	done bool
}

type buildStep struct {
	dir     string
	command []string
}

func (l *launch) addBuildStep(command []string) {
	l.build.steps = append(l.build.steps, buildStep{l.project, command})
}

// goValueFlags are the flags of `go run` that take the next word.
var goValueFlags = strings.Fields(`C p asmflags buildmode compiler covermode coverpkg exec gccgoflags gcflags
	installsuffix ldflags mod modfile overlay pgo pkgdir tags toolexec`)

// splitGoRun divides `go run FLAGS PACKAGE ARGUMENTS` after the package. It returns no words to build for any other
// command, or for a package with a version, which runs anywhere.
func splitGoRun(command []string) (build, arguments []string) {
	if len(command) < 3 || programName(command[0]) != "go" || command[1] != "run" {
		return nil, nil
	}
	n := 2
	for ; n < len(command) && strings.HasPrefix(command[n], "-"); n++ {
		if slices.Contains(goValueFlags, strings.TrimLeft(command[n], "-")) {
			n++
		}
	}
	if n >= len(command) || strings.Contains(command[n], "@") {
		return nil, nil
	}
	for n+1 < len(command) && filepath.Ext(command[n]) == ".go" && filepath.Ext(command[n+1]) == ".go" {
		n++
	}
	return command[2 : n+1], command[n+1:]
}

// planGoRun puts the program in the place of a `go run` command.
func (l *launch) planGoRun() error {
	build, arguments := splitGoRun(l.command)
	if build == nil {
		return nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return fmt.Errorf("there is no place to build the server: %w", err)
	}
	// Go links nothing if the program from the last run is up to date.
	name := sha256.Sum256(fmt.Appendf(nil, "%q %q", l.project, build))
	program := filepath.Join(cache, "supervisor", fmt.Sprintf("server-%x.exe", name[:8]))
	first := 0 // -C must stay the first flag
	if build[0] == "-C" {
		first = 2
	} else if strings.HasPrefix(build[0], "-C=") {
		first = 1
	}
	l.addBuildStep(slices.Concat([]string{l.command[0], "build"}, build[:first], []string{"-o", program}, build[first:]))
	l.command = slices.Concat([]string{program}, arguments)
	return nil
}

// planCargoRun leaves the arguments of a `cargo run` command to the program that its build will name.
func (l *launch) planCargoRun() {
	own, arguments := cutAtDashes(l.command)
	if run := slices.Index(own, "run"); run >= 0 {
		l.addBuildStep(slices.Concat(own[:run], []string{"build", "--message-format=json-render-diagnostics"}, own[run+1:]))
		l.build.programIn, l.command = cargoProgram, slices.Concat([]string{"the program that cargo builds"}, arguments)
	}
}

func cargoProgram(output []byte) (string, error) {
	var programs, names []string
	for line := range bytes.Lines(output) {
		var artifact struct{ Executable string }
		if json.Unmarshal(line, &artifact) == nil && artifact.Executable != "" {
			programs, names = append(programs, artifact.Executable), append(names, programName(artifact.Executable))
		}
	}
	if slices.Sort(names); len(programs) != 1 {
		return "", fmt.Errorf("cargo made the programs %q; name the server with cargo run --bin NAME", names)
	}
	return programs[0], nil
}

// build compiles the server if that is still to do. It has no time limit, since a first build downloads modules.
func (s *Server) build(ctx context.Context) (err error) {
	b := &s.launch.build
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.done || b.steps == nil {
		return nil
	}
	var output bytes.Buffer
	for _, step := range b.steps {
		var said process.Tail
		cmd := process.Command(ctx, step.command...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = step.dir, &said, &said // tsc reports on stdout
		if b.programIn != nil {
			cmd.Stdout = &output
		}
		cmd.Env = append(cmd.Environ(), slices.DeleteFunc(s.variables(), func(variable string) bool {
			return namesScratch(variable) || strings.Contains(variable, body.HomeDir)
		})...)
		if err := cmd.Run(); err != nil {
			return s.errorf("was not built: %v", said.Explain(err))
		}
	}
	if b.programIn != nil {
		if s.launch.command[0], err = b.programIn(output.Bytes()); err != nil {
			return s.errorf("was not built: %v", err)
		}
	}
	s.launch.anchorCommand() // the build may have made its script
	s.command, b.done = s.launch.command, true
	return nil
}
