package sandbox

import (
	"context"
	"fmt"
	"time"
)

// A supply is memory or disk. Its gauge returns the bytes that are free and the total, or zeros if it cannot tell.
type supply struct {
	name  string
	gauge func() (free, total int64)
	// reserve is what is kept for the rest of the machine, up to a tenth of the total.
	reserve int64
}

// guard calls stop if a supply falls into its reserve before ctx ends. It watches the machine and
// not the command, since without control groups nothing adds up a command's processes and files.
func guard(ctx context.Context, stop context.CancelCauseFunc, s supply) {
	const interval = 20 * time.Millisecond
	atStart, total := s.gauge()
	// On a machine that was short already, a command may still take half of what is left.
	floor := min(s.reserve, total/10, atStart/2)
	go func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			if free, total := s.gauge(); total > 0 && free < floor {
				stop(fmt.Errorf("the sandbox was stopped, because this machine had only %d MiB of %s left", free>>20, s.name))
				return
			}
		}
	}()
}
