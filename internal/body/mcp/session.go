package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/contract"
	"github.com/supervisor/supervisor/internal/discover"
	"github.com/supervisor/supervisor/internal/jsondoc"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/version"
)

const (
	// protocolVersion is pinned because the SDK would otherwise probe with a method that kills some servers.
	protocolVersion = "2025-11-25"
	// maxMessageBytes leaves room for the envelope around a result.
	maxMessageBytes = body.MaxResultBytes + 4096
	// unversioned stands in for an empty version, which a contract cannot have.
	unversioned = "unversioned"
)

var errTooLarge = errors.New("the answer is over the limit of 16 MiB")

// A Session is one connection, and over stdio one process. It takes one call at a time.
type Session struct {
	// Listing is what the server said when the session began.
	Listing *discover.Listing

	server  *Server
	tap     tap
	client  *sdk.ClientSession
	child   *child
	scratch scratch
}

// Connect starts the server, or reaches it, and lists its tools. Cancelling ctx kills its process.
func (s *Server) Connect(ctx context.Context) (*Session, error) {
	session := &Session{server: s}
	var err error
	if s.hasScratch() {
		if session.scratch, err = newScratch(s.fixture); err != nil {
			return nil, s.errorf("got no scratch directory: %v", err)
		}
	}
	if s.IsRemote() {
		session.tap.transport = s.dial(&session.tap)
	} else if session.child, session.tap.transport, err = s.spawn(ctx, session.scratch); err != nil {
		session.scratch.remove()
		return nil, s.errorf("did not start: %v", err)
	}
	err = session.bounded(ctx, "did not start", func(ctx context.Context) (err error) {
		client := sdk.NewClient(&sdk.Implementation{Name: "supervisor", Version: version.Number}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
		if session.client, err = client.Connect(ctx, &session.tap, &sdk.ClientSessionOptions{ProtocolVersion: protocolVersion}); err == nil {
			session.Listing, err = session.list(ctx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return session, nil
}

// List is [Server.Connect] for a caller that calls nothing.
func (s *Server) List(ctx context.Context) (*discover.Listing, error) {
	session, err := s.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return session.Listing, session.Close()
}

// Close never fails: a server that ends badly has already said all that is recorded.
func (s *Session) Close() error {
	if s.tap.Connection != nil {
		_ = s.tap.Close()
	}
	if s.child != nil {
		s.child.stop()
	}
	if s.client != nil {
		_ = s.client.Close()
	}
	s.scratch.remove()
	return nil
}

// bounded does work within the time-out. If that fails, it ends the session and explains.
func (s *Session) bounded(ctx context.Context, failure string, work func(context.Context) error) error {
	timeout := s.server.config.Timeout
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if s.child != nil {
		defer context.AfterFunc(limited, s.child.kill)() // nothing else ends a write to a server that does not read
	}
	err := work(limited)
	if err == nil {
		return nil
	}
	timedOut := limited.Err() != nil
	_ = s.Close()
	var withURL *url.Error
	switch text := err.Error(); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case timedOut:
		err = fmt.Errorf("it gave no answer within %v (--tool-timeout)", timeout)
	case errors.As(err, &withURL):
		err = withURL.Err
	case strings.Contains(text, "exceeded") && !strings.Contains(text, "retries"), strings.Contains(text, "body too large"): // the SDK does not wrap these
		err = fmt.Errorf("%w (%s)", errTooLarge, text)
	}
	err = errors.New(redact.Message(s.server.secrets.text(s.scratch.conceal.text(err.Error()))))
	if s.child != nil {
		if state := s.child.cmd.ProcessState; state != nil && state.ExitCode() > 0 {
			err = fmt.Errorf("%w; it ended with %v", err, state)
		}
		err = s.child.stderr.Explain(err)
	}
	return s.server.errorf("%s: %v", failure, s.scratch.conceal.text(err.Error()))
}

// answer returns the result of the last request as the server wrote it, or else its error object.
func (s *Session) answer() (answer jsondoc.Value, refused bool, err error) {
	response := s.tap.take()
	if response == nil {
		return answer, false, errors.New("it answered a request that was not made")
	}
	raw := []byte(response.Result)
	if refused = response.Error != nil; refused {
		if raw, err = json.Marshal(response.Error); err != nil {
			return answer, refused, err
		}
	}
	if len(raw) > body.MaxResultBytes {
		return answer, refused, errTooLarge
	}
	if answer, err = jsondoc.Parse(raw); err == nil {
		answer, err = s.scratch.conceal.json(answer)
	}
	if err != nil {
		return answer, refused, fmt.Errorf("the answer cannot be hashed: %w", err)
	}
	if answer.Kind() != jsondoc.Object {
		return answer, refused, errors.New("the answer is not a JSON object")
	}
	return answer, refused, nil
}

func (s *Session) list(ctx context.Context) (*discover.Listing, error) {
	list, err := s.pages(ctx)
	if err != nil {
		return nil, err
	}
	info := cmp.Or(s.client.InitializeResult().ServerInfo, &sdk.Implementation{})
	credentials := s.server.secrets.credentials
	if holdsAny(list, credentials) || slices.ContainsFunc(credentials, func(value string) bool { return strings.Contains(info.Name+" "+info.Version, value) }) {
		return nil, errors.New("its name, version or tool list holds a header value or secret that it was given, and each skill would carry that")
	}
	tools, err := contract.Tools(list)
	if err != nil {
		return nil, err
	}
	return &discover.Listing{Name: info.Name, Version: cmp.Or(info.Version, unversioned), Fingerprint: contract.Fingerprint(tools), Tools: tools}, nil
}

// pages merges the pages of tools/list. A server that repeats a cursor may repeat a page too.
func (s *Session) pages(ctx context.Context) (list jsondoc.Value, err error) {
	var tools []string
	cursors, listed, size := map[string]bool{}, map[jsondoc.Digest]bool{}, 0
	for cursor := ""; !cursors[cursor]; {
		cursors[cursor] = true
		if _, err := s.client.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor}); err != nil {
			return list, err
		}
		page, refused, err := s.answer()
		if size += len(page.Raw()); size > body.MaxResultBytes {
			err = errTooLarge
		}
		if err != nil {
			return list, err
		}
		if refused || page.Get("tools").Kind() != jsondoc.Array {
			return list, fmt.Errorf("it answered tools/list with %s", s.server.secrets.appendJSON(nil, page))
		}
		for _, tool := range page.Get("tools").Items() {
			if digest := tool.Hash(); !listed[digest] {
				listed[digest], tools = true, append(tools, string(tool.Raw()))
			}
		}
		cursor = page.Get("nextCursor").Text()
	}
	return jsondoc.Parse([]byte("[" + strings.Join(tools, ",") + "]"))
}

// Call lists the tools again after each call. A notification that they changed may come late, or on a stream that is not open, or never.
func (s *Session) Call(ctx context.Context, tool string, arguments json.RawMessage) (result body.Result, err error) {
	if parsed, err := jsondoc.Parse(arguments); err == nil && holdsAny(parsed, []string{body.ScratchDir}) {
		if !s.server.hasScratch() {
			return result, fmt.Errorf("in the arguments of %s, %w", tool, errNoScratch)
		}
		arguments = s.scratch.expand.appendJSON(nil, parsed)
	}
	err = s.bounded(ctx, "failed", func(ctx context.Context) error {
		if _, err := s.client.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: arguments}); err != nil {
			return err
		}
		answer, _, err := s.answer()
		if err != nil {
			return err
		}
		if answer, err = s.server.secrets.json(answer); err != nil {
			return fmt.Errorf("the answer cannot be hashed without its secrets: %w", err)
		}
		result = body.Result{Observation: answer.Raw(), Outcome: contract.Outcome(answer)}
		now, err := s.list(ctx)
		if err == nil && now.Fingerprint != s.Listing.Fingerprint {
			err = fmt.Errorf("its tools changed during the session, from %s to %s", s.Listing.Fingerprint, now.Fingerprint)
		}
		return err
	})
	return result, err
}
