// Package record turns the events of an agent's session into skills: one for each user turn, by [Turns], or one for
// the whole [Conversation], by a [Log]. It knows no file format; package formats does.
package record

import (
	"errors"
	"fmt"
	"io"
	"iter"
)

// A Recorder groups events into turns. It holds only the turn that is under way. The zero value is ready to use.
type Recorder struct {
	open  *Turn
	turns int
}

// Add records an event. A [Prompt] ends the turn that was under way, which Add then returns.
// The first event must be a Prompt.
func (r *Recorder) Add(event Event) (ended *Turn, err error) {
	if _, startsTurn := event.(Prompt); startsTurn {
		if ended, err = r.End(); err != nil {
			return nil, err
		}
		r.turns++
		r.open = &Turn{Number: r.turns, tokens: map[string]int64{}, denied: map[string]bool{}, messages: map[int]int{}}
	}
	if r.open == nil {
		return nil, errors.New("an event came before the user's prompt, so it belongs to no turn")
	}
	return ended, event.addTo(r.open)
}

// End returns the turn that is under way, or nil if there is none.
func (r *Recorder) End() (ended *Turn, err error) {
	if ended, r.open = r.open, nil; ended != nil {
		err = ended.settle()
	}
	return ended, err
}

// A Source is a stored session, read one event at a time.
type Source interface {
	// Next returns the next event, or io.EOF after the last.
	Next() (Event, error)
	// Place says where the latest event came from, such as FILE:LINE.
	Place() string
}

// Turns yields each turn of a source as soon as it is whole, so memory follows the largest turn and not the session.
// It stops after an error.
func Turns(source Source) iter.Seq2[*Turn, error] {
	return func(yield func(*Turn, error) bool) {
		var recorder Recorder
		for {
			event, err := source.Next()
			if err == io.EOF {
				break
			} else if err != nil {
				yield(nil, err)
				return
			}
			ended, err := recorder.Add(event)
			if err != nil {
				yield(nil, fmt.Errorf("%s: %w", source.Place(), err))
				return
			}
			if ended != nil && !yield(ended, nil) {
				return
			}
		}
		if last, err := recorder.End(); last != nil {
			yield(last, err)
		}
	}
}
