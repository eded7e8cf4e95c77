package mcp

import (
	"bytes"
	"io"
	"slices"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/supervisor/supervisor/internal/body/process"
)

var (
	// usualPatience is how long a server normally gets to save its state and exit.
	usualPatience = process.Patience{AfterEOF: 2 * time.Second, AfterSignal: 5 * time.Second}
	// shortPatience is the shorter wait for a server that is known not to exit when stdin closes, and whose state is
	// thrown away.
	shortPatience = process.Patience{AfterEOF: 20 * time.Millisecond, AfterSignal: time.Second}
)

func (s *Session) spawn() (_ sdk.Transport, err error) {
	server, dir := s.server, s.server.config.Dir
	if server.hasScratch() {
		dir = s.scratch.dir
	}
	env := slices.Concat(process.MinimalEnv(), launcherEnv(), s.scratch.env(), s.expand.each(server.variables()))
	if s.child, err = process.Start(s.expand.each(server.command), dir, env); err != nil {
		return nil, err
	}
	stdout := struct {
		io.Reader
		io.Closer
	}{io.TeeReader(s.child.Stdout, &s.stdout), s.child.Stdout}
	return &sdk.IOTransport{Reader: stdout, Writer: s.child.Stdin, MaxLineLength: maxMessageBytes}, nil
}

func (s *Session) stopChild() {
	patience := usualPatience
	if s.server.ignoresEOF.Load() && s.server.KnownState() != nil {
		patience = shortPatience
	}
	if s.child.Stop(patience) && !s.busy.Load() {
		s.server.ignoresEOF.Store(true)
	}
}

// A strayLineFinder keeps the first line of a server's stdout that is not an MCP message, since the SDK's error does
// not show that line.
type strayLineFinder struct {
	mu    sync.Mutex
	line  []byte
	found bool
}

func (w *strayLineFinder) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for part := range bytes.Lines(p) {
		if w.found {
			break
		}
		if w.line = append(w.line, part...); bytes.HasSuffix(part, []byte("\n")) {
			if w.found = isStray(w.line); !w.found {
				w.line = w.line[:0]
			}
		}
	}
	return len(p), nil
}

func (w *strayLineFinder) stray() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !isStray(w.line) {
		return ""
	}
	return string(bytes.TrimSpace(w.line))
}

func isStray(line []byte) bool {
	line = bytes.TrimSpace(line)
	opensMessage := bytes.HasPrefix(line, []byte("{")) || bytes.HasPrefix(line, []byte("[{"))
	return len(line) > 0 && (!opensMessage || !bytes.Contains(line, []byte(`"jsonrpc"`)))
}
