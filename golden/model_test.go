package golden

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

// The answers of every stand-in model.
const (
	standInGoal = `{"title":"Check flour","text":"How much flour is there? See @notes.txt","follow_ups":["And now?"]}`
	// Of these, one cites a real edge and one a real file.
	standInFindings = `{"verdict":"dissent","findings":[
		{"lens":"correctness","severity":"medium","citation":"edge 1"},
		{"severity":"low","citation":"edge 99"},
		{"severity":"high","citation":"slug.sh:5"},{"severity":"high","citation":"slug.sh:50"},
		{"severity":"critical","citation":"ghost.sh"}]}`
	standInReview = `{"verdict":"dissent","rationale":"too easy","counter_example":{"summary":"an empty shelf"}}`
)

func standInAnswer(prompt string) string {
	switch {
	case strings.Contains(prompt, "curriculum designer"):
		return standInGoal
	case strings.Contains(prompt, "devil's advocate"):
		return standInReview
	}
	return "There is some flour."
}

// model-server [MODE] serves standInModel at $MODEL_URL, with its log in requests.jsonl.
func modelServer(ts *testscript.TestScript, _ bool, args []string) {
	log := ts.MkAbs("requests.jsonl")
	ts.Check(os.WriteFile(log, nil, 0o666))
	server := standInModel(strings.Join(args, " "), log)
	ts.Defer(server.Close)
	ts.Setenv("MODEL_URL", server.URL+"/v1")
}

// standInModel is an OpenAI-compatible endpoint that appends each request to a log. Each reply uses 1,000 tokens.
func standInModel(mode, log string) *httptest.Server {
	var mu sync.Mutex
	var requests []byte
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		mu.Lock()
		requests = append(append(requests, data...), '\n')
		_ = os.WriteFile(log, requests, 0o666)
		mu.Unlock()
		var request struct {
			Messages []struct{ Role, Content string }
			Tools    []json.RawMessage
			Seed     int64
		}
		_ = json.Unmarshal(data, &request)
		answer := strings.Replace(standInAnswer(request.Messages[0].Content), "flour",
			fmt.Sprint("flour, batch ", request.Seed), 2)
		message, usage := fmt.Sprintf(`{"content":%q}`, answer), `{"prompt_tokens":900,"completion_tokens":100}`
		if len(request.Tools) > 0 && request.Messages[len(request.Messages)-1].Role == "user" {
			message = `{"content":null,"tool_calls":[{"id":"a","function":{"name":"read_record",` +
				`"arguments":"{\"key\":\"pantry/flour\"}"}}]}`
		}
		switch {
		case mode == "hang":
			<-r.Context().Done()
			return
		case mode == "refuse":
			http.Error(w, `{"error":{"message":"bad key `+r.Header.Get("Authorization")+`"}}`, http.StatusUnauthorized)
			return
		case mode == "mute" && len(request.Tools) > 0:
			message = `{"content":""}`
		case mode == "confident" && strings.Contains(request.Messages[0].Content, "how confident"):
			message = `{"content":"10"}`
		case mode == "no-usage":
			usage = "null"
		case strings.HasPrefix(mode, "usage "):
			usage = strings.TrimPrefix(mode, "usage ")
		case strings.HasPrefix(mode, "finish "): // finish REASON TEXT: for a request that holds the text
			if strings.Contains(string(data), "Rate from 1 to 10") {
				message = `{"content":"9"}`
			}
			if reason, text, _ := strings.Cut(strings.TrimPrefix(mode, "finish "), " "); strings.Contains(string(data), text) {
				message += fmt.Sprintf(`,"finish_reason":%q`, reason)
			}
		case mode == "ramble" && answer == standInReview:
			message = `{"content":"I consent."}`
		case mode == "praise" && answer == standInReview:
			message = fmt.Sprintf(`{"content":%q}`, `{"verdict":"consent"}`)
		case mode == "findings" && answer == standInReview:
			message = fmt.Sprintf(`{"content":%q}`, standInFindings)
		case mode == "stray" && strings.Contains(message, "tool_calls"):
			message = `{"tool_calls":[{"function":{"name":"write_record","arguments":{"key":"a","value":"b"}}},
				{"function":{"name":"no.such"}},
				{"function":{"name":"read_record","arguments":"{oops"}},
				{"function":{"name":"read_record","arguments":{"key":"pantry/oats"}}}]}`
		}
		fmt.Fprintf(w, `{"choices":[{"message":%s}],"usage":%s}`, message, usage)
	}))
}

