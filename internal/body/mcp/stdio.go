package mcp

import (
	"context"
	"os"
	"os/exec"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/supervisor/supervisor/internal/process"
)

// grace is how long a server has to end by itself once its stdin is closed.
const grace = 250 * time.Millisecond

// A child is a server's process.
type child struct {
	cmd    *exec.Cmd
	stderr process.Tail
	kill   context.CancelFunc
	ended  chan struct{}
}

func (s *Server) spawn(ctx context.Context, place scratch) (*child, sdk.Transport, error) {
	// Wait would close a StdoutPipe before a dying server's last answer was read.
	stdout, theirs, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer theirs.Close()
	ctx, kill := context.WithCancel(ctx)
	c := &child{cmd: process.Command(ctx, place.expandAll(s.command)...), kill: kill, ended: make(chan struct{})}
	c.cmd.Dir, c.cmd.Env = place.dir, append(process.MinimalEnv(), place.expandAll(s.variables())...)
	c.cmd.Stdout, c.cmd.Stderr = theirs, &c.stderr
	stdin, err := c.cmd.StdinPipe()
	if err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		kill()
		_ = stdout.Close()
		return nil, nil, err
	}
	go func() {
		_ = c.cmd.Wait() // ProcessState says how it ended
		_ = process.KillGroup(c.cmd)
		close(c.ended)
	}()
	return c, &sdk.IOTransport{Reader: stdout, Writer: stdin, MaxLineLength: maxMessageBytes}, nil
}

// stop returns once the process and its group are gone.
func (c *child) stop() {
	select {
	case <-c.ended:
	case <-time.After(grace):
	}
	c.kill()
	<-c.ended
}
