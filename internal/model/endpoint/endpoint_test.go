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
	faults := map[Config]string{
		{}:                       "OPENROUTER_API_KEY is not set",
		{BaseURL: "localhost:1"}: "http or https",
		{KeyEnv: "sk-1"}:         "not the key itself",
	}
	for config, want := range faults {
		if _, err := New("m", config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v", config, err)
		}
	}
}

func TestFailures(t *testing.T) {
	for name, c := range map[string]struct {
		status           int
		retryAfter, body string
		tries            int32
		final, unbilled  bool
	}{
		"refused key":      {401, "", `{}`, 1, true, true},
		"forbidden":        {403, "", `{}`, 1, true, true},
		"no credit":        {402, "", `{}`, 1, true, true},
		"credit soon":      {402, "0", `{}`, 4, false, true},
		"rate":             {429, "0", `{}`, 4, false, true},
		"quota":            {429, "", `{"error":{"code":"insufficient_quota"}}`, 1, true, true},
		"unknown model":    {404, "", `{"error":"no such model"}`, 1, true, true},
		"invalid model":    {400, "", `{"error":{"message":"m is not a valid model ID"}}`, 1, true, true},
		"bad request":      {400, "", `{}`, 1, false, true},
		"redirect":         {307, "", ``, 1, true, true},
		"gateway":          {502, "", `<html>`, 4, false, true},
		"502 inside 200":   {200, "", `{"error":{"code":502}}`, 4, false, true},
		"402 inside 200":   {200, "", `{"error":{"code":402}}`, 1, true, true},
		"error inside 200": {200, "", `{"error":{"message":"oops"}}`, 1, false, false},
		"broken off":       {200, "", `{"choices":[{"message":{"content":"h"},"error":{"code":502}}]}`, 1, false, false},
		"no choices":       {200, "", `{}`, 1, false, false},
		"not JSON":         {200, "", `<html>`, 1, false, false},
		"flood":            {200, "", success + strings.Repeat(" ", chat.MaxReplyBytes), 1, false, false},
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
		failure, ok := errors.AsType[*model.ProviderError](err)
		if !ok || (failure.Kind == model.Final) != c.final || tries.Load() != c.tries || (used.Input != nil) != c.unbilled {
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
