package endpoint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
)

// interpret reads a whole response. Whatever else is wrong with it, the usage that it reports is kept.
func interpret(status int, header http.Header, data []byte) outcome {
	var got outcome
	if status == http.StatusOK {
		got = completion(header, data)
	} else {
		got = refusal(status, header, data)
	}
	hasOutput := got.message.Content != "" || len(got.message.ToolCalls) > 0 || errors.Is(got.err, chat.ErrCut)
	if got.usage = usageOf(data, hasOutput); got.usage != (chat.Usage{}) {
		got.unbilled, got.retry = false, false
	}
	return got
}

func completion(header http.Header, data []byte) outcome {
	var reply struct {
		Error   *json.RawMessage
		Choices []struct {
			Message      json.RawMessage
			Error        *json.RawMessage
			FinishReason string `json:"finish_reason"`
		}
	}
	if err := json.Unmarshal(data, &reply); err != nil {
		return outcome{err: fmt.Errorf("the reply is no chat completion, so check the base URL: %w", err)}
	}
	if len(reply.Choices) == 0 {
		if reply.Error != nil {
			return refusal(http.StatusOK, header, data)
		}
		return outcome{err: errors.New("the reply holds no choices")}
	}
	choice := reply.Choices[0]
	if fault := cmp.Or(reply.Error, choice.Error); fault != nil {
		refused := refusal(http.StatusOK, header, fmt.Appendf(nil, `{"error":%s}`, *fault))
		return outcome{err: fmt.Errorf("the completion broke off: %w", refused.err), kind: refused.kind}
	}
	// Gemini adds a detail to the reason, as in "content_filter: RECITATION".
	switch reason, _, _ := strings.Cut(strings.ToLower(choice.FinishReason), ":"); reason {
	case "length", "max_tokens", "model_length", "model_context_window_exceeded":
		return outcome{err: chat.ErrCut, kind: model.Refused}
	case "content_filter", "function_call_filter", "refusal":
		return outcome{err: fmt.Errorf("the provider withheld the reply: %s", choice.FinishReason), kind: model.Refused}
	case "error", "abort", "aborted", "insufficient_system_resource":
		return outcome{err: fmt.Errorf("the completion broke off: %s", choice.FinishReason)}
	}
	message, err := decode(choice.Message)
	if err != nil {
		return outcome{err: err, kind: model.Refused}
	}
	return outcome{message: message}
}

// usageOf reads the usage of a response. A figure that is missing or makes no sense is unknown.
func usageOf(data []byte, hasOutput bool) chat.Usage {
	var reply struct {
		Usage struct {
			Prompt     json.RawMessage `json:"prompt_tokens"`
			Completion json.RawMessage `json:"completion_tokens"`
			Total      json.RawMessage `json:"total_tokens"`
			Cost       json.RawMessage
			OwnKey     json.RawMessage `json:"is_byok"`
			Details    struct {
				Upstream json.RawMessage `json:"upstream_inference_cost"`
			} `json:"cost_details"`
		}
	}
	_ = json.Unmarshal(data, &reply) // it skips a member of the wrong type, and reads the others
	given := reply.Usage
	// A provider that does not know a count reports zero, but every request has a prompt.
	used := chat.Usage{
		Input: positive(chat.Count(given.Prompt)), Output: chat.Count(given.Completion),
		Total: positive(chat.Count(given.Total)), Dollars: chat.Amount(given.Cost),
	}
	if hasOutput || used.Input == nil {
		used.Output = positive(used.Output)
	}
	if used.Input == nil && used.Output == nil && used.Total == nil {
		used.Dollars = positive(used.Dollars)
	}
	// With the user's own key, OpenRouter's cost is only its fee. Otherwise the cost includes the upstream's.
	if strings.Trim(string(given.OwnKey), `"`) == "true" {
		if used.Dollars != nil {
			used.Fee = *used.Dollars
		}
		used.Dollars = positive(chat.Amount(given.Details.Upstream))
	}
	used.MayLackPrice = used.Dollars != nil
	return used
}

func positive[T int64 | float64](amount *T) *T {
	if amount == nil || *amount == 0 {
		return nil
	}
	return amount
}
