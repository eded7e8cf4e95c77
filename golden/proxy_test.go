package golden

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/needs"
)

// A proxied is the official client at work through the proxy. It declares roots, as real hosts do.
type proxied struct {
	*sdk.ClientSession
	t   *testing.T
	cmd *exec.Cmd
}

func throughProxy(t *testing.T, revision string, command ...string) proxied {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = t.Output()
	client := sdk.NewClient(&sdk.Implementation{Name: "host", Version: "1"}, nil)
	//nolint:staticcheck // hosts still offer roots, and the proxy must pass the server's request for them
	client.AddRoots(&sdk.Root{URI: "file:///project", Name: "project"})
	session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: cmd},
		&sdk.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	if _, err := session.ListTools(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	return proxied{session, t, cmd}
}

func recordTo(t *testing.T, file string, flags ...string) proxied {
	return throughProxy(t, "2025-11-25", append([]string{"supervisor", "record", "-o", file}, flags...)...)
}

func (p proxied) call(tool, arguments string) string {
	parsed, _ := jsondoc.Parse([]byte(arguments))
	result, err := p.CallTool(p.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: parsed.Plain()})
	if err != nil {
		p.t.Errorf("%s: %v", tool, err)
		return ""
	}
	return result.Content[0].(*sdk.TextContent).Text
}

// recordedCalls verifies a recording, and returns the tools that each skill calls.
func recordedCalls(t *testing.T, file string) (skills []string) {
	t.Helper()
	output(t, nil, "supervisor", "verify", file)
	content, _ := os.ReadFile(file)
	for line := range bytes.Lines(content) {
		skill, _ := jsondoc.Parse(line)
		var tools []string
		for e := range trace.Of(skill) {
			if e.ToolCall.Exists() {
				tools = append(tools, e.ToolCall.Get("name").Text())
			}
		}
		if skill.Get("bundle_version").Exists() {
			skills = append(skills, strings.Join(tools, " "))
		}
	}
	return skills
}

func wantCalls(t *testing.T, file string, want ...string) {
	t.Helper()
	if got := recordedCalls(t, file); !slices.Equal(got, want) {
		t.Fatalf("the skills call %q, want %q", got, want)
	}
}

// sealReplayAndGuide takes a recording to a curriculum under the starter charter, replays that, and compiles a guide.
func sealReplayAndGuide(t *testing.T, file string, server []string, workflow ...string) {
	t.Helper()
	charter := filepath.Join(t.TempDir(), "charter.json")
	if err := os.WriteFile(charter, starterCharter(t, server), 0o666); err != nil {
		t.Fatal(err)
	}
	sealed := output(t, nil, "supervisor", "stage", "seal", "--charter", charter, file)
	if !bytes.Contains(sealed, []byte(`"cells_covered":1,`)) {
		t.Errorf("the curriculum does not cover one cell")
	}
	t.Logf("%s", output(t, sealed, "supervisor", append([]string{"replay"}, server...)...))
	output(t, sealed, "supervisor", "pack", "--publish-own-data", "-o", t.TempDir())
	steps := regexp.MustCompile(`(?s)## Workflows.*\d\. .` + strings.Join(workflow, `.*\d\. .`))
	for _, evidence := range []string{read(t, file), string(sealed)} {
		guide := output(t, []byte(evidence), "supervisor", "pack", "--publish-own-data", "--guide", "-o", t.TempDir())
		if page := read(t, filepath.Join(strings.TrimSpace(string(guide)), "SKILL.md")); !steps.MatchString(page) {
			t.Errorf("the guide lacks the workflow %q:\n%s", workflow, page)
		}
	}
}

func TestProxyOnMemory(t *testing.T) {
	memory, file := needs.Program(t, "mcp-server-memory"), filepath.Join(t.TempDir(), "used.jsonl")
	host := recordTo(t, file, "--mcp", memory, "--mcp-env", "MEMORY_FILE_PATH="+filepath.Join(t.TempDir(), "graph"))
	host.call("create_entities", `{"entities":[{"name":"Lisbon","entityType":"city","observations":[]}]}`)
	host.call("add_observations", `{"observations":[{"entityName":"Lisbon","contents":["hilly"]}]}`)
	host.call("add_observations", `{"observations":[{"entityName":"Atlantis","contents":["wet"]}]}`)
	if got := host.call("open_nodes", `{"names":["Lisbon"]}`); !strings.Contains(got, "hilly") {
		t.Errorf("the host read %s", got)
	}
	_ = host.Close()
	wantCalls(t, file, "create_entities add_observations add_observations open_nodes")
	sealReplayAndGuide(t, file, []string{"--scratch", "--mcp", memory, "--mcp-env", "MEMORY_FILE_PATH={scratch}/graph"},
		"create_entities", "add_observations", "open_nodes")
}

