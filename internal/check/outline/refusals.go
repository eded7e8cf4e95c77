package outline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// The kinds of statement about calls that failed, or should have.
const (
	// Refusal is a failed call. With a second edge that worked, the two differ only in the argument Name, or else
	// the failed call repeats the other.
	Refusal Kind = "refusal"
	// ListedRefusal is the same, for the references.
	ListedRefusal Kind = "listed_refusal"
	// ComesFirst is a failed call, a write, and the same call working.
	ComesFirst Kind = "comes_first"
	// Unflagged is a failure that came as an ordinary result.
	Unflagged Kind = "unflagged_failure"
	// UnknownAccepted is a write that took Name from an earlier answer, and one that was given an unknown value.
	UnknownAccepted Kind = "unknown_accepted"
)

const longestMessage = 220

// sdkWrapping is what an SDK puts before a server's own words.
var sdkWrapping = lazy.Regexp(`^(MCP error -?\d+: |Error (executing|calling) tool '?[\w.-]+'?: |Error: )+`)

// Message returns the words of an error, without the JSON or the SDK's wrapping around them.
func Message(c *effect.Call) string { return oneLine(messageIn(contract.Text(c.Answer))) }

func messageIn(text string) string {
	text = sdkWrapping().ReplaceAllString(text, "")
	body, err := jsondoc.Parse([]byte(text))
	if err != nil {
		return text
	}
	for _, message := range []jsondoc.Value{
		body.Get("error", "message"), body.Get("message"), body.Get("detail"),
		body.Get("errors").Item(0).Get("message"), body.Item(0).Get("message"),
		body.Get("reason"), body.Get("error"),
	} {
		if message.Text() != "" {
			return messageIn(message.Text())
		}
	}
	return string(body.Compact())
}

// writesBetween returns the writes that worked between two calls.
func (s *Skill) writesBetween(first, last *effect.Call) (writes []*effect.Call) {
	for _, c := range s.Calls[slices.Index(s.Calls, first)+1 : slices.Index(s.Calls, last)] {
		if !c.Reads && !c.Failed {
			writes = append(writes, c)
		}
	}
	return writes
}

// toolCalls is like [Skill.At], for a statement that takes from least to most calls of tools.
func (s *Skill) toolCalls(edges []int, least, most int) ([]*effect.Call, error) {
	if len(edges) < least || len(edges) > most {
		return nil, fmt.Errorf("it takes from %d to %d edges", least, most)
	}
	calls, err := s.At(edges...)
	if slices.ContainsFunc(calls, func(c *effect.Call) bool { return c.Tool == "" }) {
		return nil, errors.New("one of its edges calls no tool")
	}
	return calls, err
}

// DifferingArguments returns the names of the arguments in which two calls differ.
func DifferingArguments(a, b *effect.Call) []string {
	others := map[string]jsondoc.Value{}
	for key, value := range a.Arguments.Members() {
		others[key.Text()] = value
	}
	for key, value := range b.Arguments.Members() {
		if other := others[key.Text()]; other.Exists() && other.Equal(value) {
			delete(others, key.Text())
		} else {
			others[key.Text()] = value
		}
	}
	return slices.Sorted(maps.Keys(others))
}

func refusal(_ *Evidence, skill *Skill, s Statement) (Line, error) {
	calls, err := skill.toolCalls(s.Edges, 1, 2)
	if err != nil {
		return Line{}, err
	}
	failed, worked := calls[0], calls[len(calls)-1]
	if !failed.Failed {
		failed, worked = worked, failed
	}
	differing, message := DifferingArguments(failed, worked), skill.said(Message(failed), longestMessage)
	text := Code(failed.Tool) + " can fail with " + message + "."
	switch {
	case !failed.Failed:
		return Line{}, errors.New("no call of it failed")
	case len(calls) == 1 && s.Name == "":
	case worked.Failed || worked.Tool != failed.Tool || !skill.hasEveryWrite() ||
		len(skill.writesBetween(calls[0], calls[1])) > 0:
		return Line{}, errors.New("it has no call of the same tool that worked, with nothing else changing the state")
	case s.Name == "" && len(differing) == 0 && worked.Edge < failed.Edge:
		text = "Repeating a call of " + Code(failed.Tool) + " failed with " + message + "."
	case !slices.Equal(differing, []string{s.Name}) || !worked.Reads && worked.Edge < failed.Edge:
		return Line{}, errors.New("the calls differ in more than that argument, or met different states")
	default:
		mend := "with another "
		if !worked.Arguments.Get(s.Name).Exists() {
			mend = "without "
		} else if !failed.Arguments.Get(s.Name).Exists() {
			mend = "with "
		}
		text = fmt.Sprintf("%s failed with %s. It worked %s%s.", skill.call(failed, nil), message, mend, Code(s.Name))
	}
	if s.Kind == ListedRefusal {
		return Line{Reference, failed.Tool, text}, nil
	}
	return Line{Prerequisites, failed.Tool, text}, nil
}

