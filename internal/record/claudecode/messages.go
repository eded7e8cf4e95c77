package claudecode

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/record"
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

// blocksOf splits a message's content into its blocks, and leaves out those of blank text.
func blocksOf(content jsondoc.Value) (blocks []block) {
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
	left, blocks := &r.Tally.Excluded, blocksOf(entry.Get("message", "content"))
	earlier := r.command
	switch {
	case entry.Get("isCompactSummary").IsTrue():
		left.CompactSummaries++
		r.dropCommand()
		return
	case r.isFromOthers(entry):
		left.Meta++
		blocks = slices.DeleteFunc(blocks, func(b block) bool { return b.kind != resultBlock })
	case len(blocks) == 0:
		left.Empty++
	}
	blocks = r.withoutNoise(entry, blocks)
	results := 0
	for _, b := range blocks {
		if b.kind == resultBlock {
			results++
		}
	}
	switch {
	case len(blocks) == 0:
	case results == 0:
		prompt := r.promptOf(entry, blocks)
		if r.command != nil && r.command != earlier { // the command came with an image, or more text
			left.CommandNoise--
			prompt.Texts = append(r.command.Texts, prompt.Texts...)
		}
		r.startTurn(prompt)
	case r.Tally.Turns == 0:
		left.Preamble++
	default:
		r.dropCommand()
		r.toolResults(entry, blocks, results)
	}
}

func (r *Reader) assistant(message jsondoc.Value) {
	// Claude Code's own notices have a made-up model, and no cost.
	model := record.FirstLine(message.Get("model"))
	isNotice := model == "<synthetic>"
	if !isNotice {
		r.startCommand()
	}
	if r.Tally.Turns == 0 {
		r.Tally.Excluded.Preamble++
		return
	}
	if !isNotice { // each line of one message repeats its usage so far
		r.emit(record.Usage{MessageID: message.Get("id").Text(), Model: model, Tokens: tokensOf(message.Get("usage"))})
	}
	number := r.numberOf(message.Get("id"))
	for _, b := range blocksOf(message.Get("content")) {
		switch {
		case b.kind == textBlock:
			r.emit(record.AssistantText{At: r.at, Message: number, Text: b.value})
		case strings.HasSuffix(b.kind, callBlock): // the provider's own tools have a prefix
			call := callOf(b.value.Get("name").Text())
			call.At, call.ID, call.Arguments = r.at, b.value.Get("id").Text(), rawOr(b.value.Get("input"), "{}")
			call.Message, r.called[keyOf(b.value.Get("id"))] = number, true
			r.emit(call)
		case strings.HasSuffix(b.kind, resultBlock):
			r.result(b.value, jsondoc.Value{})
		case b.kind == "thinking" || b.kind == "redacted_thinking":
			r.Tally.Excluded.Thinking++
		default:
			r.Tally.Excluded.OtherBlocks++
			if !record.IsIdle(b.kind) {
				r.gap(scrub.Messagef("a block of the unknown type %q may be a call", b.kind))
			}
		}
	}
}

// numberOf tells the assistant's messages apart. One message may take several records, which share its id.
func (r *Reader) numberOf(id jsondoc.Value) int {
	k := keyOf(id)
	if k == 0 || r.messages[k] == 0 {
		r.messageCount++
		r.messages[k] = r.messageCount
	}
	return r.messages[k]
}

var tokenCounters = []string{"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"}

// tokensOf adds up a message's counters. The total is unknown if there is none, or if one is not a count.
func tokensOf(usage jsondoc.Value) int64 {
	total := int64(record.UnknownTokens)
	for _, counter := range tokenCounters {
		if value := usage.Get(counter); value.IsGiven() {
			count, err := strconv.ParseUint(string(value.Raw()), 10, 32)
			if err != nil {
				return record.UnknownTokens
			}
			total = max(total, 0) + int64(count)
		}
	}
	return total
}

func rawOr(v jsondoc.Value, fallback string) []byte {
	if v.IsGiven() {
		return v.Raw()
	}
	return []byte(fallback)
}
