package seal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

// A Growing trace redacts its edges as they come, so that they can be stored long before the skill is sealed.
type Growing struct {
	Profile schemas.Profile
	// Edges are hashed and redacted. Removed says that redaction has changed some of them.
	Edges   []json.RawMessage
	Removed bool
	// secrets are those that [DefaultProfile] has found so far, and hiding removes them wherever they recur.
	secrets []string
	hiding  *redact.Rules
}

// Add appends edges, or fails and appends none. It reports whether it also changed earlier edges, because they hold
// a secret that only the new ones give away.
func (g *Growing) Add(edges []schemas.Edge) (changedEarlier bool, err error) {
	next, added := *g, make([]json.RawMessage, len(edges))
	for n, e := range edges {
		e.Index = len(g.Edges) + n
		if err := hashEdge(&e); err != nil {
			return false, fmt.Errorf("it cannot be hashed: %w", err)
		}
		inArray := encodeEdge(e)
		added[n] = inArray[1 : len(inArray)-1]
	}
	rules, earlier := redact.Under(g.Profile), g.Edges
	var found []string
	noting := rules.Noting(func(secret string) { found = append(found, secret) })
	redacted, err := next.redact(added, noting)
	if err != nil {
		return false, err
	}
	if g.Profile == DefaultProfile {
		slices.Sort(found)
		found = slices.DeleteFunc(slices.Compact(found), func(secret string) bool {
			return rules.Hiding([]string{secret}) == rules || slices.Contains(g.secrets, secret)
		})
		if len(found) > 0 {
			next.secrets = append(next.secrets, found...)
			next.hiding = rules.Hiding(next.secrets)
		}
		if changedEarlier = slices.ContainsFunc(found, g.mayHold); changedEarlier {
			earlier, err = next.redact(earlier, next.hiding)
		}
	}
	if err == nil && next.hiding != nil {
		redacted, err = next.redact(added, next.hiding)
	}
	if err != nil {
		return false, err
	}
	next.Edges = earlier
	next.Edges = append(next.Edges, redacted...)
	*g = next
	return changedEarlier, nil
}

// mayHold looks for the secret's longest run of ASCII letters and digits, since JSON may have escaped the rest.
func (g *Growing) mayHold(secret string) bool {
	var longest []byte
	isBreak := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for run := range strings.FieldsFuncSeq(secret, isBreak) {
		if len(run) > len(longest) {
			longest = []byte(run)
		}
	}
	return slices.ContainsFunc(g.Edges, func(edge json.RawMessage) bool { return bytes.Contains(edge, longest) })
}

func (g *Growing) redact(edges []json.RawMessage, rules *redact.Rules) ([]json.RawMessage, error) {
	edges = slices.Clone(edges)
	for n, edge := range edges {
		// It is parsed as deep as it will lie in the skill, so that one which nests too far fails here and alone.
		skill, err := jsondoc.Parse(slices.Concat([]byte(`{"interaction_trace":{"edges":[`), edge, []byte("]}}")))
		if err != nil {
			return nil, fmt.Errorf("it cannot be sealed: %w", err)
		}
		for e := range trace.Of(skill) {
			if g.Profile != schemas.ProfileNone {
				edges[n] = redactEdge(e, g.Profile, rules)
				g.Removed = g.Removed || !bytes.Equal(edges[n], edge)
			}
		}
	}
	return edges, nil
}

// Seal is like [Skill], with the trace's edges and profile in the place of the draft's.
func (g *Growing) Seal(d Draft) ([]byte, error) {
	if d.Edges, d.Profile = nil, g.Profile; g.Removed && g.Profile == DefaultProfile {
		d.Profile = schemas.ProfileSecrets
	}
	var t Trace
	for _, edge := range g.Edges {
		t.edges = append(t.edges, slices.Concat([]byte("["), edge, []byte("]")))
	}
	for e := range t.all() {
		d.Declared = append(d.Declared, e.Whole.Get("capability").Text())
	}
	return t.Seal(d)
}
