package golden

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// mcpKeeper is a server with state: its one tool says what is in its directory, and then adds a file there.
// It notes each step of its life in the file $DIARY.
func mcpKeeper() {
	is := func(mode string) bool { return slices.Contains(os.Args[1:], mode) }
	switch {
	case is("reset"):
		note("reset")
		return
	case is("unresettable"):
		log.Fatal("the database is locked")
	case is("daemon"):
		time.Sleep(10 * time.Second)
		note("the daemon ended")
		return
	case is("forks"):
		// It leaves the process group, and holds the server's pipes.
		daemon := exec.Command("setsid", os.Args[0], "daemon")
		daemon.Stdout, daemon.Stderr = os.Stdout, os.Stderr
		if err := daemon.Start(); err != nil {
			log.Fatal(err)
		}
		defer note("daemon " + strconv.Itoa(daemon.Process.Pid))
	}
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	note("start")
	_ = keeperServer().Run(context.Background(), &sdk.StdioTransport{})
	if is("lingers") || is("stubborn") {
		<-terminated
		note("terminated")
	}
	if is("stubborn") {
		time.Sleep(time.Minute)
	}
	if is("saves") {
		time.Sleep(600 * time.Millisecond)
		fmt.Println("saving") // a closed pipe would kill it here
	}
	note("end")
}

func note(line string) {
	if diary, err := os.OpenFile(os.Getenv("DIARY"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666); err == nil {
		_, _ = fmt.Fprintln(diary, line)
		_ = diary.Close()
	}
}

func keeperServer() *sdk.Server {
	dir, _ := os.Getwd()
	options := &sdk.ServerOptions{Instructions: "I work in " + dir}
	server := sdk.NewServer(&sdk.Implementation{Name: "keeper", Version: "1.0"}, options)
	schema := json.RawMessage(`{"type":"object","required":["path"],"properties":{"path":{"const":"{scratch}/made"}}}`)
	if !slices.Contains(os.Args, "paths") {
		schema = json.RawMessage(`{"type":"object"}`)
	}
	description := "Looks at " + dir + " " + strings.Join(os.Args[1:], "|")
	tool := &sdk.Tool{Name: "look", Description: description, InputSchema: schema}
	server.AddTool(tool, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		var arguments struct{ Path string }
		_ = json.Unmarshal(request.Params.Arguments, &arguments)
		found, _ := filepath.Glob("*")
		text := fmt.Sprintf("found=%v inside=%v store=%s home=%s url=%s query=%s php=%s",
			found, filepath.Dir(arguments.Path) == dir, os.Getenv("STORE"), os.Getenv("HOME"),
			&url.URL{Scheme: "file", Path: dir}, url.QueryEscape(dir), strings.ReplaceAll(dir, "/", `\/`))
		err := os.WriteFile("left", nil, 0o666)
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, err
	})
	return server
}
