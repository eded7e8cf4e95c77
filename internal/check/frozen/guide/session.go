package guide

import (
	"cmp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/frozen/result"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
)

type sessionKind int

// The kinds of session, from the one that makes the best workflow.
const (
	scripted sessionKind = iota // a scenario
	recorded
	taught
	challenged
)

// The purposes of a call, and the kinds of probe, that this version knows.
const (
	purposeSetup, purposeMain, purposeReadBack, purposeProbe = "setup", "main", "read_back", "probe"

	probeRepeat, probeUnknown, probeEmpty = "repeat", "unknown_id", "empty"
	probeOutOfOrder, probeOtherValue      = "out_of_order", "other_value"
)

// A session is one skill's calls to the server.
type session struct {
	kind                  sessionKind
	hash, sortKey         string
	goal, scenario, focus string // focus is the tool that was being taught
	remark                string // the lead's last
	calls                 []*call
	main                  *call
	sound                 bool
	// knownState is set if the server held nothing but what the session put there, or a fixture.
	knownState bool
	// partial is set if the work also took other tools, or calls whose outcome is not known.
	partial bool
	mask
}

// A call is one call with its own result.
type call struct {
	session        *session
	position       int
	tool           *tool
	purpose, probe string
	arguments      jsondoc.Value
	leaves         []leaf
	text           string
	body           jsondoc.Value // the result as JSON, if it is that
	failed         bool
	unflagged      bool // it failed, and only its text says so
	isExaminers    bool
	varies         bool // its result differed on a second run, in more than ids

	sources map[string]source // by the path of an argument
	needs   []*call
	newID   bool // its result holds an id that the session had not seen
}

func (c *call) isStep() bool { return !c.failed && !c.isExaminers && c.purpose != purposeProbe }

// merit ranks working calls as examples of their tool.
func (c *call) merit() int {
	switch {
	case c.session.kind == scripted:
		return 3
	case c == c.session.main:
		return 2
	case c.session.kind == taught:
		return 1
	}
	return 0
}

func isMCPCall(e jsondoc.Value) bool {
	return e.Get("kind").Is("tool_call") || e.Get("kind").Is("mcp_call")
}

func isFailure(outcome jsondoc.Value) bool { return outcome.Exists() && !outcome.Is("ok") }

// An edge is one that makes a call, with its position in the trace.
type edge struct {
	jsondoc.Value
	position int
	// outcome is its own, or that of the edge which answers it.
	outcome jsondoc.Value
}

// hostRefusal matches what a host records for a call that never reached the server.
var hostRefusal = lazy.Regexp(`(?i)^(error: )?(<tool_use_error>|user rejected|the user doesn't want|` +
	`\[request interrupted|interrupted by user|permission (to use|for this)|claude requested permission|` +
	`(mcp )?tool call (was )?(rejected|cancelled)|user cancelled|aborted)`)

func (s *server) readSession(skill Skill, serverName string, readsAsError result.ErrorTest) *session {
	evidence := skill.Document.Get("evidence")
	r := sessionReader{server: s, readsAsError: readsAsError, byEdge: map[int]*call{}, session: &session{
		kind: kindOf(skill.Document), hash: skill.Hash, sound: skill.Sound,
		mask:       newMask(skill.Document),
		knownState: evidence.Get("known_state").Exists(),
		scenario:   evidence.Get("manifestation", "scenario").Text(),
		focus:      evidence.Get("manifestation", "tool").Text(),
	}}
	for n, e := range skill.Document.Get("interaction_trace", "edges").Items() {
		if limits.Reached() {
			break
		}
		kind, toolCall, observation := e.Get("kind"), e.Get("tool_call"), e.Get("observation")
		isOurs := isMCPCall(e) && (toolCall.Get("server").Is(serverName) || !toolCall.Get("server").Exists())
		switch {
		case kind.Is("user_message"):
			r.goal = cmp.Or(r.goal, observation.Get("content").Text())
			r.settle()
		case kind.Is("assistant_message"):
			r.remark = cmp.Or(strings.TrimSpace(observation.Get("remark").Text()), r.remark)
		case kind.Is("observe") && e.Get("call_id").Exists():
			r.answer(e)
		case kind.Is("observe"):
			r.denied = r.denied || isFailure(e.Get("outcome"))
			if r.answers = append(r.answers, observation); len(r.answers) >= len(r.waiting) {
				r.settle()
			}
		case isOurs && observation.Exists():
			r.add(edge{e, n, e.Get("outcome")}, observation)
		case isOurs:
			r.waiting = append(r.waiting, &edge{e, n, e.Get("outcome")})
		case toolCall.Exists() && !kind.Is("authorize"):
			r.partial = true
			if !observation.Exists() && !e.Get("call_id").Exists() {
				r.waiting = append(r.waiting, nil)
			}
		case kind.Is("authorize") && e.Get("decision").Is("deny") && len(r.waiting) > 0:
			r.denied = true
		}
	}
	r.settle()
	r.readVariations(evidence.Get("second_run", "varies"))
	r.finish(evidence)
	return r.session
}

