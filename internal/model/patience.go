package model

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// The waits of [Outwait] double from the first to the longest, which makes three minutes in all.
// A provider that names its own waits may ask for more, up to the patience.
const (
	retries     = 7
	firstWait   = 2 * time.Second
	longestWait = time.Minute
	patience    = 10 * time.Minute
)

// Outwait makes a call, and makes it again while it meets a transient outage. It asks mayWait before each wait.
func Outwait(
	ctx context.Context, call func() ([]byte, error), mayWait func(outage *ProviderError, wait time.Duration) bool,
) ([]byte, error) {
	var waited time.Duration
	for retry := 0; ; retry++ {
		reply, err := call()
		outage, ok := errors.AsType[*ProviderError](err)
		if !ok || outage.Kind != Outage || !outage.Transient || retry == retries {
			return reply, err
		}
		wait := min(firstWait<<retry, longestWait)
		if outage.RetryAfter != nil {
			wait = *outage.RetryAfter
		}
		if wait > patience-waited {
			return reply, fmt.Errorf("%w (it asks for a wait of %s)", err, wait)
		}
		if !mayWait(outage, wait) {
			return reply, err
		}
		select {
		case <-time.After(wait):
			waited += wait
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
