package render

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/replay"
	"github.com/supervisor/supervisor/internal/suite/outcome"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/verify"
)

func fewOf(names []string) string {
	if len(names) > maxChangesShown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxChangesShown], ", "), len(names)-maxChangesShown)
	}
	return strings.Join(names, ", ")
}

// writeDiff writes a change, and where else it was met.
func writeDiff(w io.Writer, c outcome.Change) {
	for _, line := range c.Diff() {
		terminal.Linef(w, "%s", line)
	}
	if c.Alike > 0 {
		terminal.Linef(w, "  and %s changed alike", count(c.Alike, "more value"))
	}
	if len(c.Cases) > 0 && !slices.Equal(c.Cases, []string{c.Tool}) {
		terminal.Linef(w, "  seen in the tests of %s", fewOf(c.Cases))
	}
}

// diffsOf returns the breaking changes, with an empty line after each.
func diffsOf(r *outcome.Run) string {
	var text strings.Builder
	for n, c := range r.Changes {
		if c.Impact != replay.Breaking {
			break
		}
		if n == maxRows {
			terminal.Linef(&text, "and more, which --format json lists")
			break
		}
		writeDiff(&text, c)
		terminal.Linef(&text, "")
	}
	return text.String()
}

// suiteRemarks has a line for all that is neither a diff nor a new bug.
func suiteRemarks(r *outcome.Run) (lines []string) {
	wasAdvised := false
	for _, c := range r.Cases {
		if c.Status == outcome.Untested && len(c.Reasons) > 0 && r.Action == outcome.Checked {
			if wasAdvised { // the run that wrote the suite gave each its line, and the verdict names them
				continue
			}
			wasAdvised = true
		}
		for _, reason := range PlainReasons(c.Reasons) {
			lines = append(lines, fmt.Sprintf("%s: %s %s: %s", c.Status, c.Kind, c.Name, reason))
		}
	}
	for _, lack := range r.Lacks {
		lines = append(lines, "not in the suite: "+lack)
	}
	return append(lines, harmlessRemarks(r)...)
}

// harmlessRemarks has the lines about what fails nothing.
func harmlessRemarks(r *outcome.Run) (lines []string) {
	for _, c := range r.Changes {
		switch {
		case c.Impact == replay.Breaking:
		case c.Message != "":
			lines = append(lines, "compatible: "+c.Message)
		default:
			lines = append(lines, fmt.Sprintf("compatible: the answer of %s changed %s", c.Tool, c.Mismatch))
		}
	}
	if more := len(lines) - maxChangesShown; more > 1 {
		lines = append(lines[:maxChangesShown], fmt.Sprintf("compatible: %d more, which --format json lists", more))
	}
	for _, b := range r.KnownBugs {
		lines = append(lines, "known "+replayedBugLine(b))
	}
	for _, note := range r.Notes {
		lines = append(lines, "note: "+note)
	}
	switch {
	case len(r.Written) > 0 && r.Action == outcome.Recorded:
		lines = append(lines, fmt.Sprintf("wrote %s to %s; read them and commit them", count(len(r.Written), "file"), r.Dir))
	case len(r.Written) > 0:
		var parts, pages, removed []string
		for _, name := range r.Written {
			switch {
			case strings.Contains(name, "/"): // evidence
			case slices.Contains(r.Removed, name):
				removed = append(removed, name)
			default:
				pages = append(pages, name)
			}
		}
		if pages != nil {
			parts = append(parts, "read the diff of "+fewOf(pages))
		}
		if removed != nil {
			parts = append(parts, "removed "+fewOf(removed))
		}
		toRead := cmp.Or(strings.Join(parts, "; "), "no page has changed")
		lines = append(lines, fmt.Sprintf("updated %s in %s; %s", count(len(r.Written), "file"), r.Dir, toRead))
	case r.Action != outcome.Checked:
		lines = append(lines, "no file changed in "+r.Dir)
	}
	return lines
}

func suiteVerdict(r *outcome.Run) string {
	var parts []string
	add := func(n int, noun, rest string) {
		if n > 0 {
			parts = append(parts, count(n, noun)+rest)
		}
	}
	for _, status := range []outcome.Status{outcome.Failed, outcome.Passed, outcome.Untested, outcome.Skipped} {
		for _, kind := range []string{outcome.Tool, outcome.Scenario} {
			names := []string{}
			for _, c := range r.Cases {
				if c.Kind == kind && c.Status == status {
					names = append(names, c.Name)
				}
			}
			rest := " " + string(status)
			if status != outcome.Passed {
				rest += " (" + fewOf(names) + ")"
			}
			add(len(names), kind, rest)
		}
	}
	add(len(r.NewBugs), "new bug", "")
	add(len(r.Lacks), "thing", " not in the suite")
	return map[bool]string{true: "ok: ", false: "FAIL: "}[r.Passed] + strings.Join(parts, ", ")
}

