package explore

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/schemas"
)

// A Player makes the calls of one recorded session.
type Player struct {
	*trial
	survey *Survey
	// worked holds the arguments with which each tool has been shown at work.
	worked map[string]json.RawMessage
}

// NewPlayer returns a player that follows a survey's recipes. Without a survey it improvises, with care.
func NewPlayer(r Request, survey *Survey, caller Caller) *Player {
	c := newSetting(r)
	if survey != nil {
		c.hasKnownState = survey.KnownState
		c.takeForMakers(survey.Makers)
	}
	return &Player{c.newTrial(caller, c.tagFor("attempt")), survey, map[string]json.RawMessage{}}
}

// An Outcome is how the main call went.
type Outcome struct {
	body.Result
	// Failed is also set for an error that the server reported as ordinary text.
	Failed bool
}

// A Wish is a call that is asked for.
type Wish struct {
	Tool string
	// Without Arguments, the calls that belong before and after it are made too, in the given Manner.
	Arguments json.RawMessage
	Manner    Manner
	// ReadOnly forbids any write for its sake.
	ReadOnly bool
}

// Show calls a tool. An error ends the attempt.
func (p *Player) Show(ctx context.Context, w Wish) (Outcome, error) {
	var main answer
	var err error
	switch called := p.tool(w.Tool); {
	case w.Arguments != nil:
		main = p.send(ctx, &step{tool: called}, w.Arguments, nil)
	case p.worked[w.Tool] != nil && (called.ReadOnly || p.hasKnownState):
		main = p.send(ctx, &step{tool: called}, p.worked[w.Tool], nil)
	case p.survey == nil:
		main, err = p.improvise(ctx, called, w.ReadOnly)
	default:
		main, err = p.follow(ctx, w)
	}
	switch {
	case p.broken != nil:
		err = p.broken
	case err == nil && !main.made:
		err = errors.New(main.text)
	case !main.failed:
		p.worked[w.Tool] = main.arguments
	}
	return Outcome{main.Result, main.failed}, err
}

func (p *Player) follow(ctx context.Context, w Wish) (main answer, err error) {
	recipe := p.survey.Recipes[w.Tool]
	writes := func(s Step) bool { return p.tool(s.Tool) == nil || !p.tool(s.Tool).ReadOnly }
	stored := recipe.Steps
	if w.ReadOnly && slices.ContainsFunc(stored, writes) {
		if stored = recipe.ReadOnly; len(stored) == 0 || slices.ContainsFunc(stored, writes) {
			return main, errors.New("no call was found that needs nothing to be written")
		}
	}
	if len(stored) == 0 {
		return main, errors.New(recipe.Obstacle)
	}
	stored = p.survey.arrange(w.Tool, stored, w.Manner)
	if w.Manner == "" && (!w.ReadOnly || !slices.ContainsFunc(slices.Concat(recipe.Steps, recipe.Sweep), writes)) {
		stored = slices.Concat(stored, recipe.Sweep)
	}
	steps, err := p.load(stored)
	for _, s := range steps {
		a := p.run(ctx, s)
		if s.purpose == schemas.PurposeMain || s.purpose == schemas.PurposeSetup && a.failed {
			if main = a; a.failed {
				break
			}
		}
	}
	return main, err
}

// Reproduce makes a bug's calls, whatever they answer. An error means that they could not all be made.
func (p *Player) Reproduce(ctx context.Context, r Reproduction) error {
	return p.play(ctx, r.Steps)
}

func (t *trial) play(ctx context.Context, stored []Step) error {
	steps, err := t.load(stored)
	for _, s := range steps {
		s.isForbidden = t.hasKnownState
		if a := t.run(ctx, s); !a.made {
			return errors.New(a.text)
		}
	}
	return err
}

// improvise searches in the recorded session itself. It is for the product's own bodies, whose tools are few and plain.
func (p *Player) improvise(ctx context.Context, called *tool, readOnly bool) (answer, error) {
	const calls, mostHelpers = 3, 3
	found := p.find(ctx, called, calls, false)
	helpers := slices.DeleteFunc(p.toolsWithEffects(Reads, Makes), func(t *tool) bool {
		return t == called || readOnly && !t.ReadOnly
	})
	slices.SortStableFunc(helpers, func(a, b *tool) int { return relatedness(b, called) - relatedness(a, called) })
	for _, helper := range helpers[:min(len(helpers), mostHelpers+1)] {
		if !found.worked() && p.find(ctx, helper, 1, false).worked() {
			found = p.find(ctx, called, calls, false)
		}
	}
	if !found.worked() {
		found = p.find(ctx, called, calls, true)
	}
	if found.step == nil {
		return answer{}, errors.New("no call to " + called.Name +
			" was found that is sure to spare what the run did not make")
	}
	return found.answer, nil
}
