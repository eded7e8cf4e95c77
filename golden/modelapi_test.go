package golden

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// modelAPIAddress can be fixed because each sandbox has a network of its own.
const modelAPIAddress = "127.0.0.1:8099"

// modelAPI runs its arguments as a command, while it stands in for Anthropic's Messages and OpenAI's Responses API.
// It follows plan.json, and logs each request to requests.jsonl, and each role's tools to offered.txt.
func modelAPI() {
	api := &standInAPI{}
	plan, err := os.ReadFile("plan.json")
	exitOn(err)
	exitOn(json.Unmarshal(plan, &api.plan))
	api.requests, err = os.Create("requests.jsonl")
	exitOn(err)
	api.offered, err = os.Create("offered.txt")
	exitOn(err)
	listener, err := net.Listen("tcp", modelAPIAddress)
	exitOn(err)
	routes := http.NewServeMux()
	routes.Handle("POST /v1/messages", api)
	routes.Handle("POST /v1/responses", api)
	go func() { _ = http.Serve(listener, routes) }()
	command := exec.Command(os.Args[1], os.Args[2:]...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	err = command.Run()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(failure.ExitCode())
	}
	exitOn(err)
}

type standInAPI struct {
	plan struct {
		// Calls are what the lead calls, one in each step. Then it answers with all the results that it was sent.
		Calls []plannedCall
		// Endless repeats the calls for ever.
		Endless bool
		// Tokens are counted for the input of each request, and again for its output.
		Tokens int
		// Status, if it is set, answers every request, with Headers and Error.
		Status  int
		Headers map[string]string
		Error   json.RawMessage
	}
	mu                sync.Mutex
	requests, offered *os.File
}

// A plannedCall has Arguments, or the Input of one of codex's free-form tools.
type plannedCall struct {
	Namespace, Name, Input string
	Arguments              json.RawMessage
}

// An apiPart is a request, or any message, block or tool in it.
type apiPart struct {
	Type, Name             string
	Tools, Input, Messages apiParts
	Content                apiParts
	// Text is all of the part, as JSON.
	Text string `json:"-"`
}

type apiParts []apiPart

// UnmarshalJSON reads a list. The same keys also hold strings and objects, which have no parts.
func (p *apiParts) UnmarshalJSON(data []byte) error {
	var list []json.RawMessage
	_ = json.Unmarshal(data, &list)
	for _, raw := range list {
		part := apiPart{Text: string(raw)}
		if err := json.Unmarshal(raw, &part); err != nil {
			return err
		}
		*p = append(*p, part)
	}
	return nil
}

// contents returns the names of the tools that a request offers, and the results of earlier calls.
func (p apiPart) contents() (tools, results []string) {
	if p.Type == "tool_result" || strings.HasSuffix(p.Type, "_call_output") {
		return nil, []string{p.Text}
	}
	for _, tool := range p.Tools {
		if tool.Type != "namespace" {
			tools = append(tools, cmp.Or(tool.Name, tool.Type))
		}
		for _, member := range tool.Tools {
			tools = append(tools, tool.Name+"__"+member.Name)
		}
	}
	for _, part := range slices.Concat(p.Input, p.Messages, p.Content) {
		moreTools, moreResults := part.contents()
		tools, results = append(tools, moreTools...), append(results, moreResults...)
	}
	return tools, results
}

func (a *standInAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body)
	var request apiPart
	exitOn(json.Unmarshal(data, &request))
	tools, results := request.contents()
	role, answer := "lead", "I was sent "+strings.Join(results, " ")
	if canned := standInAnswer(string(data)); canned == standInGoal {
		role, answer = "goal", canned
	} else if canned == standInReview {
		role, answer = "advocate", canned
	}
	a.mu.Lock()
	fmt.Fprintf(a.requests, "%s %s\n", role, data)
	if slices.Sort(tools); len(results) == 0 {
		fmt.Fprintln(a.offered, strings.Join(append([]string{role + ":"}, tools...), " "))
	}
	a.mu.Unlock()
	if a.plan.Status != 0 {
		for name, value := range a.plan.Headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(a.plan.Status)
		fmt.Fprintf(w, `{"type":"error","error":%s}`, a.plan.Error)
		return
	}
	reply := apiReply{w: w, step: len(results), tokens: a.plan.Tokens}
	reply.text, _ = json.Marshal(answer)
	if role == "lead" && (reply.step < len(a.plan.Calls) || a.plan.Endless) {
		reply.call = &a.plan.Calls[reply.step%len(a.plan.Calls)]
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if r.URL.Path == "/v1/messages" {
		reply.writeMessage()
	} else {
		reply.writeResponse()
	}
}

// An apiReply is one call, or else a text, which is already quoted as JSON.
type apiReply struct {
	w            io.Writer
	step, tokens int
	call         *plannedCall
	text         []byte
}

func (r apiReply) event(kind, members string) {
	fmt.Fprintf(r.w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, members)
}

func (r apiReply) writeMessage() {
	block, delta, stop := `{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%s}`, r.text), "end_turn"
	if r.call != nil {
		block = fmt.Sprintf(`{"type":"tool_use","id":"call%d","name":%q,"input":{}}`, r.step, r.call.Name)
		delta, stop = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, r.call.Arguments), "tool_use"
	}
	r.event("message_start", fmt.Sprintf(`,"message":{"id":"message%d","type":"message","role":"assistant",`+
		`"model":"claude-sonnet-5-6","content":[],"usage":{"input_tokens":%d,"output_tokens":0}}`, r.step, r.tokens))
	r.event("content_block_start", `,"index":0,"content_block":`+block)
	r.event("content_block_delta", `,"index":0,"delta":`+delta)
	r.event("content_block_stop", `,"index":0`)
	r.event("message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, stop, r.tokens))
	r.event("message_stop", "")
}

func (r apiReply) writeResponse() {
	item := fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"output_text","text":%s}]}`, r.text)
	if r.call != nil {
		kind := fmt.Sprintf(`"type":"function_call","arguments":%q`, r.call.Arguments)
		if r.call.Input != "" {
			kind = fmt.Sprintf(`"type":"custom_tool_call","input":%q`, r.call.Input)
		}
		if r.call.Namespace != "" {
			kind += fmt.Sprintf(`,"namespace":%q`, r.call.Namespace)
		}
		item = fmt.Sprintf(`{%s,"call_id":"call%d","name":%q}`, kind, r.step, r.call.Name)
	}
	r.event("response.created", `,"response":{"id":"r"}`)
	r.event("response.output_item.done", `,"item":`+item)
	r.event("response.completed", fmt.Sprintf(
		`,"response":{"id":"r","usage":{"input_tokens":%d,"output_tokens":%[1]d,"total_tokens":%d}}`, r.tokens, 2*r.tokens))
}
