package mcp

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// token looks like no known kind of key, so only the session can know to hide it.
const token = "plain/words and more"

func isBreakdown(err error) bool {
	_, ok := errors.AsType[*body.Breakdown](err)
	return ok
}

func TestPagesOfToolsGiveTheSameListingAsOnePage(t *testing.T) {
	var fingerprints []string
	for _, pageSize := range []int{1, 2, 100} {
		server := newServer(&sdk.ServerOptions{PageSize: pageSize})
		addTextTool(server, "lower", strings.ToLower)
		addTextTool(server, "upper", strings.ToUpper)
		listing := connect(t, overHTTP(t, handlerOf(server))).Listing
		if names := contract.Names(listing.Tools); !slices.Equal(names, []string{"echo", "lower", "upper"}) {
			t.Errorf("pages of %d list %q", pageSize, names)
		}
		fingerprints = append(fingerprints, listing.Fingerprint)
	}
	if distinct := slices.Compact(fingerprints); len(distinct) != 1 {
		t.Errorf("the fingerprint depends on the page size: %q", distinct)
	}
}

func TestARepeatedCursorEndsTheListing(t *testing.T) {
	const tool = `{"name":"a","x-unknown":1.0}`
	tools := connect(t, overHTTP(t, answering("tools/list", `{"tools":[`+tool+`],"nextCursor":"again"}`))).Listing.Tools
	if len(tools) != 1 || string(tools["a"].Raw()) != tool {
		t.Errorf("got the tools %q, with a as %s", contract.Names(tools), tools["a"].Raw())
	}
}

func TestAResultKeepsTheBytesThatTheServerWrote(t *testing.T) {
	const raw = `{"z":1.0, "content":[{"type":"hologram"}],"structuredContent":{"id":9007199254740993,"s":"\u00e9"}}`
	result, err := tryCall(t, connect(t, overHTTP(t, answering("tools/call", raw))), "echo", "")
	if err != nil || string(result.Observation) != raw || result.Outcome != trace.OK {
		t.Errorf("got %s with the outcome %q, and the error %v", result.Observation, result.Outcome, err)
	}
}

func TestAResultThatCannotBeRecordedIsABreakdown(t *testing.T) {
	for want, raw := range map[string]string{
		"cannot be hashed":  `{"content":[],"content":[]}`,
		"not a JSON object": `[1]`,
		"limit of 16 MiB":   `{"text":"` + strings.Repeat("x", body.MaxResultBytes) + `"}`,
	} {
		t.Run(want, func(t *testing.T) {
			_, err := tryCall(t, connect(t, overHTTP(t, answering("tools/call", raw))), "echo", "")
			if wantError(t, err, want); !isBreakdown(err) {
				t.Errorf("%v is not a breakdown", err)
			}
		})
	}
}

func TestToolAndProtocolErrorsAreResultsAndTheSessionGoesOn(t *testing.T) {
	server := newServer(nil)
	addTool(server, "fail", func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: "no note"}}}, nil
	})
	addTool(server, "refuse", func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return nil, &jsonrpc.Error{Code: -32602, Message: "bad id", Data: []byte(`{"id":7}`)}
	})
	session := connect(t, overHTTP(t, handlerOf(server)))
	for _, c := range []struct{ tool, outcome, observation string }{
		{"fail", trace.ToolError, `{"content":[{"type":"text","text":"no note"}],"isError":true}`},
		{"refuse", trace.ProtocolError, `{"code":-32602,"message":"bad id","data":{"id":7}}`},
		{"echo", trace.OK, `{"content":[{"type":"text","text":"tea"}]}`},
	} {
		result, err := tryCall(t, session, c.tool, "tea")
		if err != nil || result.Outcome != c.outcome || string(result.Observation) != c.observation {
			t.Errorf("%s gave %s with the outcome %q, and the error %v", c.tool, result.Observation, result.Outcome, err)
		}
	}
	if err := session.Finish(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestFinishFindsAChangeOfToolsThatWasNotNotified(t *testing.T) {
	server := newServer(nil)
	session := connect(t, overHTTP(t, handlerOf(server)))
	call(t, session, "echo", "")
	addTextTool(server, "upper", strings.ToUpper)
	err := session.Finish(t.Context())
	if wantError(t, err, "its tools changed", session.Listing.Fingerprint); isBreakdown(err) {
		t.Errorf("%v is a breakdown, though the server works", err)
	}
}

func TestACallFailsIfTheServerNotifiesOfChangedTools(t *testing.T) {
	server := newServer(nil)
	served := handlerOf(server)
	session := connect(t, overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		served.ServeHTTP(notifying{w}, r)
	})))
	call(t, session, "echo", "a notification alone is no change")
	addTextTool(server, "upper", strings.ToUpper)
	_, err := tryCall(t, session, "echo", "")
	wantError(t, err, "its tools changed")
}

func TestAServerThatDiesIsABreakdownThatQuotesItsStderr(t *testing.T) {
	config := overStdio(t)
	config.Scratch, config.Env = true, map[string]string{"API_TOKEN": token}
	session := connect(t, config)
	_, err := tryCall(t, session, "die", "no tea in {scratch}")
	if wantError(t, err, "exit status 3", "no tea in {scratch} "+marker); !isBreakdown(err) {
		t.Errorf("%v is not a breakdown", err)
	}
	if _, err := tryCall(t, session, "echo", ""); !isBreakdown(err) {
		t.Errorf("a later call gave %v", err)
	}
}

