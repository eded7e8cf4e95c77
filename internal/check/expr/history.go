package expr

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A rule may cost baseCost on a conversation, scopeCostPerByte for each of its bytes, and costPerPair for each pair of
// its calls, up to maxPairsCost.
const (
	costPerPair  = 32
	maxPairsCost = 100_000_000
)

// A Member is a member of a call, or a user's message. Read is called at most once, and gives a string, a bool, an
// int, a [jsondoc.Value], or an error if the trace does not tell.
type Member struct {
	Read func() any

	value    ref.Val
	redacted bool
}

// A Call is one of an agent's calls.
type Call struct {
	Server, Tool, Args, Text, Result, Failed, Said, Together Member
	// Before and Users count the answered calls and the user's messages that came before it.
	Before, Users int

	value ref.Val
}

// A History is a conversation as rules see it. It is not safe for concurrent use.
type History struct {
	// Markers are the texts that redaction may have left. They must be set before any rule begins.
	Markers []string

	json            adapter
	answered, users []any
	costLimit       uint64
	// sawMarker is set by reading a value that holds a redaction marker.
	sawMarker bool
}

// NewHistory takes a conversation's answered calls and its user's messages, with its number of calls and of bytes.
func NewHistory(answered []*Call, users []*Member, calls, size int) *History {
	pairs := uint64(calls) * uint64(calls) / 2
	h := &History{
		json:      adapter{exactIntegers: true},
		costLimit: baseCost + scopeCostPerByte*uint64(size) + min(costPerPair*pairs, maxPairsCost),
	}
	for _, call := range answered {
		h.answered = append(h.answered, call)
	}
	for _, said := range users {
		h.users = append(h.users, said)
	}
	return h
}

// NativeToValue converts a call or a member when an expression first reads it.
func (h *History) NativeToValue(native any) ref.Val {
	switch v := native.(type) {
	case *Call:
		if v.value == nil {
			v.value = types.NewStringInterfaceMap(h, map[string]any{
				"tool": &v.Tool, "args": &v.Args, "text": &v.Text, "result": &v.Result, "failed": &v.Failed,
				"server": &v.Server, "said": &v.Said, "together": &v.Together, "turn": v.Users,
			})
		}
		return v.value
	case *Member:
		if v.value == nil {
			read := v.Read()
			v.value, v.redacted = h.NativeToValue(read), h.holdsMarker(read)
		}
		h.sawMarker = h.sawMarker || v.redacted
		return v.value
	case error:
		return types.NewErrFromString(v.Error())
	}
	return h.json.NativeToValue(native)
}

func (h *History) holdsMarker(read any) bool {
	text, _ := read.(string)
	v, _ := read.(jsondoc.Value)
	return slices.ContainsFunc(h.Markers, func(marker string) bool {
		return strings.Contains(text, marker) ||
			v.MayHold(marker) && v.AnyText(true, func(inner []byte) bool { return bytes.Contains(inner, []byte(marker)) })
	})
}

// A Pass takes one rule through a conversation, under one cost limit.
type Pass struct {
	*History
	params   ref.Val
	costLeft uint64
	// columns has what each part of a sieve gave for each answered call.
	columns map[*part][]operand
}

// Begin starts a rule whose params are an object.
func (h *History) Begin(params jsondoc.Value) *Pass {
	return &Pass{History: h, params: h.json.NativeToValue(params), costLeft: h.costLimit, columns: map[*part][]operand{}}
}

// Holds evaluates a condition on a call. An error means that it is neither true nor false. sawMarker says whether it
// read anything that holds a redaction marker.
func (p *Pass) Holds(c *Condition, call *Call) (holds, sawMarker bool, err error) {
	p.sawMarker = false
	result, err := p.evaluate(c.program, map[string]any{
		varCall: p.NativeToValue(call), varParams: p.params,
		varBefore: &earlier{Lister: types.NewDynamicList(p.History, p.answered[:call.Before]), pass: p, sieves: c.sieves},
		varUsers:  types.NewDynamicList(p.History, p.users[:call.Users]),
	})
	if err == nil {
		holds, err = truthOf(result)
	}
	return holds, p.sawMarker, err
}

func (p *Pass) evaluate(program *program, variables map[string]any) (ref.Val, error) {
	if p.costLeft == 0 {
		return nil, ErrTooCostly
	}
	result, spent, err := program.run(variables, p.costLeft)
	if p.spend(spent); p.costLeft == 0 || errors.Is(err, errOverCost) {
		p.costLeft = 0
		return nil, ErrTooCostly
	}
	return result, err
}

func (p *Pass) spend(cost uint64) { p.costLeft -= min(cost, p.costLeft) }
