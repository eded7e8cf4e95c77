package seal

import (
	"bytes"
	"cmp"
	"iter"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

// DefaultProfile stands where neither a charter nor a flag chooses. It removes what secrets does, and each secret
// wherever it recurs. The skill is labelled secrets, but none in two cases: if nothing was removed, since Workbench
// does not know secrets; and if [Draft.Rules] spared an address or a key, which that profile's gate would fail.
const DefaultProfile schemas.Profile = ""

// redaction returns the profile that a draft's skill declares, and the rules to apply, which may be nil. If it had to
// apply those very rules to find that out, it also returns what they made of each edge.
func (t *Trace) redaction(d Draft) (_ schemas.Profile, _ *redact.Rules, redacted [][]byte) {
	switch d.Profile {
	case schemas.ProfileNone:
		return d.Profile, nil, nil
	case DefaultProfile:
	default:
		return d.Profile, redact.Under(d.Profile), nil
	}
	var found []string
	rules := cmp.Or(d.Rules, redact.Under(d.Profile))
	noting := rules.Noting(func(secret string) { found = append(found, secret) })
	removes, failsGate := false, false
	note := func(before, after []byte) {
		removes = removes || !bytes.Equal(before, after)
		if d.Rules != nil {
			left, _ := jsondoc.Parse(after) // redaction writes JSON
			failsGate = failsGate || scrub.DetectPlain(left) != ""
		}
	}
	for _, text := range append([]string{d.Name, d.Description}, d.Preconditions...) {
		note(jsondoc.Quote(text), jsondoc.Quote(noting.Text(text)))
	}
	for e := range t.all() {
		after := redactEdge(e, schemas.ProfileSecrets, noting)
		note(e.Whole.Raw(), after)
		redacted = append(redacted, after)
	}
	switch hiding := rules.Hiding(found); {
	case !removes:
		return schemas.ProfileNone, nil, nil
	case failsGate:
		return schemas.ProfileNone, hiding, nil
	case hiding != rules:
		return schemas.ProfileSecrets, hiding, nil
	}
	return schemas.ProfileSecrets, rules, redacted
}

// all yields the edges that can be read. Sealing refuses any other.
func (t *Trace) all() iter.Seq[*trace.Edge] {
	return func(yield func(*trace.Edge) bool) {
		var parser jsondoc.Parser
		for _, edge := range t.edges {
			one, _, _ := parser.Next(edge)
			for e := range trace.In(one) {
				if !yield(e) {
					return
				}
			}
		}
	}
}
