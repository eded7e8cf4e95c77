// Package gate is the examiner: it recomputes a skill's gates from the skill alone,
// in one pass over its edges, and keeps the few facts that a curriculum's audit needs.
package gate

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// The built-in gates.
const (
	ContentHash        = "gate.content_hash"
	TraceCompleteness  = "gate.trace_completeness"
	NoHiddenCapability = "gate.no_hidden_capability"
	Authority          = "gate.authority"
	RedactionVerify    = "gate.redaction_verify"
	ReplayFidelity     = "gate.replay_fidelity"
	ToolContract       = "gate.tool_contract_compliance"
	ToolIdempotence    = "gate.tool_idempotence"
	ToolVersion        = "gate.tool_version_consistency"
)

// General gates apply to every skill, and Tool gates to one that involves an MCP contract.
var (
	General = []string{ContentHash, TraceCompleteness, NoHiddenCapability, Authority, RedactionVerify, ReplayFidelity}
	Tool    = []string{ToolContract, ToolIdempotence, ToolVersion}
	All     = slices.Concat(General, Tool)
)

// MaxFaults is how many faults a gate keeps. It counts the rest.
const MaxFaults = 100

// A Fault is one place where a gate did not pass.
type Fault struct{ Pointer, Reason string }

// A Result is one gate's verdict, with what led to it.
type Result struct {
	schemas.Gate
	Faults     []Fault
	FaultCount int
}

func passing(id string) Result {
	return Result{Gate: schemas.Gate{ID: id, Verdict: schemas.Pass}}
}

func (r *Result) fail(pointer, format string, args ...any) {
	if r.Verdict != schemas.Fail {
		r.Verdict, r.Faults, r.FaultCount = schemas.Fail, nil, 0
	}
	r.record(pointer, format, args)
}

func (r *Result) doubt(pointer, format string, args ...any) {
	if r.Verdict != schemas.Fail {
		r.Verdict = schemas.Inconclusive
		r.record(pointer, format, args)
	}
}

func (r *Result) record(pointer, format string, args []any) {
	if r.FaultCount++; r.FaultCount > MaxFaults {
		return
	}
	reason := scrub.Messagef(format, args...)
	r.Faults = append(r.Faults, Fault{pointer, reason})
	if r.FaultCount == 1 {
		r.Reason = reason
	}
}

// A Skill is the result of examining a skill: its verdicts, and the facts that an audit needs.
type Skill struct {
	Facts
	Hash    string // recomputed
	Gates   []Result
	Verdict schemas.Verdict
	// CopyDiffers is set if evidence.trace.edges is present and is not the trace.
	CopyDiffers bool
	// Undecided is set if a check was given up, so that no verdict can be relied on.
	Undecided *Fault
}

// Gate returns a gate's result, or nil if the gate does not apply.
func (s *Skill) Gate(id string) *Result {
	for n := range s.Gates {
		if s.Gates[n].ID == id {
			return &s.Gates[n]
		}
	}
	return nil
}

// Verdicts returns the gates as a proof or report shows them.
func (s *Skill) Verdicts() []schemas.Gate {
	gates := make([]schemas.Gate, len(s.Gates))
	for n, result := range s.Gates {
		gates[n] = result.Gate
	}
	return gates
}

// hashAsideFrom is the size in bytes from which a skill is hashed in a goroutine of its own, while the gates run.
const hashAsideFrom = 256 << 10

// Examine runs every gate. The skill may be any JSON at all.
func Examine(skill jsondoc.Value) *Skill {
	hashed := make(chan string, 1)
	hash := func() { hashed <- skill.ContentHash().String() }
	if len(skill.Raw()) >= hashAsideFrom {
		go hash()
	} else {
		hash()
	}
	s := ExamineUnsealed(skill)
	s.Hash = <-hashed
	if stated := skill.Get("content_hash"); !stated.Is(s.Hash) {
		s.Gate(ContentHash).fail("/content_hash",
			"content_hash is stated as %q, but the content hashes to %s", stated.Text(), s.Hash)
		s.Verdict = schemas.Fail
	} else if s.Edition > 1 && !HasItsDigits(skill, "evidence", DigitsHash) {
		s.Gate(ContentHash).fail("/evidence/"+DigitsHash, DigitsChanged)
		s.Verdict = schemas.Fail
	}
	return s
}

// DigitsHash names the member that holds a document's [jsondoc.Value.DigitsHash].
const DigitsHash = "digits_hash"

// DigitsChanged is the reason to refuse a document for which [HasItsDigits] is false.
const DigitsChanged = "a number has changed since sealing, in digits that content_hash rounds away and " +
	DigitsHash + " covers; a program that reads numbers as doubles does this too"

// HasItsDigits reports whether the member at path is the document's digits hash, or absent if it needs none.
func HasItsDigits(document jsondoc.Value, path ...string) bool {
	return document.Get(path...).Text() == document.DigitsHash(path...)
}

// ExamineUnsealed gives the verdicts that a skill will have once its content_hash is filled in.
func ExamineUnsealed(skill jsondoc.Value) *Skill {
	s := &Skill{Facts: newFacts(skill)}
	if s.Edition == 0 {
		s.Undecided = &Fault{"/evidence/edition", scrub.Messagef(
			"the skill is sealed under edition %s of the rules, and this release knows them up to %d; upgrade supervisor",
			skill.Get("evidence", "edition").Canonical(), schemas.Edition)}
	}
	completeness, capabilities := newCompleteness(skill, s.Edition), newCapabilities(s.Declared)
	redaction, replay, tools := newRedaction(skill, s.Profile), newReplay(), newTools(skill, s)
	witness := newWitness(&s.Facts)
	for e := range trace.Of(skill) {
		if limits.Reached() {
			s.Undecided = &Fault{e.Pointer(), limits.ErrReached.Error()}
			break
		}
		completeness.see(e)
		capabilities.see(e)
		redaction.see(e, "/interaction_trace")
		replay.see(e)
		s.watch(e, tools.see(e))
		witness.see(e)
	}
	witness.finish()

	edges, copied := skill.Get("interaction_trace", "edges"), skill.Get("evidence", "trace", "edges")
	if s.CopyDiffers = copied.Exists() && !copied.Equal(edges); s.CopyDiffers {
		for e := range trace.In(copied) {
			redaction.see(e, "/evidence/trace")
		}
	}
	s.Gates = []Result{
		passing(ContentHash), completeness.finish(), capabilities.hidden, capabilities.authority,
		redaction.Result, replay.finish(),
	}
	s.Gates = append(s.Gates, tools.finish()...)

	if s.Verdict = schemas.Pass; s.Edition == 0 {
		s.Verdict = schemas.Partial
	}
	for _, result := range s.Gates {
		if result.Verdict == schemas.Fail {
			s.Verdict = schemas.Fail
		} else if result.Verdict == schemas.Inconclusive && s.Verdict == schemas.Pass {
			s.Verdict = schemas.Partial
		}
	}
	return s
}