func TestProxyOnEverything(t *testing.T) {
	for name, server := range map[string]func(*testing.T) string{
		"stdio": func(t *testing.T) string { return needs.Program(t, "mcp-server-everything") },
		"HTTP":  func(t *testing.T) string { return "http://" + serveEverything(t) + "/mcp" },
	} {
		t.Run(name, func(t *testing.T) {
			file, flags := filepath.Join(t.TempDir(), "used.jsonl"), []string{"--mcp", server(t)}
			host := recordTo(t, file, flags...)
			host.call("get-sum", `{"a":2,"b":3}`)
			host.call("echo", `{"message":"five"}`)
			if _, err := host.ListTools(t.Context(), nil); err != nil {
				t.Fatal(err)
			}
			// Only a host with roots is offered this tool, and the server asks the host for them.
			if got := host.call("get-roots-list", `{}`); !strings.Contains(got, "file:///project") {
				t.Errorf("the server has the roots %s", got)
			}
			_ = host.Close()
			wantCalls(t, file, "get-sum echo", "get-roots-list")
			sealReplayAndGuide(t, file, flags, "get-sum", "echo")
		})
	}
}

func TestProxyWithoutHandshake(t *testing.T) {
	modern := sdkServer(func(mode string) bool { return mode == "modern" })
	remote := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return modern },
		&sdk.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(remote.Close)
	for _, command := range []string{"mcp-sdk modern", remote.URL} {
		file := filepath.Join(t.TempDir(), "used.jsonl")
		host := throughProxy(t, "2026-07-28", "supervisor", "record", "--mcp", command, "--one-session", "-o", file)
		if got := host.call("greet", `{"name":"Zoë"}`); got != "hello" {
			t.Errorf("%q: the host got %q", command, got)
		}
		_ = host.Close()
		wantCalls(t, file, "greet")
		if content, _ := os.ReadFile(file); !bytes.Contains(content, []byte(`"instructions":"Greet first. "`)) {
			t.Errorf("%q: the instructions are missing", command)
		}
	}
}

func TestProxyFollowsAChangingToolList(t *testing.T) {
	server := sdkServer(func(string) bool { return false })
	remote := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	t.Cleanup(remote.Close)
	file := filepath.Join(t.TempDir(), "used.jsonl")
	host := recordTo(t, file, "--mcp", remote.URL, "--one-session")
	host.call("greet", `{"name":"world"}`)
	server.AddTool(&sdk.Tool{Name: "wave", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "waved"}}}, nil
		})
	if _, err := host.ListTools(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	host.call("wave", `{}`)
	host.call("greet", `{"name":"world"}`)
	_ = host.Close()
	wantCalls(t, file, "greet", "wave greet")
}

func TestProxySplitsAtPauses(t *testing.T) {
	const pause = time.Second
	file := filepath.Join(t.TempDir(), "used.jsonl")
	host := recordTo(t, file, "--mcp", "mcp-sdk", "--pause", pause.String())
	host.call("greet", `{"name":"first"}`)
	time.Sleep(pause)
	host.call("greet", `{"name":"hello"}`) // the first call's answer
	time.Sleep(pause)
	host.call("greet", `{"name":"other"}`)
	_ = host.Close()
	wantCalls(t, file, "greet greet", "greet")
}

func TestProxiesShareAFileAndSurviveAKill(t *testing.T) {
	const calls = 10
	file := filepath.Join(t.TempDir(), "used.jsonl")
	var hosts sync.WaitGroup
	for range 2 {
		host := recordTo(t, file, "--mcp", "mcp-sdk")
		hosts.Go(func() {
			for n := range calls {
				host.call("greet", fmt.Sprintf(`{"name":"guest %d"}`, n))
			}
			_ = host.cmd.Process.Kill()
		})
	}
	hosts.Wait()
	each := strings.TrimSpace(strings.Repeat("greet ", calls))
	wantCalls(t, file, each, each)
}

func TestProxySavesWhileTheHostIsQuiet(t *testing.T) {
	file := filepath.Join(t.TempDir(), "used.jsonl")
	host := recordTo(t, file, "--mcp", "mcp-sdk", "--one-session")
	host.call("greet", `{"name":"first"}`)
	host.call("greet", `{"name":"second"}`)
	for content := []byte{}; !bytes.Contains(content, []byte("second")); time.Sleep(10 * time.Millisecond) {
		content, _ = os.ReadFile(file)
	}
	host.call("greet", `{"name":"third"}`)
	output(t, nil, "supervisor", "verify", filepath.Dir(file))
	wantCalls(t, file, "greet greet greet")
}

func TestRulesSeeTheLastCallOfAKilledProxy(t *testing.T) {
	file := filepath.Join(t.TempDir(), "used.jsonl")
	host := recordTo(t, file, "--mcp", "mcp-sdk", "--one-session")
	for _, name := range []string{"first", "second", "last guest"} {
		host.call("greet", `{"name":"`+name+`"}`)
	}
	_ = host.cmd.Process.Kill()
	run := output(t, nil, "supervisor", "record", "--rules", "no-blind-retry", file)
	if !bytes.Contains(run, []byte("last guest")) {
		t.Errorf("the last call is not in %s", run)
	}
}
