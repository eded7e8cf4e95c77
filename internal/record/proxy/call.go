package proxy

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/mcp/discover"
	"github.com/supervisor/supervisor/schemas"
)

// A call is an exchange that has been read, and has had the server's secrets removed.
type call struct {
	tool              string
	arguments, answer jsondoc.Value
	// sent are the arguments with their secrets, which are only held against the tool's schema.
	sent            []byte
	view            *view
	asked, answered time.Time
	at              clock.Clock
	// unfit says why the call cannot be recorded.
	unfit error
}

func (c *call) size() int { return len(c.arguments.Raw()) + len(c.answer.Raw()) }

func (r *recorder) read(e exchange) *call {
	c := &call{
		tool: e.tool, sent: e.arguments, view: e.view, asked: e.asked, answered: e.answered, at: r.Clock,
	}
	if !r.Clock.IsFixed() {
		c.at = clock.Fixed(e.answered)
	}
	if !isGiven(c.sent) {
		c.sent = []byte("{}")
	}
	parse := func(what string, raw []byte) jsondoc.Value {
		v, err := jsondoc.Parse(raw)
		if err == nil && r.Profile != schemas.ProfileNone {
			v, err = r.Server.Conceal(v)
		}
		if err != nil {
			c.unfit = fmt.Errorf("its %s cannot be hashed: %w", what, err)
		}
		return v
	}
	c.arguments, c.answer = parse("arguments", c.sent), parse("answer", e.answer)
	switch {
	case e.lost != "":
		c.unfit = errors.New(e.lost)
	case c.unfit != nil:
	case len(e.answer) > body.MaxResultBytes:
		c.unfit = errors.New("its answer is over the limit of 16 MiB")
	case c.answer.Kind() != jsondoc.Object:
		c.unfit = errors.New("its answer is not a JSON object")
	case string(c.answer.Get("data").Raw()) == ownError:
		c.unfit = errors.New("the server gave no answer")
	case c.answer.Get("task", "taskId").Exists(), c.answer.Get("resultType").Is("task"):
		c.unfit = errors.New("it runs as an MCP task, whose result is no part of the answer")
	default:
		c.unfit = contract.CheckResult(c.answer)
	}
	return c
}

// A plainListing is what the server lists to a client with no capabilities, as discover and replay are.
type plainListing struct {
	awaited bool
	listing *discover.Listing
}

// A terms is one tool list, as skills record it.
type terms struct {
	*body.Description
	listing  *discover.Listing
	listedTo string
}

// contracts decides which tool list each call is recorded with.
type contracts struct {
	server *mcp.Hosted
	plain  plainListing
	// The lists that were last described.
	ofPlain, ofView *terms
	view            *view
	viewErr         error
}

// A step is a call with its tool list. Without one it is a gap in the recording.
type step struct {
	*call
	terms *terms
	// mistake says how the host broke the contract, in a call that the server refused.
	mistake string
}

// place prefers the plain list, if it has the called tool just as the host saw it: a charter pins that list, and replay
// meets it.
func (k *contracts) place(c *call) (step, error) {
	if c.unfit != nil {
		return step{call: c}, c.unfit
	}
	chosen, err := k.termsOf(c.view)
	if k.ofPlain == nil && k.plain.listing != nil {
		k.ofPlain, _ = describe(k.plain.listing, "plain_client") // the host's list serves if this one is unsound
	}
	if k.ofPlain != nil && (chosen == nil || k.ofPlain.agrees(chosen, c.tool)) {
		chosen = k.ofPlain
	}
	if chosen == nil {
		return step{call: c}, err
	}
	s := step{call: c, terms: chosen, mistake: "the server lists no such tool"}
	if tool, listed := chosen.Tool(c.tool); listed {
		if err = body.CheckArguments(tool, c.sent); err == nil {
			return step{call: c, terms: chosen}, nil
		}
		s.mistake = "the arguments do not fit the tool's schema"
	}
	switch {
	case contract.Outcome(c.answer) != trace.OK:
	case c.view.stale || !c.view.isWhole():
		return step{call: c}, errors.New("it does not fit the tools as they were last listed, and they may have changed")
	default:
		s.mistake = "" // the server took it, which is for the gate to judge
	}
	return s, nil
}

func (t *terms) agrees(with *terms, tool string) bool {
	ours, theirs := t.listing.Tools[tool], with.listing.Tools[tool]
	return t.Server == with.Server && t.listing.Version == with.listing.Version &&
		ours.Exists() == theirs.Exists() && (!ours.Exists() || ours.Equal(theirs.Value))
}

func (k *contracts) termsOf(v *view) (*terms, error) {
	if v != k.view {
		k.view = v
		k.ofView, k.viewErr = k.describeView(v)
	}
	return k.ofView, k.viewErr
}

func (k *contracts) describeView(v *view) (*terms, error) {
	if !v.isWhole() {
		return nil, errors.New("the host did not ask for the server's name and all its tools")
	}
	var distinct [][]byte
	seen := map[string]bool{}
	for _, tool := range v.tools {
		if !seen[string(tool)] {
			seen[string(tool)], distinct = true, append(distinct, tool)
		}
	}
	tools, err := jsondoc.Parse(slices.Concat([]byte("["), bytes.Join(distinct, []byte(",")), []byte("]")))
	if err != nil {
		return nil, fmt.Errorf("the tool list cannot be hashed: %w", err)
	}
	listing, err := k.server.Listing(v.server.Name, v.server.Version, v.instructions, tools)
	if err != nil {
		return nil, fmt.Errorf("the server cannot be described: %w", err)
	}
	return describe(listing, "host")
}

func describe(listing *discover.Listing, listedTo string) (*terms, error) {
	listing = listing.Recorded(false)
	pack, err := discover.Pack(listing, listing.ServerID())
	if err != nil {
		return nil, err
	}
	return &terms{mcp.Describe(listing.ServerID(), listing, pack), listing, listedTo}, nil
}
