package journal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/model"
)

// A Journal takes a run's events to its directory and to a listener, either of which may be missing.
// It is safe for concurrent use.
type Journal struct {
	// Dir is nil unless the run is durable.
	Dir *Dir

	source   string
	clock    clock.Clock
	listener io.Writer

	mu      sync.Mutex
	history *History
	failure error
}

// New continues the journal of dir, or starts one that is not kept.
func New(plan Plan, dir *Dir, listener io.Writer, now clock.Clock) *Journal {
	j := &Journal{Dir: dir, source: plan.source(), clock: now, listener: listener, history: newHistory()}
	if dir != nil {
		j.source, j.history = dir.Plan.source(), dir.History
	}
	return j
}

// Source identifies the run.
func (j *Journal) Source() string { return j.source }

// mustLast lists the events that are synced to disk at once, because losing one could mean paying twice. Syncing an
// event also syncs all before it.
var mustLast = []string{CallReserved, CallSettled, SkillCrystallized, CurriculumSealed}

// Record writes an event, and returns its id. Once a write has failed, every later one does too.
func (j *Journal) Record(eventType string, data Data) (id string, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.failure != nil || j.Dir == nil && j.listener == nil {
		return "", j.failure
	}
	e := Event{
		SpecVersion: "1.0", ID: strconv.Itoa(j.history.events + 1), Source: j.source, Type: eventType,
		Time: j.clock.Now().UTC(), DataContentType: "application/json", Data: data,
	}
	if j.Dir != nil {
		if err = writeLine(j.Dir.journal, e); err == nil && slices.Contains(mustLast, eventType) {
			err = j.Dir.journal.Sync()
		}
		j.history.apply(e)
	} else {
		j.history.events++
	}
	if j.listener != nil && err == nil {
		err = writeLine(j.listener, public(e))
	}
	if err != nil {
		j.failure = fmt.Errorf("recording an event: %w", err)
	}
	return e.ID, j.failure
}

// public returns an event as a listener gets it: without the text that a model wrote, which is not redacted.
func public(e Event) Event {
	e.Data.Reply, e.Data.Challenges = nil, nil
	if review := e.Data.Review; review != nil {
		e.Data.Review = &model.Review{Opinion: review.Opinion, Rationale: scrub.Message(review.Rationale)}
	}
	return e
}

func writeLine(w io.Writer, e Event) error {
	line, err := json.Marshal(e)
	if err == nil {
		_, err = w.Write(append(line, '\n'))
	}
	return err
}

// Err returns the failure of an earlier write.
func (j *Journal) Err() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.failure
}

// Receipt returns the settlement of a call that an attempt has already paid for.
func (j *Journal) Receipt(attempt, request string) (Data, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	receipt, found := j.history.receipts[attempt][request]
	return receipt, found
}

// Made returns the record of the skill that an attempt which is not over has already made.
func (j *Journal) Made(attempt string) (Data, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	made, found := j.history.made[attempt]
	return made, found
}

// Unfinished returns what [Journal.Made] would for each attempt, in an order that does not depend on timing.
func (j *Journal) Unfinished() []Data {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.SortedFunc(maps.Values(j.history.made), func(a, b Data) int {
		return cmp.Or(a.Challenge-b.Challenge, a.Try-b.Try, cmp.Compare(a.attemptKey(), b.attemptKey()))
	})
}
