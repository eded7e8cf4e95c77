package golden

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
)

// mcpQuirk is an MCP server whose modes each use or break one rule of the protocol. It has the tools look and put,
// and writes a line to the file "done" for each put that it carries out. Its answer is the file "result", if there is
// one, and it also lists the tool in the file "tool".
//
//	mcp-quirk [MODE]...                 serves over stdio
//	mcp-quirk [MODE]... -- COMMAND...   runs a command against a loopback server, whose address replaces HOST
func mcpQuirk() {
	q := &quirkServer{modes: os.Args[1:], calls: map[string]int{}}
	if split := slices.Index(q.modes, "--"); split >= 0 {
		command := q.modes[split+1:]
		q.modes = q.modes[:split]
		os.Exit(runAgainst(httptest.NewServer(q), command))
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request quirkRequest
		if _ = json.Unmarshal(lines.Bytes(), &request); request.ID != nil {
			fmt.Println(q.answer(request))
		} else if q.is("answers-all") {
			fmt.Println(`{"jsonrpc":"2.0","id":null,"error":{"code":-32601,"message":"no handler"}}`)
		}
	}
}

type quirkRequest struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name, RequestState string
		Cursor             *string
	}
}

type quirkServer struct {
	modes []string

	mu       sync.Mutex
	sessions int
	// calls counts the tool calls of each session.
	calls map[string]int
}

func (q *quirkServer) is(mode string) bool { return slices.Contains(q.modes, mode) }

// note adds a line to a file, and returns how many it then has.
func (q *quirkServer) note(file string) int {
	lines, _ := os.ReadFile(file) // it may be new
	lines = append(lines, "x\n"...)
	if err := os.WriteFile(file, lines, 0o600); err != nil {
		log.Fatal(err)
	}
	return len(lines) / 2
}

func (q *quirkServer) answer(request quirkRequest) string {
	result := `{"content":[{"type":"text","text":"fine"}]}`
	switch fixed, err := os.ReadFile("result"); {
	case request.Method == "initialize":
		result = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"quirk","version":"1"}}`
	case request.Method == "tools/list":
		result = q.page(request.Params.Cursor)
	case q.is("steps") && request.Params.RequestState != "next":
		result = `{"resultType":"input_required","requestState":"next"}`
	case request.Params.Name == "put":
		q.note("done")
	case err == nil:
		result = string(fixed)
	}
	return strings.ReplaceAll(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, request.ID, result), "\n", "")
}

func (q *quirkServer) page(cursor *string) string {
	places := "north, south east, west"
	if q.is("reordered") || q.is("shuffles") && q.note("lists")%2 == 0 {
		places = "south east, west, north"
	}
	look := `{"name":"look","description":"Looks ` + places + `.","inputSchema":{"type":"object"},` +
		`"annotations":{"readOnlyHint":true}}`
	put := `{"name":"put","inputSchema":{"type":"object"}}`
	if more, err := os.ReadFile("tool"); err == nil {
		put += "," + string(more)
	}
	switch {
	case !q.is("empty-cursor"):
		return `{"tools":[` + look + "," + put + `]}`
	case cursor == nil:
		return `{"tools":[` + look + `],"nextCursor":""}`
	}
	return `{"tools":[` + put + `]}`
}

func (q *quirkServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var request quirkRequest
	if json.NewDecoder(r.Body).Decode(&request) != nil || request.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	session, isCall := r.Header.Get("Mcp-Session-Id"), request.Method == "tools/call"
	if request.Method == "initialize" {
		q.sessions++
		session = fmt.Sprint(q.sessions)
	} else if isCall {
		q.calls[session]++
	}
	w.Header().Set("Mcp-Session-Id", session)
	w.Header().Set("Content-Type", "application/json")
	switch {
	case q.is("expires") && q.calls[session] > 1:
		w.WriteHeader(http.StatusNotFound)
	case q.is("misses") && isCall:
		q.answer(request)
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32602,"message":"no such shelf"}}`, request.ID)
	case q.is("limits") && isCall && q.calls[session] == 1:
		q.answer(request)
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	default:
		fmt.Fprint(w, q.answer(request))
	}
}
