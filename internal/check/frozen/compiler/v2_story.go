package compiler

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/check/frozen/result"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// maxOpen bounds the search for a result's call. One that waits longer is not known to have worked.
const maxOpen = 256

// An event is a message, a call with its result, or something that was seen without a call.
type event struct {
	kind, capability, purpose, probe, id string
	// seen is the message or the result.
	call, seen                  jsondoc.Value
	failed, refused, authorized bool
	// batch is set if the trace does not show which result is this call's.
	batch *batch
	// callHash is computed once, since many refusals may be compared with one call.
	callHash func() jsondoc.Digest
}

// A batch is calls that were open at once, with the results that name none of them.
type batch struct {
	calls, results []*event
	// spoilt is set if any of the calls failed or was refused, so that none is known to have worked.
	spoilt bool
}

func (e *event) isMessage() bool { return e.kind == "user_message" || e.kind == "assistant_message" }

func (e *event) isExaminers() bool {
	return e.purpose == "examiner_setup" || e.purpose == "examiner_check"
}

func (e *event) isSetback() bool { return e.failed || e.refused || e.batch != nil && e.batch.spoilt }

func (e *event) isStep() bool { return !e.isMessage() && !e.isSetback() && e.purpose != "probe" }

// A pairer follows the edges of a trace, and gives each call its own result.
type pairer struct {
	events []*event
	// open holds the calls whose results are still to come, and batch those of them that cannot be told apart.
	open  []*event
	batch *batch
	// allowed is the capability that was last granted, and denial the last edge if that refused something.
	allowed   string
	denial    *event
	errorText result.ErrorTest
}

// readEvents returns what the lead did and heard, in order, and whether an examiner also took part.
func readEvents(skill jsondoc.Value) (events []*event, examined bool) {
	errorText, err := result.ErrorsBy(skill.Get("evidence", "error_pattern").Text())
	if err != nil {
		errorText = result.ReadsAsError
	}
	p := pairer{errorText: errorText}
	for _, edge := range skill.Get("interaction_trace", "edges").Items() {
		p.hear(edge)
	}
	examined = slices.ContainsFunc(p.events, (*event).isExaminers)
	return slices.DeleteFunc(p.events, (*event).isExaminers), examined
}

func (p *pairer) hear(edge jsondoc.Value) {
	outcome := edge.Get("outcome")
	e := &event{
		kind: edge.Get("kind").Text(), capability: edge.Get("capability").Text(), id: edge.Get("call_id").Text(),
		purpose: edge.Get("purpose").Text(), probe: edge.Get("probe").Text(),
		call: edge.Get("tool_call"), seen: edge.Get("observation"),
		failed: outcome.Exists() && !outcome.Is("ok") || edge.Get("observation", "isError").IsTrue(),
	}
	e.callHash = sync.OnceValue(e.call.Hash)
	denial := p.denial
	p.denial = nil
	switch {
	case e.isMessage():
		if e.kind == "user_message" {
			p.open, p.batch = nil, nil
		}
		e.seen, e.failed = messageOf(e.seen), false
		p.events = append(p.events, e)
	case e.kind == "authorize" && edge.Get("decision").Is("deny"):
		e.capability, e.refused = cmp.Or(edge.Get("denied_capability").Text(), e.capability), true
		p.deny(e)
	case e.kind == "authorize" && !e.call.Exists():
		p.allowed = edge.Get("allowed_capability").Text()
	case e.kind == "observe" && !e.call.Exists():
		p.observe(e, denial)
	case e.call.Exists() || e.capability != "":
		p.begin(e, denial)
	}
}

