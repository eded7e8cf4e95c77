// Package host is a body with a shell in a sandbox, and the files of a scratch directory.
package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/sandbox"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// The tools.
const (
	Run   = "run_command"
	List  = "list_files"
	Read  = "read_file"
	Write = "write_file"
)

// Server is the name under which the host's calls are recorded.
const Server = "host"

// maxCommandBytes limits a shell command, to stay under Linux's limit on one argument.
const maxCommandBytes = 64 << 10

// Services name the files with which every session starts: logs/SERVICE.log and config/SERVICE.conf.
var Services = []string{"billing", "mailer", "search", "uploads"}

// Body is the host.
type Body struct {
	// Timeout bounds each command.
	Timeout time.Duration
}

// Describe lists the tools, if a sandbox can start.
func (Body) Describe(ctx context.Context) (*body.Description, error) {
	if err := sandbox.Check(ctx); err != nil {
		return nil, err
	}
	const path = "A path in the scratch directory, such as README.txt."
	return &body.Description{Server: Server, Disposable: true, Tools: []body.Tool{
		{
			Name:        List,
			Description: "List a directory of the scratch directory.",
			InputSchema: body.StringsSchema("path", "Such as logs, or . for the top."),
			ReadOnly:    true,
			Capability:  trace.FileRead,
		},
		{
			Name:        Read,
			Description: "Read a text file.",
			InputSchema: body.StringsSchema("path", path),
			ReadOnly:    true,
			Capability:  trace.FileRead,
		},
		{
			Name:        Write,
			Description: "Create or replace a text file.",
			InputSchema: body.StringsSchema("path", path, "content", "All of the new text."),
			Capability:  "&host.fs_write",
		},
		{
			Name: Run,
			Description: "Run a shell command in the scratch directory, " + sandbox.Workdir +
				". There is no network, and only files in that directory last.",
			InputSchema: body.StringsSchema("command", "A command for /bin/sh."),
			Capability:  "&host.shell",
		},
	}}, nil
}

// Open makes a scratch directory with a few files in it.
func (b Body) Open(context.Context) (body.Session, error) {
	scratch, err := sandbox.NewScratch()
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return nil, errors.Join(err, sandbox.RemoveScratch(scratch))
	}
	s := &session{files{root}, b.Timeout}
	for path, content := range startingFiles() {
		if _, err := s.write(path, content); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func startingFiles() map[string]string {
	contents := map[string]string{
		"README.txt": "Each service has a log in logs/ and its settings in config/.\n" +
			"Report faults to oncall@depot.example.\n",
	}
	for i, service := range Services {
		contents["config/"+service+".conf"] = fmt.Sprintf("timeout_seconds=%d\n", 5+i)
		contents["logs/"+service+".log"] = "INFO " + service + " started\n" +
			strings.Repeat("ERROR request timed out\nINFO request retried\n", 1+i)
	}
	return contents
}

type session struct {
	files
	timeout time.Duration
}

func (s *session) Call(ctx context.Context, tool string, arguments json.RawMessage) (body.Result, error) {
	given, err := jsondoc.Parse(arguments)
	if err != nil {
		return body.Result{}, err
	}
	path := given.Get("path").Text()
	switch tool {
	case List:
		return body.Answer(s.list(path))
	case Read:
		return body.Answer(s.read(path))
	case Write:
		return body.Answer(s.write(path, given.Get("content").Text()))
	}
	return s.run(ctx, given.Get("command").Text())
}

func (s *session) run(ctx context.Context, command string) (body.Result, error) {
	if len(command) > maxCommandBytes || strings.ContainsRune(command, 0) {
		return body.Answer("", errors.New("a command must be at most 64 KiB, with no NUL character"))
	}
	ended, err := sandbox.Run(ctx, sandbox.Command{Script: command, Scratch: s.root.Name(), Timeout: s.timeout})
	if err != nil {
		return body.Result{}, err
	}
	result, err := body.Answer(ended, nil)
	if ended.ExitCode != 0 {
		result.Outcome = trace.ToolError
	}
	return result, err
}

func (s *session) Close() error {
	return errors.Join(s.root.Close(), sandbox.RemoveScratch(s.root.Name()))
}
