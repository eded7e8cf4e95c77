package compare

import (
	"context"
	"slices"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/schemas"
)

// An Opener starts a session from the state in which the calls were first made.
type Opener func(context.Context) (body.Session, error)

// maxRuns limits how often the calls are made again.
const maxRuns = 6

// Learn makes calls again, which have just been made, and returns what varies in their results. One run is enough,
// unless it shows values that could agree by chance; then it goes on until a run shows nothing new. It makes at least
// as many runs as asked. A run that breaks down, has another outcome or cannot be compared is the last.
// The error is that of ctx.
func Learn(ctx context.Context, open Opener, calls []Call, atLeast int) (*schemas.SecondRun, error) {
	return learnUntil(ctx, open, calls, func(run int, latest []schemas.Variation) bool {
		byChance := slices.ContainsFunc(latest, func(v schemas.Variation) bool { return v.Kind != schemas.VariesAsID })
		return run >= atLeast && (!byChance || run >= maxRuns)
	})
}

// RepeatsOrder reports whether any of so many runs gives all lists the order that they have in the calls.
// It is true too if a run breaks off, since that shows nothing.
func RepeatsOrder(ctx context.Context, open Opener, calls []Call, runs int) bool {
	for range runs {
		c := New(calls, Rules{SecondRun: &schemas.SecondRun{}})
		c.learning = true
		if c.repeat(ctx, open) != nil || !slices.ContainsFunc(c.learned, IsOfOrder) {
			return true
		}
	}
	return false
}

// IsOfOrder reports whether it is only an order that varies.
func IsOfOrder(v schemas.Variation) bool { return v.Kind == schemas.VariesInOrder }

func learnUntil(
	ctx context.Context, open Opener, calls []Call, enough func(run int, learnt []schemas.Variation) bool,
) (*schemas.SecondRun, error) {
	if slices.ContainsFunc(calls, mayHashTime) {
		awaitSecondAfter(ctx, calls[len(calls)-1].At)
	}
	second := &schemas.SecondRun{Varies: []schemas.Variation{}}
	for run := 1; ctx.Err() == nil; run++ {
		c := New(calls, Rules{SecondRun: second})
		c.learning, c.clock.isSecondRun = true, true
		second.StoppedAt = c.repeat(ctx, open)
		second.Varies = append(second.Varies, c.learned...)
		if enough(run, c.learned) || second.StoppedAt != nil {
			break
		}
	}
	return second, context.Cause(ctx)
}

func awaitSecondAfter(ctx context.Context, moment time.Time) {
	select {
	case <-time.After(time.Until(moment.Truncate(time.Second).Add(time.Second))):
	case <-ctx.Done():
	}
}

var hashOrBlob = lazy.Regexp(
	`\b([0-9a-f]*(\d[a-f]|[a-f]\d)[0-9a-f]{5,}|[0-9a-f]{5,}(\d[a-f]|[a-f]\d)[0-9a-f]*)\b` +
		`|[\w+/]{60}|\b\d{10}\b`)

// mayHashTime reports whether a result has what could be made from the time in seconds, as a commit's hash is.
// A run within the same second would not show that it varies.
func mayHashTime(call Call) bool {
	return hashOrBlob().Match(uuid().ReplaceAll(call.Result.Raw(), nil))
}

// repeat makes the calls in a new session. It returns the edge at which it had to stop, if any.
func (c *Comparer) repeat(ctx context.Context, open Opener) (stoppedAt *int) {
	session, err := open(ctx)
	if err != nil {
		return &c.calls[0].Edge
	}
	defer session.Close()
	for n, call := range c.calls {
		began := time.Now()
		result, err := call.Make(ctx, session, c.Carry(call.Arguments))
		if err != nil || result.Outcome != call.Outcome {
			return &call.Edge
		}
		live, err := jsondoc.Parse(result.Observation)
		if errors := contract.DefaultErrors(); err != nil ||
			contract.Failed(live, errors) != contract.Failed(call.Result, errors) {
			return &call.Edge
		}
		learned := len(c.learned)
		if c.Compare(n, Call{Result: live, At: time.Now(), Took: time.Since(began)}, false).GaveUp {
			c.learned = c.learned[:learned]
			return &call.Edge
		}
	}
	return nil
}

func (c *Comparer) learn(at spot, kind schemas.VariationKind, words ...int) {
	v := schemas.Variation{Edge: c.calls[c.at].Edge, Pointer: at.pointer, Kind: kind, Words: words}
	key := place{v.Edge, v.Pointer}
	if !slices.ContainsFunc(c.varies[key], v.Equal) {
		c.learned, c.varies[key] = append(c.learned, v), append(c.varies[key], v)
	}
}

// learn notes which words vary, as few as it can. It returns false if they only stand in another order, or if no
// choice of words accounts for the difference.
func (p prose) learn() bool {
	if p.isReordered() {
		return false
	}
	p.narrow(pairing{0, len(p.recorded), 0, len(p.live)}, "\n", " \t\r\n")
	p.marks = p.Comparer.marks(p.spot, p.recorded)
	return p.matches()
}

// narrow cuts both ranges at the first of the kinds of space, into lines and then into what spaces part, for as long
// as that gives equally many pieces.
func (p prose) narrow(r pairing, cuts ...string) {
	if len(cuts) == 0 {
		p.narrowToWords(r)
		return
	}
	was, now := runs(p.recorded, r.from, r.to, cuts[0]), runs(p.live, r.liveFrom, r.liveTo, cuts[0])
	if len(was) == len(now) {
		for n := range was {
			p.narrow(pairing{was[n][0], was[n][1], now[n][0], now[n][1]}, cuts[1:]...)
		}
		return
	}
	// Each side keeps a piece, since a mask stands for at least one word.
	for min(len(was), len(now)) > 1 && p.same(was[0], now[0]) {
		was, now = was[1:], now[1:]
	}
	for min(len(was), len(now)) > 1 && p.same(was[len(was)-1], now[len(now)-1]) {
		was, now = was[:len(was)-1], now[:len(now)-1]
	}
	if len(was) > 0 {
		p.Comparer.learn(p.spot, schemas.VariesAsText, was[0][0], was[len(was)-1][1])
	}
}

func (p prose) same(was, now [2]int) bool {
	if was[1]-was[0] != now[1]-now[0] {
		return false
	}
	for n := range was[1] - was[0] {
		if _, _, ok := p.excuse(was[0]+n, now[0]+n); !ok {
			return false
		}
	}
	return true
}

// narrowToWords notes the words that differ in a run without spaces, or all of it if its punctuation differs too.
func (p prose) narrowToWords(r pairing) {
	var differing []int
	aligned, offset := r.to-r.from == r.liveTo-r.liveFrom, r.liveFrom-r.from
	for i := r.from; aligned && i < r.to; i++ {
		if _, _, ok := p.excuse(i, i+offset); !ok {
			differing = append(differing, i)
			aligned = p.recorded[i].isTime || idChars().MatchString(p.recorded[i].text+p.live[i+offset].text)
		}
	}
	if !aligned {
		p.Comparer.learn(p.spot, schemas.VariesAsValue, r.from, r.to)
		return
	}
	for _, i := range differing {
		was, now, kind := p.recorded[i].text, p.live[i+offset].text, schemas.VariesAsValue
		isID := looksMade(was) || looksMade(now) || namesID(p.label(i)) || p.record.isWanted(was, p.at)
		if isID && !p.recorded[i].isTime && !epoch().MatchString(was) && p.mayBind(was, now) {
			kind = schemas.VariesAsID
		}
		p.Comparer.learn(p.spot, kind, i, i+1)
	}
}
