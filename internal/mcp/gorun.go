package mcp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/process"
)

// A goBuild stands in for `go run`, which needs its module's directory and would leave the server running there.
// The package is built there once, and the program is then started in each scratch directory.
type goBuild struct {
	command []string
	dir     string

	mu   sync.Mutex
	done bool
}

// goValueFlags are the flags of `go run` that take the next word.
var goValueFlags = strings.Fields(`C p asmflags buildmode compiler covermode coverpkg exec gccgoflags gcflags
	installsuffix ldflags mod modfile overlay pgo pkgdir tags toolexec`)

// splitGoRun divides `go run FLAGS PACKAGE ARGUMENTS` after the package. It returns no words to build for any other
// command, or for a package with a version, which runs anywhere.
func splitGoRun(command []string) (build, arguments []string) {
	if len(command) < 3 || strings.TrimSuffix(filepath.Base(command[0]), ".exe") != "go" || command[1] != "run" {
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

// planGoBuild puts the program in the place of a `go run` command.
func (s *Server) planGoBuild() error {
	build, arguments := splitGoRun(s.command)
	if build == nil {
		return nil
	}
	dir, err := filepath.Abs(s.config.Dir)
	if err != nil {
		return err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return fmt.Errorf("there is no place to build the server: %w", err)
	}
	// Go links nothing if the program from the last run is up to date.
	name := sha256.Sum256(fmt.Appendf(nil, "%q %q", dir, build))
	program := filepath.Join(cache, "supervisor", fmt.Sprintf("server-%x.exe", name[:8]))
	first := 0 // -C must stay the first flag
	if build[0] == "-C" {
		first = 2
	} else if strings.HasPrefix(build[0], "-C=") {
		first = 1
	}
	command := slices.Concat([]string{s.command[0], "build"}, build[:first], []string{"-o", program}, build[first:])
	s.goBuild = &goBuild{command: command, dir: dir}
	s.command = slices.Concat([]string{program}, arguments)
	return nil
}

// build compiles the server if that is still to do. It has no time limit, since a first build downloads modules.
func (s *Server) build(ctx context.Context) error {
	b := s.goBuild
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.done {
		return nil
	}
	var stderr process.Tail
	cmd := process.Command(ctx, b.command...)
	cmd.Dir, cmd.Stderr = b.dir, &stderr
	cmd.Env = append(cmd.Environ(), slices.DeleteFunc(s.variables(), func(variable string) bool {
		return namesScratch(variable) || strings.Contains(variable, body.HomeDir)
	})...)
	if err := cmd.Run(); err != nil {
		return s.errorf("was not built: %v", stderr.Explain(err))
	}
	b.done = true
	return nil
}
