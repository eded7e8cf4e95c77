// Package replay makes a verified skill's MCP calls again, and says how the answers and the contract have changed.
package replay

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/redact"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A job is a skill to replay.
type job struct {
	Skill
	document func() ([]byte, error)
	terms
}

// The terms are what a skill's curriculum says about replaying it. A lone skill has only allowed tools.
type terms struct {
	allowed      []string
	errorPattern *regexp.Regexp
	// toolList is nil unless the curriculum holds the server's tools.
	toolList map[string]contract.Tool
}

func termsOf(curriculum jsondoc.Value, picked []string) (t terms, err error) {
	target := curriculum.Get("charter", "mcp_targets").Item(0)
	if t.allowed = target.Get("tool_subset").Texts(); len(t.allowed) == 0 {
		t.allowed = picked
	} else if len(picked) > 0 {
		t.allowed = slices.DeleteFunc(t.allowed, func(name string) bool { return !slices.Contains(picked, name) })
	}
	if pattern := target.Get("error_pattern").Text(); pattern != "" {
		t.errorPattern, err = contract.CompileErrorPattern(pattern)
	}
	if list := curriculum.Get("mcp_targets_resolved").Item(0).Get("tool_list", "tools"); err == nil && list.Exists() {
		t.toolList, err = contract.Tools(list)
	}
	return t, err
}

// A call is a tool call that a skill recorded.
type call struct {
	edge                   int
	tool                   contract.Tool
	arguments, observation jsondoc.Value
	outcome                string
}

// Run replays each skill of a report that is not unverifiable, in a session of its own.
// Picked are the tools that the user allows, if any were named.
func Run(ctx context.Context, server *mcp.Server, evidence *verify.Report, picked []string) (*Report, error) {
	jobs, err := jobsOf(evidence, picked)
	if err != nil {
		return nil, err
	}
	if len(jobs) == 0 {
		return nil, finding.Refusef(finding.Empty, evidence.Subjects[0].File, "there is no skill to replay")
	}
	report := &Report{Passed: true}
	for _, j := range jobs {
		if err := j.run(ctx, server); err != nil {
			return nil, err
		}
		report.Skills = append(report.Skills, j.Skill)
		report.Passed = report.Passed && (j.Status == Exact || j.Status == Structural) && len(j.ContractChanges) == 0
	}
	return report, nil
}

func jobsOf(evidence *verify.Report, picked []string) (jobs []job, err error) {
	for _, subject := range evidence.Subjects {
		if subject.Kind == schemas.KindSkill {
			lone := Skill{Name: subject.Name, File: subject.File, ContentHash: subject.ContentHash}
			jobs = append(jobs, job{lone, subject.Document, terms{allowed: picked}})
		}
		if len(subject.Skills) == 0 {
			continue
		}
		curriculum, err := parse(subject.Document)
		if err != nil {
			return nil, err
		}
		shared, err := termsOf(curriculum, picked)
		if err != nil {
			return nil, err
		}
		for _, skill := range subject.Skills {
			listed := Skill{Name: skill.Name, File: skill.File, ContentHash: skill.ContentHash}
			jobs = append(jobs, job{listed, skill.Document, shared})
		}
	}
	return jobs, nil
}

func parse(document func() ([]byte, error)) (jsondoc.Value, error) {
	data, err := document()
	if err != nil {
		return jsondoc.Value{}, err
	}
	return jsondoc.Parse(data)
}

// run replays the skill and records the outcome. It returns an error only if the skill cannot be read, the server
// cannot be started, or ctx is cancelled.
func (j *job) run(ctx context.Context, server *mcp.Server) error {
	skill, err := parse(j.document)
	if err != nil {
		return err
	}
	j.Status, j.ContractChanges = Inconclusive, []Change{}
	recorded := skill.Get("evidence", "mcp")
	tools, err := contract.Tools(recorded.Get("tools"))
	if err != nil {
		j.Reason = "the skill has no MCP calls under a recorded contract"
		return nil
	}
	session, err := server.Connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	j.ContractChanges = contractChanges(recorded, tools, j.toolList, session.Listing)
	if calls, err := j.callsOf(skill, tools); err != nil {
		j.Reason = redact.Message(err.Error())
	} else {
		j.repeat(ctx, session, calls)
	}
	return context.Cause(ctx)
}

// callsOf returns a skill's calls. If one cannot be made it returns none, since each may depend on those before it.
func (j *job) callsOf(skill jsondoc.Value, tools map[string]contract.Tool) (calls []call, err error) {
	for e := range trace.Of(skill) {
		if !e.Kind.Is(trace.ToolCall) && !e.ToolID.Exists() {
			continue
		}
		switch name := e.ToolCall.Get("name").Text(); {
		case !slices.Contains(j.allowed, name):
			return nil, fmt.Errorf("edge %d calls %q, which is not allowed; "+
				"that takes a curriculum's tool_subset or --allow-tool, and both if both are there", e.Position, name)
		case !e.Observation.Exists() || redact.HoldsMarker(e.Arguments()):
			return nil, fmt.Errorf("the arguments of edge %d were redacted", e.Position)
		case !tools[name].Exists() || e.Arguments().Kind() != jsondoc.Object:
			return nil, fmt.Errorf("edge %d is no well-formed call to a recorded tool", e.Position)
		default:
			calls = append(calls, call{e.Position, tools[name], e.Arguments(), e.Observation, e.Outcome.Text()})
		}
	}
	if len(calls) == 0 {
		return nil, errors.New("the skill has no MCP calls")
	}
	return calls, nil
}

// repeat makes the calls again. It stops at the first that fails, after which the server's state is no longer the
// recorded one.
func (j *job) repeat(ctx context.Context, session *mcp.Session, calls []call) {
	bestFirst := []Status{Exact, Structural, Inconclusive, Failed}
	j.Status = Exact
	var checker contract.Checker
	for _, c := range calls {
		j.Calls++
		result, err := session.Call(ctx, c.tool.Name(), c.arguments.Raw())
		var live jsondoc.Value
		if err == nil {
			live, err = jsondoc.Parse(result.Observation)
		}
		if err != nil {
			j.Status, j.Reason, j.Difference = Failed, redact.Messagef("edge %d (%s): %v", c.edge, c.tool.Name(), err), nil
			return
		}
		status, reason := judge(&checker, c, live, j.errorPattern)
		if slices.Index(bestFirst, status) > slices.Index(bestFirst, j.Status) {
			j.Status, j.Reason, j.Difference = status, reason, nil
			if m := mismatch(c.observation, live); m != nil {
				j.Difference = &Difference{c.edge, c.tool.Name(), *m}
			}
		}
		if j.Status == Failed {
			return
		}
	}
	if err := session.Finish(ctx); err != nil {
		j.Status, j.Reason, j.Difference = Failed, redact.Message(err.Error()), nil
	}
}
