package program

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/body/process"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
	"github.com/supervisor/supervisor/internal/redact"
)

// A program is a command that reaches a model. It inherits the user's environment, which holds its login.
type program struct {
	words   []string
	timeout time.Duration
}

func find(modelName string, words []string, timeout time.Duration) (program, error) {
	path, err := exec.LookPath(words[0])
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return program{}, fmt.Errorf("the model %q needs the program %s; install it, or pass --model builtin: %w",
			modelName, words[0], err)
	}
	return program{append([]string{path}, words[1:]...), timeout}, nil
}

type invocation struct {
	arguments, env []string
	dir, stdin     string
	// line gets each line of stdout as it is written. An error ends the program.
	line func([]byte) error
}

func (p program) run(ctx context.Context, in invocation) error {
	timedOut := fmt.Errorf("no answer within %s; raise --model-timeout", p.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, p.timeout, timedOut)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &lineWriter{line: in.line, stop: stop}, &process.Tail{}
	cmd := process.Command(ctx, slices.Concat(p.words, in.arguments)...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = in.dir, strings.NewReader(in.stdin), stdout, stderr
	cmd.Env = append(os.Environ(), in.env...)
	err := cmd.Run()
	_ = process.KillGroup(cmd)
	_, _ = stdout.Write([]byte("\n")) // a failure is the context's cause
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return stderr.Explain(err)
	}
	return nil
}

type lineWriter struct {
	line    func([]byte) error
	stop    context.CancelCauseFunc
	pending []byte
	err     error
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if w.err != nil {
			break
		}
		if w.pending = append(w.pending, piece...); len(w.pending) > chat.MaxReplyBytes {
			w.err = errors.New("a line of output is over the limit of 8 MiB")
		} else if line, whole := bytes.CutSuffix(w.pending, []byte("\n")); whole {
			w.err, w.pending = w.line(line), nil
		}
	}
	if w.err != nil {
		w.stop(w.err)
	}
	return len(p), w.err
}

// providerError wraps a failure as a redacted *model.ProviderError.
// If ctx has ended, it returns that cause instead, since the provider is not to blame.
func providerError(ctx context.Context, err error, kind model.Failure) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return &model.ProviderError{Err: errors.New(redact.Text(err.Error())), Kind: kind}
}
