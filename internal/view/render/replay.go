package render

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/replay"
	"github.com/supervisor/supervisor/internal/replay/compare"
	"github.com/supervisor/supervisor/internal/view/terminal"
)

// maxChangesShown keeps one bug, which may change many values, from filling the screen.
const maxChangesShown = 8

// replayDetails returns the lines that say what happened to a skill. Each starts with fixed words.
func replayDetails(s replay.Skill) (lines []string) {
	if s.Reason != "" {
		lines = append(lines, s.Reason)
	}
	if d := s.Difference; d != nil && len(s.ResultChanges) == 0 {
		lines = append(lines, fmt.Sprintf("edge %d (%s) differs %s", d.Edge, d.Tool, d.Mismatch))
	}
	// A new member shows in every result of its tool, and is told once.
	seen := map[[2]string]bool{}
	changes := slices.DeleteFunc(slices.Clone(s.ResultChanges), func(c replay.ResultChange) bool {
		place := [2]string{c.Tool, compare.AnyItem(c.Pointer)}
		isRepeat := c.Impact == replay.Compatible && c.Pointer != "" && seen[place]
		seen[place] = seen[place] || c.Impact == replay.Compatible
		return isRepeat
	})
	slices.SortStableFunc(changes, func(a, b replay.ResultChange) int { return cmp.Compare(a.Impact, b.Impact) })
	for _, change := range changes[:min(len(changes), maxChangesShown)] {
		lines = append(lines, change.String())
	}
	if len(changes) > maxChangesShown {
		lines = append(lines, fmt.Sprintf("and %d more, which --format json lists", len(changes)-maxChangesShown))
	}
	for _, g := range s.Gates {
		if g.Regressed() {
			lines = append(lines, fmt.Sprintf("breaking: %s gives %s: %s", g.ID, g.Verdict, g.Reason))
		}
	}
	return lines
}

var maskReasons = map[string]string{
	compare.BySecondRun: ", which differed in a second run", compare.ByIgnore: ", by --ignore",
}

// maskLines lists the masks of some skills. Each line has one kind of mask at one place, and the tools that needed it.
func maskLines(skills ...replay.Skill) (lines []string) {
	type kind struct{ place, what string }
	tools := map[kind][]string{}
	for _, s := range skills {
		for _, m := range s.Masks {
			place := compare.AnyItem(compare.InData(m.Pointer))
			k := kind{cmp.Or(place, "the text"), m.What + maskReasons[m.By]}
			tools[k] = append(tools[k], m.Tool)
		}
	}
	for k, names := range tools {
		slices.Sort(names)
		lines = append(lines, fmt.Sprintf("masked: %s in %s: %s", k.place, strings.Join(slices.Compact(names), ", "), k.what))
	}
	slices.Sort(lines)
	return lines
}

// driftLines has the breaking changes first. It says which are compatible in a line of its own.
func driftLines(changes []replay.Change) (lines []string) {
	for _, impact := range []replay.Impact{replay.Breaking, replay.Compatible} {
		before := len(lines)
		for _, change := range changes {
			if change.Impact == impact {
				lines = append(lines, "drift: "+change.String())
			}
		}
		if len(lines) > before {
			lines = slices.Insert(lines, before, fmt.Sprintf("%s changes in the contract:", impact))
		}
	}
	return lines
}

// replayedBugLine says what has become of a bug.
func replayedBugLine(b replay.Bug) string {
	return fmt.Sprintf("bug %s: %s in %s: %s", b.Status, b.Kind, b.Tool, cmp.Or(b.Reason, b.Message))
}

func replayFooter(r *replay.Report) []string {
	lines := slices.Concat(maskLines(r.Skills...), driftLines(r.ContractChanges()))
	for _, b := range r.Bugs {
		lines = append(lines, replayedBugLine(b))
	}
	for _, note := range r.Notes {
		lines = append(lines, "note: "+note)
	}
	return lines
}

