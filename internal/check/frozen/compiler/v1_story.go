package compiler

import "github.com/supervisor/supervisor/internal/check/jsondoc"

// A story is a trace, sorted into what an agent should repeat and what it should avoid.
type story struct {
	turns            []*turn
	errors, refusals []*step
}

// A turn is a request and the work that answered it. Work before the first request is a turn without one.
type turn struct {
	request, reply jsondoc.Value
	steps          []*step
	// setback is set if a call failed or was refused, and so is not among the steps.
	setback bool
}

// A step is a call, or something that was seen without one.
type step struct {
	turn               int // from 1
	capability         string
	call, result       jsondoc.Value
	failed, authorized bool
}

// A listener follows the edges of a trace.
type listener struct {
	story
	// waiting holds the calls whose observe edges are still to come, which they do in order.
	waiting []*step
	allowed string
}

func readStory(edges jsondoc.Value) story {
	var l listener
	for _, edge := range edges.Items() {
		l.hear(edge)
	}
	for _, t := range l.turns {
		var working []*step
		for _, s := range t.steps {
			if s.failed {
				l.errors, t.setback = append(l.errors, s), true
			} else {
				working = append(working, s)
			}
		}
		t.steps = working
	}
	return l.story
}

func (l *listener) hear(edge jsondoc.Value) {
	kind, observation := edge.Get("kind").Text(), edge.Get("observation")
	if kind == "user_message" || len(l.turns) == 0 {
		l.turns, l.waiting = append(l.turns, &turn{}), nil
	}
	current := l.turns[len(l.turns)-1]
	s := &step{turn: len(l.turns), capability: edge.Get("capability").Text(), call: edge.Get("tool_call")}
	s.answer(edge)
	switch {
	case kind == "user_message":
		current.request = messageOf(observation)
	case kind == "assistant_message":
		current.reply = messageOf(observation)
	case kind == "authorize" && edge.Get("decision").Is("deny"):
		if denied := edge.Get("denied_capability"); denied.Exists() {
			s.capability = denied.Text()
		}
		l.refusals, current.setback = append(l.refusals, s), true
	case kind == "authorize" && !s.call.Exists():
		l.allowed = edge.Get("allowed_capability").Text()
	case kind == "observe" && len(l.waiting) > 0:
		l.waiting[0].answer(edge)
		l.waiting = l.waiting[1:]
	case s.call.Exists() || s.capability != "" || kind == "observe" && observation.Exists():
		s.authorized, l.allowed = l.allowed != "" && l.allowed == s.capability, ""
		current.steps = append(current.steps, s)
		if (kind == "act" || kind == "mcp_call") && !observation.Exists() {
			l.waiting = append(l.waiting, s)
		}
	}
}

func (s *step) answer(edge jsondoc.Value) {
	outcome := edge.Get("outcome")
	s.result = edge.Get("observation")
	s.failed = s.failed || outcome.Is("tool_error") || outcome.Is("protocol_error") || s.result.Get("isError").IsTrue()
}

func messageOf(observation jsondoc.Value) jsondoc.Value {
	if content := observation.Get("content"); content.Exists() {
		return content
	}
	return observation
}

// gist drops the envelope of an MCP result: what matters is its structured content, or else its only text.
func gist(result jsondoc.Value) jsondoc.Value {
	if structured := result.Get("structuredContent"); structured.Kind() == jsondoc.Object {
		return structured
	}
	if content := result.Get("content"); content.Len() == 1 && content.Item(0).Get("text").Exists() {
		return content.Item(0).Get("text")
	}
	return result
}
