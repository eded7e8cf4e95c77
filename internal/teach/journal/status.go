package journal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/schemas"
)

// The states of a run.
const (
	Running    = "running"
	Pausing    = "pausing"
	Cancelling = "cancelling"
	Paused     = "paused"
	// Stopped is a run whose process ended without sealing it for good.
	Stopped   = "stopped"
	Cancelled = "cancelled"
	Sealed    = "sealed"
)

// A Status is a run as another process sees it.
type Status struct {
	State string `json:"state"`
	// Reason says why the run is paused.
	Reason string       `json:"reason,omitempty"`
	Phase  string       `json:"phase,omitempty"`
	Cell   schemas.Cell `json:"cell,omitempty"`
	Standing
	Remaining Remaining `json:"remaining"`
}

// Remaining is what is left of each limit that the budget has. Calls under way count at their worst.
type Remaining struct {
	Skills  int64    `json:"skills"`
	Dollars *float64 `json:"dollars,omitempty"`
	Tokens  *int64   `json:"tokens,omitempty"`
	Seconds *int64   `json:"seconds,omitempty"`
}

// IsLive reports whether a process owns the run.
func (s Status) IsLive() bool {
	return s.State == Running || s.State == Pausing || s.State == Cancelling
}

// A Watcher follows a run without owning it.
type Watcher struct {
	path    string
	plan    Plan
	history *History
	offset  int64
}

// Watch returns a watcher of the run directory at path, and fails if that is none.
func Watch(path string) (*Watcher, error) {
	plan, err := readPlan(path)
	return &Watcher{path: path, plan: plan, history: newHistory()}, err
}

// Ask leaves a request for the run's owner, or for the next one.
func (w *Watcher) Ask(request Request) error {
	return os.WriteFile(filepath.Join(w.path, string(request)), nil, 0o600)
}

// Status reads the events that are new since the last call, and returns where the run stands.
func (w *Watcher) Status() (Status, error) {
	// The lock is tested before the journal is read, so a run that is found to be over has all its events.
	lock := flock.New(filepath.Join(w.path, lockFile))
	free, err := lock.TryRLock()
	if err == nil {
		err = errors.Join(lock.Unlock(), w.catchUp())
	}
	h, limits := w.history, w.plan.Budget
	s := Status{State: w.state(!free), Reason: h.Pause, Phase: h.Phase, Cell: h.Cell, Standing: h.Standing}
	spent := h.Spent().Charged
	s.Remaining.Skills = max(limits.MaxSkills-int64(s.Skills), 0)
	if limits.MaxDollars != nil {
		s.Remaining.Dollars = new(max(*limits.MaxDollars-spent.Dollars, 0))
	}
	if limits.MaxTokens > 0 {
		s.Remaining.Tokens = new(max(limits.MaxTokens-spent.Tokens, 0))
	}
	if limits.MaxSeconds > 0 && s.State != Sealed {
		s.Remaining.Seconds = new(max(limits.MaxSeconds-int64(time.Since(w.plan.Started).Seconds()), 0))
	}
	return s, err
}

func (w *Watcher) catchUp() error {
	journal, err := os.Open(filepath.Join(w.path, journalFile))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer journal.Close()
	if _, err := journal.Seek(w.offset, io.SeekStart); err != nil {
		return err
	}
	length, err := w.history.read(journal.Name(), journal)
	w.offset += length
	return err
}

func (w *Watcher) state(owned bool) string {
	pause, cancel := exists(w.path, string(Pause)), exists(w.path, string(Cancel))
	switch {
	case exists(w.path, curriculumFile):
		return Sealed
	case owned && cancel:
		return Cancelling
	case owned && pause:
		return Pausing
	case owned:
		return Running
	case cancel:
		return Cancelled
	case w.history.Pause != "":
		return Paused
	}
	return Stopped
}

// Position is the part of the status that changes only when something happens.
func (s Status) Position() string {
	text := s.State
	switch {
	case s.IsLive():
		text += strings.TrimRight(": "+s.Phase+" "+render.CellLabel(s.Cell), ": ")
	case s.State == Paused:
		text += ": " + s.Reason
	case s.State == Sealed && s.HaltReason != "":
		text += ": " + string(s.HaltReason)
	}
	return fmt.Sprintf("%s; %d of %d cells covered, bound %.3f", text, s.CellsCovered, s.CellsTotal, s.Bound)
}

func (s Status) String() string {
	left := terminal.Count(int(s.Remaining.Skills), "skill")
	if s.Remaining.Dollars != nil {
		left += fmt.Sprintf(", $%.4f", *s.Remaining.Dollars)
	}
	if s.Remaining.Tokens != nil {
		left += fmt.Sprintf(", %d tokens", *s.Remaining.Tokens)
	}
	if s.Remaining.Seconds != nil {
		left += fmt.Sprintf(", %d s", *s.Remaining.Seconds)
	}
	return s.Position() + "; left: " + left
}
