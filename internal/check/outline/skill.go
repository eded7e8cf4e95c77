package outline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// An Origin is how a skill came about.
type Origin int

// The origins, from the one that is most like real work.
const (
	Scenario Origin = iota // one that passed
	Recorded               // by the proxy, or in a transcript
	Taught
	Challenge // a search for a counterexample
	OfBug
)

// A Skill is one session with the server: one that passes, or one that shows a bug.
type Skill struct {
	Hash     string
	Origin   Origin
	Document jsondoc.Value
	// Errors matches the text of a failure that is not flagged as one. It is never nil.
	Errors *regexp.Regexp
	// Calls are those to the server that it answered, in order.
	Calls []*effect.Call
	// Effects are those of its writes. There are none if anything else may have changed the state.
	Effects []effect.Effect

	// hasOtherCalls is set if a call went elsewhere, or got no answer.
	hasOtherCalls bool
	secrets       *strings.Replacer
}

// hasEveryWrite reports whether nothing but its Calls can have changed the state. In real use, other tools may have.
func (s *Skill) hasEveryWrite() bool { return s.Origin != Recorded && !s.hasOtherCalls }

// At returns the calls at some edges. It fails unless they are in order, and free of redaction markers.
func (s *Skill) At(edges ...int) (calls []*effect.Call, err error) {
	for n, edge := range edges {
		at, found := slices.BinarySearchFunc(s.Calls, edge, func(c *effect.Call, edge int) int { return c.Edge - edge })
		switch {
		case !found:
			return nil, fmt.Errorf("edge %d is no call that the server answered", edge)
		case n > 0 && edge <= edges[n-1]:
			return nil, fmt.Errorf("edge %d is out of order", edge)
		case scrub.HoldsMarker(s.Calls[at].Arguments) || scrub.HoldsMarker(s.Calls[at].Answer):
			return nil, fmt.Errorf("a part of edge %d is redacted", edge)
		}
		calls = append(calls, s.Calls[at])
	}
	return calls, nil
}

// read takes the calls of a skill that knows the server by the given name.
func (s *Skill) read(server string, tools map[string]contract.Tool) {
	s.secrets = secretsOf(s.Document)
	if s.Document.Get("evidence", "mcp").Exists() {
		s.Calls = effect.CallsOf(s.Document, s.Errors)
	} else {
		s.readTranscript(server, tools)
	}
	taken := map[int]bool{}
	for _, c := range s.Calls {
		taken[c.Edge] = true
	}
	for e := range trace.Of(s.Document) {
		s.hasOtherCalls = s.hasOtherCalls || e.IsCall() && !taken[e.Position]
	}
	if s.hasEveryWrite() {
		s.Effects = effect.Of(s.Calls)
	}
}

// secretsOf withholds the tokens with which a skill's calls were authorised.
func secretsOf(skill jsondoc.Value) *strings.Replacer {
	const shortest = 6 // a shorter one would match ordinary words
	var pairs []string
	for _, block := range skill.Get("proof", "authority_result", "authorization_blocks").Items() {
		if secret := block.Get("authorization_token").Text(); len(secret) >= shortest {
			pairs = append(pairs, secret, "(withheld)")
		}
	}
	return strings.NewReplacer(pairs...)
}
