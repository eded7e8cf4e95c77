package explore

import (
	"context"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// A Sight is a read of a body's state, and the text of its result.
type Sight struct {
	Call body.Call
	Text string
}

// Glance shows what a fresh session holds, by the reads that need no knowledge of it. It stops at the first
// breakdown, which is for the attempts to report.
func Glance(ctx context.Context, b body.Body, r Request) (sights []Sight) {
	const mostReads = 8
	var reads []body.Call
	for _, t := range newTools(r.Tools) {
		if call, ok := t.argumentFreeRead(r); ok && len(reads) < mostReads {
			reads = append(reads, call)
		}
	}
	if len(reads) == 0 {
		return nil
	}
	session, err := b.Open(ctx)
	if err != nil {
		return nil
	}
	defer session.Close()
	for _, call := range reads {
		result, err := session.Call(ctx, call.Tool, call.Arguments)
		if err != nil {
			break
		}
		answer, _ := jsondoc.Parse(result.Observation) // what is no JSON has no text
		text := string(result.Observation)
		if r.Errors != nil {
			text = contract.Text(answer)
		}
		if result.Outcome == trace.OK && (r.Errors == nil || !contract.Failed(answer, r.Errors)) {
			sights = append(sights, Sight{call, text})
		}
	}
	return sights
}

// argumentFreeRead returns a call that needs no argument, or only the session's own directory. A tool's name is taken
// as proof that it only reads where there is nothing of the user's to harm.
func (t *tool) argumentFreeRead(r Request) (call body.Call, ok bool) {
	if !t.ReadOnly && (r.KnownState == nil || t.effect != Reads) {
		return call, false
	}
	call = body.Call{Tool: t.Name, Arguments: []byte("{}")}
	required := t.schema.Get("required").Texts()
	if len(required) == 1 && r.KnownState != nil && newLabel(required[0], nil).class == classPath &&
		directoryWords.hasAny(slices.Concat(t.words, Words(required[0]))) {
		call.Arguments = fmt.Appendf(nil, "{%s:%s}", jsondoc.Quote(required[0]), jsondoc.Quote(body.ScratchDir))
	}
	return call, body.CheckArguments(t.Tool, call.Arguments) == nil
}
