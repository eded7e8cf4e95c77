package effect

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// A Call is one call of a session.
type Call struct {
	// Edge is its position in the trace.
	Edge int
	// Method stands in place of Tool for a read of resources or prompts.
	Tool, Method string
	Purpose      schemas.Purpose
	Probe        string
	// Answer is the observation of its edge.
	Arguments, Answer jsondoc.Value
	// Outcome is that of its edge too, and Stray a line on stdout that was no message of the protocol.
	Outcome, Stray string
	// State is what [Read] makes of its answer.
	State  *Record
	Failed bool
	// Reads is set if the call was meant as a read.
	Reads bool
}

// An Effect is what the reads around a write show of it. A refused write has one too.
type Effect struct {
	Write *Call
	// Pairs are the reads that were made both before and after it, with no other write between.
	Pairs []Pair
	// Later are the other reads up to the next write.
	Later []*Call
}

// A Pair is the last call of a read before a write, and the first after it.
type Pair struct {
	Before, After *Call
	Changes       Changes
	// Unsteady is set if the read also changed with no write at all, so that its changes prove nothing.
	Unsteady bool
}

// Shows reports whether any steady read changed in more than its times.
func (e Effect) Shows() bool {
	for _, p := range e.Pairs {
		if !p.Unsteady && len(p.Changes.Real()) > 0 {
			return true
		}
	}
	return false
}

// ReadsAfter returns all the reads between the write and the next.
func (e Effect) ReadsAfter() []*Call {
	reads := slices.Clone(e.Later)
	for _, p := range e.Pairs {
		reads = append(reads, p.After)
	}
	return reads
}

// Request is the same for two calls that ask the same.
func (c *Call) Request() string {
	return c.Method + "\x00" + c.Tool + "\x00" + string(c.Arguments.Canonical())
}

// Of returns the effect of each write of a session, in order.
func Of(calls []*Call) (effects []Effect) {
	var before map[string]*Call
	since, unsteady := map[string]*Call{}, map[string]bool{}
	for _, c := range calls {
		if !c.Reads {
			effects, before, since = append(effects, Effect{Write: c}), since, map[string]*Call{}
			continue
		}
		key := c.Request()
		if last := since[key]; last != nil {
			unsteady[key] = unsteady[key] || len(Diff(last, c).Real()) > 0
		} else if n := len(effects) - 1; before[key] != nil {
			effects[n].Pairs = append(effects[n].Pairs, Pair{Before: before[key], After: c, Changes: Diff(before[key], c)})
		} else if n >= 0 {
			effects[n].Later = append(effects[n].Later, c)
		}
		since[key] = c
	}
	for _, e := range effects {
		sent := map[string]bool{}
		for _, value := range Values(e.Write.Arguments) {
			sent[value] = true
		}
		for n, p := range e.Pairs {
			e.Pairs[n].Unsteady = unsteady[p.After.Request()]
			for at, change := range p.Changes { // a time that the write sent did not tick there by itself
				p.Changes[at].IsTime = change.IsTime && !sent[change.To]
			}
		}
	}
	return effects
}
