package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model/chat"
)

const maxRetries = 3

// An outcome is the result of one HTTP request.
type outcome struct {
	message chat.Message
	usage   chat.Usage
	err     error
	// Only a request that is unbilled is retried, because one reservation pays for all the tries.
	unbilled, retry, final bool
}

func (c *Client) post(ctx context.Context, wire wireRequest) outcome {
	payload, err := json.Marshal(wire)
	if err != nil {
		return outcome{err: err, unbilled: true}
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), payload)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return outcome{err: err, unbilled: true}
	}
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	var last outcome
	client := &retryablehttp.Client{
		// A redirect could carry the key and the prompt to a host that the user did not name.
		HTTPClient: &http.Client{
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax: maxRetries, RetryWaitMin: c.firstWait, RetryWaitMax: 30 * time.Second, Backoff: backoff,
		CheckRetry: func(_ context.Context, response *http.Response, err error) (bool, error) {
			last = read(response, err)
			return last.retry, nil
		},
	}
	if response, err := client.Do(request); err == nil { // the last outcome says more than this error
		_ = response.Body.Close()
	}
	return last
}

// backoff returns the wait before a retry.
// It honours Retry-After with any status; the library alone does so only with 429 and 503.
func backoff(shortest, longest time.Duration, attempt int, response *http.Response) time.Duration {
	if response != nil {
		response = &http.Response{StatusCode: http.StatusTooManyRequests, Header: response.Header}
	}
	return retryablehttp.DefaultBackoff(shortest, longest, attempt, response)
}

func read(response *http.Response, err error) outcome {
	if err != nil {
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err // the URL may hold a secret
		}
		operation, ok := errors.AsType[*net.OpError](err)
		unsent := ok && (operation.Op == "dial" || operation.Op == "proxyconnect")
		return outcome{err: err, unbilled: unsent, retry: unsent}
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, chat.MaxReplyBytes+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return refusal(response.StatusCode, response.Header, data)
	case err != nil:
		return outcome{err: err}
	case len(data) > chat.MaxReplyBytes:
		return outcome{err: errors.New("the reply is over the limit of 8 MiB")}
	}
	return completion(response.Header, data)
}

func completion(header http.Header, data []byte) outcome {
	var reply struct {
		Error   *json.RawMessage
		Choices []struct {
			Message      wireMessage
			Error        *json.RawMessage
			FinishReason string `json:"finish_reason"`
		}
		Usage struct {
			Prompt     *int64 `json:"prompt_tokens"`
			Completion *int64 `json:"completion_tokens"`
			Cost       *float64
		}
	}
	if err := json.Unmarshal(data, &reply); err != nil {
		return outcome{err: fmt.Errorf("the reply is no chat completion, so check the base URL: %w", err)}
	}
	got := outcome{usage: chat.Usage{Input: reply.Usage.Prompt, Output: reply.Usage.Completion, Dollars: reply.Usage.Cost}}
	switch {
	case reply.Error != nil:
		fault, _ := jsondoc.Parse(*reply.Error)
		status, _ := fault.Get("code").Float()
		refused := refusal(cmp.Or(int(status), http.StatusOK), header, data)
		if len(reply.Choices) == 0 && got.usage == (chat.Usage{}) {
			return refused
		}
		got.err, got.final = refused.err, refused.final
	case len(reply.Choices) == 0:
		got.err = errors.New("the reply holds no choices")
	case reply.Choices[0].Error != nil:
		got.err = fmt.Errorf("the completion broke off: %s", *reply.Choices[0].Error)
	case reply.Choices[0].FinishReason == "error":
		got.err = errors.New("the completion broke off")
	default:
		got.message = reply.Choices[0].Message.decode()
	}
	return got
}

func refusal(status int, header http.Header, data []byte) outcome {
	reply, _ := jsondoc.Parse(data) // a proxy's error page is not JSON
	fault := reply.Get("error")
	said := cmp.Or(fault.Get("message").Text(), fault.Text(), reply.Get("message").Text(),
		strings.TrimSpace(string(data)), http.StatusText(status))
	got := outcome{err: fmt.Errorf("status %d: %s", status, said), unbilled: status >= http.StatusMultipleChoices}
	named := func(code string) bool { return fault.Get("code").Is(code) || fault.Get("type").Is(code) }
	switch {
	case named("insufficient_quota"), named("model_not_found"), strings.Contains(said, "not a valid model"),
		status/100 == 3,
		slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, status):
		got.final = true
	case status == http.StatusPaymentRequired:
		got.retry = header.Get("Retry-After") != ""
		got.final = !got.retry
	default:
		got.retry = status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
			status >= http.StatusInternalServerError
	}
	return got
}
