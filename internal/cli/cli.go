// Package cli turns flags into calls and errors into exit codes. It has a file for each
// command, and is a package of its own so that the golden tests can run it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/version"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/verify"
)

// The exit codes, besides 0.
const (
	exitUnverifiable = 1
	exitUsage        = 2 // also a file that cannot be opened or written
	exitFailed       = 3
	exitClosedPipe   = 128 + 13 // as a shell reports SIGPIPE
)

// An exit is an error that only sets the exit code. The command has already printed its message.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// exitFor returns the exit for a status, or nil if the status is verified.
func exitFor(status verify.Status) error {
	if status == verify.Verified {
		return nil
	}
	return exit(status.ExitCode())
}

func commands() []*cli.Command {
	return []*cli.Command{
		testCommand(),
		recordCommand(),
		verifyCommand(),
		reportCommand(),
		hashCommand(),
		coverageCommand(),
		rankCommand(),
		compileCommand(),
		packCommand(),
		redactCommand(),
		signCommand(),
		teachCommand(),
		stageCommand(),
		runCommand(),
		mergeCommand(),
		repairCommand(),
		schoolCommand(),
		gradeCommand(),
		discoverCommand(),
		replayCommand(),
	}
}

// Main runs the program and returns its exit code.
func Main(args []string) int {
	root := &cli.Command{
		Name:                  "supervisor",
		Usage:                 "test MCP servers and check agents' traces, with evidence that anyone can verify offline",
		Version:               version.Number,
		Description:           overview,
		Commands:              commands(),
		EnableShellCompletion: true,
		ExitErrHandler:        func(context.Context, *cli.Command, error) {},
	}
	cli.FlagStringer = flagLine
	prepare(root)
	return exitCode(root.Run(context.Background(), spellOut(root, args)))
}

func exitCode(err error) int {
	var (
		quiet    exit
		refusal  *finding.Error
		badInput *docfile.Error
	)
	switch {
	case err == nil:
		return 0
	case errors.As(err, &quiet):
		return int(quiet)
	case errors.Is(err, syscall.EPIPE):
		return exitClosedPipe
	case errors.As(err, &refusal) && refusal.Unwrap() == nil: // a wrapped error is reported as itself, below
		for _, f := range refusal.Findings {
			warnf("%s", f)
		}
		if refusal.Findings[0].Code == finding.Unreadable {
			return exitUsage
		}
		return exitUnverifiable
	case errors.As(err, &badInput):
		warnf("%s", finding.FromError(badInput.File, err))
		return exitUnverifiable
	}
	prefix := "supervisor: "
	for line := range strings.SplitSeq(err.Error(), "\n") {
		terminal.Linef(os.Stderr, "%s%s", prefix, line)
		prefix = "  "
	}
	if errors.As(err, new(*mcp.Drift)) {
		return exitFailed
	}
	return exitUsage
}

func warnf(format string, args ...any) { terminal.Linef(os.Stderr, "supervisor: "+format, args...) }
