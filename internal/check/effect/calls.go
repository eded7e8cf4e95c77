package effect

import (
	"regexp"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// CallsOf returns a skill's calls to its server, and its reads of resources and prompts, in order. The pattern may be
// nil. The list is cut short once [limits.Reached].
//
// A tool reads if it hints so, or if the skill marks a call to it with reads or as a read-back. Anyone can write those
// marks, so they say how a call was meant, and do not prove that it changed nothing.
func CallsOf(skill jsondoc.Value, errorPattern *regexp.Regexp) (calls []*Call) {
	reads, recorded := map[string]bool{}, skill.Get("evidence", "mcp")
	for _, listed := range recorded.Get("tools").Items() {
		tool := contract.Tool{Value: listed}
		reads[tool.Name()] = tool.ReadOnly()
	}
	for e := range trace.Of(skill) {
		if limits.Reached() {
			break
		}
		c := &Call{
			Edge: e.Position, Purpose: schemas.Purpose(e.Purpose.Text()), Probe: e.Whole.Get("probe").Text(),
			Answer: e.Observation, Outcome: e.Outcome.Text(), Stray: e.Whole.Get("stray").Text(),
		}
		if read, isWellFormed := trace.ReadIn(e.Observation); e.IsRead() && isWellFormed {
			c.Method, c.Arguments, c.State = read.Method, read.Params, readResource(read.Answer)
			c.Failed = read.Answer.Get("code").Exists()
		} else if e.Kind.Is(trace.ToolCall) && e.Observation.Exists() {
			c.Tool, c.Arguments, c.State = contract.NameIn(recorded, e.ToolCall), e.Arguments(), Read(e.Observation)
			c.Failed = !e.Outcome.Is(trace.OK) || contract.Failed(e.Observation, errorPattern)
			reads[c.Tool] = reads[c.Tool] || e.Whole.Get("reads").IsTrue() || c.Purpose == schemas.PurposeReadBack
		} else {
			continue
		}
		calls = append(calls, c)
	}
	for _, c := range calls {
		c.Reads = c.Method != "" || reads[c.Tool]
	}
	return calls
}

// readResource is like [Read], but takes the texts of a resource apart as it does those of a tool's result.
func readResource(answer jsondoc.Value) *Record {
	if !answer.Get("contents").Exists() {
		return Read(answer)
	}
	root := &Record{}
	for _, block := range answer.Get("contents").Items() {
		if text := block.Get("text"); text.Kind() == jsondoc.String {
			root.readText(text.Text())
		} else {
			root.add("", true).Fields = []Field{{"#1", block.Hash().String()}}
		}
	}
	return root.seal()
}
