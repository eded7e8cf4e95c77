package choose

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/outline"
	"github.com/supervisor/supervisor/schemas"
)

var (
	// foreseen matches the errors that any agent expects.
	foreseen = lazy.Regexp(`(?i)not found|no such|not exist|n't exist|already|ENOENT|EEXIST|not resolve|not find|` +
		`^no \w+ (found|'|")|no \w+ exists|(not|is) a directory`)
	isTaken = lazy.Regexp(`(?i)already|EEXIST`)
	// statesRule matches an error that says what the server wants.
	statesRule = lazy.Regexp(`(?i)\b(must|only|requires?|required|at least|at most|cannot|can't|not enough|` +
		`first|before|not all(owed)?|not yet|exceeds?|one of|valid \w+( are|:))`)
	quotedPart = lazy.Regexp(`\B'[^']*'`)
	undoes     = lazy.Regexp(`(?i)delete|remove|clear|drop|purge|unlink|forget`)
	// fillers are the words of a rule that do not say what it is about.
	fillers = strings.Fields("must only required requires allowed error value least most between include cannot " +
		"statements queries with that this have should number less greater than equal invalid valid arguments input")
)

const unflaggedTopic = "unflagged failure"

func about(kind outline.Kind, skill *outline.Skill, name string, calls ...*effect.Call) outline.Statement {
	s := outline.Statement{Kind: kind, Skill: skill.Hash, Name: name}
	for _, c := range calls {
		s.Edges = append(s.Edges, c.Edge)
	}
	slices.Sort(s.Edges)
	return s
}

func knownBugs(e *outline.Evidence) (found []candidate) {
	for _, skill := range e.Skills {
		if !skill.Document.Get("evidence", "bug").Exists() {
			continue
		}
		b, err := bug.Stated(skill.Document)
		if err != nil || b.IsOfForbiddenInput() {
			continue
		}
		c := candidate{
			Statement: outline.Statement{Kind: outline.KnownBug, Skill: skill.Hash, Edges: b.Edges},
			worth:     95, topic: string(b.Kind) + " " + b.Tool,
		}
		switch b.Kind {
		case bug.UnflaggedFailure:
			c.worth, c.topic = 44, unflaggedTopic
		case bug.DanglingAccepted:
			c.worth = 75
		default:
		}
		found = append(found, c)
	}
	return found
}

// refusals lists each tool's errors for the references, and for SKILL.md those that an agent would not foresee.
func refusals(e *outline.Evidence) (found []candidate) {
	const mostOfTool = 5
	seen, counts := map[string]int{}, map[string]int{}
	for _, skill := range e.Skills {
		var checker contract.Checker
		for n, c := range skill.Calls {
			if !c.Failed || c.Tool == "" || c.Purpose.IsExaminers() || skill.Origin == outline.OfBug ||
				mayBeData(skill, c) {
				continue
			}
			message := outline.Message(c)
			shared := "error " + gistOf(message, c)
			topic := shared + " in " + c.Tool
			if seen[topic] > mostOfTool {
				continue
			}
			if tool := e.Tools[c.Tool]; tool.Exists() && c.Arguments.Exists() {
				if fit, _ := checker.Check(tool.Get("inputSchema"), c.Arguments); fit == contract.Breaks {
					continue
				}
			}
			if !c.Reads || c.Probe == schemas.ProbeUnknown {
				found = append(found, candidate{about(outline.Unflagged, skill, "", c), 45, unflaggedTopic})
			}
			if first := unblocking(skill, n); first != nil && !foreseen().MatchString(message) {
				found = append(found, candidate{about(outline.ComesFirst, skill, "", first...), 60, shared})
			}
			s := explained(e, skill, n)
			listed := candidate{s, 4 + len(s.Edges), "listed " + topic}
			surprise := surpriseOf(e, c, message)
			switch {
			case c.Probe == schemas.ProbeEmpty, c.Probe == schemas.ProbeNegative, c.Probe == schemas.ProbeZero:
				continue // nobody means to send that
			case foreseen().MatchString(message) && !isTaken().MatchString(message), strings.HasPrefix(message, "{"),
				surprise == 0 && c.Probe != schemas.ProbeRepeat && isTold(e, c, message):
				continue // it tells nothing new, or has no words
			case seen[topic] == 0:
				counts[c.Tool]++
			}
			seen[topic]++
			if counts[c.Tool] <= mostOfTool {
				found = append(found, listed)
			}
			if surprise > 0 {
				s.Kind = outline.Refusal
				found = append(found, candidate{s, surprise + len(s.Edges), shared})
			}
		}
	}
	return found
}

