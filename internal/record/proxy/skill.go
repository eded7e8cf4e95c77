package proxy

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

const (
	// A skill is sealed again after each call, so these bound the cost of one.
	maxSkillCalls = 100
	maxSkillBytes = 4 << 20
	// carriedPauses is how many times longer than usual a pause may be, if the call after it builds on the skill.
	carriedPauses = 10
	// shortestCarried keeps values such as 1 and "id" from counting as carried over.
	shortestCarried = 3
)

// A group is the calls of one skill, in the order of their answers.
type group []step

// split groups calls into skills. A gap ends a skill, since the missing call may have changed what follows.
func split(steps []step, pause time.Duration) (groups []group) {
	for n, s := range steps {
		switch last := len(groups) - 1; {
		case s.terms == nil:
		case last >= 0 && steps[n-1].terms != nil && groups[last].goesOnWith(s, pause):
			groups[last] = append(groups[last], s)
		default:
			groups = append(groups, group{s})
		}
	}
	return groups
}

func (g group) goesOnWith(next step, pause time.Duration) bool {
	size := next.size()
	for _, s := range g {
		size += s.size()
	}
	was, now := g[0].terms.listing, next.terms.listing
	sameServer := was.Fingerprint == now.Fingerprint && was.Version == now.Version
	if !sameServer || len(g) >= maxSkillCalls || size > maxSkillBytes {
		return false
	}
	silence := next.asked.Sub(g[len(g)-1].answered)
	return silence < pause || silence/carriedPauses < pause && g.gave(next.arguments)
}

// gave reports whether some string or number in a value came up in the group's answers.
func (g group) gave(value jsondoc.Value) bool {
	for _, member := range value.Members() {
		if g.gave(member) {
			return true
		}
	}
	for _, item := range value.Items() {
		if g.gave(item) {
			return true
		}
	}
	carried := value.TextBytes()
	if value.Kind() == jsondoc.Number {
		carried = value.Raw()
	}
	holds := func(text []byte) bool { return bytes.Contains(text, carried) }
	return len(carried) >= shortestCarried && slices.ContainsFunc(g, func(s step) bool {
		return s.answer.AnyText(false, holds) || value.Kind() == jsondoc.Number && holds(s.answer.Raw())
	})
}

func (g group) seal(o Options, session string) ([]byte, error) {
	first := g[0]
	recorded := *first.terms.Contract
	if o.Profile != schemas.ProfileNone {
		recorded.Instructions = redact.Under(o.Profile).Text(recorded.Instructions)
	}
	draft := seal.Draft{
		Body: schemas.BodyHost, Profile: o.Profile, At: first.at.Stamp(), Origin: fmt.Sprint(session, first.number),
		Evidence: schemas.Evidence{MCP: &recorded, Proxy: &schemas.Proxy{ListedTo: first.terms.listedTo}},
	}
	draft.Name, draft.Description = g.titles()
	for _, s := range g {
		draft.Edges = append(draft.Edges, s.edges()...)
	}
	return seal.Skill(draft)
}

// edges writes a host's mistake as a refusal. As a call, it would count against the server's contract.
func (s step) edges() []schemas.Edge {
	if s.mistake == "" {
		return body.EdgesOf(s.terms.Description, body.Call{Tool: s.tool, Arguments: s.arguments.Raw()},
			body.Result{Observation: s.answer.Raw(), Outcome: contract.Outcome(s.answer)}, s.at)
	}
	refusal := fmt.Appendf(nil, `{"tool":%s,"reason":%s,"arguments":%s,"answer":%s}`,
		jsondoc.Quote(s.tool), jsondoc.Quote(s.mistake), s.arguments.Raw(), s.answer.Raw())
	return []schemas.Edge{{
		TS: s.at.Stamp(), Kind: trace.Authorize, Decision: trace.Deny, DeniedCapability: "&tool.outside_contract",
		Observation: refusal,
	}}
}

// titles names a skill after the tools that worked, or if none did, after those that were tried.
func (g group) titles() (name, description string) {
	const named = 3
	var tried, worked []string
	for _, s := range g {
		if s.isCall() && !slices.Contains(tried, s.tool) {
			tried = append(tried, s.tool)
		}
		if s.isCall() && contract.Outcome(s.answer) == trace.OK && !slices.Contains(worked, s.tool) {
			worked = append(worked, s.tool)
		}
	}
	opening := "Use "
	if worked == nil {
		opening, worked = "Try ", tried
	}
	name = opening + strings.Join(worked[:min(len(worked), named)], ", then ")
	if len(worked) > named {
		name += fmt.Sprintf(" and %d more", len(worked)-named)
	}
	return name, fmt.Sprintf("Recorded use of the MCP server %s: %s.", g[0].terms.Server, strings.Join(tried, ", "))
}
