package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// lastWords is how long the output of a program that has ended is read for.
// A daemon that it started may hold the pipes.
const lastWords = time.Second

// A Child is a running program that is spoken to over its stdin and stdout.
type Child struct {
	Stdin io.WriteCloser
	// Stdout may be closed at any time. What the program writes after that is dropped, and does it no harm.
	Stdout io.ReadCloser

	cmd                  *exec.Cmd
	stderr               Tail
	ended                chan struct{}
	outClosed, errClosed chan struct{}
	terminated           atomic.Bool
	stop                 sync.Once
	closePipes           func()
}

// Start runs a program in a process group of its own. The caller must stop it.
func Start(words []string, dir string, env []string) (*Child, error) {
	c := &Child{cmd: exec.Command(words[0], words[1:]...), ended: make(chan struct{})}
	c.cmd.Dir, c.cmd.Env = dir, env
	isolate(c.cmd)
	// The pipes are made here. With those of os/exec, Wait would drop a dying program's last answer,
	// and would wait for its children.
	stdout, theirStdout, outErr := os.Pipe()
	stderr, theirStderr, errErr := os.Pipe()
	defer theirStdout.Close()
	defer theirStderr.Close()
	c.cmd.Stdout, c.cmd.Stderr = theirStdout, theirStderr
	c.closePipes = func() { _, _ = stdout.Close(), stderr.Close() }
	var err error
	c.Stdin, err = c.cmd.StdinPipe()
	if err = errors.Join(err, outErr, errErr); err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		c.closePipes()
		return nil, err
	}
	reader, writer := io.Pipe()
	c.Stdout, c.outClosed, c.errClosed = reader, make(chan struct{}), make(chan struct{})
	go func() {
		_, _ = io.Copy(writer, stdout)
		_ = writer.Close()
		_, _ = io.Copy(io.Discard, stdout)
		close(c.outClosed)
	}()
	go func() {
		_, _ = io.Copy(&c.stderr, stderr)
		close(c.errClosed)
	}()
	go func() {
		_ = c.cmd.Wait() // ProcessState says how it ended
		if c.terminated.Load() {
			<-c.outClosed // a launcher such as npx may go at once, while the program that it started still saves
		}
		_ = KillGroup(c.cmd)
		time.AfterFunc(lastWords, c.closePipes)
		close(c.ended)
	}()
	return c, nil
}

// Patience is how long a program has to end once its stdin is closed, and then once it is sent SIGTERM.
type Patience struct{ AfterEOF, AfterSignal time.Duration }

// Stop closes the program's stdin, then sends SIGTERM, then kills it. It returns as soon as the program and its group
// are gone, and reports whether a signal was needed. It may be called repeatedly and concurrently.
func (c *Child) Stop(patience Patience) (signalled bool) {
	c.stop.Do(func() {
		_, _ = c.Stdin.Close(), c.Stdout.Close()
		if c.endsWithin(patience.AfterEOF) {
			return
		}
		c.terminated.Store(true)
		if _ = terminateGroup(c.cmd); !c.endsWithin(patience.AfterSignal) {
			_ = KillGroup(c.cmd)
			c.closePipes()
			<-c.ended
		}
	})
	return c.terminated.Load()
}

func (c *Child) endsWithin(limit time.Duration) bool {
	select {
	case <-c.ended:
		return true
	case <-time.After(limit):
		return false
	}
}

// Explain adds the program's exit status and the end of its stderr to an error. Call it after Stop.
func (c *Child) Explain(err error) error {
	<-c.errClosed
	if state := c.cmd.ProcessState; state != nil && !state.Success() && !c.terminated.Load() {
		err = fmt.Errorf("%w; it ended with %v", err, state)
	}
	return c.stderr.Explain(err)
}

// Kill ends the program and its group at once, so that it saves nothing. Stop must still be called.
func (c *Child) Kill() {
	_ = KillGroup(c.cmd)
	c.endsWithin(lastWords)
}
