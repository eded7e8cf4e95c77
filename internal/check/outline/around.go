package outline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// An around is a write that succeeded, between two calls of one steady read.
type around struct {
	effect.Pair
	skill *Skill
	write *effect.Call
	tool  contract.Tool
	// next is a further read, made before any other write.
	next *effect.Call
	// sent holds the write's values, without those of its [Switches].
	sent map[string]bool
}

// ofState makes a wording of so many edges: a read, a write and the same read again, and as a fourth, one more read.
func ofState(edges int, word func(a around, name string) (Section, string, error)) wording {
	return func(e *Evidence, skill *Skill, s Statement) (Line, error) {
		if len(s.Edges) != edges {
			return Line{}, errors.New("it names too many edges, or too few")
		}
		calls, err := skill.At(s.Edges[:3]...)
		if err != nil {
			return Line{}, err
		}
		a := around{skill: skill, write: calls[1], tool: e.Tools[calls[1].Tool], sent: map[string]bool{}}
		if at := slices.IndexFunc(skill.Effects, func(f effect.Effect) bool { return f.Write == a.write }); at >= 0 {
			a.Pair, a.next = pairOf(skill.Effects[at], calls[0], s.Edges[edges-1])
		}
		if a.After != calls[2] || a.Unsteady || a.write.Failed || a.Before.Failed || a.After.Tool == "" {
			return Line{}, errors.New("its edges are not one write that succeeded between two calls of a steady read")
		}
		if _, err := skill.At(s.Edges[edges-1]); err != nil || a.next == nil || edges > 3 && a.next.Failed {
			return Line{}, errors.New("its last edge is no whole answer to a read before the next write")
		}
		for name, value := range a.write.Arguments.Members() {
			for _, text := range effect.Values(value) {
				a.sent[text] = a.sent[text] || !isSwitch(a.tool, name.Text(), value)
			}
		}
		delete(a.sent, "")
		section, text, err := word(a, s.Name)
		return Line{section, a.write.Tool, text}, err
	}
}

// pairOf finds the pair that begins with a read, and the call of a tool at an edge among the reads after the write.
func pairOf(f effect.Effect, before *effect.Call, edge int) (pair effect.Pair, next *effect.Call) {
	if at := slices.IndexFunc(f.Pairs, func(p effect.Pair) bool { return p.Before == before }); at >= 0 {
		pair = f.Pairs[at]
	}
	for _, read := range f.ReadsAfter() {
		if read.Edge == edge && read.Tool != "" {
			next = read
		}
	}
	return pair, next
}

func isSwitch(tool contract.Tool, name string, value jsondoc.Value) bool {
	return value.Kind() == jsondoc.Bool || tool.Get("inputSchema", "properties", name, "enum").Exists()
}

// Switches spells those arguments of a call that choose what it does: booleans, and one of a set of values.
func (s *Skill) Switches(tool contract.Tool, c *effect.Call) (spelled []string) {
	for name, value := range c.Arguments.Members() {
		if isSwitch(tool, name.Text(), value) {
			spelled = append(spelled, Code(name.Text())+" "+s.brief(value))
		}
	}
	return spelled
}

const shownValue = 40

// called spells the write's tool with its switches, on which what it did may depend.
func (a around) called() string { return a.with(a.skill.Switches(a.tool, a.write)) }

// calledFor is like called, without the switches that were only stored, as a status is.
func (a around) calledFor() string {
	switches := a.skill.Switches(a.tool, a.write)
	for name, value := range a.write.Arguments.Members() {
		if holding(a.After.State, effect.Field{Name: name.Text(), Value: value.Text()}) != nil {
			switches = slices.DeleteFunc(switches, func(s string) bool { return strings.HasPrefix(s, Code(name.Text())) })
		}
	}
	return a.with(switches)
}

func (a around) with(switches []string) string {
	if len(switches) > 0 {
		return fmt.Sprintf("%s with %s", Code(a.write.Tool), series(switches))
	}
	return Code(a.write.Tool)
}

// isAsked reports whether the read asks about something that the write names.
func (a around) isAsked() bool {
	return slices.ContainsFunc(effect.Values(a.After.Arguments), func(value string) bool { return a.sent[value] })
}

// argumentWith returns the first of the write's arguments that holds a value.
func (a around) argumentWith(value string) string {
	for name, member := range a.write.Arguments.Members() {
		if slices.Contains(effect.Values(member), value) {
			return name.Text()
		}
	}
	return ""
}

// valueIn returns the value of a record's field, or "" if it has none of that name.
func valueIn(r *effect.Record, name string) string {
	if at := slices.IndexFunc(r.Fields, func(f effect.Field) bool { return f.Name == name }); at >= 0 {
		return r.Fields[at].Value
	}
	return ""
}

// says reports whether a text of [effect.Spaced] has all the words of a value in a row, over however many lines.
func says(text, value string) bool {
	words := effect.Words(value)
	return len(words) > 0 && !limits.Reached() && strings.Contains(text, effect.Spaced(words))
}
