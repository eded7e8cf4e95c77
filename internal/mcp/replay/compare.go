package replay

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/redact"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// judge compares one live answer with the record. Where the charter has no error_pattern, the default
// still catches a success that has turned into an error.
func judge(checker *contract.Checker, c call, live jsondoc.Value, errorPattern *regexp.Regexp) (Status, string) {
	outcome, errorText := contract.Outcome(live), cmp.Or(errorPattern, contract.DefaultErrors())
	hadFailed, hasFailed := contract.Failed(c.observation, errorText), contract.Failed(live, errorText)
	switch schema := c.tool.Get("outputSchema"); {
	case outcome != c.outcome:
		return Failed, fmt.Sprintf("the outcome was %s, now %s", c.outcome, outcome)
	case live.Equal(c.observation):
		return Exact, ""
	case hasFailed && !hadFailed:
		return Failed, "the call was successful, and now its result reads as an error"
	case hadFailed && !hasFailed && errorPattern != nil:
		return Failed, "the result matched error_pattern, and now the call is successful"
	case outcome == trace.OK && schema.Exists() && schema.Kind() != jsondoc.Null:
		return judgeBySchema(checker, schema, live.Get("structuredContent"))
	}
	if was, now := blockKinds(c.observation), blockKinds(live); !slices.Equal(was, now) {
		return Failed, redact.Messagef("the kinds of content were %q, now %q", was, now)
	}
	return Structural, ""
}

func judgeBySchema(checker *contract.Checker, schema, structured jsondoc.Value) (Status, string) {
	if !structured.Exists() {
		return Failed, "the result has no structuredContent, though the recorded tool has an outputSchema"
	}
	switch fit, why := checker.Check(schema, structured); fit {
	case contract.Fits:
		return Structural, ""
	case contract.Breaks:
		return Failed, redact.Messagef("the result breaks the recorded outputSchema: %s", why)
	default:
		return Inconclusive, redact.Messagef("the result cannot be checked against the recorded outputSchema: %s", why)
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
	m := &Mismatch{Pointer: redact.Message(pointer)}
	m.Recorded, m.Live = excerpts(was, now)
	return m
}

// excerpts returns a piece of each of two long values, starting shortly before their first difference.
func excerpts(a, b jsondoc.Value) (ofA, ofB string) {
	const lead = 60
	text := func(v jsondoc.Value) string {
		if !v.Exists() {
			return ""
		}
		return redact.Text(string(v.Compact()))
	}
	ofA, ofB = text(a), text(b)
	same := 0
	for same < min(len(ofA), len(ofB)) && ofA[same] == ofB[same] {
		same++
	}
	if same > 2*lead {
		ofA, ofB = "… "+strings.ToValidUTF8(ofA[same-lead:], ""), "… "+strings.ToValidUTF8(ofB[same-lead:], "")
	}
	return redact.Excerpt(ofA), redact.Excerpt(ofB)
}
