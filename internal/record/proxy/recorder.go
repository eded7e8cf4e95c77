package proxy

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// saveWait is how long an answer is held for its call to be saved, so that a kill cannot lose a call that the host
	// has seen. Once a save is later than this, or fails, nothing is held until one is on time again.
	saveWait = 500 * time.Millisecond
	// finishWait is how long saving may go on after the server has ended.
	finishWait = 10 * time.Second
	// These bound the calls that wait in memory while they cannot be saved.
	maxUnsavedCalls = 500
	maxUnsavedBytes = 128 << 20
)

// A recorder saves calls in a goroutine of its own. No method but finish waits longer than saveWait.
type recorder struct {
	Options
	// listPlainly starts the second session, at most once.
	listPlainly func()
	wake        chan struct{}
	struggling  atomic.Bool
	listing     sync.WaitGroup

	mu    sync.Mutex
	inbox []exchange
	// inboxBytes and dropped count what the inbox holds, and the calls that it had no room for.
	inboxBytes, dropped int
	plain               plainListing
	// saved is closed once all that was added before it was made has been dealt with.
	saved chan struct{}

	// The rest belongs to the goroutine.
	contracts contracts
	store     *store
	// open are the calls whose skills may still change.
	open        []*call
	count       int
	lastFailure string
}

func newRecorder(ctx context.Context, o Options) *recorder {
	r := &recorder{Options: o, wake: make(chan struct{}, 1), saved: make(chan struct{}), store: newStore(o.Output)}
	r.contracts.server = o.Server
	r.listPlainly = sync.OnceFunc(func() {
		if o.OneSession {
			return
		}
		r.update(func() { r.plain.awaited = true })
		r.listing.Go(func() {
			listing, err := o.Server.PlainListing(ctx)
			r.update(func() { r.plain = plainListing{listing: listing, err: err} })
		})
	})
	go func() {
		for {
			select {
			case <-r.wake:
				r.work()
			case <-ctx.Done():
				return
			}
		}
	}()
	return r
}

// update makes a change and wakes the goroutine. The channel is closed once that has dealt with the change.
func (r *recorder) update(change func()) <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	select {
	case r.wake <- struct{}{}:
	default:
	}
	return r.saved
}

func (r *recorder) add(e exchange) {
	r.update(func() {
		if r.inboxBytes += len(e.arguments) + len(e.answer); r.inboxBytes > maxUnsavedBytes {
			r.dropped++
		} else {
			r.inbox = append(r.inbox, e)
		}
	})
}

func (r *recorder) awaitSave() {
	if r.struggling.Load() {
		return
	}
	select {
	case <-r.update(func() {}):
	case <-time.After(saveWait):
		r.struggling.Store(true)
	}
}

func (r *recorder) finish() {
	done := make(chan struct{})
	go func() {
		r.listing.Wait()
		<-r.update(func() {})
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(finishWait):
		r.warnf("the last calls were not recorded: saving them took over %v", finishWait)
	}
}

func (r *recorder) warnf(format string, args ...any) {
	r.Warn(r.Server.Message(fmt.Sprintf(format, args...)))
}

func (r *recorder) work() {
	r.mu.Lock()
	inbox, dropped, plain, saved := r.inbox, r.dropped, r.plain, r.saved
	r.inbox, r.inboxBytes, r.dropped, r.saved = nil, 0, 0, make(chan struct{})
	r.mu.Unlock()
	defer close(saved)
	defer func() {
		if fault := recover(); fault != nil { // even a bug here must not end the user's session
			r.warnf("some calls were not recorded: %v", fault)
			r.forget()
		}
	}()
	changed := plain != r.contracts.plain
	if changed && plain.err != nil {
		r.warnf("a second session could not list the tools, so only the host's list is used: %v", plain.err)
	}
	r.contracts.plain = plain
	if dropped > 0 {
		inbox = append(inbox, exchange{lost: fmt.Sprintf("saving fell behind by %d calls", dropped)})
	}
	for _, e := range inbox {
		r.count++
		r.open = append(r.open, r.read(e, r.count))
	}
	if len(r.open) > 0 && (changed || len(inbox) > 0 || r.lastFailure != "") {
		began := time.Now()
		r.save()
		r.struggling.Store(r.lastFailure != "" || time.Since(began) > saveWait)
	}
}

// save writes the skills of the open calls in the place of those it wrote for them before.
func (r *recorder) save() {
	groups := split(r.placeAll(), r.Pause)
	var packs, lines [][]byte
	var last group
	for _, g := range groups {
		if line := r.sealOrReport(g); line != nil {
			packs, lines, last = append(packs, g[0].terms.InvariantPack), append(lines, line), g
		}
	}
	if err := r.store.replace(packs, lines); err != nil {
		r.saveFailed(err)
		return
	}
	if r.lastFailure != "" {
		r.warnf("recording to %s works again", r.Output)
		r.lastFailure = ""
	}
	if r.contracts.plain.awaited {
		return
	}
	// Only the last group can still grow.
	if len(groups) == 0 {
		r.forget()
		return
	}
	growing := groups[len(groups)-1]
	r.open = slices.Clone(r.open[slices.Index(r.open, growing[0].call):])
	if last != nil && last[0].call == growing[0].call {
		r.store.settle(len(lines) - 1)
	} else {
		r.store.settle(len(lines))
	}
}

func (r *recorder) saveFailed(err error) {
	if r.lastFailure == "" {
		r.warnf("cannot record to %s, and the session goes on without: %v", r.Output, err)
	}
	r.lastFailure = err.Error()
	size := 0
	for _, c := range r.open {
		size += c.size()
	}
	if len(r.open) > maxUnsavedCalls || size > maxUnsavedBytes {
		r.warnf("gave up on the calls that could not be saved to %s", r.Output)
		r.forget()
	}
}

func (r *recorder) forget() {
	r.open = nil
	r.store.settle(len(r.store.written))
}

// placeAll gives each open call its contract. A call that cannot be recorded has none, and is reported once.
func (r *recorder) placeAll() (steps []step) {
	for _, c := range r.open {
		s, err := r.contracts.place(c)
		if err != nil && !r.contracts.plain.awaited && !c.reported {
			c.reported = true
			r.warnf("the call to %q is not recorded: %v", c.tool, err)
		}
		steps = append(steps, s)
	}
	return steps
}

// sealOrReport returns a group's skill, or nil. A call that spoils a skill is left out, so that the rest are kept.
func (r *recorder) sealOrReport(g group) []byte {
	for ; slices.ContainsFunc(g, step.isCall); g = g[:len(g)-1] {
		line, err := g.seal(r.Options, r.store.session)
		if err == nil {
			return line
		}
		last := g[len(g)-1]
		last.unfit, last.reported = err, true
		r.warnf("the call to %q is not recorded: %v", last.tool, err)
	}
	return nil
}
