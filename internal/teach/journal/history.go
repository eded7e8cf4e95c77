package journal

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

// A History is what a journal's events add up to.
type History struct {
	// Finished lists the attempts that are over, in the order in which they started.
	Finished   []Data
	Challenges *model.Challenges
	Standing   Standing
	Phase      string
	Cell       schemas.Cell
	// Pause says why the run was paused, if nothing has happened since.
	Pause string

	events   int
	settled  budget.Total
	reserved map[string]budget.Cost // by call, until it is settled
	// made and receipts hold the skill and the answered calls of each unfinished attempt, by its key.
	made     map[string]Data
	receipts map[string]map[string]Data
}

func newHistory() *History {
	return &History{reserved: map[string]budget.Cost{}, made: map[string]Data{}, receipts: map[string]map[string]Data{}}
}

// read applies a journal's events, and returns how many bytes they took up. It ignores a last line that has no line
// break: that write never finished, so the run did not act on it.
func (h *History) read(name string, journal io.Reader) (length int64, err error) {
	for lines := bufio.NewReader(journal); ; {
		line, err := lines.ReadBytes('\n')
		if err == io.EOF {
			return length, nil
		}
		var e Event
		if err == nil {
			err = json.Unmarshal(line, &e)
		}
		if err == nil && e.ID != fmt.Sprint(h.events+1) {
			err = fmt.Errorf("it has the id %q, so a line was lost or moved", e.ID)
		}
		if err != nil {
			return length, fmt.Errorf("%s:%d: the journal is damaged: %w", name, h.events+1, err)
		}
		h.apply(e)
		length += int64(len(line))
	}
}

func (h *History) apply(e Event) {
	h.events++
	d := e.Data
	if d.Standing != nil {
		h.Standing = *d.Standing
	}
	if phase, isPhase := strings.CutPrefix(e.Type, PhasePrefix); isPhase {
		h.Phase, h.Cell, h.Pause = phase, d.Cell, ""
	}
	switch {
	case e.Type == CallReserved && d.Worst != nil:
		h.reserved[e.ID] = *d.Worst
	case e.Type == CallSettled && d.Spent != nil:
		delete(h.reserved, d.Call)
		h.settled = h.settled.Plus(d.Spent.WithReservedPart())
		if key := d.attemptKey(); d.Reply != nil {
			if h.receipts[key] == nil {
				h.receipts[key] = map[string]Data{}
			}
			h.receipts[key][d.Request] = d
		}
	case e.Type == SkillCrystallized:
		h.made[d.attemptKey()] = d
	case e.Type == AttemptFinished:
		h.Finished = append(h.Finished, d)
		delete(h.made, d.attemptKey())
		delete(h.receipts, d.attemptKey())
	case e.Type == ChallengesProposed:
		h.Challenges = d.Challenges
	case e.Type == RunPaused:
		h.Pause = d.Error
	}
}

// Spent returns what the run has spent. A call that was reserved and never settled counts at its worst case, since
// it may have been billed.
func (h *History) Spent() budget.Total {
	spent := h.settled
	for _, worst := range h.reserved {
		spent = spent.Plus(budget.Charge(worst, schemas.Usage{}))
	}
	return spent
}
