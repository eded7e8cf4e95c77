package limits

import (
	"io"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

func spin() {
	for !Reached() {
		runtime.Gosched()
	}
}

func TestEndlessWorkIsStoppedAndTheNextIsNot(t *testing.T) {
	err := backstop{time: time.Millisecond, memory: 1 << 40}.guard(func() {
		spin()
		if _, err := io.ReadAll(Reader{strings.NewReader("more")}); err != ErrReached {
			t.Errorf("reading on gave %v", err)
		}
		if Guard(func() {}) == nil {
			t.Error("work that began after the stop was taken for whole")
		}
	})
	if err == nil || !strings.Contains(err.Error(), "s of work") {
		t.Errorf("got %v", err)
	}
	if err := Guard(func() {}); err != nil || Reached() {
		t.Errorf("the next submission got %v", err)
	}
}

func TestAStopFailsTheGuardAroundIt(t *testing.T) {
	if Guard(func() { _ = backstop{memory: 1 << 40}.guard(spin) }) == nil {
		t.Error("work that was cut short was taken for whole")
	}
}

func TestMemoryThatIsKeptIsCapped(t *testing.T) {
	err := backstop{time: time.Minute, memory: 8 << 20}.guard(func() {
		kept := make([]byte, 64<<20)
		spin()
		runtime.KeepAlive(kept)
	})
	if err == nil || !strings.Contains(err.Error(), "8 MiB of memory") {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsReadRaisesTheCap(t *testing.T) {
	err := backstop{time: time.Minute, memory: 8 << 20, memoryPerByte: 1 << 20}.guard(func() {
		_, _ = io.ReadAll(Reader{strings.NewReader("four")})
		kept := make([]byte, 64<<20)
		spin()
		runtime.KeepAlive(kept)
	})
	if err == nil || !strings.Contains(err.Error(), "12 MiB of memory") {
		t.Errorf("got %v", err)
	}
}

func TestSlowSearchesAreStopped(t *testing.T) {
	text := strings.Repeat("a", 32<<20)
	for name, search := range map[string]func() bool{
		"one match":   func() bool { return Match(regexp.MustCompile(`[a-z]{0,999}!`), text+"!") },
		"all matches": func() bool { return TrySearch(`a*b|a`, text, true) },
	} {
		var finished bool
		if err := (backstop{memory: 1 << 40}).guard(func() { finished = search() }); err == nil || finished {
			t.Errorf("%s: %t, %v", name, finished, err)
		}
	}
	for _, pattern := range []string{``, `a`, `é*`, `\b`, `^`, `\Qa`, `(`} {
		if !TrySearch(pattern, strings.Repeat("aé ", shortText), true) {
			t.Errorf("%q was given up", pattern)
		}
	}
}

func TestWaitingIsNotWork(t *testing.T) {
	wait := func() { time.Sleep(400 * time.Millisecond) }
	if err := (backstop{time: 200 * time.Millisecond, memory: 1 << 40}).guard(wait); err != nil {
		t.Error(err)
	}
}
