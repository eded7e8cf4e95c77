package seal

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/rules"
)

// verdicts judges the edges as they are before redaction. It returns nil for edges that sealing will refuse.
func (t *Trace) verdicts(d Draft) rules.Verdicts {
	edges := t.edges
	if d.Original != nil {
		edges = nil
		for _, e := range d.Original {
			edges = append(edges, encodeEdge(e))
		}
	}
	document := []byte(`{"interaction_trace":{"edges":[`)
	for n, edge := range edges {
		if n > 0 {
			document = append(document, ',')
		}
		document = append(document, edge[1:len(edge)-1]...)
	}
	skill, err := jsondoc.Parse(append(document, "]}}"...))
	if err != nil {
		return nil
	}
	return d.HeldTo.Judge(skill, nil)
}

// withUndecided has a redacted skill name the rules whose verdict is no longer what it was.
func withUndecided(document []byte, set *rules.Set, unredacted rules.Verdicts) []byte {
	skill, err := jsondoc.Parse(document)
	if err != nil {
		return document // sealing will refuse it
	}
	if ids := rules.Changed(unredacted, set.Judge(skill, nil)); len(ids) > 0 {
		ids = append(ids, skill.Get("evidence", "undecided_rules").Texts()...)
		slices.Sort(ids)
		return skill.With(encode(slices.Compact(ids)), "evidence", "undecided_rules")
	}
	return document
}