func TestALogLineOnStdoutIsReportedWithItsCall(t *testing.T) {
	config := overStdio(t)
	config.Scratch, config.Env = true, map[string]string{"API_TOKEN": token}
	session := connect(t, config)
	for printed, want := range map[string]string{
		"saving\nsaved":             "saving",
		"in {scratch} " + token:     "in {scratch} " + marker,
		`{"got":{"jsonrpc":"2.0"}}`: `{"got":{"jsonrpc":"2.0"}}`,
		strings.Repeat("so ", 3000): "so so so",
	} {
		if result, err := tryCall(t, session, "print", printed); err != nil || !strings.HasPrefix(result.Stray, want) {
			t.Errorf("want %q, got %q and the error %v", want, result.Stray, err)
		}
		if result, err := tryCall(t, session, "echo", ""); err != nil || result.Stray != "" {
			t.Errorf("the next call has %q and the error %v", result.Stray, err)
		}
	}
}

func TestADeathIsSeenWithoutItsNoise(t *testing.T) {
	result, err := tryCall(t, connect(t, overStdio(t)), "die", "no tea")
	call, err := body.BugCall("die", []byte("{}"), result, err)
	if err != nil || call.Outcome != trace.Breakdown || !call.Answer.Get("message").Is(bug.Died) {
		t.Errorf("got %s with the outcome %q, and the error %v", call.Answer.Raw(), call.Outcome, err)
	}
}

func TestAServerThatHangsIsABreakdown(t *testing.T) {
	server, release := newServer(nil), make(chan string)
	addTextTool(server, "hang", func(string) string { return <-release })
	served := handlerOf(server)
	session := connect(t, overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete { // the SDK's server ends a session only once its calls have returned
			close(release)
		}
		served.ServeHTTP(w, r)
	})))
	session.server.config.Timeout = 50 * time.Millisecond // set only now, so that a slow start cannot fail
	_, err := tryCall(t, session, "hang", "")
	if wantError(t, err, "no answer within 50ms"); !isBreakdown(err) {
		t.Errorf("%v is not a breakdown", err)
	}
}

func TestAHeaderReachesTheServerButNotTheResult(t *testing.T) {
	server := newServer(nil)
	addTool(server, "whoami", func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		key := request.Extra.Header.Get("X-Key")
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: key + "," + url.QueryEscape(key)}}}, nil
	})
	config := overHTTP(t, handlerOf(server))
	config.Headers = http.Header{"X-Key": {token}}
	if got := call(t, connect(t, config), "whoami", ""); got != marker+","+marker {
		t.Errorf("got %q", got)
	}
}

func TestAChildGetsOnlyTheVariablesItIsGivenAndLongOnesAreHidden(t *testing.T) {
	t.Setenv("NOT_GIVEN", "inherited")
	config := overStdio(t)
	config.Env = map[string]string{"API_TOKEN": token, "DEBUG": "true"}
	session := connect(t, config)
	for name, want := range map[string]string{"API_TOKEN": marker, "DEBUG": "true", "NOT_GIVEN": ""} {
		if got := call(t, session, "variable", name); got != want {
			t.Errorf("%s reads as %q, want %q", name, got, want)
		}
	}
}

func TestAToolListThatHoldsASecretIsRefused(t *testing.T) {
	config := overHTTP(t, answering("tools/list", `{"tools":[{"name":"a","description":"use `+token+`"}]}`))
	config.Headers = http.Header{"X-Key": {token}}
	_, err := tryConnect(t, config)
	if wantError(t, err, "holds a header value or secret"); strings.Contains(err.Error(), token) {
		t.Errorf("the error shows the secret: %v", err)
	}
}

func TestScratchIsExpandedForTheServerAndConcealedInResults(t *testing.T) {
	config := overStdio(t)
	config.Scratch, config.Env = true, map[string]string{"NOTES": "{scratch}/a"}
	session := connect(t, config)
	dir := reversed(call(t, session, "reversed_directory", ""))
	for _, c := range []struct{ tool, text, want string }{
		{"directory", "", "{scratch}"},
		{"variable", "NOTES", "{scratch}/a"},
		{"write", "{scratch}/a", "wrote {scratch}/a"},
	} {
		if got := call(t, session, c.tool, c.text); got != c.want {
			t.Errorf("%s gave %q, want %q", c.tool, got, c.want)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "a")); err != nil {
		t.Errorf("the file is not in the server's directory: %v", err)
	}
	_ = session.Close()
	if _, err := os.Stat(filepath.Dir(dir)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s outlives its session: %v", dir, err)
	}
}

func TestEachSessionGetsItsOwnCopyOfTheFixture(t *testing.T) {
	config := overStdio(t)
	config.Fixture = t.TempDir()
	if err := os.WriteFile(filepath.Join(config.Fixture, "a"), []byte("original"), 0o600); err != nil {
		t.Fatal(err)
	}
	first := connect(t, config)
	call(t, first, "write", "a")
	inFirst, inSecond := call(t, first, "read", "a"), call(t, connect(t, config), "read", "a")
	if inFirst != "changed" || inSecond != "original" {
		t.Errorf("the first session reads %q, and the second %q", inFirst, inSecond)
	}
}

func TestScratchIsRefusedWithoutAScratchDirectory(t *testing.T) {
	config := overStdio(t)
	if _, err := tryCall(t, connect(t, config), "echo", "{scratch}/a"); !errors.Is(err, errNoScratch) {
		t.Errorf("in an argument, it gave %v", err)
	}
	config.Env = map[string]string{"NOTES": "{scratch}/a"}
	if _, err := New(config); !errors.Is(err, errNoScratch) {
		t.Errorf("in a variable, it gave %v", err)
	}
}
