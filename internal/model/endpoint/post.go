package endpoint

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
)

// These retries are quick and silent. A longer wait is the caller's, who can tell the user of it.
const (
	maxRetries       = 3
	longestQuickWait = 2 * time.Second
)

// answered holds the hosts that have sent any response. It is shared because each role has a client of its own.
var answered sync.Map

// An outcome is the result of one HTTP request.
type outcome struct {
	message chat.Message
	usage   chat.Usage
	err     error
	kind    model.Failure
	// Only a request that is unbilled is retried, because one reservation pays for all the tries.
	unbilled, retry bool
	// transient and retryAfter are as in [model.ProviderError].
	transient  bool
	retryAfter *time.Duration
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
		RetryMax: maxRetries, RetryWaitMin: c.firstWait, RetryWaitMax: longestQuickWait, Backoff: backoff,
		CheckRetry: func(_ context.Context, response *http.Response, err error) (bool, error) {
			last = read(response, err)
			if response != nil {
				answered.Store(c.url.Host, true)
				if wait := backoff(-1, -1, 0, response); wait >= 0 { // negative unless the server names a wait
					last.retryAfter = &wait
				}
			}
			// A server that has never answered is more likely misnamed than down.
			_, hasAnswered := answered.Load(c.url.Host)
			last.transient = last.transient && ctx.Err() == nil || last.retry && hasAnswered
			return last.retry && (last.retryAfter == nil || *last.retryAfter <= longestQuickWait), nil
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
		return outcome{err: err, unbilled: unsent, retry: unsent, transient: isHangUp(err)}
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, chat.MaxReplyBytes+1))
	switch {
	case response.StatusCode != http.StatusOK: // the status stands, even if the body is incomplete
	case err != nil:
		return outcome{err: err, transient: isHangUp(err)}
	case len(data) > chat.MaxReplyBytes:
		return outcome{err: errors.New("the reply is over the limit of 8 MiB"), kind: model.Refused}
	}
	return interpret(response.StatusCode, response.Header, data)
}

// isHangUp reports whether the server dropped the connection, as one does that is restarting.
func isHangUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}
