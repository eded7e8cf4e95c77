package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// ErrNoCall is the error for a result that answers no call, which shows that the agent did more than is on record.
var ErrNoCall = errors.New("a tool's result has no call on record, so what the agent did cannot be seen")

// A Log gathers the events of a whole conversation. It keeps their bytes. The zero value is ready to use.
//
// Unlike a [Turn], it keeps a refused call as one that failed, since a rule is about what the agent tried.
type Log struct {
	// A step is one of the agent's messages, one of the user's, or one result.
	steps [][]schemas.Edge
	// stepOf finds a message of the agent's by its events' Message.
	stepOf map[int]int
	// open holds the calls that have no result yet, by the id that the file gave them.
	open   map[string][]awaited
	taken  map[string]bool
	models []string
}

// awaited is a call's step, and its id in the skill.
type awaited struct {
	step int
	id   string
}

// Add records an event.
func (l *Log) Add(event Event) error {
	if l.stepOf == nil {
		l.stepOf, l.open, l.taken = map[int]int{}, map[string][]awaited{}, map[string]bool{}
	}
	switch e := event.(type) {
	case Prompt:
		l.addUser(e.At, Joined(e.Texts))
	case UserText:
		l.addUser(e.At, e.Text)
	case AssistantText:
		l.addToMessage(e.Message, message(e.At, trace.AssistantMessage, e.Text.Raw()))
	case Call:
		edge := e.edge()
		for n := len(l.taken) + 1; edge.CallID == "" || l.taken[edge.CallID]; n++ {
			edge.CallID = fmt.Sprintf("call-%d", n)
		}
		l.taken[edge.CallID] = true
		l.open[e.ID] = append(l.open[e.ID], awaited{l.addToMessage(e.Message, edge), edge.CallID})
	case Result:
		return l.addResult(e)
	case Gap:
		return e.Cause
	case Usage:
		if e.Model != "" && !slices.Contains(l.models, e.Model) {
			l.models = append(l.models, e.Model)
		}
	}
	return nil
}

func (l *Log) addUser(at time.Time, text jsondoc.Value) {
	l.steps = append(l.steps, []schemas.Edge{*message(at, trace.UserMessage, text.Raw())})
}

func (l *Log) addToMessage(key int, edge *schemas.Edge) (step int) {
	step, known := l.stepOf[key]
	if !known {
		step = len(l.steps)
		l.stepOf[key], l.steps = step, append(l.steps, nil)
	}
	l.steps[step] = append(l.steps[step], *edge)
	return step
}

// addResult answers the latest message that has an open call with the result's id, and the first such call in it.
func (l *Log) addResult(r Result) error {
	calls := l.open[r.CallID]
	if len(calls) == 0 {
		return ErrNoCall
	}
	n := len(calls) - 1
	for n > 0 && calls[n-1].step == calls[n].step {
		n--
	}
	edge := r.observation()
	edge.CallID = calls[n].id
	l.open[r.CallID], l.steps = slices.Delete(calls, n, n+1), append(l.steps, []schemas.Edge{*edge})
	return nil
}

// Models names the models that wrote the agent's messages.
func (l *Log) Models() string { return strings.Join(l.models, ", ") }

// Edges returns the conversation in order. It has times only if every event had one.
func (l *Log) Edges() (edges []schemas.Edge) {
	isLost := map[string]bool{}
	for _, calls := range l.open {
		for _, call := range calls {
			isLost[call.id] = true
		}
	}
	// A user's message ends the search for results in a trace, so one that comes during a call waits for its result.
	var waiting []schemas.Edge
	running, messages := 0, 0
	for _, step := range l.steps {
		switch step[0].Kind {
		case trace.UserMessage:
			waiting = append(waiting, step...)
		case trace.Observe:
			edges, running = append(edges, step...), running-1
		default:
			messages++
			for _, edge := range step {
				edge.Message = messages
				edges = append(edges, edge)
			}
			for _, edge := range step {
				if isLost[edge.CallID] {
					edges = append(edges, unanswered(edge.TS, edge.CallID))
				} else if edge.ToolCall != nil {
					running++
				}
			}
		}
		if running == 0 {
			edges, waiting = append(edges, waiting...), waiting[:0]
		}
	}
	if slices.ContainsFunc(edges, func(e schemas.Edge) bool { return e.TS == "" }) {
		for n := range edges {
			edges[n].TS = ""
		}
	}
	return edges
}
