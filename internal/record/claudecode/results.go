package claudecode

import (
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/record"
)

// toolResults reads a record that holds that many results, and any text that the user sent with them.
func (r *Reader) toolResults(entry jsondoc.Value, blocks []block, results int) {
	for _, b := range blocks {
		switch b.kind {
		case textBlock:
			r.emit(record.UserText{At: r.at, Text: b.value})
		case resultBlock:
			// toolUseResult is fuller than the block's content, but does not say to which of several blocks it belongs.
			var details jsondoc.Value
			if results == 1 {
				details = entry.Get("toolUseResult")
			}
			r.result(b.value, details)
		default:
			r.Tally.Excluded.OtherBlocks++
		}
	}
}

func (r *Reader) result(block, details jsondoc.Value) {
	id, content, fate := block.Get("tool_use_id"), block.Get("content"), fateOf(block, details)
	if keyOf(id) != 0 && !r.called[keyOf(id)] && !r.called[0] {
		r.gap("a tool's result has no call on record")
	}
	switch {
	case r.whole != nil: // a rule is about what the agent was shown
		content = record.Flattened(content)
		r.whole.Agents[id.Text()] = details.Get("agentId").Text()
	// Of a refusal, only the block has the reason that the user gave.
	case details.IsGiven() && (fate != record.Refused || !content.IsGiven()):
		content = details
	}
	r.emit(record.Result{At: r.at, CallID: id.Text(), Content: rawOr(content, "null"), Fate: fate})
}

// refusal matches how Claude Code opens its report that the user, a rule or a hook stopped a call.
// Only the words tell that from a failure. A refusal in other words is kept as a failure, which is no step either.
var refusal = lazy.Regexp(`(?i)^\s*(<tool_use_error>|Error: )?(` +
	`(the )?user (doesn.t want to|rejected|declined|denied|refused)|\[Request interrupted by user|` +
	`permission (for this (tool use|action)|to use (?s:.*?)) (was|has been) denied|` +
	`Claude requested permissions? to|PreToolUse:\S+ hook|Hook PreToolUse:\S+ denied)`)

func fateOf(result, details jsondoc.Value) record.Fate {
	if !result.Get("is_error").IsTrue() && !details.Get("interrupted").IsTrue() {
		return record.Worked
	}
	said := blocksOf(result.Get("content"))
	if refusal().Match(details.TextBytes()) || len(said) > 0 && refusal().Match(said[0].value.TextBytes()) {
		return record.Refused
	}
	return record.Failed
}
