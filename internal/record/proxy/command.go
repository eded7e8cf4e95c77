package proxy

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// lastWords is how long a silent pipe is read once the server has ended. A daemon that it started may hold it open.
const lastWords = time.Second

// A command is a server that speaks over stdio. Its stderr is ours.
type command struct {
	io.WriteCloser
	cmd    *exec.Cmd
	stdout *os.File
	ended  chan struct{}
}

func start(cmd *exec.Cmd) (_ *command, err error) {
	c := &command{cmd: cmd, ended: make(chan struct{})}
	// With the pipe of os/exec, Wait would drop a dying server's last answer.
	var theirs *os.File
	if c.stdout, theirs, err = os.Pipe(); err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.Stdout, cmd.Stderr = theirs, os.Stderr
	if c.WriteCloser, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = c.stdout.Close()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // ProcessState says how it ended
		close(c.ended)
		_ = c.stdout.SetReadDeadline(time.Now().Add(lastWords))
	}()
	return c, nil
}

func (c *command) Read(p []byte) (int, error) {
	select {
	case <-c.ended:
		_ = c.stdout.SetReadDeadline(time.Now().Add(lastWords))
	default:
	}
	return c.stdout.Read(p)
}

func (c *command) Signal(s os.Signal) { _ = c.cmd.Process.Signal(s) }

func (c *command) Wait() int {
	_ = c.stdout.Close()
	<-c.ended
	if status, ok := c.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalled + int(status.Signal())
	}
	return c.cmd.ProcessState.ExitCode()
}

// signalled plus a signal's number is the status that a shell reports for a program that the signal ended.
const signalled = 128
