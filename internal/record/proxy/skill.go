package proxy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

const (
	// These bound what a skill costs in memory, and in sealing it again while it grows.
	maxSkillCalls = 100
	maxSkillBytes = 4 << 20
	// carriedPauses is how many times longer than usual a pause may be, if the call after it builds on the skill.
	carriedPauses = 10
	// shortestCarried keeps values such as 1 and "id" from counting as carried over.
	shortestCarried = 3
)

// A group is the calls of one skill, in the order of their answers.
type group []step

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
	for child := range value.Children() {
		if g.gave(child) {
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

// header describes the skill that begins with this step.
func (s step) header(profile schemas.Profile, origin string) header {
	recorded := *s.terms.Contract
	if profile != schemas.ProfileNone {
		recorded.Instructions = redact.Under(profile).Text(recorded.Instructions)
	}
	return header{
		Profile: profile, At: s.at.Stamp(), Origin: origin, Server: s.terms.Server, Pack: string(s.terms.InvariantPack),
		Evidence: schemas.Evidence{MCP: &recorded, Proxy: &schemas.Proxy{ListedTo: s.terms.listedTo}},
	}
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

// titles names a skill after the tools that worked, or if none did, after those that were tried. Edges that hold no
// call get no name.
func titles(server string, edges []json.RawMessage) (name, description string) {
	const named = 3
	var tried, worked []string
	for _, raw := range edges {
		edge, _ := jsondoc.Parse(raw) // sealing reports one that is malformed
		tool := edge.Get("tool_call", "name")
		if tool.Exists() && !slices.Contains(tried, tool.Text()) {
			tried = append(tried, tool.Text())
		}
		if edge.Get("outcome").Is(trace.OK) && !slices.Contains(worked, tool.Text()) {
			worked = append(worked, tool.Text())
		}
	}
	if tried == nil {
		return "", ""
	}
	opening := "Use "
	if worked == nil {
		opening, worked = "Try ", tried
	}
	name = opening + strings.Join(worked[:min(len(worked), named)], ", then ")
	if len(worked) > named {
		name += fmt.Sprintf(" and %d more", len(worked)-named)
	}
	return name, fmt.Sprintf("Recorded use of the MCP server %s: %s.", server, strings.Join(tried, ", "))
}
