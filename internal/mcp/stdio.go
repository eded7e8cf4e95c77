package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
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
	if modules := server.launch.modules; modules != "" {
		// Several servers share the link, and the first makes it.
		if err := os.Symlink(modules, s.scratch.modules()); err != nil && !errors.Is(err, os.ErrExist) {
			return nil, err
		}
	}
	env := slices.Concat(process.MinimalEnv(), launcherEnv(), s.scratch.env(), s.expand.each(server.variables()))
	if s.child, err = process.Start(s.expand.each(server.command), dir, env); err != nil {
		return nil, err
	}
	lines := bufio.NewReader(s.child.Stdout)
	stdout := struct {
		io.Reader
		io.Closer
	}{&answerFilter{lines: lines, tap: &s.tap, last: &server.lastList, log: &s.stdout}, s.child.Stdout}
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

// An answerFilter drops what hosts pass over, but the SDK would end the session for: a line that is no message, and the
// answer that some servers give to a notification. Any other answer with no id is an error that quotes it. It also
// shortens a list of tools that is known.
type answerFilter struct {
	lines *bufio.Reader
	tap   *tap
	last  *lastList
	log   *stdoutLog
	rest  []byte
	err   error
}

func (f *answerFilter) Read(p []byte) (int, error) {
	for len(f.rest) == 0 {
		if errors.Is(f.err, io.EOF) {
			f.log.ended.Store(true)
		}
		if f.err != nil {
			return 0, f.err
		}
		f.rest = f.next()
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}

// next reads a line, and returns what the SDK is to see of it.
func (f *answerFilter) next() (line []byte) {
	for f.err = bufio.ErrBufferFull; errors.Is(f.err, bufio.ErrBufferFull); {
		var part []byte
		part, f.err = f.lines.ReadSlice('\n')
		if line = append(line, part...); len(line) > maxMessageBytes {
			f.err = errTooLarge
			return nil
		}
	}
	text := bytes.TrimSpace(line)
	opensMessage := bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(text, []byte("[{"))
	isLong := len(line) > f.lines.Size()
	var message jsondoc.Value
	if opensMessage && !isLong {
		message, _ = jsondoc.Parse(text) // the SDK reports a malformed one
	}
	switch id := message.Get("id"); {
	case len(text) == 0, opensMessage && f.err != nil: // a message may have been cut short
	case !opensMessage, !bytes.Contains(text, []byte(`"jsonrpc"`)),
		message.Kind() == jsondoc.Object && !message.Get("jsonrpc").Exists():
		if f.log.add(text) > maxMessageBytes {
			f.err = errors.New("it keeps writing lines that are no messages")
		}
		return nil
	case isLong && f.tap.awaitsTools():
		return f.tap.shorten(line, f.last)
	case message.Kind() == jsondoc.Object && !message.Get("method").Exists() &&
		(!id.Exists() || id.Kind() == jsondoc.Null):
		if !f.tap.notified.Swap(false) {
			f.err = fmt.Errorf("it sent an answer with no id: %s", text)
		}
		return nil
	}
	return line
}

// A stdoutLog holds what a server's stdout showed beside its messages.
type stdoutLog struct {
	ended atomic.Bool

	mu sync.Mutex
	// first is the first stray line since the last take, and size counts the bytes of them all.
	first string
	size  int
}

func (l *stdoutLog) add(line []byte) (size int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size == 0 {
		l.first = string(line)
	}
	l.size += len(line)
	return l.size
}

func (l *stdoutLog) take() (first string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first, l.first, l.size = l.first, "", 0
	return first
}
