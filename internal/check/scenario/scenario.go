// Package scenario compiles a charter's scenarios and evaluates them. Teaching, replay and verification all go
// through a [Run], so they cannot disagree about what a scenario asks or whether it was met.
package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

const (
	// Dimension is the dimension whose values are the scenarios' ids.
	Dimension = "scenario"
	// Gate passes when a trace is a run of its cell's scenario in which every check holds.
	Gate = "gate.goal_met"
)

// The variables that need no "as".
const (
	varResult = "result"
	varText   = "text"
	varFailed = "failed"
	varReply  = "reply"
)

// Results says how to read what a body's tools return.
type Results struct {
	// Server is the id of the MCP server, whose observations are results or errors of that protocol. If it is empty,
	// an observation is the tool's own value.
	Server string
	// Servers may be nil.
	Servers contract.Servers
}

// A Scenario is a scenario that has been found sound. It is safe for concurrent use.
type Scenario struct {
	ID                   string
	Setup, Steps, Checks []*Call
	// HasSolution is set if the scenario has reference steps or an answer.
	HasSolution bool

	goal, answer template
	results      Results
}

// A Call is one entry of a scenario's set-up, steps or checks. Tool is empty in a check that makes no call.
type Call struct {
	Tool string
	// Purpose marks the call's edges. It is empty in a reference step, which is the lead's work.
	Purpose schemas.Purpose
	// Pointer is where the entry stands in its document.
	Pointer string

	label     string
	as        string
	arguments jsondoc.Value
	// templates has those strings of the arguments that are not plain text.
	templates map[jsondoc.Value]template
	expect    *expr.Formula
}

// String names the entry for a person, as in "check 2 (get_order)".
func (c *Call) String() string {
	if c.Tool == "" {
		return c.label
	}
	return c.label + " (" + c.Tool + ")"
}

// Calls lists the set-up calls, steps and checks that name a tool.
func (s *Scenario) Calls() []*Call {
	return slices.DeleteFunc(slices.Concat(s.Setup, s.Steps, s.Checks), func(c *Call) bool { return c.Tool == "" })
}

// Compile checks a scenario that fits its schema and stands at a pointer. It returns nil if there are findings.
func Compile(source schemas.Scenario, results Results, pointer string, findings *finding.List) *Scenario {
	c := &compiler{findings: findings, sound: true, names: expr.Names{}, taken: map[string]bool{}}
	s := &Scenario{
		ID: source.ID, results: results, HasSolution: len(source.Steps) > 0 || source.Answer != "",
	}
	s.Setup = c.calls(source.Setup, pointer+"/setup", "set-up call", schemas.PurposeExaminerSetup)
	s.goal = c.template(source.Goal, pointer+"/goal")

	// Checks cannot use what the steps name, since another lead takes other steps.
	afterSetup := maps.Clone(c.names)
	s.Steps = c.calls(source.Steps, pointer+"/steps", "step", "")
	s.answer = c.template(source.Answer, pointer+"/answer")

	c.names, c.steps = afterSetup, s.Steps
	c.names[varReply] = expr.Text
	s.Checks = c.calls(source.Checks, pointer+"/checks", "check", schemas.PurposeExaminerCheck)
	if !slices.ContainsFunc(source.Checks, func(check schemas.ScenarioCall) bool { return check.Expect != "" }) {
		c.refuse(finding.Scenario, pointer+"/checks", "the scenario %q has no check with an expect", source.ID)
	}
	if !c.sound {
		return nil
	}
	return s
}

type compiler struct {
	findings *finding.List
	sound    bool
	// names can be used at this point of the scenario. taken has every "as" so far.
	names expr.Names
	taken map[string]bool
	// steps is set once their names are out of reach.
	steps []*Call
}

func (c *compiler) refuse(code, pointer, format string, args ...any) {
	c.findings.Addf(code, pointer, format, args...)
	c.sound = false
}