type sessionReader struct {
	*session
	server       *server
	readsAsError result.ErrorTest
	byEdge       map[int]*call
	observations []jsondoc.Value // one for each call

	// A transcript has calls and results on separate edges. waiting has nil for a call to something else.
	waiting []*edge
	answers []jsondoc.Value
	// denied is set if one of the waiting calls was refused, or failed.
	denied bool
}

// answer gives a result to the waiting call that has its call_id.
func (r *sessionReader) answer(reply jsondoc.Value) {
	id, observation := reply.Get("call_id"), reply.Get("observation")
	at := slices.IndexFunc(r.waiting, func(e *edge) bool { return e != nil && e.Get("call_id").Equal(id) })
	if at < 0 {
		return
	}
	called := *r.waiting[at]
	r.waiting, called.outcome = slices.Delete(r.waiting, at, at+1), reply.Get("outcome")
	if text, _ := resultText(observation); called.outcome.Is("protocol_error") || hostRefusal().MatchString(text) {
		r.partial = true // the server may never have seen it
		return
	}
	r.add(called, observation)
}

// settle gives waiting calls their results. Without a call_id the results of parallel calls come in any order,
// so such calls count only if all of them worked, and none is given a result.
func (r *sessionReader) settle() {
	known := len(r.answers) == len(r.waiting) && !r.denied
	for _, answer := range r.answers {
		text, flagged := resultText(answer)
		if hostRefusal().MatchString(text) || len(r.waiting) > 1 && (flagged || r.readsAsError(text)) {
			known = false
		}
	}
	for _, e := range r.waiting {
		switch {
		case e == nil:
		case !known:
			r.partial = true
		case len(r.waiting) == 1:
			r.add(*e, r.answers[0])
		default:
			r.add(*e, jsondoc.Value{})
		}
	}
	r.waiting, r.answers, r.denied = nil, nil, false
}

// resultText reads a result as MCP gives it, or as a transcript keeps it.
func resultText(answer jsondoc.Value) (text string, flagged bool) {
	flagged = result.IsFlagged(answer) || answer.Get("is_error").IsTrue()
	switch {
	case answer.Kind() == jsondoc.String:
		return answer.Text(), false
	case answer.Get("content").Kind() == jsondoc.String:
		return answer.Get("content").Text(), flagged
	case answer.Item(0).Get("type").Exists():
		return result.Blocks(answer), false
	case flagged || result.HasContent(answer) || !answer.Exists():
		return result.Text(answer), flagged
	}
	return string(answer.Canonical()), false
}

func (r *sessionReader) add(e edge, answer jsondoc.Value) {
	name, purpose := e.Get("tool_call", "name").Text(), e.Get("purpose").Text()
	if r.server.listed && r.server.tools[name] == nil {
		r.partial = true
		return // the server has no such tool, or no longer has it
	}
	text, flagged := resultText(answer)
	flagged = flagged || isFailure(e.outcome)
	arguments := e.Get("tool_call", "arguments")
	c := &call{
		session: r.session, position: len(r.calls), tool: r.server.tool(name),
		isExaminers: purpose == "examiner_setup" || purpose == "examiner_check",
		purpose:     purpose, probe: e.Get("probe").Text(), arguments: arguments,
		leaves: leavesOf(arguments), text: text, failed: flagged || r.readsAsError(text),
	}
	c.unflagged = c.failed && !flagged && e.outcome.Exists() // a transcript may not keep the flag
	if body, err := jsondoc.Parse([]byte(text)); err == nil && result.IsContainer(body) {
		c.body = body
	}
	r.calls, r.observations, r.byEdge[e.position] = append(r.calls, c), append(r.observations, answer), c
}

func (r *sessionReader) readVariations(variations jsondoc.Value) {
	const mostRead = 16 // for each call, since following a pointer may parse the result again
	counts := map[*call]int{}
	for _, variation := range variations.Items() {
		edge, _ := variation.Get("edge").Float()
		c := r.byEdge[int(edge)]
		if c == nil {
			continue
		}
		if counts[c]++; counts[c] > mostRead || !variation.Get("kind").Is("id") {
			c.varies = true
			continue
		}
		observation, pointer := r.observations[c.position], variation.Get("pointer").Text()
		value := scalarText(follow(observation, pointer))
		found := slices.Collect(tokens(value))
		for _, token := range found {
			if len(found) == 1 || len(token) >= 4 && hasDigit(token) {
				r.minted[token] = true
			}
		}
	}
}

// follow is like [jsondoc.Value.At], but leads on into JSON that is held as text.
func follow(v jsondoc.Value, pointer string) jsondoc.Value {
	for _, token := range strings.Split(pointer, "/")[1:] {
		text := v.TextBytes()
		if inner, err := jsondoc.Parse(text); err == nil {
			v = inner
		}
		v = v.At("/" + token)
	}
	return v
}

func (r *sessionReader) finish(evidence jsondoc.Value) {
	var key strings.Builder
	key.WriteString(r.scenario + "\x00" + r.focus)
	for _, c := range r.calls {
		key.WriteString("\x00" + c.tool.name)
		if r.kind == taught && c.isStep() && (c.purpose == purposeMain || c.purpose == "" && c.tool.name == r.focus) {
			r.main = c
		}
		if !r.knownState && evidence.Get("model").Is("builtin") {
			r.findTag(c.leaves)
		}
	}
	r.sortKey = key.String()
	r.link()
}