// mayBeData reports whether what reads as a failure could be what a read was asked for, such as a stored log.
func mayBeData(skill *outline.Skill, c *effect.Call) bool {
	asksForOne := c.Arguments.AnyText(false, func(text []byte) bool { return strings.EqualFold(string(text), "error") })
	return !contract.Failed(c.Answer, nil) && (asksForOne || c.Reads && skill.Origin == outline.Recorded)
}

// gistOf leaves out of a message the values that it repeats, and its numbers.
func gistOf(message string, c *effect.Call) string {
	sent := effect.Words(strings.Join(effect.Values(c.Arguments), " "))
	words := slices.DeleteFunc(effect.Words(quotedPart().ReplaceAllString(message, "")), func(word string) bool {
		return slices.Contains(sent, word) || strings.ContainsAny(word, "0123456789")
	})
	return strings.Join(words[:min(len(words), 12)], " ")
}

// nearby bounds how far from a failure a call is looked for that explains it.
const nearby = 40

// explained states a failure with its cause, if a call that worked shows one.
func explained(e *outline.Evidence, skill *outline.Skill, n int) outline.Statement {
	failed := skill.Calls[n]
	for _, c := range skill.Calls[max(n-nearby, 0):min(n+nearby, len(skill.Calls))] {
		if c.Failed || c.Tool != failed.Tool {
			continue
		}
		if names := outline.DifferingArguments(c, failed); len(names) <= 1 {
			s := about(outline.ListedRefusal, skill, strings.Join(names, ""), c, failed)
			if _, err := e.Line(s); err == nil {
				return s
			}
		}
	}
	return about(outline.ListedRefusal, skill, "", failed)
}

// unblocking returns a failed call, the next write, and the same call working after it, or nil.
func unblocking(skill *outline.Skill, n int) []*effect.Call {
	calls := []*effect.Call{skill.Calls[n]}
	for _, c := range skill.Calls[n+1 : min(n+nearby, len(skill.Calls))] {
		switch {
		case c.Failed:
		case len(calls) == 2 && c.Tool == calls[0].Tool && len(outline.DifferingArguments(c, calls[0])) == 0:
			return append(calls, c)
		case !c.Reads:
			calls = append(calls, c)
		}
	}
	return nil
}

// surpriseOf is the worth of an error in SKILL.md, or 0 if the tool list or common sense already tells of it.
func surpriseOf(e *outline.Evidence, c *effect.Call, message string) int {
	if c.Probe != "" && c.Probe != schemas.ProbeOtherValue && c.Probe != schemas.ProbeTooLarge ||
		foreseen().MatchString(message) {
		return 0
	}
	definition := strings.ToLower(string(e.Tools[c.Tool].Raw()))
	for name := range e.Tools {
		isCompound := strings.ContainsAny(name, "_-") || name != strings.ToLower(name)
		if isCompound && strings.Contains(message, name) && !strings.Contains(c.Tool, name) &&
			!strings.Contains(definition, strings.ToLower(name)) {
			return 55
		}
	}
	if statesRule().MatchString(message) && !isTold(e, c, message) {
		return 35
	}
	return 0
}

// isTold reports whether the tool's definition has most of the words of an error.
func isTold(e *outline.Evidence, c *effect.Call, message string) bool {
	definition := strings.ToLower(string(e.Tools[c.Tool].Raw()))
	sent := effect.Words(strings.ToLower(strings.Join(effect.Values(c.Arguments), " ")))
	told, untold := 0, 0
	for _, word := range effect.Words(strings.ToLower(message)) {
		switch isNumber := strings.Trim(word, "0123456789") == ""; {
		case len(word) < 4 && !isNumber || slices.Contains(fillers, word) || slices.Contains(sent, word):
		case strings.Contains(definition, word[:min(len(word), 5)]):
			told++
		default:
			untold++
		}
	}
	return 2*untold < max(told, 1)
}

// unknownIDs finds the writes that claim to have worked on something that does not exist.
func unknownIDs(e *outline.Evidence) (found []candidate) {
	for _, skill := range e.Skills {
		main := slices.IndexFunc(skill.Calls, func(c *effect.Call) bool { return c.Purpose == schemas.PurposeMain })
		for _, c := range skill.Calls {
			if main < 0 || c.Probe != schemas.ProbeUnknown || undoes().MatchString(c.Tool) {
				continue
			}
			name := strings.Join(outline.DifferingArguments(skill.Calls[main], c), " ")
			s := about(outline.UnknownAccepted, skill, name, skill.Calls[main], c)
			found = append(found, candidate{s, 40, string(bug.DanglingAccepted) + " " + c.Tool})
		}
	}
	return found
}
