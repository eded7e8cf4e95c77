package endpoint

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
)

const maxRetries = 3

// An outcome is the result of one HTTP request.
type outcome struct {
	message chat.Message
	usage   chat.Usage
	err     error
	kind    model.Failure
	// Only a request that is unbilled is retried, because one reservation pays for all the tries.
	unbilled, retry bool
}

func (c *Client) post(ctx context.Context, payload []byte) outcome {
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
	case response.StatusCode != http.StatusOK: // the status stands, even if the body is incomplete
	case err != nil:
		return outcome{err: err}
	case len(data) > chat.MaxReplyBytes:
		return outcome{err: errors.New("the reply is over the limit of 8 MiB"), kind: model.Refused}
	}
	return interpret(response.StatusCode, response.Header, data)
}
