package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/verify"
)

// BugTitle says what a bug contradicts, and claims no more than that.
func BugTitle(b *verify.Bug) string {
	claim := map[bug.Level]string{
		bug.Must:       "breaks a MUST of the protocol",
		bug.Should:     "breaks a SHOULD of the protocol",
		bug.Hint:       "contradicts its own hint",
		bug.Convention: "goes against a convention, not the protocol",
	}[bug.Level(b.Level)]
	kind := strings.NewReplacer("is_error", "isError", "_", " ").Replace(b.Kind)
	return fmt.Sprintf("[%s] %s %s: %s", b.Level, short(b.Tool), claim, kind)
}

// BugAnswer says what came of one of a bug's calls.
func BugAnswer(call verify.BugCall) string {
	answer := map[string]string{
		trace.ToolError: "isError: ", trace.ProtocolError: "JSON-RPC error: ", trace.Breakdown: "broke down: ",
	}[call.Outcome] + call.Answer
	if call.Stray != "" {
		answer += "; and on stdout: " + call.Stray
	}
	return answer
}

// Bugs writes each bug so that it can be pasted into an issue: what it contradicts, the calls, and what was expected
// and seen. It writes nothing if there is none.
func Bugs(w io.Writer, bugs []*verify.Bug, indent string) {
	if len(bugs) == 0 {
		return
	}
	linef := func(format string, args ...any) { terminal.Linef(w, indent+format, args...) }
	linef("%s, worst first; make the calls on a fresh server:", count(len(bugs), "bug"))
	for _, b := range bugs[:min(len(bugs), maxRows)] {
		terminal.Linef(w, "")
		linef("%s", BugTitle(b))
		for n, call := range b.Calls {
			linef("  %d. %s %s", n+1, call.Tool, call.Arguments)
			linef("     -> %s", BugAnswer(call))
		}
		linef("  Expected: %s", b.Expected)
		linef("  Seen: %s", b.Seen)
	}
	if len(bugs) > maxRows {
		linef("and %d more; `supervisor verify --format json` lists them", len(bugs)-maxRows)
	}
}

func (m *summary) bugs(s *verify.Subject) {
	if len(s.Bugs) > 0 {
		m.linef("\n### %s: %s", count(len(s.Bugs), "bug"), inert(title(s)))
	}
	for _, b := range s.Bugs {
		m.linef("\n#### %s\n", inert(BugTitle(b)))
		for n, call := range b.Calls {
			m.linef("%d. Call %s %s → %s", n+1, inert(call.Tool), inert(call.Arguments), inert(BugAnswer(call)))
		}
		m.linef("\n- **Expected:** %s\n- **Seen:** %s", inert(b.Expected), inert(b.Seen))
	}
}

// addBugs adds a case for each bug. It is a failure only under a policy that refuses bugs, and is otherwise skipped,
// so that it is seen and fails no job.
func (suite *junitSuite) addBugs(s *verify.Subject) {
	refused := slices.ContainsFunc(s.Findings, func(f verify.Finding) bool { return f.Code == finding.PolicyBug })
	for _, b := range s.Bugs {
		var text strings.Builder
		Bugs(&text, []*verify.Bug{b}, "")
		c := junitCase{Name: terminal.Safe(BugTitle(b)), Class: "supervisor.bug"}
		problem := &junitProblem{Type: b.Level, Message: terminal.Safe(b.Message), Text: text.String()}
		if refused {
			c.Failure = problem
		} else {
			c.Skipped = problem
		}
		suite.add(c)
	}
}
