package golden

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// mcpStandIn is an MCP server that writes its JSON by hand, so that it can say what no SDK would.
//
//	mcp-standin [MODE]...                      serves stdio
//	mcp-standin http [MODE]... -- COMMAND...   runs a command against a loopback server, whose address replaces HOST
//	mcp-standin gone                           fails if a process of the mode "tracked" still runs
func mcpStandIn() {
	s := &standInServer{modes: os.Args[1:]}
	switch {
	case s.is("gone"):
		assertGone()
	case s.is("grandchild"):
		beacon()
		fmt.Println()
		time.Sleep(time.Minute)
	case s.is("http"):
		os.Exit(s.serveHTTP())
	case s.is("stillborn"):
		log.Fatal("no database at ", os.Getenv("API_TOKEN"))
	default:
		s.serveStdio()
	}
}

type standInServer struct {
	modes []string
	// secret is what the client gave in the environment or in a request.
	secret string
	called bool
}

func (s *standInServer) is(mode string) bool { return slices.Contains(s.modes, mode) }

// beacon shows that this process lives. Unlike its id, a socket does not outlast it as a zombie.
func beacon() {
	listener, err := net.Listen("unix", fmt.Sprintf("%d.alive", os.Getpid()))
	if err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(http.Serve(listener, nil)) }()
}

func assertGone() {
	sockets, _ := filepath.Glob("*.alive")
	if len(sockets) == 0 {
		log.Fatal("no process was tracked")
	}
	for _, socket := range sockets {
		for tries := 0; ; tries++ {
			connection, err := net.Dial("unix", socket)
			if err != nil {
				break
			}
			if _ = connection.Close(); tries > 100 {
				log.Fatal("a process was left behind: ", socket)
			}
			time.Sleep(50 * time.Millisecond)
		}
		_ = os.Remove(socket)
	}
}

func (s *standInServer) serveStdio() {
	s.secret = os.Getenv("API_TOKEN") + os.Getenv("UNNAMED")
	if s.is("tracked") {
		beacon()
		grandchild := exec.Command(os.Args[0], "grandchild")
		ready, _ := grandchild.StdoutPipe()
		if err := grandchild.Start(); err != nil {
			log.Fatal(err)
		}
		_, _ = ready.Read(make([]byte, 1))
	}
	if s.is("banner") {
		fmt.Println("Acme is ready", s.secret)
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if answer := s.answer(lines.Bytes()); answer != "" {
			fmt.Println(answer)
		}
	}
}

func (s *standInServer) serveHTTP() int {
	split := slices.Index(s.modes, "--")
	command := s.modes[split+1:]
	s.modes = s.modes[:split]
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		log.Fatal("the redirect was followed")
	}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		s.secret = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") + " " + r.URL.Query().Get("key")
		switch answer := s.answer(request); {
		case s.is("redirect"):
			http.Redirect(w, r, elsewhere.URL+"/?"+r.URL.RawQuery, http.StatusTemporaryRedirect)
		case !strings.Contains(string(request), `"initialize"`) && r.Header.Get("MCP-Protocol-Version") != "2025-11-25":
			w.WriteHeader(http.StatusBadRequest)
		case answer == "":
			w.WriteHeader(http.StatusAccepted)
		case s.is("sse"):
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = fmt.Fprintf(w, "event: message\ndata: %s\n\n", answer)
		default:
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, answer)
		}
	}))
	return runAgainst(server, command)
}

