package guide

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

type sessionKind int

// The kinds of session, from the one that makes the best workflow.
const (
	scripted sessionKind = iota // a scenario
	recorded
	taught
	challenged
)

const (
	purposeSetup    = string(schemas.PurposeSetup)
	purposeMain     = string(schemas.PurposeMain)
	purposeReadBack = string(schemas.PurposeReadBack)
	purposeProbe    = string(schemas.PurposeProbe)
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

func isMCPCall(e *trace.Edge) bool { return e.Kind.Is(trace.ToolCall) || e.Kind.Is(trace.MCPCall) }

// hostRefusal matches what a host records for a call that never reached the server.
var hostRefusal = lazy.Regexp(`(?i)^(error: )?(<tool_use_error>|user rejected|the user doesn't want|` +
	`\[request interrupted|interrupted by user|permission (to use|for this)|claude requested permission|` +
	`(mcp )?tool call (was )?(rejected|cancelled)|user cancelled|aborted)`)

func (s *server) readSession(skill Skill, serverName string, errorPattern *regexp.Regexp) *session {
	evidence := skill.Document.Get("evidence")
	r := sessionReader{server: s, errorPattern: errorPattern, byEdge: map[int]*call{}, session: &session{
		kind: kindOf(skill.Document), hash: skill.Hash, sound: skill.Sound,
		mask:       newMask(skill.Document),
		knownState: evidence.Get("known_state").Exists(),
		scenario:   evidence.Get("manifestation", scenario.Dimension).Text(),
		focus:      evidence.Get("manifestation", "tool").Text(),
	}}
	for e := range trace.Of(skill.Document) {
		isOurs := isMCPCall(e) && (e.ToolCall.Get("server").Is(serverName) || !e.ToolCall.Get("server").Exists())
		switch {
		case e.Kind.Is(trace.UserMessage):
			r.goal = cmp.Or(r.goal, e.Observation.Get("content").Text())
			r.settle()
		case e.Kind.Is(trace.AssistantMessage):
			r.remark = cmp.Or(strings.TrimSpace(e.Observation.Get("remark").Text()), r.remark)
		case e.Kind.Is(trace.Observe) && e.Whole.Get("call_id").Exists():
			r.answer(e)
		case e.Kind.Is(trace.Observe):
			r.denied = r.denied || e.Outcome.Exists() && !e.Outcome.Is(trace.OK)
			if r.answers = append(r.answers, e.Observation); len(r.answers) >= len(r.waiting) {
				r.settle()
			}
		case isOurs && e.Observation.Exists():
			r.add(*e, e.Observation)
		case isOurs:
			r.waiting = append(r.waiting, new(*e))
		case e.ToolCall.Exists() && !e.Kind.Is(trace.Authorize):
			r.partial = true
			if !e.Observation.Exists() && !e.Whole.Get("call_id").Exists() {
				r.waiting = append(r.waiting, nil)
			}
		case e.Kind.Is(trace.Authorize) && e.Decision.Is(trace.Deny) && len(r.waiting) > 0:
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
	errorPattern *regexp.Regexp
	byEdge       map[int]*call
	observations []jsondoc.Value // one for each call

	// A transcript has calls and results on separate edges. waiting has nil for a call to something else.
	waiting []*trace.Edge
	answers []jsondoc.Value
	// denied is set if one of the waiting calls was refused, or failed.
	denied bool
}

// answer gives a result to the waiting call that has its call_id.
func (r *sessionReader) answer(result *trace.Edge) {
	id := result.Whole.Get("call_id")
	at := slices.IndexFunc(r.waiting, func(e *trace.Edge) bool {
		return e != nil &&
			e.Whole.Get("call_id").Equal(id)
	})
	if at < 0 {
		return
	}
	called := *r.waiting[at]
	r.waiting, called.Outcome = slices.Delete(r.waiting, at, at+1), result.Outcome
	if text, _ := resultText(result.Observation); called.Outcome.Is(trace.ProtocolError) ||
		hostRefusal().MatchString(text) {
		r.partial = true // the server may never have seen it
		return
	}
	r.add(called, result.Observation)
}

// settle gives waiting calls their results. Without a call_id the results of parallel calls come in any order,
// so such calls count only if all of them worked, and none is given a result.
func (r *sessionReader) settle() {
	known := len(r.answers) == len(r.waiting) && !r.denied
	for _, answer := range r.answers {
		text, flagged := resultText(answer)
		if hostRefusal().MatchString(text) ||
			len(r.waiting) > 1 && (flagged || r.readsAsError(text)) {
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

func (r *sessionReader) readsAsError(text string) bool {
	return contract.Matches(r.errorPattern, text)
}

// resultText reads a result as MCP gives it, or as a transcript keeps it.
func resultText(answer jsondoc.Value) (text string, flagged bool) {
	flagged = contract.Outcome(answer) != trace.OK || answer.Get("is_error").IsTrue()
	switch {
	case answer.Kind() == jsondoc.String:
		return answer.Text(), false
	case answer.Get("content").Kind() == jsondoc.String:
		return answer.Get("content").Text(), flagged
	case answer.Item(0).Get("type").Exists():
		var blocks []string
		for _, block := range answer.Items() {
			blocks = append(blocks, block.Get("text").Text())
		}
		return strings.Join(blocks, "\n"), false
	case flagged || answer.Get("content").Exists() || answer.Get("structuredContent").Exists() || !answer.Exists():
		return contract.Text(answer), flagged
	}
	return string(answer.Canonical()), false
}

func (r *sessionReader) add(e trace.Edge, answer jsondoc.Value) {
	name := e.ToolCall.Get("name").Text()
	if r.server.listed && r.server.tools[name] == nil {
		r.partial = true
		return // the server has no such tool, or no longer has it
	}
	text, flagged := resultText(answer)
	flagged = flagged || e.Outcome.Exists() && !e.Outcome.Is(trace.OK)
	c := &call{
		session: r.session, position: len(r.calls), tool: r.server.tool(name), isExaminers: e.IsExaminers(),
		purpose: e.Purpose.Text(), probe: e.Whole.Get("probe").Text(), arguments: e.Arguments(),
		leaves: leavesOf(e.Arguments()), text: text, failed: flagged || r.readsAsError(text),
	}
	c.unflagged = c.failed && !flagged && e.Outcome.Exists() // a transcript may not keep the flag
	if body, err := jsondoc.Parse([]byte(text)); err == nil && isContainer(body) {
		c.body = body
	}
	r.calls, r.observations, r.byEdge[e.Position] = append(r.calls, c), append(r.observations, answer), c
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
		if counts[c]++; counts[c] > mostRead || !variation.Get("kind").Is(string(schemas.VariesAsID)) {
			c.varies = true
			continue
		}
		result, pointer := r.observations[c.position], variation.Get("pointer").Text()
		value := scalarText(follow(result, pointer))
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
