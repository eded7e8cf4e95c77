package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/verify"
)

// maxViolations is how many calls a report for people lists under one rule.
const maxViolations = 10

func ruleStatus(r verify.RuleResult) string {
	switch {
	case r.Broken > 0:
		return "broken"
	case r.Undecided > 0:
		return "undecided"
	case r.Applied == 0:
		return "untested"
	}
	return "kept"
}

// ruleCounts counts the rules that are not known to be kept.
func ruleCounts(rules []verify.RuleResult) string {
	counts := map[string]int{}
	for _, r := range rules {
		counts[ruleStatus(r)]++
	}
	text := fmt.Sprintf("%d of %s broken", counts["broken"], count(len(rules), "rule"))
	for _, status := range []string{"undecided", "untested"} {
		if counts[status] > 0 {
			text += fmt.Sprintf(", %d %s", counts[status], status)
		}
	}
	return text
}

// A ruleList is the calls that break a rule, or those that leave it undecided.
type ruleList struct {
	// rest counts the calls that have no line, or is "".
	heading, rest string
	lines         []string
}

func listsOf(r verify.RuleResult, most int) (lists []ruleList) {
	add := func(calls []verify.Violation, heading string) {
		list := ruleList{heading: heading + ": " + r.Says}
		for _, v := range calls[:min(len(calls), most)] {
			list.lines = append(list.lines, violationLine(v))
		}
		if len(calls) > most {
			list.rest = fmt.Sprintf("and %d more; --format json lists them", len(calls)-most)
		}
		if len(calls) > 0 {
			lists = append(lists, list)
		}
	}
	add(r.Violations, fmt.Sprintf("%s is broken by %s in %s",
		r.ID, count(len(r.Violations), "call"), count(r.Broken, "conversation")))
	add(r.Doubts, fmt.Sprintf("%s is undecided in %s", r.ID, count(r.Undecided, "conversation")))
	return lists
}

func violationLine(v verify.Violation) string {
	line := scrub.Message(CellLabel(v.Cell))
	if v.Trial > 0 {
		line += fmt.Sprintf(" trial %d", v.Trial)
	} else {
		line += " (" + short(v.Name) + ")"
	}
	if v.Edge != nil {
		line += strings.TrimRight(fmt.Sprintf(", edge %d: %s %s", *v.Edge, v.Tool, v.Arguments), " ")
	}
	if v.Reason != "" {
		line += ": " + v.Reason
	}
	return line
}

func (p page) rules(s *verify.Subject) {
	if len(s.Rules) == 0 {
		return
	}
	table := Table{{"rule", "applied to", "broken in", "undecided", "result"}}
	for _, r := range s.Rules {
		table = append(table, Row(r.ID, r.Applied, r.Broken, r.Undecided, ruleStatus(r)))
	}
	p.table("  ", table)
	for _, r := range s.Rules {
		for _, hint := range r.Hints {
			p.linef("  %s %s", r.ID, hint)
		}
		for _, list := range listsOf(r, maxViolations) {
			p.linef("  %s", list.heading)
			for _, line := range list.lines {
				p.linef("    %s", line)
			}
			if list.rest != "" {
				p.linef("    %s", list.rest)
			}
		}
	}
}

func (m *summary) rules(s *verify.Subject) {
	if len(s.Rules) == 0 {
		return
	}
	m.linef("\n### Rules: %s\n", inert(title(s)))
	m.linef("| Rule | Says | Applied to | Broken in | Undecided | Result |\n|---|---|--:|--:|--:|---|")
	for _, r := range s.Rules {
		m.linef("| %s | %s | %d | %d | %d | **%s** |",
			inert(r.ID), inert(r.Says), r.Applied, r.Broken, r.Undecided, ruleStatus(r))
	}
	for _, r := range s.Rules {
		for _, hint := range r.Hints {
			m.linef("\nRule %s", inert(r.ID+" "+hint))
		}
		for _, list := range listsOf(r, maxViolations) {
			m.linef("\nRule %s\n", inert(list.heading))
			for _, line := range list.lines {
				m.linef("- In %s", inert(line))
			}
			if list.rest != "" {
				m.linef("- %s", list.rest)
			}
		}
	}
}

// addRules adds a test case for each rule. One that is undecided is an error, and one that is untested is skipped.
func (suite *junitSuite) addRules(s *verify.Subject) {
	for _, r := range s.Rules {
		c := junitCase{Name: terminal.Safe("rule " + r.ID), Class: "supervisor.rule"}
		var lines []string
		for _, list := range listsOf(r, len(r.Violations)+len(r.Doubts)) {
			for _, line := range slices.Insert(list.lines, 0, list.heading) {
				lines = append(lines, terminal.Safe(line))
			}
		}
		var hints string
		for _, hint := range r.Hints {
			hints += terminal.Safe(" (it " + hint + ")")
		}
		switch {
		case len(lines) > 0:
			problem := &junitProblem{Type: ruleStatus(r), Message: lines[0] + hints, Text: strings.Join(lines[1:], "\n")}
			if c.Failure = problem; r.Broken == 0 {
				c.Failure, c.Error = nil, problem
			}
		case !s.Status.IsHonest():
			c.Error = &junitProblem{Type: string(s.Status), Message: "its curriculum is " + string(s.Status)}
		case r.Applied == 0:
			c.Skipped = &junitProblem{Type: ruleStatus(r), Message: "it applied to no call, so it is untested" + hints}
		}
		suite.add(c)
	}
}
