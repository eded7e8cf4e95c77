package limits

import (
	"fmt"
	"io"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// A backstop is the time and memory that a submission may take: a base, and more for each byte that is read.
type backstop struct {
	time, timePerByte     time.Duration
	memory, memoryPerByte int64
}

var standard = backstop{time: 10 * time.Second, timePerByte: time.Microsecond, memory: 1 << 30, memoryPerByte: 8}

// Time and memory are measured for the whole process, and so this state is the process's too.
var (
	// bytesRead counts what has passed through any [Reader].
	bytesRead atomic.Int64
	// stopping counts the guards that have reached their backstop, and whose work has not yet returned.
	stopping atomic.Int32

	// mu makes one step of raising stopping and setting a new lastStop.
	mu       sync.Mutex
	lastStop *Error
)

// Guard runs the work on one submission under the deadline and the memory cap. If it returns an [Error], the work was
// cut short: throw away all that it made, and refuse the submission with that error.
//
// Guard one submission after another. Guards may nest or overlap, but then reaching one stops and fails them all.
// Only time in which the process computes is counted, so neither a slow pipe nor a busy machine uses it up.
func Guard(work func()) error { return standard.guard(work) }

func (b backstop) guard(work func()) error {
	earlier, overlaps := stops()
	start, done := measure(), make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		if stop := b.watch(start, done); stop != "" {
			mu.Lock()
			lastStop = &stop
			stopping.Add(1)
			mu.Unlock()
			<-done
			stopping.Add(-1)
		}
	})
	func() {
		defer watcher.Wait()
		defer close(done)
		work()
	}()
	if last, _ := stops(); overlaps || last != earlier {
		runtime.GC() // so that the next submission does not start from this one's garbage
		return *last
	}
	return nil
}

func stops() (last *Error, isStopping bool) {
	mu.Lock()
	defer mu.Unlock()
	return lastStop, Reached()
}

// Reached reports whether work under a [Guard] should give up, with whatever result is quickest.
func Reached() bool { return stopping.Load() > 0 }

// ErrReached is the error of whatever gives up because of [Reached]. The guard's own error replaces it.
const ErrReached = Error("the submission is over its limit of time or memory")

// Err returns [ErrReached] if a result that has just been made may have been cut short, and otherwise nil.
func Err() error {
	if Reached() {
		return ErrReached
	}
	return nil
}

// A usage is what the process has used up to a moment.
type usage struct {
	at         time.Time
	cpu        time.Duration
	heap, read int64
}

func measure() usage {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	return usage{time.Now(), cpuTime(), int64(heap[0].Value.Uint64()), bytesRead.Load()}
}

// watch returns the limit that was reached, or "" if the work was done first.
func (b backstop) watch(start usage, done <-chan struct{}) Error {
	ticker := time.NewTicker(20 * time.Millisecond)
	defer ticker.Stop()
	var busy time.Duration
	for last := start; ; {
		select {
		case <-done:
			return ""
		case <-ticker.C:
		}
		now := measure()
		busy, last = busy+min(now.at.Sub(last.at), now.cpu-last.cpu), now
		read := now.read - start.read
		if allowed := b.time + b.timePerByte*time.Duration(read); busy > allowed {
			return Error(fmt.Sprintf("the submission is over the limit of %.0f s of work for its size", allowed.Seconds()))
		}
		if allowed := b.memory + b.memoryPerByte*read; now.heap-start.heap > allowed {
			if runtime.GC(); measure().heap-start.heap > allowed*3/4 { // any nearer, and it would do little but collect
				return Error(fmt.Sprintf("the submission is over the limit of %d MiB of memory for its size", allowed>>20))
			}
		}
	}
}

// A Reader reads a part of a submission. Its bytes raise the deadline and the memory cap, and it fails once either is
// reached.
type Reader struct{ Source io.Reader }

func (r Reader) Read(into []byte) (int, error) {
	if Reached() {
		return 0, ErrReached
	}
	n, err := r.Source.Read(into)
	bytesRead.Add(int64(n))
	return n, err
}
