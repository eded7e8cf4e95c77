package explore

import (
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// An entry is a call in a session's log. Its Edge is its place there.
type entry struct {
	bug.Call
	step   *step
	failed bool
	ties   []tie
}

// A tie says that the argument at a path came from an earlier entry: from its result, if there is a source.
type tie struct {
	path   []string
	on     int
	source *Source
}

// note adds a call to the log, if the session is one in which bugs are looked for.
func (t *trial) note(s *step, arguments []byte, result body.Result, err error) {
	if !t.hasKnownState || t.listed == nil {
		return
	}
	e := entry{step: s}
	if e.Call, err = body.BugCall(s.tool.Name, arguments, result, err); err != nil {
		return
	}
	e.Edge, e.Reads = len(t.log), s.tool.effect == Reads
	e.failed = e.Outcome != trace.OK || contract.Failed(e.Answer, t.errors)
	for _, each := range s.slots {
		for n := len(t.log) - 1; n >= 0 && each.origin != nil; n-- {
			if t.log[n].step == each.origin && !t.log[n].failed {
				e.ties = append(e.ties, tie{each.path, n, each.source})
				break
			}
		}
	}
	t.log = append(t.log, e)
}

// noteHang logs a call that was given up on, if the judge sees no reason why it should take long. Only the recorded
// reproduction waits for the whole time-out.
func (t *trial) noteHang(s *step, arguments []byte) {
	before := t.log
	why := jsondoc.Changes{"message": jsondoc.Quote(bug.Hung)}.ApplyTo(jsondoc.Value{})
	t.note(s, arguments, body.Result{Observation: why, Outcome: trace.Breakdown}, nil)
	if len(t.crashIn(t.log)) == 0 {
		t.log = before
	}
}

// crashIn judges the call that ended a session apart from the others, of which a large one would excuse a hang.
func (c *setting) crashIn(log []entry) []bug.Bug {
	if len(log) == 0 || log[len(log)-1].Outcome != trace.Breakdown {
		return nil
	}
	return slices.DeleteFunc(c.bugsIn(withSupport(log, len(log)-1)), func(b bug.Bug) bool { return b.Kind != bug.Crash })
}

// hasCrashed reports whether the server ended the session.
func (t *trial) hasCrashed() bool {
	return len(t.log) > 0 && t.log[len(t.log)-1].Outcome == trace.Breakdown
}

// breaksSchema reports whether a result is not what its tool's outputSchema promises. No skill passes with one.
func (t *trial) breaksSchema(called *tool, result jsondoc.Value) bool {
	schema, structured := t.listed[called.Name].Get("outputSchema"), result.Get("structuredContent")
	if !schema.Exists() || !structured.Exists() {
		return schema.Exists()
	}
	fit, _ := t.checker.Check(schema, structured)
	return fit == contract.Breaks
}

// bugsIn returns what the judge makes of a log.
func (c *setting) bugsIn(log []entry) []bug.Bug {
	session := bug.Session{Tools: c.listed, Errors: c.errors}
	for _, e := range log {
		session.Calls = append(session.Calls, e.Call)
	}
	return bug.Find(session)
}

// withSupport returns some of the entries, and those that their arguments came from.
func withSupport(log []entry, edges ...int) (kept []entry) {
	needed := map[int]bool{}
	for _, edge := range edges {
		needed[edge] = true
	}
	for _, e := range slices.Backward(log) {
		if needed[e.Edge] {
			kept = append(kept, e)
			for _, each := range e.ties {
				needed[each.on] = true
			}
		}
	}
	slices.Reverse(kept)
	return kept
}
