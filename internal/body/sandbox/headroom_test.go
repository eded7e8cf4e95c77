package sandbox

import (
	"context"
	"runtime"
	"strings"
	"testing"
)

func TestGuardStopsInTheReserve(t *testing.T) {
	ctx, stop := context.WithCancelCause(t.Context())
	free := int64(4000 << 20)
	guard(ctx, stop, supply{"memory", func() (int64, int64) { free -= 600 << 20; return free, 64 << 30 }, 1 << 30})
	<-ctx.Done()
	if got := context.Cause(ctx).Error(); !strings.Contains(got, "only 1000 MiB of memory left") {
		t.Error(got)
	}
}

func TestSuppliesAreMeasured(t *testing.T) {
	all := supplies(t.TempDir())
	if runtime.GOOS == "linux" && len(all) != 2 {
		t.Fatalf("%d supplies are watched", len(all))
	}
	for _, s := range all {
		if free, total := s.gauge(); free <= 0 || free > total {
			t.Errorf("%s: %d of %d bytes are free", s.name, free, total)
		}
	}
}
