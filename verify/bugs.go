package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// A Bug is a fault of an MCP server, as recomputed from the edges of a short skill. docs/bugs.md lists the kinds.
type Bug struct {
	Kind string `json:"kind"`
	// Level says what it contradicts: a "must" or a "should" of the protocol, the tool's own "hint", or a "convention".
	Level string `json:"level"`
	Tool  string `json:"tool"`
	// Skill is the content hash of the skill, and Edges are the calls in it that show the bug.
	Skill string `json:"skill"`
	Edges []int  `json:"edges"`
	// Message says Expected and Seen in one sentence. All three are for people, and may change.
	Message  string `json:"message"`
	Expected string `json:"expected"`
	Seen     string `json:"seen"`
	// Calls reproduce it on a fresh server.
	Calls []BugCall `json:"calls"`
	// Document is the skill, and is like that of a [Subject].
	Document *evidence.Document `json:"-"`

	cause string
}

// A BugCall is one of the calls of a [Bug], without secrets.
type BugCall struct {
	Edge int    `json:"edge"`
	Tool string `json:"tool"`
	// Arguments is their JSON text, which is cut only if it is long.
	Arguments string `json:"arguments"`
	// Outcome is ok, tool_error, protocol_error or breakdown.
	Outcome string `json:"outcome"`
	// Answer is the start of the result's text, or why the server broke down.
	Answer string `json:"answer"`
	// Stray is the start of a line on stdout that was no message.
	Stray string `json:"stray,omitempty"`
}

// Compare orders bugs with the worst first.
func (b *Bug) Compare(other *Bug) int {
	return cmp.Or(bug.Kind(b.Kind).Compare(bug.Kind(other.Kind)), cmp.Compare(b.Tool, other.Tool),
		cmp.Compare(len(b.Calls), len(other.Calls)), cmp.Compare(b.Skill, other.Skill))
}

// SharesCause reports whether two bugs most likely have one fix.
func (b *Bug) SharesCause(other *Bug) bool { return b.Kind == other.Kind && b.cause == other.cause }

// checkBug finds again the bug that a skill states.
func (e *entry) checkBug(skill jsondoc.Value, findings *finding.List) {
	found, err := bug.Stated(skill)
	if err != nil {
		findings.Addf(finding.Bug, "/evidence/bug", "the skill is no evidence of a bug: %v", err)
		return
	}
	b := &Bug{
		Kind: string(found.Kind), Level: string(found.Kind.Level()), Tool: scrub.Message(found.Tool), Skill: e.ContentHash,
		Edges: append([]int{}, found.Edges...), Message: scrub.Message(found.Message()), Calls: []BugCall{},
		Expected: scrub.Message(found.Expected), Seen: scrub.Message(found.Seen), cause: cmp.Or(found.Cause, found.Tool),
	}
	for _, call := range bug.CallsOf(skill) {
		answer := cmp.Or(contract.Text(call.Answer), string(call.Answer.Compact()))
		if call.Outcome == trace.Breakdown {
			answer = cmp.Or(call.Answer.Get("message").Text(), string(call.Answer.Compact())) // or a malformed result
		}
		b.Calls = append(b.Calls, BugCall{
			Edge: call.Edge, Tool: scrub.Message(call.Tool), Arguments: scrub.Message(scrub.Value(call.Arguments)),
			Outcome: call.Outcome, Answer: startOf(answer), Stray: startOf(call.Stray),
		})
	}
	e.Bugs = []*Bug{b}
}

// startOf puts a text on one short line.
func startOf(text string) string { return strings.Join(strings.Fields(scrub.Excerpt(text)), " ") }

// checkBugs holds each skill under bugs to the charter, and returns them for the check that all are of one server.
func (a *auditor) checkBugs() (skills []contracted) {
	seen := map[string]bool{}
	for n, hash := range a.stated.Bugs {
		at := fmt.Sprintf("/bugs/%d", n)
		if seen[hash] {
			a.Addf(finding.BugListing, at, "the bug %s is listed twice", hash)
			continue
		}
		seen[hash] = true
		e := a.find(at, schemas.Listing{ContentHash: hash})
		if e == nil {
			continue
		}
		if why := a.weighBug(e); why != "" {
			a.Addf(finding.BugListing, at, "the skill %q cannot stand under bugs: %s", e.Name, why)
			continue
		}
		a.recorded = a.recorded.Plus(e.skill.spent)
		a.subject.noteInvariantPack(e.skill.Skill)
		a.subject.unhashed = append(a.subject.unhashed, a.pool.skills[hash].unhashed...)
		a.subject.Bugs, skills = append(a.subject.Bugs, e.Bugs...), append(skills, contracted{at, e.skill})
	}
	slices.SortFunc(a.subject.Bugs, (*Bug).Compare)
	return skills
}

// weighBug counts what a bug's skill says against the claim, or says why the curriculum may not list it.
func (a *auditor) weighBug(e *entry) (misfit string) {
	if !e.skill.IsBug {
		return "it has no evidence.bug"
	}
	if e.skill.taughtFor != "" && e.skill.taughtFor != `"`+a.charter.Ref+`"` {
		return "its evidence.charter_ref is not this charter's"
	}
	document, err := e.Document.Load()
	if err != nil {
		return err.Error()
	}
	if own, _ := bug.ErrorsOf(document); a.charter.ErrorPattern != nil && own.String() != a.charter.ErrorPattern.String() {
		return "its error_pattern is not the charter's"
	}
	if misfit = coverage.BugMisfit(a.charter, e.skill.Skill); misfit != "" {
		return misfit
	}
	broken := a.tally.AddBug(e.skill.Skill, document)
	for _, rule := range broken {
		a.notef("the skill of the bug %q does not keep the rule %s", e.Name, scrub.Message(rule))
	}
	return ""
}

func refuseBugs(bugs []*Bug, findings *finding.List) {
	for _, b := range bugs {
		findings.Addf(finding.PolicyBug, "/bugs", "%q has a bug: %s", b.Tool, b.Message)
	}
}

// Carried returns the skills that travel with a curriculum: those of its cells, and then those of its bugs.
func (s *Subject) Carried() (documents []*evidence.Document) {
	for _, skill := range s.Skills {
		documents = append(documents, skill.Document)
	}
	return append(documents, s.bugDocuments()...)
}

func (s *Subject) bugDocuments() (documents []*evidence.Document) {
	for _, b := range s.Bugs {
		if s.Kind == schemas.KindCurriculum {
			documents = append(documents, b.Document)
		}
	}
	return documents
}
