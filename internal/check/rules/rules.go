// Package rules holds each of an agent's calls to a charter's rules.
package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
)

// Gate passes when a skill keeps every rule. A charter whose invariant_id is "rules" has it as its gate of record.
const Gate = "gate.rules"

// A Set is a list of rules that has been found sound. It is safe for concurrent use.
type Set struct {
	rules   []rule
	servers contract.Servers
}

type rule struct {
	id            string
	each, require *expr.Condition
	params        jsondoc.Value
	// seeksMarkers is set if the rule looks for what redaction leaves, and so is meant to judge the redacted trace.
	seeksMarkers bool
}

// Compile checks a list of rules that stands at a pointer. It returns nil if there are findings.
// servers are the charter's, and may be nil.
func Compile(sources []schemas.Rule, servers contract.Servers, pointer string, findings *finding.List) *Set {
	set, sound, ids := &Set{servers: servers}, true, map[string]bool{}
	for n, source := range sources {
		at := fmt.Sprintf("%s/%d", pointer, n)
		if ids[source.ID] {
			findings.Addf(finding.Repeat, at+"/id", "the rule %q is repeated", source.ID)
			sound = false
		}
		ids[source.ID] = true
		compile := func(member, text string) *expr.Condition {
			compiled, err := expr.CompileRule(text, slices.Sorted(maps.Keys(source.With)))
			if err != nil {
				findings.Addf(finding.Expression, at+"/"+member, "the rule %q does not compile: %v", source.ID, err)
				sound = false
			}
			return compiled
		}
		r := rule{id: source.ID}
		if source.Each != "" {
			r.each = compile("each", source.Each)
		}
		r.require = compile("require", source.Require)
		if source.With == nil {
			r.params, _ = jsondoc.Parse([]byte("{}"))
		} else {
			r.params, _ = jsondoc.From(source.With) // its values are parts of a document that parsed
		}
		r.seeksMarkers = strings.Contains(source.Require+string(r.params.Raw()), scrub.MarkerPrefix)
		set.rules = append(set.rules, r)
	}
	if !sound {
		return nil
	}
	return set
}
