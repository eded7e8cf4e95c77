package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/replay/compare"
)

// A severity says how far a pass is from the record. The worst that it meets gives the skill its status and reason.
type severity int

const (
	identical severity = iota
	similar
	unjudged
	// drifted fails the skill, though its later calls still mean what they did.
	drifted
	// broken leaves the server in another state than the recorded one.
	broken
)

var statusOf = [...]Status{
	identical: Exact, similar: Structural, unjudged: Inconclusive, drifted: Failed, broken: Failed,
}

// worsen records what the pass has met, unless it has met something as bad. The difference may be nil.
func (p *pass) worsen(level severity, reason string, difference *Difference) {
	if level > p.worst {
		p.worst, p.Status, p.Reason, p.Difference = level, statusOf[level], reason, difference
	}
}

// judge compares the nth live answer with the record.
func (p *pass) judge(n int) {
	if p.judgeAgainstRecord(n); p.worst < broken && p.calls[n].Method == "" {
		p.judgeAgainstLiveSchema(p.calls[n])
	}
}

// judgeAgainstLiveSchema fails a result that breaks the outputSchema which the server now declares. Clients refuse
// such a result, even if it differs from the record by no more than a new member.
func (p *pass) judgeAgainstLiveSchema(c call) {
	schema, recorded := outputSchema(p.liveTools[c.Tool]), outputSchema(c.contract)
	if c.Outcome != trace.OK || !schema.Exists() {
		return
	}
	if recorded.Exists() {
		if was, _ := judgeBySchema(&p.checker, "recorded", recorded, c.Result); was != similar {
			return // the skill says so itself
		}
	}
	level, reason := judgeBySchema(&p.checker, "live", schema, p.latest)
	if level != similar {
		p.worsen(level, scrub.Messagef("edge %d (%s): %s", c.Edge, c.Tool, reason), nil)
	}
}

func outputSchema(tool contract.Tool) jsondoc.Value {
	if schema := tool.Get("outputSchema"); schema.Kind() != jsondoc.Null {
		return schema
	}
	return jsondoc.Value{}
}

func (p *pass) judgeAgainstRecord(n int) {
	c, live := p.calls[n], p.made[n]
	level, reason := p.judgeOutcome(c, live)
	if level == similar {
		failed := c.Outcome != trace.OK ||
			contract.Failed(c.Result, cmp.Or(p.errorPattern(c.Tool), contract.DefaultErrors()))
		found := p.comparer.Compare(n, live, failed && (!p.onSimulator || c.Outcome != trace.OK))
		if p.ByValue {
			p.judgeValues(c, found, onlyGrew(c.Call, live))
			return
		}
		level, reason = judgeShape(&p.checker, c, live.Result)
	}
	var difference *Difference
	if m := mismatch(c.Result, live.Result); m != nil {
		difference = &Difference{c.Edge, c.Tool, *m}
	}
	p.worsen(level, reason, difference)
	if level == broken && p.ByValue {
		text := func(result jsondoc.Value) string {
			if p.onSimulator || c.Method != "" && contract.Outcome(result) == trace.OK {
				return string(result.Compact())
			}
			return string(jsondoc.Quote(contract.Text(result)))
		}
		was, now := text(c.Result), text(live.Result)
		if was == now {
			was, now = was+", as "+outcomeInWords(c.Outcome), "the same, as "+outcomeInWords(live.Outcome)
		}
		p.addChange(c, outcomeChanged, Breaking, between("", was, now))
	}
}

func outcomeInWords(outcome string) string {
	return cmp.Or(map[string]string{trace.OK: "a success", trace.ToolError: "an error (isError)"}[outcome], outcome)
}

// judgeOutcome gives similar if the answer needs a closer look. Where the charter has no error_pattern, the default
// still catches a success that has turned into an error.
func (p *pass) judgeOutcome(c call, live compare.Call) (severity, string) {
	errorText := cmp.Or(p.errorPattern(c.Tool), contract.DefaultErrors())
	hadFailed := contract.Failed(c.Result, errorText)
	hasFailed := contract.Failed(live.Result, errorText)
	switch {
	case live.Outcome != c.Outcome:
		return broken, fmt.Sprintf("the outcome was %s, now %s", c.Outcome, live.Outcome)
	case live.Result.Equal(c.Result):
		return identical, ""
	case p.onSimulator:
	case hasFailed && !hadFailed:
		return broken, "the call was successful, and now its result reads as an error"
	case hadFailed && !hasFailed && p.errorPattern(c.Tool) != nil:
		return broken, "the result matched error_pattern, and now the call is successful"
	case hadFailed && !hasFailed && p.ByValue:
		return broken, "the result read as an error, and now the call is successful"
	}
	return similar, ""
}

