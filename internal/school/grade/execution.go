package grade

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/body/sandbox"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/redact"
)

// A TestRun is one run of the user's command.
type TestRun struct {
	ExitCode int  `json:"exit_code"`
	TimedOut bool `json:"timed_out,omitempty"`
	// Truncated output is not counted, since its summary is lost.
	Truncated bool   `json:"truncated,omitempty"`
	Count     *Count `json:"count,omitempty"`
	// Output is the last lines of a run that failed.
	Output []string `json:"output,omitempty"`
}

const (
	shownLines = 12
	// toolTimeout bounds what is not the user's command: a parser, or a look at the sandbox.
	toolTimeout = time.Minute
	// notFound is a shell's exit code for a program that does not exist.
	notFound = 127
)

func (j Job) sandboxed(
	ctx context.Context, scratch *os.Root, script string, timeout time.Duration,
) (sandbox.Result, error) {
	return sandbox.Run(ctx, sandbox.Command{
		Script: script, Scratch: scratch.Name(), ReadOnly: j.Mounts, Env: j.Env, Timeout: timeout,
	})
}

// checkSandbox checks that the sandbox starts and has the test program,
// so that a fault of the set-up is not scored as a fault of the patch.
func (j Job) checkSandbox(ctx context.Context) error {
	if err := sandbox.Check(ctx); err != nil {
		return err
	}
	program, _, _ := strings.Cut(strings.TrimSpace(j.Test), " ")
	if program == "" || strings.ContainsAny(program, "=$'\"\\`(){};&|<>*?!#~\t\n") ||
		strings.Contains(program, "/") && (!path.IsAbs(program) || strings.HasPrefix(program, sandbox.Workdir)) {
		program = "true" // only the shell can tell, or the patch may bring it
	}
	return inScratch(func(scratch *os.Root) error {
		result, err := j.sandboxed(ctx, scratch, fmt.Sprintf("command -v -- %s || exit %d", program, notFound), toolTimeout)
		switch {
		case err != nil || result.ExitCode == 0:
			return err
		case result.ExitCode == notFound:
			return fmt.Errorf("the sandbox has no program %s; bring its directory in with --mount DIR, "+
				"and name it in --env PATH=…", program)
		}
		return fmt.Errorf("the sandbox cannot start with these mounts and variables: %s", strings.TrimSpace(result.Stderr))
	})
}

// runTests applies the changes to a fresh copy of the repository, and runs the tests there.
func (j Job) runTests(ctx context.Context, r repo, changes []change) (run *TestRun, err error) {
	err = inScratch(func(scratch *os.Root) error {
		if err := r.copyTo(scratch); err != nil {
			return fmt.Errorf("copying %s: %w", j.Repo, err)
		}
		for _, c := range changes {
			if err := c.writeTo(scratch); err != nil {
				return err
			}
		}
		result, err := j.sandboxed(ctx, scratch, j.Test, j.Timeout)
		run = newTestRun(result)
		return err
	})
	return run, err
}

func newTestRun(result sandbox.Result) *TestRun {
	run := &TestRun{ExitCode: result.ExitCode, TimedOut: result.TimedOut, Truncated: result.Truncated}
	output := result.Stdout + "\n" + result.Stderr
	if !run.Truncated && !run.TimedOut {
		run.Count = countTests(output)
	}
	if run.failures() > 0 {
		lines := strings.FieldsFunc(redact.Text(output), func(r rune) bool { return r == '\n' })
		for _, line := range lines[max(len(lines)-shownLines, 0):] {
			run.Output = append(run.Output, scrub.Message(line))
		}
	}
	return run
}

// failures returns the number of failures. It is at least 1 for a run with a non-zero exit code, whatever it printed.
func (r *TestRun) failures() (n int) {
	if r == nil {
		return 0
	}
	if r.Count != nil {
		n = r.Count.Failed + r.Count.Errors
	}
	if r.ExitCode != 0 {
		return max(n, 1)
	}
	return n
}

// passRate returns the percentage of tests that pass after the patch.
// A test that ran before the patch and no longer runs counts as failed.
func passRate(before, after *TestRun) (rate float64, remark string) {
	expected := 0
	if before.Count != nil {
		expected = before.Count.Passed + before.Count.Failed
	}
	switch {
	case after.TimedOut:
		return 0, "the tests ran out of time"
	case after.Count == nil && after.ExitCode != 0:
		return 0, ""
	case after.Count == nil && expected > 0:
		return 0, "the tests gave a count before the patch and none after it, so they are not known to have run"
	case after.Count == nil:
		return 100, ""
	}
	ran := after.Count.Passed + after.failures()
	if ran < expected {
		remark = fmt.Sprintf("%d of the %d tests that ran before the patch no longer run, and count as failed",
			expected-ran, expected)
	} else if ran == 0 {
		return 0, "no test ran"
	}
	return percent(float64(after.Count.Passed) / float64(max(ran, expected))), remark
}
