package claudecode

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal/record"
)

// A block is one part of a message.
type block struct {
	kind string
	// value is the string of a text block, and the whole of any other.
	value jsondoc.Value
}

// The kinds of block that become events.
const (
	textBlock   = "text"
	callBlock   = "tool_use"
	resultBlock = "tool_result"
)

// blocksOf splits a message into its blocks, and leaves out those of blank text.
func blocksOf(message jsondoc.Value) (blocks []block) {
	content := message.Get("content")
	if content.Kind() == jsondoc.String {
		blocks = append(blocks, block{textBlock, content})
	}
	for _, item := range content.Items() {
		b := block{item.Get("type").Text(), item}
		if b.kind == textBlock {
			b.value = item.Get("text")
		}
		blocks = append(blocks, b)
	}
	return slices.DeleteFunc(blocks, func(b block) bool {
		return b.kind == textBlock && len(bytes.TrimSpace(b.value.TextBytes())) == 0
	})
}

// user reads a record of type user. Claude Code files tool results under that type too; only a record with none
// starts a turn.
func (r *Reader) user(entry jsondoc.Value) {
	blocks, results := r.withoutNoise(entry), 0
	for _, b := range blocks {
		if b.kind == resultBlock {
			results++
		}
	}
	switch {
	case len(blocks) == 0:
	case results == 0:
		r.prompt(entry, blocks)
	case r.Tally.Turns == 0:
		r.Tally.Excluded.Preamble++
	default:
		r.toolResults(entry, blocks, results)
	}
}

func (r *Reader) prompt(entry jsondoc.Value, blocks []block) {
	session, id := record.FirstLine(entry.Get("sessionId")), record.FirstLine(entry.Get("uuid"))
	prompt := record.Prompt{At: r.at, Origin: "transcript:" + session + ":" + id}
	if branch := record.FirstLine(entry.Get("gitBranch")); branch != "" {
		prompt.Preconditions = []string{"git branch: " + branch}
	}
	for _, b := range blocks {
		if b.kind == textBlock {
			prompt.Texts = append(prompt.Texts, b.value)
		} else {
			r.Tally.Excluded.OtherBlocks++
		}
	}
	r.Tally.Turns++
	r.emit(prompt)
}

// toolResults reads a record that holds that many results, and any text that the user sent with them.
func (r *Reader) toolResults(entry jsondoc.Value, blocks []block, results int) {
	for _, b := range blocks {
		switch b.kind {
		case textBlock:
			r.emit(record.UserText{At: r.at, Text: b.value})
		case resultBlock:
			// toolUseResult is fuller than the block's content, but does not say to which of several blocks it belongs.
			content := entry.Get("toolUseResult")
			if results > 1 || !isGiven(content) {
				content = b.value.Get("content")
			}
			r.emit(record.Result{At: r.at, CallID: b.value.Get("tool_use_id").Text(), Content: rawOr(content, "null")})
		default:
			r.Tally.Excluded.OtherBlocks++
		}
	}
}

// noiseTags wrap what Claude Code writes in the user's name.
var noiseTags = []string{
	"<command-name>", "<command-message>", "<command-args>",
	"<local-command-stdout>", "<local-command-stderr>", "<local-command-caveat>",
	"<bash-input>", "<bash-stdout>", "<bash-stderr>",
	"<system-reminder>", "<task-notification>", "<ide_opened_file>", "<ide_selection>",
}

// withoutNoise returns the blocks that the user or a tool wrote, and counts the others.
func (r *Reader) withoutNoise(entry jsondoc.Value) []block {
	left, blocks := &r.Tally.Excluded, blocksOf(entry.Get("message"))
	switch {
	case entry.Get("isCompactSummary").IsTrue():
		left.CompactSummaries++
		return nil
	case entry.Get("isMeta").IsTrue():
		left.Meta++
		return slices.DeleteFunc(blocks, func(b block) bool { return b.kind != resultBlock })
	case len(blocks) == 0:
		left.Empty++
	}
	return slices.DeleteFunc(blocks, func(b block) bool {
		text := bytes.TrimSpace(b.value.TextBytes())
		opensWith := func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
		closesTag := func(tag string) bool { return bytes.HasSuffix(text, []byte("</"+tag[1:])) }
		switch {
		case opensWith("[Request interrupted by user") && bytes.IndexByte(text, ']') == len(text)-1:
			left.Interruptions++
		case slices.ContainsFunc(noiseTags, opensWith) && slices.ContainsFunc(noiseTags, closesTag):
			left.CommandNoise++
		default:
			return false
		}
		return true
	})
}

func (r *Reader) assistant(message jsondoc.Value) {
	// Each line of one message repeats its usage so far. Claude Code's own notices have a made-up model, and no cost.
	if model := record.FirstLine(message.Get("model")); model != "<synthetic>" {
		r.emit(record.Usage{MessageID: message.Get("id").Text(), Model: model, Tokens: tokensOf(message.Get("usage"))})
	}
	for _, b := range blocksOf(message) {
		switch b.kind {
		case textBlock:
			r.emit(record.AssistantText{At: r.at, Text: b.value})
		case callBlock:
			call := callOf(b.value.Get("name").Text())
			call.At, call.ID, call.Arguments = r.at, b.value.Get("id").Text(), rawOr(b.value.Get("input"), "{}")
			r.emit(call)
		case "thinking", "redacted_thinking":
			r.Tally.Excluded.Thinking++
		default:
			r.Tally.Excluded.OtherBlocks++
		}
	}
}

var tokenCounters = []string{"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"}

// tokensOf adds up a message's counters. The total is unknown if there is none, or if one is not a count.
func tokensOf(usage jsondoc.Value) int64 {
	total := int64(record.UnknownTokens)
	for _, counter := range tokenCounters {
		if value := usage.Get(counter); isGiven(value) {
			count, err := strconv.ParseUint(string(value.Raw()), 10, 32)
			if err != nil {
				return record.UnknownTokens
			}
			total = max(total, 0) + int64(count)
		}
	}
	return total
}

func isGiven(v jsondoc.Value) bool { return v.Exists() && v.Kind() != jsondoc.Null }

func rawOr(v jsondoc.Value, fallback string) []byte {
	if isGiven(v) {
		return v.Raw()
	}
	return []byte(fallback)
}