func (c *compiler) calls(sources []schemas.ScenarioCall, pointer, noun string, purpose schemas.Purpose) []*Call {
	calls := make([]*Call, len(sources))
	for n, source := range sources {
		call := &Call{
			Tool: source.Tool, Purpose: purpose, Pointer: fmt.Sprintf("%s/%d", pointer, n),
			label: fmt.Sprintf("%s %d", noun, n+1), as: source.As, templates: map[jsondoc.Value]template{},
		}
		c.checkMembers(call, source)
		if source.Arguments == nil {
			source.Arguments = []byte("{}")
		}
		call.arguments, _ = jsondoc.Parse(source.Arguments) // they are part of a document that parsed
		c.findTemplates(call, call.arguments, call.Pointer+"/arguments")
		c.name(call)
		if source.Expect != "" {
			c.expect(call, source.Expect)
		}
		calls[n] = call
	}
	return calls
}

func (c *compiler) checkMembers(call *Call, source schemas.ScenarioCall) {
	isCheck := call.Purpose == schemas.PurposeExaminerCheck
	switch {
	case source.Tool == "" && (!isCheck || source.Arguments != nil || source.As != ""):
		c.refuse(finding.Scenario, call.Pointer, "%s needs a tool", call)
	case isCheck && source.Expect == "" && source.As == "":
		c.refuse(finding.Scenario, call.Pointer, `%s needs an expect; "!failed" asks only that its call succeeds`, call)
	case call.Purpose == "" && source.Expect != "":
		c.refuse(finding.Scenario, call.Pointer+"/expect",
			"%s cannot have an expect, since another lead takes other steps; make it a check", call)
	}
}

func (c *compiler) findTemplates(call *Call, v jsondoc.Value, pointer string) {
	if strings.Contains(v.Text(), opener) {
		call.templates[v] = c.template(v.Text(), pointer)
	}
	for key, member := range v.Members() {
		c.findTemplates(call, member, pointer+jsondoc.Pointer(key.Text()))
	}
	for n, item := range v.Items() {
		c.findTemplates(call, item, fmt.Sprintf("%s/%d", pointer, n))
	}
}

func (c *compiler) template(text, pointer string) template {
	t, err := parseTemplate(text, c.names)
	if err != nil {
		c.refuse(finding.Expression, pointer, "%v%s", err,
			cmp.Or(c.stepHint(err), inScope(err, c.names)+"; write $${ for a plain ${"))
	}
	return t
}

func (c *compiler) name(call *Call) {
	switch name := call.as; {
	case name == "":
	case c.taken[name]:
		c.refuse(finding.Repeat, call.Pointer+"/as", "the name %q is repeated", name)
		c.names[name] = expr.Any
	case !expr.IsFreeName(name) || slices.Contains([]string{varResult, varText, varFailed, varReply}, name):
		c.refuse(finding.Scenario, call.Pointer+"/as",
			"%q cannot name a result: use letters, digits and _, and no word that already has a meaning", name)
	default:
		c.names[name], c.taken[name] = expr.Any, true
	}
}

func (c *compiler) expect(call *Call, source string) {
	names := maps.Clone(c.names)
	if call.Tool != "" {
		names[varResult], names[varText], names[varFailed] = expr.Any, expr.Text, expr.Bool
	}
	var err error
	if call.expect, err = expr.CompileCondition(source, names); err != nil {
		c.refuse(finding.Expression, call.Pointer+"/expect",
			"the expression does not compile: %v%s", err, cmp.Or(c.stepHint(err), inScope(err, names)))
	}
}

// stepHint says what to do if the error is about a step's name in a check.
func (c *compiler) stepHint(err error) string {
	for _, step := range c.steps {
		if strings.Contains(err.Error(), "undeclared reference to '"+step.as+"'") {
			return "; checks cannot use a step's name, so move that call to setup, or find its result with another check"
		}
	}
	return ""
}

// inScope lists the names that could have been meant, if the error is about an unknown one.
func inScope(err error, names expr.Names) string {
	switch {
	case !strings.Contains(err.Error(), "undeclared reference"):
		return ""
	case len(names) == 0:
		return " (no result has been named with as yet)"
	}
	return " (the names here are " + strings.Join(slices.Sorted(maps.Keys(names)), ", ") + ")"
}
