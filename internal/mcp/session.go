package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/process"
	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/mcp/discover"
)

const (
	// maxMessageBytes leaves room for the envelope around a result.
	maxMessageBytes = body.MaxResultBytes + 4096
	// unversioned stands in for an empty version, which a contract cannot have.
	unversioned = "unversioned"
	// maxRounds limits how often a call is made again because the server asks for that. Each waits a roundPause longer.
	maxRounds  = 20
	roundPause = 10 * time.Millisecond
)

var (
	errTooLarge     = errors.New("the answer is over the limit of 16 MiB")
	errNoObject     = errors.New(bug.NoObject)
	errToolsChanged = errors.New("its tools changed during the session")
)

// A Session is one connection, and over stdio one process. It takes one call at a time.
type Session struct {
	// Listing is what the server said when the session began.
	Listing *discover.Listing

	server  *Server
	tap     tap
	client  *sdk.ClientSession
	scratch scratch
	expand  rewriter
	// A session with several servers has only members, by name. It is the joint of each, and owns the scratch directory.
	members map[string]*Session
	joint   *Session
	// child, stdout and unwatch are set over stdio.
	child   *process.Child
	stdout  stdoutLog
	unwatch func() bool
	endTurn func()
	closing sync.Once
	// busy is set while an answer is awaited, and stays set if none comes.
	busy atomic.Bool
	// unchecked says that a call was made since the tools were last listed.
	unchecked bool
}

// Close ends the session, stops its process and removes its scratch directory. It may be called more than once. It
// never fails, since how a server exits does not affect what was recorded.
func (s *Session) Close() error {
	s.closing.Do(func() {
		for _, member := range s.members {
			_ = member.Close()
		}
		if s.child != nil {
			s.unwatch()
			s.stopChild()
		}
		if s.tap.Connection != nil {
			_ = s.tap.Close()
		}
		if s.client != nil {
			_ = s.client.Close()
		}
		if s.joint == nil {
			s.scratch.remove()
		}
		if s.endTurn != nil {
			s.endTurn()
		}
	})
	return nil
}

// bounded runs work within the time-out. If work fails, bounded closes the session and returns an error that
// explains why. The text in failure says what the server did, such as "did not start".
func (s *Session) bounded(ctx context.Context, failure string, work func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, s.server.config.Timeout)
	defer cancel()
	if s.child != nil {
		defer context.AfterFunc(limited, s.stopChild)() // nothing else ends a write to a server that does not read
	}
	s.busy.Store(true)
	err := work(limited)
	if err == nil {
		s.busy.Store(false)
		return nil
	}
	why := "the session could not go on"
	switch {
	case limited.Err() != nil:
		why, err = bug.Hung, fmt.Errorf("it gave no answer within %v (--tool-timeout)", s.server.config.Timeout)
	case errors.Is(err, errNoObject):
		why = bug.NoObject
	case s.stdout.ended.Load(), errors.Is(err, syscall.EPIPE), s.child == nil && errors.Is(err, io.EOF):
		why = bug.Died
	}
	_ = s.Close()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, errSignIn):
		return fmt.Errorf("%w: %w", s.server.errorf("%s", failure), errSignIn)
	case errors.Is(err, body.ErrRateLimited):
		return fmt.Errorf("%w: %w", s.server.errorf("%s", failure), rateLimit(err))
	}
	seen := body.Result{Outcome: trace.Breakdown, Stray: s.Stray()}
	explained := s.server.errorf("%s: %s", failure, s.explain(err, seen.Stray))
	if errors.Is(err, errToolsChanged) {
		return explained
	}
	s.unchecked = false // there is nobody left to ask
	if malformed, ok := errors.AsType[malformedResult](err); ok {
		seen.Observation = malformed.answer.Raw()
		return &body.Fault{Cause: explained, Seen: seen}
	}
	seen.Observation = fmt.Appendf(nil, `{"message":%s}`, jsondoc.Quote(why))
	return &body.Fault{Cause: &body.Breakdown{Cause: explained}, Seen: seen}
}

// A malformedResult is an answer that hosts refuse, and why.
type malformedResult struct {
	error
	answer jsondoc.Value
}

// Stray returns the first line that the server wrote to stdout and that was no message, since a call or Stray last
// reported one. It holds no secret and no scratch path.
func (s *Session) Stray() string {
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		if line := s.members[name].Stray(); line != "" {
			return line
		}
	}
	return strings.ToValidUTF8(scrub.Message(s.clean(s.stdout.take())), "\uFFFD")
}

