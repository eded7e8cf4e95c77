// Package proxy stands between a host and an MCP server, and writes the tool calls that pass as skills.
//
// [Run] relays the bytes. A watcher pairs requests with their answers, and a recorder groups the calls into skills.
//
// A skill ends at a pause, which may be ten times as long if the next call uses a value from one of its answers.
// It also ends when the tool list changes, at its size limit, and at a call that cannot be recorded. A call that
// breaks its schema and is refused is the host's mistake, and is kept as a denial of &tool.outside_contract.
//
// A server may offer other tools to a host that declares capabilities, while discover and replay declare none, and
// the proxy may add no message to the host's session. So it lists the tools in a second session.
//
// Each call is redacted and appended to its skill's journal before the host gets the answer, so a SIGKILL loses
// nothing. A recording is brought up to date from the journals apart from the session: when a skill ends, when the
// host is quiet, and when a command is about to read it ([Settle]).
package proxy

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/schemas"
)

// Options say what to record, and where.
type Options struct {
	Server *mcp.Hosted
	// Output is a file of skills, or a directory that gets one for each session.
	Output  string
	Profile schemas.Profile
	// Pause is the silence after which a call begins a new skill.
	Pause time.Duration
	// OneSession forbids a second session for listing the tools.
	OneSession bool
	Clock      clock.Clock
	Warn       func(message string)
}

// An upstream is the server, as a stream of lines each way.
type upstream interface {
	// Close says that the host has no more to say. Read ends once the server has.
	io.ReadWriteCloser
	Signal(os.Signal)
	// Wait stops reading, and returns the server's exit status.
	Wait() int
}

// Run relays a session until the server ends, and returns the server's exit status.
func Run(ctx context.Context, fromHost io.Reader, toHost io.Writer, o Options) (status int, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Catching SIGPIPE turns a closed stdout or stderr into an error, so that the last calls are still saved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)

	var server upstream
	if cmd := o.Server.Command(); cmd == nil {
		server = dial(ctx, o)
	} else if server, err = start(cmd); err != nil {
		return 0, fmt.Errorf("the MCP server did not start: %w", err)
	}
	go func() {
		for {
			select {
			case received := <-signals:
				server.Signal(received)
			case <-ctx.Done():
				return
			}
		}
	}()
	recorder := newRecorder(ctx, o)
	watcher := newWatcher(recorder)
	go func() {
		relay(server, fromHost, watcher.fromHost)
		_ = server.Close()
	}()
	relay(toHost, server, watcher.fromServer)
	status = server.Wait()
	watcher.end()
	recorder.finish()
	return status, nil
}

// maxLine is the longest line that is looked at. A longer one passes unseen.
const maxLine = 2 * body.MaxResultBytes

// relay copies bytes as they come, until either side fails. It shows each line to see before it passes on the line's
// end, so a request is known before its answer can be.
func relay(to io.Writer, from io.Reader, see func(line []byte)) {
	var line []byte
	chunk, tooLong := make([]byte, 64<<10), false
	for {
		n, readErr := from.Read(chunk)
		for part := range bytes.Lines(chunk[:n]) {
			if tooLong = tooLong || len(line)+len(part) > maxLine; !tooLong {
				line = append(line, part...)
			}
			if part[len(part)-1] == '\n' {
				if !tooLong {
					see(line)
				}
				line, tooLong = nil, false
			}
			if _, err := to.Write(part); err != nil {
				return
			}
		}
		if readErr != nil {
			if !tooLong {
				see(line)
			}
			return
		}
	}
}
