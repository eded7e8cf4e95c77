package teach

import (
	"bytes"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/schemas"
)

// withoutChecks takes a scenario's checks out of a request: their edges, and the capabilities that only they use.
// They come last, so the other edges keep their numbers.
func withoutChecks(request model.ReviewRequest, skill jsondoc.Value) model.ReviewRequest {
	var shown [][]byte
	var ofChecks, ofOthers []string
	for e := range trace.Of(skill) {
		if e.Whole.Get("purpose").Is(string(schemas.PurposeExaminerCheck)) {
			ofChecks = append(ofChecks, e.Capability.Text())
		} else {
			shown, ofOthers = append(shown, e.Whole.Raw()), append(ofOthers, e.Capability.Text())
		}
	}
	request.Checked, request.Edges = true, jsonArray(shown)
	request.Capabilities = slices.DeleteFunc(request.Capabilities, func(capability string) bool {
		return slices.Contains(ofChecks, capability) && !slices.Contains(ofOthers, capability)
	})
	return request
}

// withoutReads returns a skill's edges without its resources and prompts, which come last and are no part of its work.
func withoutReads(skill jsondoc.Value) []byte {
	var shown [][]byte
	for e := range trace.Of(skill) {
		if !e.IsRead() {
			shown = append(shown, e.Whole.Raw())
		}
	}
	return jsonArray(shown)
}

func jsonArray(items [][]byte) []byte {
	return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
}
