// Package cost bounds the work that one submission can cause.
//
// Work is counted in steps, and never timed. A step stands for about 10 ns, or for a byte of memory that is kept,
// so whatever spends one charges for the greater of the two. Only the total decides, and so the order in which
// parallel checks spend makes no difference.
//
// Once an allowance is exhausted, checks give up with whatever result is quickest. Whoever made the allowance must
// then throw those results away, and refuse the submission.
package cost

import (
	"errors"
	"sync"
	"sync/atomic"
)

// A submission of up to baseBytes gets baseSteps, and stepsPerByte for each byte beyond that.
const (
	baseSteps    = 150_000_000
	baseBytes    = 1 << 20
	stepsPerByte = 1000
)

// An Allowance is the steps that one submission may take. It is safe for concurrent use.
// A nil *Allowance has no limit, and is for a user's own work.
type Allowance struct {
	size, spent atomic.Int64
	inflated    atomic.Int64
	exhausted   atomic.Bool
	unpacked    atomic.Bool
	// base is fixed when the allowance is made.
	base int64
	done sync.Map

	mu    sync.Mutex
	pipes []*pipe
}

// New returns the allowance of a submission of size bytes, as it was handed in.
func New(size int64) *Allowance {
	a := &Allowance{base: baseSteps}
	a.Grow(size)
	return a
}

// Rest returns a new allowance of what the given ones have left, each counted once. It is nil if they all are.
func Rest(allowances ...*Allowance) (rest *Allowance) {
	for _, a := range allowances {
		if a == nil {
			continue
		} else if rest == nil {
			rest = &Allowance{}
		}
		if rest.IsFirst(a) {
			rest.base += max(a.Limit()-a.Spent(), 0)
			rest.unpacked.Store(rest.IsOfArchive() || a.IsOfArchive())
		}
	}
	return rest
}

// Grow adds bytes to the size of the submission.
func (a *Allowance) Grow(bytes int64) {
	if a != nil {
		a.size.Add(max(bytes, 0))
	}
}

// Size returns the size of the submission, as far as it is known.
func (a *Allowance) Size() int64 { return a.size.Load() }

// Limit returns how many steps may be spent in all.
func (a *Allowance) Limit() int64 { return a.base + stepsPerByte*max(a.Size()-baseBytes, 0) }

// Spent returns how many steps have been charged.
func (a *Allowance) Spent() int64 {
	if a == nil {
		return 0
	}
	return a.spent.Load()
}

// Spend charges for work that is about to be done, and reports whether to go on.
func (a *Allowance) Spend(steps int) bool {
	if a == nil {
		return true
	} else if a.exhausted.Load() {
		return false
	}
	// This is more than any limit, and too little to overflow the sum. It also stands for a price that overflowed.
	const most = 1 << 50
	if spent := a.spent.Add(int64(min(uint64(steps), most))); spent > a.Limit() && !a.readOnTo(spent) {
		a.exhausted.Store(true)
	}
	return !a.exhausted.Load()
}

// Covers reports whether what has been spent could be spent so many more times.
func (a *Allowance) Covers(times int) bool { return a == nil || a.Spent()*int64(1+times) <= a.Limit() }

// Exhausted reports whether a charge has been refused. From then on, every charge is.
func (a *Allowance) Exhausted() bool { return a != nil && a.exhausted.Load() }

// NoteArchive records that the submission is an archive, and so would be allowed more if it were unpacked.
func (a *Allowance) NoteArchive() {
	if a != nil {
		a.unpacked.Store(true)
	}
}

// IsOfArchive reports whether [Allowance.NoteArchive] was called.
func (a *Allowance) IsOfArchive() bool { return a.unpacked.Load() }

// IsFirst reports whether the submission meets a key for the first time.
func (a *Allowance) IsFirst(key any) bool {
	_, met := a.done.LoadOrStore(key, nil)
	return !met
}

// Once returns what compute gave when the submission first met a key, so that shared work is charged once.
// Without an allowance it keeps nothing.
func Once[K comparable, V any](a *Allowance, key K, compute func() V) V {
	if a == nil {
		return compute()
	}
	get, known := a.done.Load(key)
	if !known {
		get, _ = a.done.LoadOrStore(key, sync.OnceValue(compute))
	}
	return get.(func() V)()
}

// ErrExhausted is the error of whatever gives up because the allowance is exhausted. No report shows it.
var ErrExhausted = errors.New("the submission is over its limit of work")