func replayTotals(r *replay.Report) string {
	counts := map[replay.Status]int{}
	for _, s := range r.Skills {
		counts[s.Status]++
	}
	return fmt.Sprintf("%d exact, %d structural, %d failed, %d inconclusive; %d change(s) in the contract",
		counts[replay.Exact], counts[replay.Structural], counts[replay.Failed], counts[replay.Inconclusive],
		len(r.ContractChanges()))
}

// ReplayText writes a replay's report for people. A change or mask that many skills meet is told once.
func ReplayText(w io.Writer, r *replay.Report) error {
	var out bytes.Buffer
	for _, e := range replayEntries(r) {
		terminal.Linef(&out, "%-12s  %s", e.status, e.name)
		for _, line := range e.details {
			terminal.Linef(&out, "  %s", line)
		}
	}
	for _, line := range append(replayFooter(r), replayTotals(r)) {
		terminal.Linef(&out, "%s", line)
	}
	_, err := out.WriteTo(w)
	return err
}

// ReplayMarkdown writes a replay's report for a CI job's summary, the skills that did not repeat first.
func ReplayMarkdown(w io.Writer, r *replay.Report) error {
	var m summary
	verdict := map[bool]string{true: "passed", false: "failed"}[r.Passed]
	m.linef("## supervisor replay: %s\n\n%s.\n", verdict, replayTotals(r))
	worstFirst := []replay.Status{replay.Failed, replay.Inconclusive, replay.Structural, replay.Exact}
	entries := replayEntries(r)
	slices.SortStableFunc(entries, func(a, b replayEntry) int {
		return slices.Index(worstFirst, a.status) - slices.Index(worstFirst, b.status)
	})
	m.linef("| Status | Skill | What differs |\n|---|---|---|")
	for _, e := range entries[:min(len(entries), maxRows)] {
		for n, line := range e.details {
			e.details[n] = inert(line)
		}
		m.linef("| **%s** | %s | %s |", e.status, inert(e.name), strings.Join(e.details, "<br>"))
	}
	if len(entries) > maxRows {
		m.linef("| | and %d more | |", len(entries)-maxRows)
	}
	m.linef("")
	for _, line := range replayFooter(r) {
		m.linef("- %s", inert(line))
	}
	return m.writeTo(w)
}

// ReplayJUnit writes a test case for each skill. One that fails is a failure, and an inconclusive one an error.
// A bug has a case that passes, and says what has become of it.
func ReplayJUnit(w io.Writer, r *replay.Report) error {
	suite := junitSuite{junitCounts: junitCounts{Name: "supervisor replay"}, seen: map[string]int{}}
	for _, s := range r.Skills {
		lines := slices.Concat(replayDetails(s), driftLines(s.ContractChanges), maskLines(s))
		for _, note := range r.Notes {
			lines = append(lines, "note: "+note)
		}
		var text strings.Builder
		for _, line := range lines {
			terminal.Linef(&text, "%s", line)
		}
		c := junitCase{Name: terminal.Safe(s.Name), Class: "supervisor.replay"}
		problem := &junitProblem{Type: string(s.Status), Message: terminal.Safe(s.Reason), Text: text.String()}
		switch {
		case r.Passes(s):
			c.Output = text.String()
		case s.Status == replay.Inconclusive:
			c.Error = problem
		case s.Status == replay.Failed:
			c.Failure = problem
		default:
			problem.Type, problem.Message, c.Failure = "drift", "the server's contract has changed", problem
		}
		suite.add(c)
	}
	for _, b := range r.Bugs {
		suite.add(junitCase{
			Name: terminal.Safe(fmt.Sprintf("%s in %s", b.Kind, b.Tool)), Class: "supervisor.replay.bugs",
			Output: terminal.Safe(replayedBugLine(b)),
		})
	}
	return suite.writeTo(w)
}
