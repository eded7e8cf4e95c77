package mcp

import (
	"bytes"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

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
