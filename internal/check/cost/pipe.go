package cost

import (
	"bytes"
	"io"
	"sync"
)

// A pipe is an input whose size is known only once it has been read.
type pipe struct {
	allowance *Allowance

	mu     sync.Mutex
	source io.Reader
	ahead  bytes.Buffer
	err    error
}

// Pipe returns a reader of source whose bytes add to the size of the submission. Before a charge is refused, the rest
// of source is read as far as that helps, so that a pipe is judged like a file, however fast it is read.
// The source must stay open for as long as there may be charges.
func (a *Allowance) Pipe(source io.Reader) io.Reader {
	if a == nil {
		return source
	}
	p := &pipe{allowance: a, source: source}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.pipes = append(a.pipes, p)
	return p
}

// readOnTo reports whether the pipes hold enough to raise the limit to steps.
func (a *Allowance) readOnTo(steps int64) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, p := range a.pipes {
		for more := true; more && a.Limit() < steps; {
			more = p.readAhead()
		}
	}
	return a.Limit() >= steps
}

func (p *pipe) readAhead() (more bool) {
	const chunk = 64 << 10
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.err == nil {
		var n int64
		n, p.err = io.CopyN(&p.ahead, p.source, chunk)
		p.allowance.Grow(n)
	}
	return p.err == nil
}

func (p *pipe) Read(into []byte) (n int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ahead.Len() > 0 {
		return p.ahead.Read(into)
	}
	if p.err == nil {
		n, p.err = p.source.Read(into)
		p.allowance.Grow(int64(n))
	}
	return n, p.err
}