func runAgainst(server *httptest.Server, command []string) int {
	for n := range command {
		command[n] = strings.ReplaceAll(command[n], "HOST", server.Listener.Addr().String())
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	_ = cmd.Run()
	return cmd.ProcessState.ExitCode()
}

func (s *standInServer) answer(line []byte) string {
	var request struct {
		ID     json.RawMessage
		Method string
		Params struct {
			Name, Cursor, ProtocolVersion string
			Capabilities                  map[string]json.RawMessage
		}
	}
	if json.Unmarshal(line, &request) != nil || request.ID == nil {
		return ""
	}
	var member string
	switch params := request.Params; {
	case s.is("mute"):
		time.Sleep(time.Minute)
	case request.Method == "initialize" && params.ProtocolVersion == "2025-11-25" && len(params.Capabilities) == 0:
		version := "1.0"
		if s.is("v2") {
			version = "2.0"
		} else if s.is("unversioned") {
			version = ""
		}
		member = `"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"Acme/Stand ` +
			`In","version":"` + version + `"}}`
	case request.Method == "tools/list":
		member = `"result":` + s.page(params.Cursor)
	case request.Method == "tools/call":
		member = s.call(params.Name)
	default:
		log.Fatalf("unexpected request %s", line)
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`, request.ID, member)
}

func (s *standInServer) page(cursor string) string {
	description := "Counts."
	if _, err := os.Stat("started"); s.is("changed") || s.is("mutate") && s.called || s.is("fickle") && err == nil {
		description = "Counts anew."
	} else if s.is("leaky") {
		description = s.secret
	}
	if s.is("notifies") && s.called {
		description, s.called = "Counts, for a moment.", false
	}
	_ = os.WriteFile("started", nil, 0o666)
	count := `{"name":"count","description":"` + description +
		`","inputSchema":{"type":"object"},"x-vendor":9007199254740993,` +
		`"outputSchema":{"type":"object","required":["n"],"properties":{"n":{"type":"integer"}}},` +
		`"annotations":{"readOnlyHint":true,"idempotentHint":true}}`
	others := `{"name":"note","inputSchema":{"type":"object"},"annotations":{"idempotentHint":true}},` +
		`{"name":"fetch","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true,"openWorldHint":true}}`
	if s.is("changed") {
		others = strings.Replace(others, "fetch", "pull", 1)
	}
	switch {
	case !s.is("paged"):
		return `{"tools":[` + count + "," + others + `]}`
	case cursor == "":
		return `{"tools":[` + others + `],"nextCursor":"again"}`
	}
	return `{"tools":[` + count + `],"nextCursor":"again"}`
}

func (s *standInServer) call(tool string) string {
	s.called = true
	_ = os.WriteFile("called-"+tool, nil, 0o666)
	text := func(text, n string) string {
		return `"result":{"content":[{"type":"text","text":"` + text + `"}],"structuredContent":{"n":` + n + `}}`
	}
	switch {
	case s.is("logs"):
		fmt.Println(`{"level":"info","msg":"counting"}`)
	case s.is("notifies"):
		fmt.Println(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
	case s.is("hangup"):
		parent, _ := os.FindProcess(os.Getppid())
		_ = parent.Signal(syscall.SIGHUP)
		time.Sleep(100 * time.Millisecond)
		_ = parent.Signal(syscall.SIGHUP)
		time.Sleep(time.Minute)
	case s.is("hang"):
		time.Sleep(time.Minute)
	case s.is("die"):
		log.Fatal("out of ink")
	case s.is("chatter"):
		for {
			fmt.Println(`{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"more"}}`)
		}
	case s.is("flood"):
		return text(strings.Repeat("x", 17<<20), "1")
	case s.is("breach"):
		return text("one", `"one"`)
	case s.is("toolerror"):
		return `"result":{"isError":true,"content":7,"structuredContent":{"n":"none"}}`
	case s.is("rpcerror"):
		return `"error":{"code":-32602,"message":"no such thing","data":{"id":9007199254740993}}`
	case s.is("odd"):
		return `"result":{"content":[{"type":"hologram","text":"ok \ud83d"}],"structuredContent":{"n":9007199254740993},` +
			`"x-unknown":null}`
	case s.is("other"):
		return text("write to someone@example.com", "2")
	case s.is("image"):
		return `"result":{"content":[{"type":"image","data":"","mimeType":"image/png"}],"structuredContent":{"n":1}}`
	}
	return text("given "+s.secret, "1")
}
