package record

import (
	"bytes"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// Joined returns JSON strings as one, with a line for each.
func Joined(texts []jsondoc.Value) jsondoc.Value {
	if len(texts) == 1 {
		return texts[0]
	}
	var lines [][]byte
	for _, text := range texts {
		lines = append(lines, text.TextBytes())
	}
	return jsondoc.Text(string(bytes.Join(lines, []byte("\n"))))
}

// contextTags wrap what a harness adds to a message in the user's name.
const contextTags = `system[-_]reminder|local-command-caveat|ide_opened_file|ide_selection|user-prompt-submit-hook|` +
	`environment_context|environment_details|user_instructions|turn_aborted`

var (
	opensContext  = lazy.Regexp(`^<(` + contextTags + `)[ >]`)
	closesContext = lazy.Regexp(`^</(` + contextTags + `)>$`)
)

// Flattened returns content that is in parts as its text, without its pictures and the like.
// Any other content stays as it is.
func Flattened(content jsondoc.Value) jsondoc.Value {
	var texts []jsondoc.Value
	for _, part := range content.Items() {
		if kind := part.Get("type").Text(); IsText(kind) && part.Get("text").Exists() {
			texts = append(texts, part.Get("text"))
		} else if !IsIdle(kind) {
			return content
		}
	}
	if !content.Item(0).Exists() {
		return content
	}
	return Joined(texts)
}

// IsText reports whether a type of content is text.
func IsText(kind string) bool { return kind == "text" || kind == "input_text" || kind == "output_text" }

var idleParts = strings.Fields(`thinking redacted_thinking reasoning compaction image image_url input_image audio
	input_audio output_audio video document file input_file search_result container_upload data`)

// IsIdle reports whether a type of content is known to be neither text nor a call.
func IsIdle(kind string) bool { return slices.Contains(idleParts, kind) }

// Typed returns a user's message without the reminders and context that a harness put before or after it.
// It returns no value if nothing else is left.
func Typed(said jsondoc.Value) jsondoc.Value {
	whole := bytes.TrimSpace(said.TextBytes())
	text := whole
	for tag := opensContext().FindSubmatch(text); tag != nil; tag = opensContext().FindSubmatch(text) {
		_, after, closed := bytes.Cut(text, []byte("</"+string(tag[1])+">"))
		if !closed {
			break
		}
		text = bytes.TrimSpace(after)
	}
	for bytes.HasSuffix(text, []byte(">")) {
		tag := closesContext().FindSubmatch(text[max(bytes.LastIndexByte(text, '<'), 0):])
		if tag == nil {
			break
		}
		start := bytes.LastIndex(text, []byte("<"+string(tag[1])+">"))
		if start < 0 {
			break
		}
		text = bytes.TrimSpace(text[:start])
	}
	switch len(text) {
	case 0:
		return jsondoc.Value{}
	case len(whole):
		return said
	}
	return jsondoc.Text(string(text))
}
