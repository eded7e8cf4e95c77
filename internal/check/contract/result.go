package contract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// ErrMalformed is what [CheckResult] wraps.
var ErrMalformed = errors.New("its result is malformed, and hosts refuse it")

// textsOfBlock has the strings that each type of content block must hold. A later revision may add types.
var textsOfBlock = map[string][]string{
	"text": {"/text"}, "image": {"/data", "/mimeType"}, "audio": {"/data", "/mimeType"},
	"resource_link": {"/uri", "/name"}, "resource": {"/resource/uri"},
}

// CheckResult fails if an answer would count as a success, though hosts refuse it.
func CheckResult(answer jsondoc.Value) error {
	kind, content := answer.Get("resultType"), answer.Get("content")
	switch {
	case Outcome(answer) != trace.OK:
		return nil
	case kind.IsGiven() && !kind.Is("complete"):
		return fmt.Errorf("%w: the resultType %s is unknown", ErrMalformed, kind.Compact())
	case content.Exists() && content.Kind() != jsondoc.Array:
		return fmt.Errorf("%w: /content is not a list", ErrMalformed)
	}
	for n, block := range content.Items() {
		for _, pointer := range slices.Concat([]string{"/type"}, textsOfBlock[block.Get("type").Text()]) {
			if block.Get(strings.Split(pointer, "/")[1:]...).Kind() != jsondoc.String {
				return fmt.Errorf("%w: /content/%d%s is not a string", ErrMalformed, n, pointer)
			}
		}
	}
	return nil
}
