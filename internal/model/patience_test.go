package model_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/supervisor/supervisor/internal/model"
)

func TestHowLongAnOutageIsWaitedFor(t *testing.T) {
	down := errors.New("down")
	for name, test := range map[string]struct {
		failure              model.ProviderError
		lasts, limit, waited time.Duration
	}{
		"ten seconds":   {model.ProviderError{Transient: true}, 10 * time.Second, time.Hour, 14 * time.Second},
		"for good":      {model.ProviderError{Transient: true}, time.Hour, time.Hour, 182 * time.Second},
		"interrupted":   {model.ProviderError{Transient: true}, time.Hour, 5 * time.Second, 5 * time.Second},
		"not transient": {model.ProviderError{}, time.Hour, time.Hour, 0},
		"final":         {model.ProviderError{Transient: true, Kind: model.Final}, time.Hour, time.Hour, 0},
		"as it asks": {
			model.ProviderError{Transient: true, RetryAfter: new(4 * time.Minute)}, time.Hour, time.Hour, 8 * time.Minute,
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), test.limit)
			defer cancel()
			start := time.Now()
			test.failure.Err = down
			_, err := model.Outwait(ctx, func() ([]byte, error) {
				if time.Since(start) < test.lasts {
					return nil, &test.failure
				}
				return nil, nil
			}, func(*model.ProviderError, time.Duration) bool { return true })
			if waited := time.Since(start); waited != test.waited || (err == nil) != (waited >= test.lasts) {
				t.Errorf("%s: %v after %s, want %s", name, err, waited, test.waited)
			}
		})
	}
}
