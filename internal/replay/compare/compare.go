// Package compare compares the results of calls that are made again with the recorded ones, by value. It carries ids
// that the server makes at run time into later calls, and masks what varies honestly.
//
// Teaching uses it to [Learn] what varies, and replay to find what else has changed.
//
// JSON inside text is read as JSON, and prose word by word. Without being told, it masks:
//
//   - a time that keeps its distance from the moment of its call, an age that has grown as time has passed, and a
//     duration that is no longer than the call took, but not a time that the caller gave;
//   - the last digits of a number that is no integer;
//   - an id that was carried, which must then be the same wherever it recurs, and without a second run also a UUID
//     and a value that is labelled as an id;
//   - a few bytes in the size of a compressed file.
package compare

import (
	"context"
	"errors"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

// A Call is a recorded call and its result.
type Call struct {
	Edge              int
	Tool, Outcome     string
	Arguments, Result jsondoc.Value
	// At is zero if the time of the call is not known. With Stopped it was set by hand, and may be false.
	At      time.Time
	Stopped bool
	// Took is the longest that the call can have taken, or zero if a second run would have shown a duration to vary.
	Took time.Duration
	// Method is set for a read of resources or prompts. Tool is then only its title.
	Method string
}

// OfRead presents a read as a call.
func OfRead(edge int, r trace.Read) Call {
	return Call{
		Edge: edge, Tool: scrub.Message(r.Title()), Method: r.Method, Outcome: contract.Outcome(r.Answer),
		Arguments: r.Params, Result: r.Answer,
	}
}

// Make makes the call again, with these arguments.
func (c Call) Make(ctx context.Context, session body.Session, arguments []byte) (body.Result, error) {
	if c.Method == "" {
		return session.Call(ctx, c.Tool, arguments)
	}
	if reader, reads := session.(body.Reader); reads {
		return reader.Read(ctx, c.Method, arguments)
	}
	return body.Result{}, errors.New("the body has no resources or prompts")
}

// Rules say what may differ.
type Rules struct {
	// SecondRun says what varies. Where it is nil, an id is known by its form or by its use in a later call.
	SecondRun *schemas.SecondRun
	Ignore    []Ignore
	// IDsOnly is for a server whose state is not the recorded one. Ids are looked for among other data, and the
	// differences mean nothing.
	IDsOnly bool
}

// A Kind is a way in which a result differs.
type Kind string

// The kinds of difference.
const (
	Changed   Kind = "value_changed"
	Removed   Kind = "member_removed"
	Added     Kind = "member_added"
	Reordered Kind = "order_changed"
	// Reworded is an error that says the same numbers in other words.
	Reworded Kind = "error_reworded"
)

// A Difference is a place where a result departs from the record. Its pointer leads on into JSON that is held as
// text. Recorded and Live are JSON text, or empty for what is absent.
type Difference struct {
	Kind                    Kind
	Pointer, Recorded, Live string
	// Summary says how a list, or the lines of a text, changed as a whole. Of a list, Recorded and Live are then items.
	Summary string
}

// Breaking reports whether a caller that relied on the recorded result could go wrong.
func (d Difference) Breaking() bool { return d.Kind != Added && d.Kind != Reworded }

// The reasons for a mask.
const (
	ByTime      = "time"
	ByID        = "id"
	BySecondRun = "second_run"
	ByIgnore    = "ignore"
	ByRounding  = "rounding"
)

// What a second run masks at its widest.
const (
	WholeValue = "the whole value"
	WholeText  = "the whole text"
)

// A Mask is a place where a difference was allowed.
type Mask struct {
	Pointer, By string
	// What describes how much was masked.
	What string
}

// A Comparison is what was found in one result.
type Comparison struct {
	Differences []Difference
	Masks       []Mask
	// Trusted has each place where a difference was allowed on the word of the second run. Its Words count live words.
	Trusted []schemas.Variation
	// GaveUp is set if a part was too much work to compare.
	GaveUp bool
}

// A Comparer follows one session. Give it each call's result in order.
type Comparer struct {
	calls  []Call
	rules  Rules
	varies map[place][]schemas.Variation
	ids    ids
	clock  clock
	record record

	// at is the position of the call in hand, and found what its comparison has found so far.
	at    int
	found Comparison
	// failed is set if the call in hand is an error both times.
	failed bool
	gaveUp bool
	// trials counts the comparisons under way that only ask whether two nodes fit.
	trials int
	// With learning set, a difference is added to learned instead of being reported.
	learning bool
	learned  []schemas.Variation
}

type place struct {
	edge    int
	pointer string
}

// New starts to follow a session in which the calls are made again.
func New(calls []Call, rules Rules) *Comparer {
	c := &Comparer{
		calls: calls, rules: rules, varies: map[place][]schemas.Variation{}, record: readRecord(calls),
	}
	if rules.SecondRun != nil {
		for _, v := range rules.SecondRun.Varies {
			c.varies[place{v.Edge, v.Pointer}] = append(c.varies[place{v.Edge, v.Pointer}], v)
		}
	}
	return c
}

// Carry returns recorded arguments, or a recorded message, with the ids that this session has made so far.
func (c *Comparer) Carry(recorded jsondoc.Value) []byte { return c.ids.carryJSON(nil, recorded, "") }

// Compare compares the nth call as it went this time with the record. Failed says that both results are errors.
func (c *Comparer) Compare(n int, made Call, failed bool) Comparison {
	recorded := c.calls[n].Result
	live := RedactedAs(recorded, made.Result)
	c.at, c.found, c.failed, c.gaveUp = n, Comparison{}, failed, false
	c.clock.advance(c.calls[0], c.calls[n], made)
	if !recorded.Equal(live) {
		was, now := resultTree(recorded), resultTree(live)
		c.clock.read(was, now)
		bound := len(c.ids.all)
		c.compare(spot{}, was, now)
		// A new id may stand in a member before the one that shows it to be an id, since storing reorders members.
		if len(c.found.Differences) > 0 && len(c.ids.all) > bound {
			c.found.Differences, c.found.Masks = nil, nil
			c.compare(spot{}, was, now)
		}
	}
	c.found.GaveUp = c.gaveUp || limits.Reached()
	return c.found
}

// RedactedAs redacts a live result if the recorded one was redacted.
func RedactedAs(recorded, live jsondoc.Value) jsondoc.Value {
	if !scrub.HoldsMarker(recorded) {
		return live
	}
	if text, changed := redact.Like(recorded, live); changed {
		live, _ = jsondoc.Parse(text) // redaction writes JSON
	}
	return live
}

var dataRoot = lazy.Regexp(`^/(structuredContent|content/\d+/text)`)

// InData returns a pointer from where the result's data begins. A result often holds its data twice, as structured
// content and as text.
func InData(pointer string) string { return dataRoot().ReplaceAllString(pointer, "") }
