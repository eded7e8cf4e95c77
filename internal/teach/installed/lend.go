package installed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/model"
)

const (
	// pageBytes keeps a page, as a JSON string, below the size at which a prompt shortens a result.
	pageBytes = 7000
	maxNamed  = 100
)

// Lend adds the skill to a lead's request, with a tool that reads its other files. The returned conversation
// answers that tool itself, so those calls reach neither the body nor the trace.
func (s *Skill) Lend(request model.LeadRequest, talk model.Conversation) (model.LeadRequest, model.Conversation) {
	request.Skill = s.Text
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(s.files)), func(name string) bool { return name == entryFile })
	if len(others) == 0 {
		return request, talk
	}
	tool := body.Tool{
		Name: "read_skill_file", ReadOnly: true,
		Description: "Read a file of the installed skill, a page at a time. Its files include: " +
			strings.Join(others[:min(len(others), maxNamed)], ", "),
		InputSchema: json.RawMessage(`{"type":"object","required":["path"],"properties":{` +
			`"path":{"type":"string","description":"Relative to SKILL.md"},"page":{"type":"integer","minimum":1}}}`),
	}
	for slices.ContainsFunc(request.Tools, func(other body.Tool) bool { return other.Name == tool.Name }) {
		tool.Name += "_"
	}
	request.Tools = append(slices.Clip(request.Tools), tool)
	return request, reader{talk, s, tool}
}

type reader struct {
	model.Conversation
	skill *Skill
	tool  body.Tool
}

func (r reader) Call(ctx context.Context, call body.Call) (body.Result, error) {
	if call.Tool != r.tool.Name {
		return r.Conversation.Call(ctx, call)
	}
	page, err := r.read(call.Arguments)
	if err != nil {
		return body.Answer("", err)
	}
	return body.Result{Observation: page, Outcome: trace.OK}, nil
}

func (r reader) read(arguments json.RawMessage) (json.RawMessage, error) {
	asked := struct {
		Path string
		Page int
	}{Page: 1}
	if err := body.CheckArguments(r.tool, arguments); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(arguments, &asked); err != nil {
		return nil, err
	}
	content, exists := r.skill.files[path.Clean(asked.Path)]
	if !exists {
		return nil, errors.New("the skill has no such file")
	}
	text, err := decode(content)
	if err != nil {
		return nil, err
	}
	pages := paginate(text)
	if asked.Page < 1 || asked.Page > len(pages) {
		return nil, fmt.Errorf("the file has %d page(s)", len(pages))
	}
	head := fmt.Appendf(nil, `{"page":%d,"pages":%d,"text":`, asked.Page, len(pages))
	return append(jsondoc.AppendString(head, pages[asked.Page-1]), '}'), nil
}

func paginate(text string) (pages []string) {
	start, size := 0, 0
	var escaped []byte
	for at, r := range text {
		escaped = jsondoc.AppendString(escaped[:0], string(r))
		if size += len(escaped) - len(`""`); size > pageBytes {
			pages, start, size = append(pages, text[start:at]), at, 0
		}
	}
	return append(pages, text[start:])
}
