package rules

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
)

// hiddenHome is what a recording has in place of a home directory.
const hiddenHome = "~"

var errRedacted = errors.New("it hangs on what redaction removed")

// Judge holds a skill to each rule. examiners has the positions of the edges that are known to be an examiner's, and
// may be nil. An edge's own word for that is not taken, or any call could hide behind it.
func (s *Set) Judge(skill jsondoc.Value, examiners map[int]bool) Verdicts {
	edges := skill.Get("interaction_trace", "edges")
	how := reading{
		examiners: examiners, servers: s.servers,
		isSkeleton: skill.Get("proof", "redaction_result", "profile").Is(string(schemas.ProfileFull)),
		size:       len(edges.Canonical()),
	}
	stored := how.read(edges)
	imagined := sync.OnceValue(func() *conversation { return how.read(withStandIns(edges)) })
	changed := skill.Get("evidence", "undecided_rules").Texts()
	if stored.history.Markers = []string{scrub.MarkerPrefix}; len(changed) > 0 {
		stored.history.Markers = []string{scrub.MarkerPrefix, hiddenHome}
	}
	verdicts, called := make(Verdicts, len(s.rules)), stored.tools()
	for n, r := range s.rules {
		verdicts[n] = r.judge(stored, imagined, slices.Contains(changed, r.id))
		verdicts[n].Called = called
	}
	return verdicts
}

// judge trusts an outcome that read a redaction marker only if it is the same with stand-ins for the markers. If the
// writer saw redaction change the verdict, it trusts none of them.
func (r rule) judge(stored *conversation, imagined func() *conversation, changedByRedaction bool) Verdict {
	v := Verdict{ID: r.id}
	pass := stored.history.Begin(r.params)
	secondPass := sync.OnceValue(func() *expr.Pass { return imagined().history.Begin(r.params) })
	for n, c := range stored.calls {
		got, sawMarker, err := r.try(pass, c)
		if err == nil && sawMarker {
			if changedByRedaction && got == breaks && !r.seeksMarkers || n >= len(imagined().calls) {
				err = errRedacted
			} else if other, _, _ := r.try(secondPass(), imagined().calls[n]); other == undecided ||
				(other == breaks) != (got == breaks) {
				err = errRedacted
			}
		}
		v.Applied = v.Applied || got != passedOver || err != nil
		if err == nil && got == breaks {
			v.Violations = append(v.Violations, c.describe())
		} else if err != nil && v.Doubt == "" {
			v.Doubt, v.Doubted = scrub.Excerpt(err.Error()), new(c.describe())
		}
	}
	if v.Doubt == "" && changedByRedaction {
		v.Applied, v.Doubt = true, errRedacted.Error()
	} else if v.Doubt == "" && stored.unseen != "" {
		v.Applied, v.Doubt = true, stored.unseen
	}
	return v
}

// An outcome is what a rule makes of one call.
type outcome int

const (
	passedOver outcome = iota
	keeps
	breaks
	undecided
)

func (r rule) try(pass *expr.Pass, c *call) (_ outcome, sawMarker bool, err error) {
	if r.each != nil {
		var applies bool
		if applies, sawMarker, err = pass.Holds(r.each, &c.Call); err != nil {
			return undecided, sawMarker, fmt.Errorf("each has no value: %w", err)
		} else if !applies {
			return passedOver, sawMarker, nil
		}
	}
	holds, sawAnother, err := pass.Holds(r.require, &c.Call)
	switch sawMarker = sawMarker || sawAnother; {
	case err != nil:
		return undecided, sawMarker, fmt.Errorf("require has no value: %w", err)
	case holds:
		return keeps, sawMarker, nil
	}
	return breaks, sawMarker, nil
}

var marker = lazy.Regexp(`\[REDACTED_[A-Z_]*\]`)

// withStandIns puts a value of its own in the place of each marker, in the shape of what was removed if that is known.
func withStandIns(edges jsondoc.Value) jsondoc.Value {
	count := 0
	replaced, err := jsondoc.Parse(marker().ReplaceAllFunc(edges.Compact(), func(found []byte) []byte {
		count++
		switch string(found) {
		case scrub.EmailMarker:
			return fmt.Appendf(nil, "redacted%09d@redacted%09d.invalid", count, count)
		case scrub.KeyMarker:
			return fmt.Appendf(nil, "sk-redacted%024d", count)
		}
		letters := strings.Map(func(digit rune) rune { return digit - '0' + 'A' }, fmt.Sprint(count))
		return fmt.Appendf(nil, "%s_%s]", bytes.TrimSuffix(found, []byte("]")), letters)
	}))
	if err != nil { // it has grown past a limit, so nothing can be read of it
		return jsondoc.Value{}
	}
	return replaced
}

// describe names the call for a report.
func (c *call) describe() Call {
	const longest = 120
	shorten := func(text string) string {
		if len(text) > longest {
			return strings.ToValidUTF8(text[:longest], "") + "…"
		}
		return strings.Clone(text)
	}
	if c.described == nil {
		c.described = &Call{Edge: c.edge, Tool: shorten(scrub.Message(c.tool.Text()))}
		if c.arguments.Exists() {
			c.described.Arguments = shorten(scrub.Value(c.arguments))
		}
	}
	return *c.described
}
