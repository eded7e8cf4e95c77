package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/supervisor/supervisor/internal/body/process"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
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
	lines := bufio.NewReader(io.TeeReader(s.child.Stdout, &s.stdout))
	stdout := struct {
		io.Reader
		io.Closer
	}{&answerFilter{lines: lines, tap: &s.tap, last: &server.lastList}, s.child.Stdout}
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

// An answerFilter drops the answer that some servers give to a notification. Hosts pass over it, but the SDK would end
// the session. Any other answer with no id is an error that quotes it. It also shortens a list of tools that is known.
type answerFilter struct {
	lines *bufio.Reader
	tap   *tap
	last  *lastList
	rest  []byte
	err   error
	// inLine is set within a line that is too long to be such an answer.
	inLine bool
}

func (f *answerFilter) Read(p []byte) (int, error) {
	for len(f.rest) == 0 {
		if f.err != nil {
			return 0, f.err
		}
		wasInLine := f.inLine
		f.rest, f.err = f.lines.ReadSlice('\n')
		if f.inLine = errors.Is(f.err, bufio.ErrBufferFull); f.inLine {
			if f.err = nil; !wasInLine && f.tap.awaitsTools() {
				f.finishLine()
			}
		} else if !wasInLine && answersNoRequest(f.rest) {
			if !f.tap.notified.Swap(false) {
				f.err = fmt.Errorf("it sent an answer with no id: %s", bytes.TrimSpace(f.rest))
			}
			f.rest = nil
		}
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}

// finishLine reads the rest of a long line, and shortens it. One that is over the limit is left for the SDK to refuse.
func (f *answerFilter) finishLine() {
	line := slices.Clone(f.rest)
	for f.inLine && len(line) <= maxMessageBytes {
		f.rest, f.err = f.lines.ReadSlice('\n')
		if line, f.inLine = append(line, f.rest...), errors.Is(f.err, bufio.ErrBufferFull); f.inLine {
			f.err = nil
		}
	}
	f.rest = f.tap.shorten(line, f.last)
}

func answersNoRequest(line []byte) bool {
	message, _ := jsondoc.Parse(line) // the SDK reports a malformed one
	id := message.Get("id")
	return message.Get("jsonrpc").Exists() && !message.Get("method").Exists() &&
		(!id.Exists() || id.Kind() == jsondoc.Null)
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
	if !isStray(w.line) || !w.found && bytes.HasPrefix(w.line, []byte("{")) { // a message may have been cut short
		return ""
	}
	return string(bytes.TrimSpace(w.line))
}

func isStray(line []byte) bool {
	line = bytes.TrimSpace(line)
	opensMessage := bytes.HasPrefix(line, []byte("{")) || bytes.HasPrefix(line, []byte("[{"))
	return len(line) > 0 && (!opensMessage || !bytes.Contains(line, []byte(`"jsonrpc"`)))
}
