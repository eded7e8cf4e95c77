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

// worsen sets the skill's status and reason, unless it has one that is as bad. It reports whether it did.
func (j *job) worsen(status Status, reason string) bool {
	bestFirst := []Status{Exact, Structural, Inconclusive, Failed}
	isWorse := slices.Index(bestFirst, status) > slices.Index(bestFirst, j.Status)
	if isWorse {
		j.Status, j.Reason, j.Difference = status, reason, nil
	}
	return isWorse
}

// judge compares the nth live answer with the record, and reports whether something broke.
func (p *pass) judge(n int) (broken bool) {
	return p.judgeAgainstRecord(n) || p.judgeAgainstLiveSchema(p.calls[n])
}

// judgeAgainstLiveSchema fails a result that breaks the outputSchema which the server now declares. Clients refuse
// such a result, even if it differs from the record by no more than a new member.
func (p *pass) judgeAgainstLiveSchema(c call) (broken bool) {
	schema, recorded := outputSchema(p.liveTools[c.Tool]), outputSchema(c.contract)
	if c.Outcome != trace.OK || !schema.Exists() {
		return false
	}
	if recorded.Exists() {
		if was, _ := judgeBySchema(&p.checker, "recorded", recorded, c.Result); was != Structural {
			return false // the skill says so itself
		}
	}
	status, reason := judgeBySchema(&p.checker, "live", schema, p.latest)
	if status == Failed {
		p.Status = Exact
	}
	if status != Structural {
		p.worsen(status, scrub.Messagef("edge %d (%s): %s", c.Edge, c.Tool, reason))
	}
	return status == Failed
}

func outputSchema(tool contract.Tool) jsondoc.Value {
	if schema := tool.Get("outputSchema"); schema.Kind() != jsondoc.Null {
		return schema
	}
	return jsondoc.Value{}
}

func (p *pass) judgeAgainstRecord(n int) (broken bool) {
	c, live := p.calls[n], p.made[n]
	status, reason := p.judgeOutcome(c, live)
	if status == Structural {
		failed := c.Outcome != trace.OK ||
			contract.Failed(c.Result, cmp.Or(p.errorPattern(), contract.DefaultErrors()))
		found := p.comparer.Compare(n, live.Result, failed && (!p.onSimulator || c.Outcome != trace.OK))
		if p.ByValue {
			return p.judgeValues(c, found)
		}
		status, reason = judgeShape(&p.checker, c, live.Result)
	}
	if status == Failed {
		p.Status = Exact // what breaks is told before a compatible change that failed the skill earlier
	}
	m := mismatch(c.Result, live.Result)
	if p.worsen(status, reason) && m != nil {
		p.Difference = &Difference{c.Edge, c.Tool, *m}
	}
	if status == Failed && p.ByValue {
		text := func(result jsondoc.Value) string {
			if p.onSimulator {
				return string(result.Compact())
			}
			return string(jsondoc.Quote(contract.Text(result)))
		}
		was, now := text(c.Result), text(live.Result)
		if was == now {
			was, now = was+" as "+c.Outcome, "as "+live.Outcome
		}
		p.addChange(c, outcomeChanged, Breaking, between("", was, now))
	}
	return status == Failed
}

// judgeOutcome gives Structural if the answer needs a closer look. Where the charter has no error_pattern, the default
// still catches a success that has turned into an error.
func (p *pass) judgeOutcome(c call, live compare.Call) (Status, string) {
	errorText := cmp.Or(p.errorPattern(), contract.DefaultErrors())
	hadFailed := contract.Failed(c.Result, errorText)
	hasFailed := contract.Failed(live.Result, errorText)
	switch {
	case live.Outcome != c.Outcome:
		return Failed, fmt.Sprintf("the outcome was %s, now %s", c.Outcome, live.Outcome)
	case live.Result.Equal(c.Result):
		return Exact, ""
	case p.onSimulator:
	case hasFailed && !hadFailed:
		return Failed, "the call was successful, and now its result reads as an error"
	case hadFailed && !hasFailed && p.errorPattern() != nil:
		return Failed, "the result matched error_pattern, and now the call is successful"
	case hadFailed && !hasFailed && p.ByValue:
		return Failed, "the result read as an error, and now the call is successful"
	}
	return Structural, ""
}

func (p *pass) judgeValues(c call, found compare.Comparison) (broken bool) {
	for _, mask := range found.Masks {
		m := Mask{c.Edge, c.Tool, scrub.Message(mask.Pointer), mask.By, mask.What}
		if !slices.Contains(p.Masks, m) {
			p.Masks = append(p.Masks, m)
		}
	}
	p.worsen(Structural, "")
	for _, d := range found.Differences {
		m := between(d.Pointer, d.Recorded, d.Live)
		status, reason, impact := Failed, onlyCompatible, Compatible
		if d.Breaking() {
			reason, impact = "a result has changed", Breaking
			if !broken {
				p.Status, broken = Exact, true
			}
		} else if p.options.OnlyBreaking {
			status = Structural
		}
		if p.worsen(status, reason) {
			p.Difference = &Difference{c.Edge, c.Tool, m}
		}
		p.addChange(c, string(d.Kind), impact, m)
	}
	return broken
}

// maxResultChanges limits the changes of each impact that are listed for one skill.
const maxResultChanges = 50

// addChange lists a change, but only once if the result has it both as structured content and as text.
func (p *pass) addChange(c call, kind string, impact Impact, m Mismatch) {
	count := 0
	for _, known := range p.ResultChanges {
		if known.Impact == impact {
			count++
		}
		if known.Edge == c.Edge && compare.InData(known.Pointer) == compare.InData(m.Pointer) && known.Live == m.Live {
			return
		}
	}
	if count < maxResultChanges {
		p.ResultChanges = append(p.ResultChanges, ResultChange{kind, impact, Difference{c.Edge, c.Tool, m}})
	}
}

// judgeShape is the rule for an answer whose values are not compared.
func judgeShape(checker *contract.Checker, c call, live jsondoc.Value) (Status, string) {
	if schema := outputSchema(c.contract); c.Outcome == trace.OK && schema.Exists() {
		return judgeBySchema(checker, "recorded", schema, live)
	}
	if was, now := blockKinds(c.Result), blockKinds(live); !slices.Equal(was, now) {
		return Failed, scrub.Messagef("the kinds of content were %q, now %q", was, now)
	}
	return Structural, ""
}

func judgeBySchema(checker *contract.Checker, whose string, schema, result jsondoc.Value) (Status, string) {
	structured := result.Get("structuredContent")
	if !structured.Exists() {
		return Failed, "the result has no structuredContent, though the " + whose + " tool has an outputSchema"
	}
	switch fit, why := checker.Check(schema, structured); fit {
	case contract.Fits:
		return Structural, ""
	case contract.Breaks:
		return Failed, scrub.Messagef("the result breaks the %s outputSchema: %s", whose, why)
	default:
		return Inconclusive, scrub.Messagef("the result cannot be checked against the %s outputSchema: %s", whose, why)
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
	return Mismatch{scrub.Message(pointer), scrub.Excerpt(recorded), scrub.Excerpt(live)}
}
