package compare

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/body"
)

// A busyServer takes a while to say how long it took.
type busyServer struct{ body.Session }

func (busyServer) Close() error { return nil }

func (busyServer) Call(context.Context, string, json.RawMessage) (body.Result, error) {
	time.Sleep(40 * time.Millisecond)
	return body.Result{Observation: result(`{"total_time_ms": 30}`).Raw()}, nil
}

func TestADurationFromABusyMachinePassesOnAQuickOne(t *testing.T) {
	calls := recorded(`{}`, `{"total_time_ms": 35}`)
	calls[0].Outcome = ""
	second, err := Learn(t.Context(), func(context.Context) (body.Session, error) { return busyServer{}, nil }, calls, 1)
	if err != nil || second.StoppedAt != nil {
		t.Fatal(second, err)
	}
	quick := Call{Result: result(`{"total_time_ms": 1}`), At: time.Now(), Took: 2 * time.Millisecond}
	if found := New(calls, Rules{SecondRun: second}).Compare(0, quick, false).Differences; len(found) > 0 {
		t.Error(found)
	}
}
