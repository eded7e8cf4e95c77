package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

var errMalformed = errors.New("its result is malformed, and hosts refuse it")

// textsOfBlock has the strings that each type of content block must hold. A later revision may add types.
var textsOfBlock = map[string][]string{
	"text": {"/text"}, "image": {"/data", "/mimeType"}, "audio": {"/data", "/mimeType"},
	"resource_link": {"/uri", "/name"}, "resource": {"/resource/uri"},
}

// CheckResult fails if an answer would count as a success, though hosts refuse it.
func CheckResult(answer jsondoc.Value) error {
	kind, content := answer.Get("resultType"), answer.Get("content")
	switch {
	case contract.Outcome(answer) != trace.OK:
		return nil
	case kind.Exists() && kind.Kind() != jsondoc.Null && !kind.Is("complete"):
		return fmt.Errorf("%w: the resultType %s is unknown", errMalformed, kind.Compact())
	case content.Exists() && content.Kind() != jsondoc.Array:
		return fmt.Errorf("%w: /content is not a list", errMalformed)
	}
	for n, block := range content.Items() {
		for _, pointer := range slices.Concat([]string{"/type"}, textsOfBlock[block.Get("type").Text()]) {
			if block.At(pointer).Kind() != jsondoc.String {
				return fmt.Errorf("%w: /content/%d%s is not a string", errMalformed, n, pointer)
			}
		}
	}
	return nil
}

// RequestState returns the state of a result that asks for nothing but the same call again, with that state.
// For any other result it returns nil.
func RequestState(result []byte) []byte {
	if !bytes.Contains(result, []byte(`"requestState"`)) {
		return nil
	}
	parsed, _ := jsondoc.Parse(result) // whoever records a malformed one reports it
	state := parsed.Get("requestState")
	if !parsed.Get("resultType").Is("input_required") || parsed.Get("inputRequests").Len() > 0 ||
		state.Kind() != jsondoc.String {
		return nil
	}
	return state.Raw()
}