// SuiteText writes a run of a suite for people. It ends with the verdict, and the command that accepts a failure.
func SuiteText(w io.Writer, r *outcome.Run) error {
	out := bytes.NewBufferString(diffsOf(r))
	if Bugs(out, r.NewBugs, ""); len(r.NewBugs) > 0 {
		terminal.Linef(out, "")
	}
	Depth(out, r.Depth, "")
	for _, line := range append(suiteRemarks(r), suiteVerdict(r)) {
		terminal.Linef(out, "%s", line)
	}
	if r.Accept != "" {
		terminal.Linef(out, "If this is intended, accept it with: %s", r.Accept)
	}
	_, err := out.WriteTo(w)
	return err
}

// fenced adds lines as a block of code, with a fence that none of them can close.
func (m *summary) fenced(language, text string) {
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	m.linef("%s%s\n%s\n%[1]s\n", fence, language, text)
}

// SuiteMarkdown writes what [SuiteText] does, for a CI job's summary.
func SuiteMarkdown(w io.Writer, r *outcome.Run) error {
	var m summary
	m.linef("## supervisor test: %s\n", map[bool]string{true: "passed", false: "failed"}[r.Passed])
	m.linef("%s\n", inert(suiteVerdict(r)))
	m.fenced("diff", diffsOf(r))
	var depth strings.Builder
	Depth(&depth, r.Depth, "")
	m.fenced("text", depth.String())
	for _, line := range suiteRemarks(r) {
		m.linef("- %s", inert(line))
	}
	m.bugs(&verify.Subject{Kind: verify.KindInput, File: "new in this run", Bugs: r.NewBugs})
	if r.Accept != "" {
		m.linef("\nIf this is intended, accept it with:\n")
		m.fenced("sh", terminal.Safe(r.Accept))
	}
	return m.writeTo(w)
}

// SuiteJUnit writes a test case for each tool, scenario, lack and bug, and one for the run's summary.
func SuiteJUnit(w io.Writer, r *outcome.Run) error {
	suite := junitSuite{junitCounts: junitCounts{Name: "supervisor test"}, seen: map[string]int{}}
	// news adds a case that fails, unless the run has accepted it.
	news := func(name, class, message, text string) {
		c := junitCase{Name: terminal.Safe(name), Class: "supervisor.test." + class, Output: text}
		if r.Accept != "" {
			text += "If this is intended, accept it with: " + terminal.Safe(r.Accept) + "\n"
		}
		if !r.Passed {
			c.Failure, c.Output = &junitProblem{Type: class, Message: terminal.Safe(message), Text: text}, ""
		}
		suite.add(c)
	}
	for _, c := range r.Cases {
		var text strings.Builder
		for _, change := range r.Changes {
			if change.Impact == replay.Breaking && slices.Contains(change.Cases, c.Name) {
				writeDiff(&text, change)
			}
		}
		for _, reason := range PlainReasons(c.Reasons) {
			terminal.Linef(&text, "%s", reason)
		}
		first, _, _ := strings.Cut(text.String(), "\n")
		plain := junitCase{Name: terminal.Safe(c.Name), Class: "supervisor.test." + c.Kind}
		switch c.Status {
		case outcome.Failed:
			news(c.Name, c.Kind, first, text.String())
			continue
		case outcome.Untested, outcome.Skipped:
			plain.Skipped = &junitProblem{Type: string(c.Status), Message: cmp.Or(first, string(c.Status))}
		default:
			plain.Output = text.String()
		}
		suite.add(plain)
	}
	for _, change := range r.Changes {
		if change.Impact == replay.Breaking && len(change.Cases) == 0 {
			var text strings.Builder
			writeDiff(&text, change)
			news(change.Message, "contract", change.Message, text.String())
		}
	}
	for _, lack := range r.Lacks {
		news(lack, "lack", "not in the suite", terminal.Safe("not in the suite: "+lack)+"\n")
	}
	for _, b := range r.NewBugs {
		var text strings.Builder
		Bugs(&text, []*verify.Bug{b}, "")
		news(BugTitle(b), "bug", b.Message, text.String())
	}
	var text strings.Builder
	Depth(&text, r.Depth, "")
	for _, line := range append(harmlessRemarks(r), suiteVerdict(r)) {
		terminal.Linef(&text, "%s", line)
	}
	suite.add(junitCase{Name: "summary", Class: "supervisor.test", Output: text.String()})
	return suite.writeTo(w)
}
