package record

import (
	"bytes"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// A block is one part of a message.
type block struct {
	kind string
	// value is the string of a text block, and the whole of any other.
	value jsondoc.Value
}

// The kinds of block that become edges.
const (
	textBlock   = "text"
	callBlock   = "tool_use"
	resultBlock = "tool_result"
)

// blocksOf leaves out blank text.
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
	return slices.DeleteFunc(blocks, func(b block) bool { return b.kind == textBlock && len(bytes.TrimSpace(b.value.TextBytes())) == 0 })
}

func (r *Reader) user(record jsondoc.Value) error {
	blocks := r.withoutNoise(record)
	if len(blocks) == 0 {
		return nil
	}
	results := 0
	for _, b := range blocks {
		if b.kind == resultBlock {
			results++
		}
	}
	if results == 0 {
		r.Tally.Turns++
		r.open = newTurn(r.Tally.Turns, r.at, record, blocks)
	} else if r.open == nil {
		r.Tally.Excluded.Preamble++
		return nil
	}
	for _, b := range blocks {
		var err error
		switch b.kind {
		case textBlock:
			err = r.add(said(trace.UserMessage, b.value.Raw()))
		case resultBlock:
			// The record's own result is fuller than the block's, but cannot say to which of several it belongs.
			result := record.Get("toolUseResult")
			if results > 1 || !isGiven(result) {
				result = b.value.Get("content")
			}
			err = r.add(schemas.Edge{Kind: trace.Observe, Observation: rawOr(result, "null")})
		default:
			r.Tally.Excluded.OtherBlocks++
		}
		if err != nil {
			return err
		}
	}
	if r.open.trace.Len() == 0 { // the user sent only an image or a file
		return r.add(said(trace.UserMessage, []byte(`""`)))
	}
	return nil
}

// noiseTags wrap what Claude Code writes in the user's name.
var noiseTags = []string{
	"<command-name>", "<command-message>", "<command-args>", "<local-command-stdout>", "<local-command-stderr>", "<local-command-caveat>",
	"<bash-input>", "<bash-stdout>", "<bash-stderr>", "<system-reminder>", "<task-notification>", "<ide_opened_file>", "<ide_selection>",
}

// withoutNoise returns the blocks that the user or a tool wrote, and counts the others.
func (r *Reader) withoutNoise(record jsondoc.Value) []block {
	left, blocks := &r.Tally.Excluded, blocksOf(record.Get("message"))
	switch {
	case record.Get("isCompactSummary").IsTrue():
		left.CompactSummaries++
		return nil
	case record.Get("isMeta").IsTrue():
		left.Meta++
		return slices.DeleteFunc(blocks, func(b block) bool { return b.kind != resultBlock })
	case len(blocks) == 0:
		left.Empty++
	}
	return slices.DeleteFunc(blocks, func(b block) bool {
		text := bytes.TrimSpace(b.value.TextBytes())
		opensWith := func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
		switch {
		case opensWith("[Request interrupted by user") && bytes.IndexByte(text, ']') == len(text)-1:
			left.Interruptions++
		case slices.ContainsFunc(noiseTags, opensWith) && slices.ContainsFunc(noiseTags, func(tag string) bool { return bytes.HasSuffix(text, []byte("</"+tag[1:])) }):
			left.CommandNoise++
		default:
			return false
		}
		return true
	})
}

func (r *Reader) assistant(message jsondoc.Value) error {
	r.open.account(message)
	for _, b := range blocksOf(message) {
		var err error
		switch b.kind {
		case textBlock:
			err = r.add(said(trace.AssistantMessage, b.value.Raw()))
		case callBlock:
			err = r.add(call(b.value.Get("name").Text(), rawOr(b.value.Get("input"), "{}")))
		case "thinking", "redacted_thinking":
			r.Tally.Excluded.Thinking++
		default:
			r.Tally.Excluded.OtherBlocks++
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) add(e schemas.Edge) error {
	e.TS = r.at
	return r.open.trace.Add(&e)
}

func said(kind string, quoted []byte) schemas.Edge {
	return schemas.Edge{Kind: kind, Observation: slices.Concat([]byte(`{"content":`), quoted, []byte("}"))}
}

func isGiven(v jsondoc.Value) bool { return v.Exists() && v.Kind() != jsondoc.Null }

func rawOr(v jsondoc.Value, fallback string) []byte {
	if isGiven(v) {
		return v.Raw()
	}
	return []byte(fallback)
}