func comesFirst(_ *Evidence, skill *Skill, s Statement) (Line, error) {
	calls, err := skill.toolCalls(s.Edges, 3, 3)
	if err != nil {
		return Line{}, err
	}
	failed, write, worked := calls[0], calls[1], calls[2]
	if !failed.Failed || worked.Failed || failed.Tool != worked.Tool || len(DifferingArguments(failed, worked)) > 0 ||
		!slices.Equal(skill.writesBetween(failed, worked), calls[1:2]) || s.Name != "" {
		return Line{}, errors.New("it is not one call that failed and then worked, with only that write between")
	}
	return Line{Prerequisites, failed.Tool, fmt.Sprintf("%s failed with %s. After %s, the same call worked.",
		Code(failed.Tool), skill.said(Message(failed), longestMessage), Code(write.Tool))}, nil
}

func unflagged(_ *Evidence, skill *Skill, s Statement) (Line, error) {
	calls, err := skill.toolCalls(s.Edges, 1, 1)
	if err != nil {
		return Line{}, err
	}
	c, answer := calls[0], calls[0].Answer
	// A transcript may not keep the flag, and a producer's own pattern could call any answer a failure.
	if !skill.Document.Get("evidence", "mcp").Exists() || contract.Outcome(answer) != trace.OK || s.Name != "" ||
		contract.HasErrorFlag(answer) || !c.Failed || !contract.Failed(answer, contract.DefaultErrors()) {
		return Line{}, errors.New("it is no failure that came as an ordinary result")
	}
	shown := skill.said(oneLine(contract.Text(answer)), 100)
	if body, err := jsondoc.Parse([]byte(contract.Text(answer))); err == nil {
		shown = skill.brief(body)
	}
	return Line{Prerequisites, c.Tool, fmt.Sprintf(
		"A failure can come as an ordinary result, without `isError`, so read each answer: %s gave %s.",
		Code(c.Tool), shown)}, nil
}

// didNothing matches an answer that admits to having had no effect.
var didNothing = lazy.Regexp(`(?i)\b(0|false|null|no|not|nothing)\b`)

func unknownAccepted(_ *Evidence, skill *Skill, s Statement) (Line, error) {
	calls, err := skill.toolCalls(s.Edges, 2, 2)
	if err != nil {
		return Line{}, err
	}
	known, probe := calls[0], calls[1]
	value := probe.Arguments.Get(s.Name)
	mayExist := func(c *effect.Call) bool {
		isChosen := !c.Reads && c.Probe != schemas.ProbeUnknown && slices.Contains(effect.Values(c.Arguments), scalar(value))
		return c.Edge < probe.Edge && !c.Failed && (isChosen || len(c.State.Holding(scalar(value))) > 0)
	}
	switch {
	case known.Tool != probe.Tool || probe.Reads || known.Failed || probe.Failed ||
		didNothing().MatchString(contract.Text(probe.Answer)):
		return Line{}, errors.New("it is not two writes of one tool that worked")
	case !namesID(s.Name) || len(skill.sources(known, s.Name, known.Arguments.Get(s.Name))) == 0:
		return Line{}, errors.New("the argument is no id from an earlier answer")
	case probe.Probe != schemas.ProbeUnknown || strings.TrimSpace(scalar(value)) == "" ||
		!slices.Equal(DifferingArguments(known, probe), []string{s.Name}) || slices.ContainsFunc(skill.Calls, mayExist):
		return Line{}, errors.New("the second call does not differ only in an unknown id")
	}
	return Line{Prerequisites, probe.Tool, unknownLead + Code(s.Name) + " of " + Code(probe.Tool) + "."}, nil
}
