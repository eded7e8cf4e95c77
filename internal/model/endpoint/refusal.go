package endpoint

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
)

// Providers disagree on statuses: a bad key may be a 400, a spent quota a 429, and a long prompt a 500.
// These codes and phrases, in lower case, overrule the status.
var (
	finalSigns = []string{
		"insufficient_quota", "exceeded_current_quota_error", "credit balance is too low",
		"model_not_found", "not a valid model", "model not exist",
		"api_key_invalid", "valid api key", "api key expired", "location is not supported",
	}
	requestSigns = []string{
		"content_filter", "content_policy_violation", "input was flagged", "request blocked",
		"context_length_exceeded", "exceed_context_size_error", "context length", "context size", "request too large",
		"error parsing tool call", "failed to parse tool call",
	}
)

// refusal reads an error, and decides what it means for later requests.
func refusal(status int, header http.Header, data []byte) outcome {
	fault, said := complaint(data)
	if status == http.StatusOK {
		status = statusOf(fault)
	}
	got := outcome{
		err:      fmt.Errorf("status %d: %s", status, cmp.Or(said, http.StatusText(status))),
		unbilled: status >= http.StatusMultipleChoices,
	}
	signs := []string{said, fault.Get("code").Text(), fault.Get("type").Text(), fault.Get("metadata", "error_type").Text()}
	shows := func(known []string) bool {
		text := strings.ToLower(strings.Join(signs, "\n"))
		return slices.ContainsFunc(known, func(sign string) bool { return strings.Contains(text, sign) })
	}
	switch {
	case fault.Get("metadata", "flagged_input").Exists(), shows(requestSigns):
		got.kind = model.Refused
	case shows(finalSigns), isDailyQuota(fault):
		got.kind = model.Final
	default:
		got.kind = kindOf(status, header)
	}
	got.retry = got.unbilled && got.kind == model.Outage
	return got
}

// statusOf returns the real status of an error inside HTTP 200. A code may also be a provider's own number.
func statusOf(fault jsondoc.Value) int {
	switch code := chat.Count(fault.Get("code").Raw()); {
	case code != nil && *code >= 300 && *code < 600:
		return int(*code)
	case fault.Get("type").Is("invalid_request_error"):
		return http.StatusBadRequest
	}
	return http.StatusOK
}

func kindOf(status int, header http.Header) model.Failure {
	switch status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return model.Outage
	case http.StatusPaymentRequired:
		if header.Get("Retry-After") != "" {
			return model.Outage
		}
		return model.Final
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
		http.StatusProxyAuthRequired, http.StatusGone:
		return model.Final
	}
	switch status / 100 {
	case 3:
		return model.Final
	case 4:
		return model.Refused
	}
	return model.Outage
}

// isDailyQuota tells Gemini's spent quota from its rate limit, which has the same status and the same words.
func isDailyQuota(fault jsondoc.Value) bool {
	for _, detail := range fault.Get("details").Items() {
		for _, violation := range detail.Get("violations").Items() {
			if strings.Contains(violation.Get("quotaId").Text(), "PerDay") {
				return true
			}
		}
	}
	return false
}

// complaint finds the error in a response, and its words. These include the words of the provider behind a router.
func complaint(data []byte) (fault jsondoc.Value, said string) {
	fault, _ = jsondoc.Parse(data) // a proxy's error page is not JSON
	if fault.Kind() == jsondoc.Array {
		fault = fault.Item(0)
	}
	if inner := fault.Get("error"); inner.Kind() == jsondoc.Object {
		fault = inner
	}
	said = cmp.Or(fault.Get("message").Text(), fault.Get("error").Text(), strings.TrimSpace(string(data)))
	raw := fault.Get("metadata", "raw")
	upstream := raw.TextBytes()
	if raw.Kind() == jsondoc.Object || raw.Kind() == jsondoc.Array {
		upstream = raw.Raw()
	}
	if len(upstream) > 0 {
		_, cause := complaint(upstream)
		said += ": " + cause
	}
	return fault, said
}