// StrayError says what is wrong with a stray line.
func StrayError(line string) error {
	return fmt.Errorf("it wrote %q to stdout, which is only for MCP messages; logs belong on stderr", line)
}

// rateLimit returns the cause of a request's failure without the request's URL, which may hold a credential.
func rateLimit(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return body.ErrRateLimited
}

// explain says why a session that is now closed failed, in words that hold no secret and no scratch path.
func (s *Session) explain(err error, stray string) string {
	var withURL *url.Error
	switch text := err.Error(); {
	case s.tap.backlog.overflowed.Load():
		return errFlood.Error()
	case errors.As(err, &withURL):
		err = withURL.Err
	case strings.Contains(text, "exceeded") && !strings.Contains(text, "retries"),
		strings.Contains(text, "body too large"): // the SDK does not wrap these
		err = fmt.Errorf("%w (%s)", errTooLarge, text)
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == sdk.CodeUnsupportedProtocolVersion {
		err = fmt.Errorf("%w %s", err, refusal.Data) // the revisions that it does speak
	}
	err = errors.New(scrub.Message(s.clean(err.Error())))
	if stray != "" {
		err = fmt.Errorf("%w; %w", err, StrayError(stray))
	}
	if s.child != nil {
		err = s.child.Explain(err)
	}
	return s.clean(err.Error())
}

func (s *Session) clean(text string) string {
	return string(s.server.portable([]byte(s.server.secrets.text(s.scratch.conceal.text(text)))))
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
	if err == nil {
		answer, err = s.server.portableJSON(answer)
	}
	if err != nil {
		return answer, refused, fmt.Errorf("the answer cannot be hashed: %w", err)
	}
	if answer.Kind() != jsondoc.Object {
		return answer, refused, errNoObject
	}
	return answer, refused, nil
}

func (s *Session) list(ctx context.Context) (*discover.Listing, error) {
	list, err := s.pages(ctx)
	if err != nil {
		return nil, err
	}
	greeting := s.client.InitializeResult()
	info := cmp.Or(greeting.ServerInfo, &sdk.Implementation{})
	return s.server.listingOnce(listSource{
		s.scratch.conceal.text(info.Name), info.Version, s.clean(greeting.Instructions), list,
	})
}

func (s *Server) listing(name, version, instructions string, list jsondoc.Value) (*discover.Listing, error) {
	credentials := s.secrets.credentials
	inIdentity := func(value string) bool { return strings.Contains(name+" "+version, value) }
	if holdsAny(list, credentials) || slices.ContainsFunc(credentials, inIdentity) {
		return nil, errors.New("its name, version or tool list holds a header value or secret that it was given, " +
			"and each skill would carry that")
	}
	tools, err := contract.Tools(list)
	if err != nil {
		return nil, err
	}
	return &discover.Listing{
		Name: name, Version: cmp.Or(version, unversioned),
		Fingerprint: contract.Fingerprint(tools), Tools: tools, Instructions: instructions, OverHTTP: s.IsRemote(),
	}, nil
}

// pages merges the pages of tools/list into one array. It stops when a cursor repeats, and drops repeated tools.
func (s *Session) pages(ctx context.Context) (list string, err error) {
	var tools []string
	cursors, listed, size := map[string]bool{}, map[jsondoc.Digest]bool{}, 0
	var cursor jsondoc.Value
	for params := new(sdk.ListToolsParams); ; {
		if _, err := s.client.ListTools(ctx, params); err != nil {
			return list, err
		}
		read, refused, err := s.pageOnce(len(cursors))
		page := read.page
		if size += len(page.Raw()); size > body.MaxResultBytes {
			err = errTooLarge
		}
		if err != nil {
			return list, err
		}
		if refused && cursor.Is("") {
			break // the server meant by it that there is no more
		}
		if refused || page.Get("tools").Kind() != jsondoc.Array {
			return list, fmt.Errorf("it answered tools/list with %s", s.server.secrets.appendJSON(nil, page))
		}
		for n, tool := range page.Get("tools").Items() {
			if digest := read.digests[n]; !listed[digest] {
				listed[digest], tools = true, append(tools, string(tool.Raw()))
			}
		}
		if cursor = page.Get("nextCursor"); cursor.Kind() != jsondoc.String || cursors[cursor.Text()] {
			break
		}
		cursors[cursor.Text()] = true
		// The SDK files pages by cursor, and would take an empty one for the first page's.
		params = &sdk.ListToolsParams{Cursor: strconv.Itoa(len(cursors))}
		s.tap.setParam("cursor", cursor.Raw())
	}
	return "[" + strings.Join(tools, ",") + "]", nil
}

// Call calls a tool and returns its answer as the server wrote it, less secrets and scratch paths. An error that
// the server answers with is a result too. If the server dies, hangs or sends too much, Call closes the session and
// returns a *body.Breakdown. That, and the error for a malformed result, come within a *body.Fault.
func (s *Session) Call(ctx context.Context, tool string, arguments json.RawMessage) (result body.Result, err error) {
	if why := s.server.Withholding(tool, s.Listing.Tools[tool]); why != "" {
		return result, errors.New(why.Explain(tool))
	}
	if s.members != nil {
		return s.callMember(ctx, tool, arguments)
	}
	if err := s.Listing.Dropped(tool); err != nil && s.client.InitializeResult().ProtocolVersion >= discoverRevision {
		return result, fmt.Errorf("hosts drop %s, since %s", tool, s.clean(scrub.Message(err.Error())))
	}
	if arguments, err = s.realArguments(tool, arguments); err != nil {
		return result, err
	}
	err = s.bounded(ctx, "failed", func(ctx context.Context) error {
		if err := s.callToEnd(ctx, tool, arguments); err != nil {
			return err
		}
		answer, refused, err := s.answer()
		if err != nil {
			return err
		}
		if answer, err = s.server.secrets.json(answer); err != nil {
			return fmt.Errorf("the answer cannot be hashed without its secrets: %w", err)
		}
		if err := contract.CheckResult(answer); err != nil && !refused {
			return malformedResult{err, answer}
		}
		result = body.Result{Observation: answer.Raw(), Outcome: contract.Outcome(answer), Stray: s.Stray()}
		if s.unchecked = true; s.tap.toolsChanged.Swap(false) {
			return s.checkTools(ctx)
		}
		return nil
	})
	return result, err
}

// callToEnd makes a call, and makes it again for as long as the server answers only with a state to go on from.
func (s *Session) callToEnd(ctx context.Context, tool string, arguments json.RawMessage) error {
	s.tap.onlyReads.Store(s.Listing.Tools[tool].ReadOnly())
	for round := range time.Duration(maxRounds) {
		if round > 0 {
			s.tap.setParam("requestState", s.tap.requestState())
		}
		if err := pause(ctx, round*roundPause); err != nil {
			return err
		}
		_, err := s.client.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil || s.tap.requestState() == nil {
			return err
		}
	}
	return nil
}

// realArguments fills in the placeholders. It returns a *body.Refusal for a write that is aimed outside the scratch
// directory, since a model or a stranger's evidence may name any path.
func (s *Session) realArguments(tool string, arguments json.RawMessage) (json.RawMessage, error) {
	parsed, err := jsondoc.Parse(arguments)
	if err != nil {
		return nil, err
	}
	if !s.server.hasScratch() && holdsAny(parsed, []string{body.ScratchDir}) {
		return nil, fmt.Errorf("in the arguments of %s, %w", tool, errNoScratch)
	}
	if parsed, err = s.expand.json(parsed); err != nil {
		return nil, err
	}
	var outside string
	if s.server.hasScratch() && !s.Listing.Tools[tool].ReadOnly() && parsed.AnyText(false, func(text []byte) bool {
		outside = string(text)
		return s.leadsOutside(outside)
	}) {
		return nil, &body.Refusal{Capability: "&path.outside_scratch", Reason: s.clean(fmt.Sprintf(
			"%s may write, and %q is outside the scratch directory; use %s, or add --allow-path",
			tool, outside, body.ScratchDir))}
	}
	return parsed.Raw(), nil
}

// Finish lists the tools again after the last call, and fails if they have changed. It cannot rely on the server to
// notify of a change: a notification may come late, or on a stream that is not open, or never.
func (s *Session) Finish(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		if err := s.members[name].Finish(ctx); err != nil {
			return err
		}
	}
	if !s.unchecked {
		return nil
	}
	return s.bounded(ctx, "failed", s.checkTools)
}

func (s *Session) checkTools(ctx context.Context) error {
	now, err := s.list(ctx)
	if err != nil {
		return err
	}
	if !now.HasToolsOf(s.Listing) {
		return fmt.Errorf("%w, from %s to %s", errToolsChanged, s.Listing.Fingerprint, now.Fingerprint)
	}
	s.unchecked = false
	return nil
}