func (p *pairer) begin(e, denial *event) {
	e.authorized, p.allowed = p.allowed != "" && p.allowed == e.capability, ""
	e.failed = e.failed || p.readsAsError(e, e.seen)
	if denial != nil && !denial.call.Exists() && denial.capability == e.capability {
		e.refused = true // the refusal was recorded before its call
		*denial, e = *e, denial
	} else {
		p.events = append(p.events, e)
	}
	if !e.seen.Exists() && (e.kind == "act" || e.kind == "mcp_call") {
		p.open = append(p.open, e)
	}
	if len(p.open) > maxOpen {
		p.open[0].batch, p.open = cmp.Or(p.open[0].batch, &batch{spoilt: true}), p.open[1:]
	}
}

func (p *pairer) deny(e *event) {
	calls := p.candidates(e, func(call *event) bool {
		if e.call.Exists() {
			return call.call.Exists() && e.callHash() == call.callHash()
		}
		return call.capability == e.capability
	})
	if len(calls) == 0 {
		p.events, p.denial = append(p.events, e), e
	} else if p.settle(calls, e) {
		p.denial = calls[0]
	}
}

func (p *pairer) observe(e, denial *event) {
	calls := p.candidates(e, func(*event) bool { return true })
	switch {
	case denial != nil && !denial.seen.Exists() && (len(calls) == 0 || e.id != "" && e.id == denial.id):
		denial.seen = e.seen
	case len(calls) > 0:
		p.settle(calls, e)
	case e.seen.Exists() || e.capability != "":
		p.events = append(p.events, e)
	}
}

// candidates returns the open calls that an answer may belong to. Ids decide where both have one.
func (p *pairer) candidates(answer *event, fits func(call *event) bool) (calls []*event) {
	for _, call := range p.open {
		switch {
		case answer.id != "" && answer.id == call.id:
			return []*event{call}
		case (answer.id == "" || call.id == "") && fits(call):
			calls = append(calls, call)
		}
	}
	return calls
}

// settle gives an answer to its call. If that could be any of several, it makes them a batch and returns false.
func (p *pairer) settle(calls []*event, answer *event) bool {
	if call := calls[0]; len(calls) == 1 && call.batch == nil {
		call.seen, call.refused = answer.seen, call.refused || answer.refused
		call.failed = call.failed || answer.failed || p.readsAsError(call, answer.seen)
		p.open = slices.DeleteFunc(p.open, func(open *event) bool { return open == call })
		return true
	}
	b := cmp.Or(p.batch, &batch{})
	for _, call := range calls {
		if call.batch == nil {
			call.batch, b.calls = b, append(b.calls, call)
		}
	}
	if n := slices.IndexFunc(calls, (*event).isMCP); n >= 0 && p.readsAsError(calls[n], answer.seen) {
		answer.failed = true
	}
	b.results, b.spoilt, p.batch = append(b.results, answer), b.spoilt || answer.isSetback(), b
	if len(b.results) >= len(b.calls) {
		p.open, p.batch = slices.DeleteFunc(p.open, func(open *event) bool { return open.batch == b }), nil
	}
	return false
}

func (e *event) isMCP() bool { return e.kind == "tool_call" || e.kind == "mcp_call" }

// readsAsError recognises the MCP servers that report a failure as an ordinary result.
func (p *pairer) readsAsError(call *event, answer jsondoc.Value) bool {
	switch {
	case !call.isMCP() || !answer.Exists():
		return false
	case answer.Kind() == jsondoc.Object:
		return p.errorText(result.Text(answer))
	}
	// A transcript keeps only the content: its text, or its blocks.
	return p.errorText(cmp.Or(strings.TrimPrefix(answer.Text(), "\n"), result.Blocks(answer)))
}

// essence is like gist, but also unwraps a lone text block, and reads text that is JSON as the value that it spells.
func essence(answer jsondoc.Value) jsondoc.Value {
	answer = gist(answer)
	if answer.Kind() == jsondoc.Array && answer.Len() == 1 && answer.Item(0).Get("type").Is("text") {
		if text := answer.Item(0).Get("text"); text.Exists() {
			answer = text
		}
	}
	if inner, err := jsondoc.Parse([]byte(answer.Text())); err == nil && result.IsContainer(inner) {
		return inner
	}
	return answer
}
