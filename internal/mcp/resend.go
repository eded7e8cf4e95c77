package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/supervisor/supervisor/internal/body"
)

const (
	sessionHeader = "Mcp-Session-Id"
	// These bound the waiting for a server that limits its rate.
	maxWaits = 5
	maxWait  = time.Minute
)

// A resender is an HTTP transport that sends a request again if the server has ended the session, or limits its rate.
// Only the former proves that nothing was carried out, so after the latter a call that may write is not repeated.
type resender struct {
	next http.RoundTripper
	tap  *tap

	mu sync.Mutex
	// greeting is the request that began the session, and renewed the id of the session that took its place.
	greeting *http.Request
	renewed  string
}

// A heading is what a resender reads of a message.
type heading struct {
	ID     json.RawMessage
	Method string
}

func headingOf(request *http.Request) (h heading) {
	if request.GetBody != nil {
		content, _ := request.GetBody()         // it is in memory
		_ = json.NewDecoder(content).Decode(&h) // a batch has no heading
	}
	return h
}

func (r *resender) RoundTrip(request *http.Request) (*http.Response, error) {
	sent := headingOf(request)
	r.mu.Lock()
	if sent.Method == "initialize" {
		r.greeting, r.renewed = request, ""
	}
	session := cmp.Or(r.renewed, request.Header.Get(sessionHeader))
	if r.greeting == request {
		session = ""
	}
	r.mu.Unlock()
	mayRepeat := sent.Method != "" && (sent.Method != "tools/call" || r.tap.onlyReads.Load())
	response, err := r.send(request.Context(), request, session, mayRepeat)
	if err == nil && session != "" && sent.Method != "" && sent.ID != nil && endsSession(response, sent) {
		_ = response.Body.Close()
		if session, err = r.renew(request.Context(), session); err != nil {
			return nil, fmt.Errorf("it ended the session, and began no new one: %w", err)
		}
		response, err = r.send(request.Context(), request, session, mayRepeat)
	}
	if err == nil && session != "" {
		response.Header.Del(sessionHeader) // the caller knows only the first session
	}
	return response, err
}

// endsSession tells the 404 of a session that is over from one that answers the request, which may have been
// carried out.
func endsSession(response *http.Response, sent heading) bool {
	if response.StatusCode != http.StatusNotFound {
		return false
	}
	data, _ := io.ReadAll(response.Body) // it is in memory
	response.Body = io.NopCloser(bytes.NewReader(data))
	var answer heading
	_ = json.Unmarshal(data, &answer) // most have no JSON
	return !bytes.Equal(answer.ID, sent.ID) || bytes.Contains(bytes.ToLower(data), []byte("session"))
}

// renew begins a session in place of one that has ended, unless another request has done so, and returns its id.
func (r *resender) renew(ctx context.Context, ended string) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.renewed != "" && r.renewed != ended {
		return r.renewed, nil
	}
	if r.greeting == nil {
		return "", io.ErrUnexpectedEOF
	}
	const initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	notice := r.greeting.Clone(ctx)
	notice.ContentLength = int64(len(initialized))
	notice.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(initialized)), nil }
	session := ""
	for _, request := range []*http.Request{r.greeting, notice} {
		response, err := r.send(ctx, request, session, true)
		if err != nil {
			return "", err
		}
		_, _ = response.Body.Read(make([]byte, 1)) // an event stream opens before the server has answered
		_ = response.Body.Close()
		if response.StatusCode >= http.StatusMultipleChoices {
			return "", fmt.Errorf("HTTP %s", response.Status)
		}
		session = cmp.Or(session, response.Header.Get(sessionHeader))
	}
	r.renewed = session
	return session, nil
}

// send sends a copy of a request in a session. While the server limits its rate, it waits and repeats if it may.
func (r *resender) send(
	ctx context.Context, request *http.Request, session string, mayRepeat bool,
) (*http.Response, error) {
	for waits := 0; ; waits++ {
		copied := request.Clone(ctx)
		if copied.Header.Del(sessionHeader); session != "" {
			copied.Header.Set(sessionHeader, session)
		}
		if request.GetBody != nil {
			copied.Body, _ = request.GetBody() // it is in memory
		}
		response, err := r.next.RoundTrip(copied)
		if err != nil || response.StatusCode != http.StatusTooManyRequests {
			return response, err
		}
		_ = response.Body.Close()
		wait := retryAfter(response.Header.Get("Retry-After"), time.Second<<waits)
		deadline, isBounded := ctx.Deadline()
		if !mayRepeat || waits == maxWaits || wait > maxWait || isBounded && wait >= time.Until(deadline) {
			return nil, fmt.Errorf("%w (HTTP 429); try again in %v", body.ErrRateLimited, wait.Round(time.Second))
		}
		if err := pause(ctx, wait); err != nil {
			return nil, err
		}
	}
}

func retryAfter(header string, otherwise time.Duration) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(time.Until(at), 0)
	}
	return otherwise
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
