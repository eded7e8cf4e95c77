package body

import (
	"encoding/json"
	"errors"

	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// ErrRateLimited says that a server turned a request away for coming too soon, which shows no fault in the server.
var ErrRateLimited = errors.New("it limits the rate of requests")

// A Refusal is a call that was stopped before it had any effect. Capability must
// be one that no allowed call has, because a denial holds for the rest of the trace.
type Refusal struct{ Capability, Reason string }

func (r *Refusal) Error() string { return r.Reason }

// A Breakdown is a body that died, hung, flooded or broke its protocol. Its session is over.
type Breakdown struct {
	Cause error
	// Tool is the one that a [Recorder] was calling, if any.
	Tool string
}

func (b *Breakdown) Error() string { return b.Cause.Error() }

func (b *Breakdown) Unwrap() error { return b.Cause }

// A Fault is the error of a call over which an MCP server died, hung or gave a malformed result. Its session is over.
type Fault struct {
	Cause error
	// Seen has the outcome trace.Breakdown. Its observation is the malformed result, or else {"message": why}, in
	// words that are the same in every run.
	Seen Result
}

func (f *Fault) Error() string { return f.Cause.Error() }

func (f *Fault) Unwrap() error { return f.Cause }

// seen makes a result of a [Fault].
func seen(result Result, err error) (Result, error) {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault.Seen, nil
	}
	return result, err
}

// BugCall turns what [Session.Call] returned into a call for [bug.Find], just as [NewBugRecorder] would record it. The
// caller sets its Edge. If its Outcome is trace.Breakdown, the session is over. An error, such as a *Refusal or a
// cancellation, says nothing about the server.
func BugCall(tool string, arguments json.RawMessage, result Result, err error) (bug.Call, error) {
	if result, err = seen(result, err); err != nil {
		return bug.Call{}, err
	}
	call := bug.Call{Tool: tool, Outcome: result.Outcome, Stray: result.Stray}
	if call.Arguments, err = jsondoc.Parse(arguments); err == nil {
		call.Answer, err = jsondoc.Parse(result.Observation)
	}
	return call, err
}
