package endpoint

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
)

const success = `{"choices":[{"message":{"content":[{"type":"text","text":"hi"}]}}],` +
	`"usage":{"prompt_tokens":3,"completion_tokens":4,"cost":0.5}}`

func serve(t *testing.T, handler http.HandlerFunc) (*Client, *httptest.Server) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := New("m", Config{BaseURL: server.URL, Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	client.firstWait = time.Millisecond
	return client, server
}

// No request is made here.
func TestAKeyGoesOnlyWhereItBelongs(t *testing.T) {
	t.Setenv("OPENROUTER_API_KEY", "router")
	t.Setenv("OPENAI_API_KEY", "openai")
	for _, c := range []struct{ base, named, key string }{
		{"", "", "router"}, {"https://API.openai.com:443/v1/", "", "openai"}, {"http://openrouter.ai/api/v1", "", ""},
		{"https://openrouter.ai.example/v1", "", ""}, {"http://127.0.0.1:1/v1", "", ""},
		{"http://127.0.0.1:1/v1", "OPENAI_API_KEY", "openai"},
	} {
		client, err := New("m", Config{BaseURL: c.base, KeyEnv: c.named})
		if err != nil || client.key != c.key || client.newCap.Load() != strings.Contains(c.base, "openai.com") {
			t.Errorf("%+v gives %+v, %v", c, client, err)
		}
	}
	t.Setenv("OPENROUTER_API_KEY", "")
	faults := map[string]Config{
		"OPENROUTER_API_KEY is not set": {},
		"http or https":                 {BaseURL: "localhost:1"},
		"not the key itself":            {KeyEnv: "sk-1"},
	}
	for want, config := range faults {
		if _, err := New("m", config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v", config, err)
		}
	}
}

func TestFailures(t *testing.T) {
	const outage, final, refused = model.Outage, model.Final, model.Refused
	says := func(message string) string { return `{"error":{"message":"` + message + `"}}` }
	quota := func(id string) string {
		return `[{"error":{"message":"You exceeded your quota","details":[{"violations":[{"quotaId":"` + id + `"}]}]}}]`
	}
	for name, c := range map[string]struct {
		status           int
		retryAfter, body string
		kind             model.Failure
		unbilled         bool
	}{
		"refused key":      {401, "", `{}`, final, true},
		"Gemini's key":     {400, "", "[" + says("Please pass a valid API key") + "]", final, true},
		"forbidden":        {403, "", `{}`, final, true},
		"key's limit":      {403, "", says("Key limit exceeded"), final, true},
		"flagged":          {403, "", `{"error":{"metadata":{"flagged_input":"not a valid model"}}}`, refused, true},
		"guardrail":        {403, "", says("Request blocked: prompt injection"), refused, true},
		"no credit":        {402, "", `{}`, final, true},
		"Claude's credit":  {400, "", says("Your credit balance is too low"), final, true},
		"credit soon":      {402, "0", `{}`, outage, true},
		"rate":             {429, "0", `{}`, outage, true},
		"Gemini's rate":    {429, "", quota("GenerateRequestsPerMinutePerProject"), outage, true},
		"Gemini's quota":   {429, "", quota("GenerateRequestsPerDayPerProject"), final, true},
		"quota":            {429, "", `{"error":{"code":"insufficient_quota"}}`, final, true},
		"Kimi's quota":     {429, "", `{"error":{"type":"exceeded_current_quota_error"}}`, final, true},
		"unknown model":    {404, "", `{"error":"no such model"}`, final, true},
		"invalid model":    {400, "", says("m is not a valid model ID"), final, true},
		"DeepSeek's model": {400, "", says("Model Not Exist"), final, true},
		"bad request":      {400, "", `{}`, refused, true},
		"too large":        {413, "", `<html>`, refused, true},
		"over the rate":    {429, "", says("Request too large for m"), refused, true},
		"unprocessable":    {422, "", `{}`, refused, true},
		"context":          {500, "", says("the request exceeds the available context size"), refused, true},
		"garbled call":     {500, "", says("error parsing tool call"), refused, true},
		"redirect":         {307, "", ``, final, true},
		"gateway":          {502, "", `<html>`, outage, true},
		"billed error":     {502, "", `{"usage":{"prompt_tokens":5,"completion_tokens":1}}`, outage, false},
		"502 inside 200":   {200, "", `{"error":{"code":502}}`, outage, true},
		"402 inside 200":   {200, "", `{"error":{"code":402}}`, final, true},
		"400 inside 200":   {200, "", `{"error":{"code":400}}`, refused, true},
		"error inside 200": {200, "", says("oops"), outage, false},
		"broken off":       {200, "", `{"choices":[{"message":{"content":"h"},"error":{"code":502}}]}`, outage, false},
		"overloaded":       {200, "", `{"choices":[{"finish_reason":"insufficient_system_resource"}]}`, outage, false},
		"cut":              {200, "", `{"choices":[{"message":{},"finish_reason":"length"}]}`, refused, false},
		"filtered":         {200, "", `{"choices":[{"message":{},"finish_reason":"content_filter: X"}]}`, refused, false},
		"declined":         {200, "", `{"choices":[{"message":{"refusal":"No."}}]}`, refused, false},
		"no choices":       {200, "", `{}`, outage, false},
		"not JSON":         {200, "", `<html>`, outage, false},
		"flood":            {200, "", success + strings.Repeat(" ", chat.MaxReplyBytes), refused, false},
	} {
		var tries atomic.Int32
		client, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			tries.Add(1)
			w.Header().Set("Retry-After", c.retryAfter)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		_, used, err := client.Complete(t.Context(), chat.Request{})
		isFree := used.Dollars != nil && *used.Dollars == 0
		if !model.Failed(err, c.kind) || isFree != c.unbilled || (tries.Load() > 1) != (c.unbilled && c.kind == outage) {
			t.Errorf("%s: %d tries gave %#v, %+v", name, tries.Load(), err, used)
		}
	}
}

func TestRetryAfterSetsTheWaitWithAnyStatus(t *testing.T) {
	response := &http.Response{StatusCode: http.StatusPaymentRequired, Header: http.Header{"Retry-After": {"70"}}}
	if wait := backoff(time.Millisecond, time.Second, 0, response); wait != 70*time.Second {
		t.Errorf("the wait is %s", wait)
	}
}

func TestARefusedConnectionCostsNothing(t *testing.T) {
	client, server := serve(t, nil)
	server.Close()
	_, used, err := client.Complete(t.Context(), chat.Request{})
	if err == nil || used.Dollars == nil || *used.Dollars != 0 {
		t.Errorf("got %+v, %v", used, err)
	}
}

func TestARetrySucceedsWithTheCapThatTheServerWants(t *testing.T) {
	var tries atomic.Int32
	client, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch request, _ := io.ReadAll(r.Body); {
		case tries.Add(1) == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case strings.HasSuffix(string(request), `"seed":7,"max_tokens":9}`):
			http.Error(w, `{"error":{"message":"Use 'max_completion_tokens' instead."}}`, http.StatusBadRequest)
		case strings.HasSuffix(string(request), `"seed":7,"max_completion_tokens":9}`):
			_, _ = io.WriteString(w, success)
		}
	})
	message, used, err := client.Complete(t.Context(), chat.Request{Seed: 7, MaxTokens: 9})
	if err != nil || message.Content != "hi" || *used.Input != 3 || *used.Output != 4 ||
		*used.Dollars != 0.5 || tries.Load() != 3 {
		t.Errorf("%d tries gave %+v, %+v, %v", tries.Load(), message, used, err)
	}
}

func TestAnOutageIsWorthWaitingForOnceAnyRoleHasBeenAnswered(t *testing.T) {
	first, server := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(success)) })
	second, _ := New("other", Config{BaseURL: server.URL, Timeout: time.Minute})
	second.firstWait = time.Millisecond
	if _, _, err := first.Complete(t.Context(), chat.Request{}); err != nil {
		t.Fatal(err)
	}
	server.Close()
	http.DefaultClient.CloseIdleConnections() // so that the next request is refused, and not dropped
	_, _, err := second.Complete(t.Context(), chat.Request{})
	if outage, ok := errors.AsType[*model.ProviderError](err); !ok || !outage.Transient {
		t.Errorf("%v is not waited for", err)
	}
}