func (p *pass) judgeValues(c call, found compare.Comparison, isCompatible bool) {
	listed := map[Mask]bool{}
	for _, mask := range found.Masks {
		m := Mask{c.Edge, c.Tool, scrub.Message(mask.Pointer), mask.By, mask.What}
		if !listed[m] {
			listed[m], p.Masks = true, append(p.Masks, m)
		}
	}
	p.trusted = append(p.trusted, found.Trusted...)
	p.worsen(similar, "", nil)
	if found.GaveUp {
		p.worsen(unjudged, scrub.Messagef("edge %d (%s): the result is too much work to compare", c.Edge, c.Tool), nil)
	}
	for _, d := range found.Differences {
		m := between(d.Pointer, d.Recorded, d.Live)
		m.Summary = d.Summary
		level, reason, impact := drifted, onlyCompatible, Compatible
		if d.Breaking() && !isCompatible {
			level, reason, impact = broken, "a result has changed", Breaking
		} else if p.options.OnlyBreaking {
			level = similar
		}
		p.worsen(level, reason, &Difference{c.Edge, c.Tool, m})
		p.addChange(c, string(d.Kind), impact, m)
	}
}

// onlyGrew reports whether a list of prompts or templates still has all that it had. As among tools, a new entry or
// description breaks nothing, and whether the old ones still work is seen when they are asked for.
func onlyGrew(recorded, live compare.Call) bool {
	key := map[string]string{trace.ListPrompts: "name", trace.ListTemplates: "uriTemplate"}[recorded.Method]
	if key == "" || recorded.Outcome != trace.OK {
		return false
	}
	listed := map[string]bool{}
	for _, item := range (trace.Read{Method: live.Method, Answer: live.Result}).Listed().Items() {
		listed[item.Get(key).Text()] = true
	}
	for _, item := range (trace.Read{Method: recorded.Method, Answer: recorded.Result}).Listed().Items() {
		if !listed[item.Get(key).Text()] {
			return false
		}
	}
	return true
}

// maxResultChanges limits the changes of each impact that are listed for one skill.
const maxResultChanges = 50

// addChange lists a change, but only once if the result has it both as structured content and as text.
func (p *pass) addChange(c call, kind string, impact Impact, m Mismatch) {
	count := 0
	for n, known := range p.ResultChanges {
		if known.Impact == impact {
			count++
		}
		if known.Edge == c.Edge && compare.InData(known.Pointer) == compare.InData(m.Pointer) && known.Live == m.Live {
			return
		}
		if known.Edge == c.Edge && known.Mismatch == (Mismatch{"/content", m.Recorded, m.Live, m.Summary}) {
			p.ResultChanges[n].Pointer = m.Pointer // a list that is also given as a block for each item
			return
		}
	}
	if count < maxResultChanges {
		p.ResultChanges = append(p.ResultChanges, ResultChange{kind, impact, Difference{c.Edge, c.Tool, m}})
	}
}

// judgeShape is the rule for an answer whose values are not compared.
func judgeShape(checker *contract.Checker, c call, live jsondoc.Value) (severity, string) {
	if schema := outputSchema(c.contract); c.Outcome == trace.OK && schema.Exists() {
		return judgeBySchema(checker, "recorded", schema, live)
	}
	if was, now := blockKinds(c.Result), blockKinds(live); !slices.Equal(was, now) {
		return broken, scrub.Messagef("the kinds of content were %q, now %q", was, now)
	}
	return similar, ""
}

func judgeBySchema(checker *contract.Checker, whose string, schema, result jsondoc.Value) (severity, string) {
	structured := result.Get("structuredContent")
	if !structured.Exists() {
		return broken, "the result has no structuredContent, though the " + whose + " tool has an outputSchema"
	}
	switch fit, why := checker.Check(schema, structured); fit {
	case contract.Fits:
		return similar, ""
	case contract.Breaks:
		return broken, scrub.Messagef("the result breaks the %s outputSchema: %s", whose, why)
	default:
		return unjudged, scrub.Messagef("the result cannot be checked against the %s outputSchema: %s", whose, why)
	}
}

func blockKinds(result jsondoc.Value) (kinds []string) {
	for _, block := range result.Get("content").Items() {
		kinds = append(kinds, block.Get("type").Text())
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// mismatch finds the first place at which two values differ, or returns nil.
func mismatch(recorded, live jsondoc.Value) *Mismatch {
	if recorded.Equal(live) {
		return nil
	}
	pointer, was, now := jsondoc.FirstDifference(recorded, live)
	return new(between(pointer, compact(was), compact(now)))
}

func compact(v jsondoc.Value) string {
	if !v.Exists() {
		return ""
	}
	return string(v.Compact())
}

// between shows a piece of each of two long values, starting shortly before their first difference.
func between(pointer, recorded, live string) Mismatch {
	const lead = 60
	recorded, live = redact.Text(recorded), redact.Text(live)
	same := 0
	for same < min(len(recorded), len(live)) && recorded[same] == live[same] {
		same++
	}
	if same > 2*lead {
		recorded = "… " + strings.ToValidUTF8(recorded[same-lead:], "")
		live = "… " + strings.ToValidUTF8(live[same-lead:], "")
	}
	return Mismatch{Pointer: scrub.Message(pointer), Recorded: scrub.Excerpt(recorded), Live: scrub.Excerpt(live)}
}
