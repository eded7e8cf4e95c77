// Package bug judges whether a session's calls contradict the protocol, the server's own schemas and hints, or common
// sense. The tester, `verify` and `replay` all ask [Find], so they agree on what a bug is.
package bug

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// A Level says what a bug contradicts.
type Level string

// The levels: a MUST or a SHOULD of the protocol, the tool's own hint, or only what users expect.
const (
	Must       Level = "must"
	Should     Level = "should"
	Hint       Level = "hint"
	Convention Level = "convention"
)

// A Kind is a way to be wrong. Its name is stored in evidence.
type Kind string

// The kinds.
const (
	Crash             Kind = "crash"
	MalformedResult   Kind = "malformed_result"
	BreaksSchema      Kind = "breaks_output_schema"
	SchemaRejected    Kind = "schema_rejected"
	StdoutNoise       Kind = "stdout_noise"
	ForbiddenAccepted Kind = "forbidden_input_accepted"
	UnflaggedFailure  Kind = "failure_without_is_error"
	ReadOnlyWrites    Kind = "read_only_writes"
	RepeatAdds        Kind = "idempotent_adds_again"
	AdditiveDestroys  Kind = "non_destructive_destroys"
	SelfTargetLoses   Kind = "same_source_and_target"
	BystanderChanged  Kind = "bystander_changed"
	RefusalChanged    Kind = "refusal_changed_state"
	UpdateWipes       Kind = "update_wipes_fields"
	NamesCollide      Kind = "names_collide"
	WriteLost         Kind = "write_lost"
	DeleteLost        Kind = "delete_lost"
	TextAltered       Kind = "text_altered"
	DanglingAccepted  Kind = "dangling_reference"
	FilterLeaks       Kind = "filter_ignored"
	PagesWrong        Kind = "pages_overlap_or_skip"
	InternalsShown    Kind = "internal_error_shown"
)

// worstFirst has every kind. Those of one level stand together.
var worstFirst = []Kind{
	Crash, MalformedResult, BreaksSchema, SchemaRejected, StdoutNoise, ForbiddenAccepted,
	UnflaggedFailure,
	ReadOnlyWrites, RepeatAdds, AdditiveDestroys,
	SelfTargetLoses, BystanderChanged, RefusalChanged, UpdateWipes, NamesCollide, WriteLost, DeleteLost, TextAltered,
	DanglingAccepted, FilterLeaks, PagesWrong, InternalsShown,
}

// Compare orders kinds with the worst first.
func (k Kind) Compare(other Kind) int {
	return slices.Index(worstFirst, k) - slices.Index(worstFirst, other)
}

// Level returns what a bug of this kind contradicts.
func (k Kind) Level() Level {
	switch {
	case k.Compare(UnflaggedFailure) < 0:
		return Must
	case k == UnflaggedFailure:
		return Should
	case k.Compare(AdditiveDestroys) <= 0:
		return Hint
	}
	return Convention
}

// A Bug is what some calls show.
type Bug struct {
	Kind Kind
	Tool string
	// Edges are the calls that show it, in order, without those that only set it up.
	Edges []int
	// Expected and Seen are each a plain clause, which claims no more than the calls show.
	Expected, Seen string
	// Cause is the same for bugs of one kind that most likely have one fix, even in different tools.
	Cause string
	// Argument is the one that refers to nothing, in a bug of the kind [DanglingAccepted].
	Argument string
}

// uncheckedInput begins the cause of what a server would avoid by holding calls to its own schemas.
const uncheckedInput = "unchecked input"

// IsOfForbiddenInput reports whether the bug came of a call that the tool's schema forbids.
func (b Bug) IsOfForbiddenInput() bool { return strings.HasPrefix(b.Cause, uncheckedInput) }

// Message says the bug in one sentence.
func (b Bug) Message() string { return "expected " + b.Expected + ", but " + b.Seen }

// A Session is calls to one server, from a known state.
type Session struct {
	Tools map[string]contract.Tool
	// Errors matches the text of a failure that is not flagged as one. It is never nil.
	Errors *regexp.Regexp
	Calls  []Call
}

// A Call is a request and what came of it. [Find] works out its State and Failed. One call that Reads marks its tool,
// as a read-only hint does.
type Call = effect.Call

// CallsOf returns a skill's calls to the tools of an MCP server.
func CallsOf(skill jsondoc.Value) (calls []Call) {
	for _, c := range effect.CallsOf(skill, nil) {
		if c.Method == "" {
			calls = append(calls, *c)
		}
	}
	return calls
}

// failed reports whether a call was refused or broke down, with or without a flag that says so.
func (s Session) failed(c Call) bool {
	return c.Outcome != trace.OK || contract.Failed(c.Answer, s.Errors)
}

// Find returns the bugs that a session shows, worst first.
func Find(s Session) []Bug {
	s.Calls = slices.Clone(s.Calls)
	for n, c := range s.Calls {
		s.Calls[n].Arguments, s.Calls[n].Answer = asStored(c.Arguments), asStored(c.Answer)
	}
	bugs := slices.Concat(ofProtocol(s), ofState(s))
	slices.SortStableFunc(bugs, func(a, b Bug) int {
		return cmp.Or(a.Kind.Compare(b.Kind), slices.Compare(a.Edges, b.Edges))
	})
	return bugs
}

// asStored puts members in order and numbers in one spelling. No hash covers either, so no verdict may rest on them.
func asStored(v jsondoc.Value) jsondoc.Value {
	stored, _ := jsondoc.Parse(v.Compact()) // what is absent stays so
	return stored
}