// execModel is a stand-in for a user's command.
func execModel() {
	var request struct {
		Role     string
		Messages []struct{ Role, Content string }
	}
	exitOn(json.NewDecoder(os.Stdin).Decode(&request))
	switch {
	case os.Getenv("STAND_IN") == "crash":
		exitOn(errors.New("out of cheese"))
	case os.Getenv("STAND_IN") == "no-"+request.Role:
		fmt.Println(`{"error":"unavailable","usage":{"dollars":0}}`)
	case os.Getenv("STAND_IN") == "spent":
		fmt.Println(`{"error":"no credit left","final":true}`)
	case request.Role == "lead" && request.Messages[len(request.Messages)-1].Role == "user":
		fmt.Println(`{"tool_calls":[{"name":"read_record","arguments":{"key":"pantry/flour"}}],"usage":{"dollars":0.25}}`)
	default:
		fmt.Printf(`{"content":%q,"usage":{"dollars":0.25}}`, standInAnswer(request.Messages[0].Content))
	}
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// startCLI appends the arguments and the prompt to $WORK/cli.log, and returns the prompt.
func startCLI() string {
	prompt, err := io.ReadAll(os.Stdin)
	exitOn(err)
	if entries, _ := os.ReadDir("."); len(entries) > 0 {
		exitOn(errors.New("the working directory is not empty"))
	}
	log, err := os.OpenFile(os.Getenv("WORK")+"/cli.log", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	exitOn(err)
	defer log.Close()
	fmt.Fprintf(log, "%s\n%s\n", strings.Join(os.Args[1:], " "), prompt)
	return string(prompt)
}

type authorized string

func (a authorized) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", string(a))
	return http.DefaultTransport.RoundTrip(r)
}

// useTools is a real MCP client, which passes each result to show. It also checks that the server wants its token.
func useTools(url, authorization string, show func(tool string, content []byte, failed bool)) {
	ctx := context.Background()
	connect := func(authorization string) (*mcp.ClientSession, error) {
		transport := &mcp.StreamableClientTransport{Endpoint: url,
			HTTPClient: &http.Client{Transport: authorized(authorization)}}
		return mcp.NewClient(&mcp.Implementation{Name: "stand-in"}, nil).Connect(ctx, transport, nil)
	}
	if _, err := connect("Bearer wrong"); err == nil {
		exitOn(errors.New("the server took a wrong token"))
	}
	session, err := connect(authorization)
	exitOn(err)
	defer session.Close()
	list, err := session.ListTools(ctx, nil)
	exitOn(err)
	for _, name := range []string{list.Tools[1].Name, "no_such_tool"} {
		call := &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(`{"key":"pantry/flour"}`)}
		result, err := session.CallTool(ctx, call)
		exitOn(err)
		content, err := json.Marshal(result.Content)
		exitOn(err)
		switch os.Getenv("STAND_IN") {
		case "rejects":
			show(name, []byte(`[{"type":"text","text":"the result is malformed"}]`), true)
		case "loses":
		default:
			show(name, content, result.IsError)
		}
	}
}

// claudeStandIn follows the documented stream-json format. Each invocation uses 100 tokens and $0.125.
func claudeStandIn() {
	prompt, mode := startCLI(), os.Getenv("STAND_IN")
	data, err := os.ReadFile(os.Args[slices.Index(os.Args, "--mcp-config")+1])
	exitOn(err)
	var config struct {
		MCPServers map[string]struct {
			URL     string
			Headers map[string]string
		}
	}
	exitOn(json.Unmarshal(data, &config))
	if mode == "logged-out" {
		fmt.Println(`{"type":"result","subtype":"success","is_error":true,"result":"Not logged in · Please run /login"}`)
		os.Exit(1)
	}
	if server, ok := config.MCPServers["supervisor"]; !ok || mode == "skip" {
		fmt.Println(`{"type":"system","subtype":"init","mcp_servers":[]}`)
	} else {
		fmt.Println(`{"type":"system","subtype":"init","mcp_servers":[{"name":"supervisor","status":"connected"}]}`)
		useTools(server.URL, server.Headers["Authorization"], func(tool string, content []byte, failed bool) {
			fmt.Printf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"mcp__supervisor__%s"}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":%s,"is_error":%t}]}}
`, tool, content, failed)
		})
		name := "mcp__supervisor__read_record"
		if mode == "built-in" {
			name = "Bash"
		}
		for range 3 { // the sum of these would be over what is reserved
			fmt.Printf(`{"type":"assistant","message":{"id":"m","content":[{"type":"tool_use","name":%q}],`+
				`"usage":{"input_tokens":39000,"output_tokens":5}}}`+"\n", name)
		}
	}
	if mode == "endless" && len(config.MCPServers) > 0 {
		fmt.Println(`{"type":"result","subtype":"error_max_turns","is_error":true}`)
		os.Exit(1)
	}
	fmt.Printf(`{"type":"result","is_error":false,"result":%q,"total_cost_usd":0.125,"usage":{"input_tokens":10,`+
		`"cache_read_input_tokens":70,"output_tokens":20}}`, standInAnswer(prompt))
}

// codexStandIn follows the documented format of exec --json. Each invocation uses 100 tokens.
func codexStandIn() {
	if os.Args[1] == "mcp" {
		fmt.Println("[]")
		return
	}
	prompt, mode, settings := startCLI(), os.Getenv("STAND_IN"), map[string]string{}
	for _, argument := range os.Args {
		key, value, _ := strings.Cut(strings.TrimPrefix(argument, "mcp_servers.supervisor."), "=")
		settings[key] = strings.Trim(value, `"`)
	}
	if mode == "logged-out" {
		fmt.Println(`{"type":"turn.failed","error":{"message":"401 Unauthorized"}}`)
		os.Exit(1)
	}
	if settings["url"] != "" && mode != "skip" {
		authorization := "Bearer " + os.Getenv(settings["bearer_token_env_var"])
		useTools(settings["url"], authorization, func(tool string, content []byte, failed bool) {
			status := map[bool]string{false: "completed", true: "failed"}[failed]
			fmt.Printf(`{"type":"item.completed","item":{"type":"mcp_tool_call","server":"supervisor","tool":%q,`+
				`"result":{"content":%s},"status":%q}}`+"\n", tool, content, status)
		})
		if mode == "built-in" {
			fmt.Println(`{"type":"item.started","item":{"type":"command_execution","command":"ls"}}`)
		}
	}
	fmt.Printf(`{"type":"item.completed","item":{"type":"agent_message","text":%q}}`+"\n", standInAnswer(prompt))
	fmt.Println(`{"type":"turn.completed","usage":{"input_tokens":40,"output_tokens":10}}`)
	fmt.Println(`{"type":"turn.completed","usage":{"input_tokens":80,"cached_input_tokens":70,"output_tokens":20}}`)
}
