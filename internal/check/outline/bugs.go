package outline

import (
	"errors"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/bug"
)

// KnownBug is the bug that a skill states, at the edges that it states.
const KnownBug Kind = "known_bug"

// remedies says what each kind of bug does, and how to avoid it. An agent can do nothing about the other kinds.
var remedies = map[bug.Kind]struct{ harm, advice string }{
	bug.Crash:            {"can stop the server from answering", "Avoid such a call"},
	bug.MalformedResult:  {"can give a result that hosts refuse", "Check whether it ran before you call it again"},
	bug.BreaksSchema:     {"can break its own output schema", "Check whether it ran before you call it again"},
	bug.UnflaggedFailure: {"can fail without `isError`", "Read the text of each answer"},
	bug.ReadOnlyWrites:   {"can change data", "Treat it as a write"},
	bug.RepeatAdds:       {"is not safe to repeat", "Read the state before you retry it"},
	bug.AdditiveDestroys: {"can destroy data", "Read what is there first, and keep a copy"},
	bug.SelfTargetLoses:  {"can lose or change what it is to move", "Never give it the same source and target"},
	bug.BystanderChanged: {"can change what it was not asked to", "Read similar items before and after"},
	bug.RefusalChanged:   {"can change data even when it fails", "After an error, read the state before you retry"},
	bug.UpdateWipes:      {"can wipe what you leave out", "Read the item first, and send every field that must stay"},
	bug.NamesCollide:     {"can take two names for one", "Choose names that differ in their letters or digits"},
	bug.WriteLost:        {"can report a write that does not show", "Read it back"},
	bug.DeleteLost:       {"can report a removal that does not show", "Check that the item is gone"},
	bug.TextAltered:      {"can alter text", "Read back any text with special characters or line breaks"},
	bug.FilterLeaks:      {"can ignore a filter", "Check each item that it returns"},
	bug.PagesWrong:       {"can repeat or skip items between pages", "Ask for one page that holds them all"},
}

func knownBug(_ *Evidence, skill *Skill, s Statement) (Line, error) {
	b, err := bug.Stated(skill.Document)
	if err != nil {
		return Line{}, err
	}
	remedy, isKnown := remedies[b.Kind]
	if !isKnown && b.Kind != bug.DanglingAccepted || !slices.Equal(b.Edges, s.Edges) || s.Name != "" {
		return Line{}, errors.New("these edges show no bug that an agent can avoid")
	}
	calls, err := skill.At(s.Edges...)
	if err != nil {
		return Line{}, err
	}
	if b.Kind == bug.DanglingAccepted {
		return Line{Dangers, b.Tool, unknownLead + Code(b.Argument) + " of " + Code(b.Tool) + "."}, nil
	}
	test := "A test"
	if b.Kind == bug.Crash {
		test = "A test of " + skill.call(calls[len(calls)-1], nil)
	}
	return Line{Dangers, b.Tool, fmt.Sprintf("%s %s. %s %s. %s.",
		Code(b.Tool), remedy.harm, test, prose(skill.secrets.Replace(b.Message()), 300), remedy.advice)}, nil
}
