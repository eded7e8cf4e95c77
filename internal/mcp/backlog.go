package mcp

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// maxBacklog bounds the memory for a server's own requests, such as pings, whose answers are yet to be written.
	maxBacklog = 16 << 20
	// requestOverhead is about what the SDK holds for each, so that a thousand small ones fit.
	requestOverhead = 16 << 10
	// backlogWait is how long a server may leave its answers unread once the backlog is full.
	backlogWait = 2 * time.Second
)

var errFlood = errors.New("it keeps sending requests of its own, such as pings, and does not read the answers")

// A backlog counts the server's requests that await an answer, since the SDK would take on any number of them.
type backlog struct {
	mu sync.Mutex
	// costs has the requests that the SDK has not begun to answer. A repeated id adds to its cost.
	costs      map[jsonrpc.ID]int64
	total      atomic.Int64
	overflowed atomic.Bool
}

// admit waits until there is room for a request.
func (b *backlog) admit(ctx context.Context, request *jsonrpc.Request) error {
	for began := time.Now(); b.total.Load() >= maxBacklog && ctx.Err() == nil; time.Sleep(time.Millisecond) {
		if time.Since(began) > backlogWait {
			b.overflowed.Store(true)
			return errFlood
		}
	}
	textID, _ := request.ID.Raw().(string)
	cost := int64(requestOverhead + len(textID) + len(request.Method) + len(request.Params))
	b.total.Add(cost)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.costs == nil {
		b.costs = map[jsonrpc.ID]int64{}
	}
	b.costs[request.ID] += cost
	return ctx.Err()
}

// answering returns a function that frees a request's room, for when its answer has been written.
func (b *backlog) answering(id jsonrpc.ID) (written func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	cost := b.costs[id]
	delete(b.costs, id)
	return func() { b.total.Add(-cost) }
}
