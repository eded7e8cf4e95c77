package mcp

import (
	"errors"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func TestOnlyRequestsWhoseAnswersAreUnreadFillTheBacklog(t *testing.T) {
	const fit = maxBacklog / requestOverhead
	var b backlog
	for n := range 5 * fit {
		id, _ := jsonrpc.MakeID(float64(n))
		err := b.admit(t.Context(), &jsonrpc.Request{ID: id, Method: "ping"})
		if isOver := n == 4*fit; isOver != errors.Is(err, errFlood) {
			t.Fatalf("ping %d: got %v", n, err)
		} else if isOver {
			return
		}
		if written := b.answering(id); n < 3*fit {
			written()
		}
	}
}
