package choose

import (
	"math"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/outline"
	"github.com/supervisor/supervisor/schemas"
)

var (
	// awkward matches the texts that the tester makes up to see what a server does with them.
	awkward     = lazy.Regexp(`^$|\$&|[^\x00-\x7f]`)
	opensRange  = lazy.Regexp(`(?i)start|begin|min|^from.`)
	closesRange = lazy.Regexp(`(?i)end|stop|max|^to.`)
	saysLittle  = lazy.Regexp(`(?i)\berror\b|^\W*no\b|not found|^\W*$`)
)

// examples takes the most telling call of each tool.
func examples(e *outline.Evidence) (found []candidate) {
	for _, skill := range e.Skills {
		shows := map[*effect.Call]bool{}
		for _, each := range skill.Effects {
			shows[each.Write] = each.Shows()
		}
		for _, c := range skill.Calls {
			isGuess := skill.Origin == outline.Taught && (isBackwards(c.Arguments) ||
				c.Arguments.AnyText(false, func(text []byte) bool { return string(text) == "0" }))
			if c.Failed || c.Tool == "" || isGuess || c.Purpose == schemas.PurposeProbe {
				continue
			}
			found = append(found,
				candidate{about(outline.Example, skill, "", c), meritOf(skill, c, shows[c]), "example " + c.Tool})
		}
	}
	return found
}

// meritOf ranks a call among those of its tool. It is above the worth of any error in the references.
func meritOf(skill *outline.Skill, c *effect.Call, hasEffect bool) int {
	merit := 10
	isAwkward := func(text []byte) bool { return awkward().Match(text) }
	if skill.Origin != outline.Taught || !c.Arguments.AnyText(false, isAwkward) {
		merit += 40
	}
	// A read tells something if it found something.
	text := contract.Text(c.Answer)
	if !saysLittle().MatchString(text) {
		merit += 20
	}
	if hasEffect || c.Reads && !strings.Contains(text, "[]") {
		merit += 2
	}
	switch {
	case skill.Origin == outline.Scenario && !c.Purpose.IsExaminers():
		merit += 12
	case c.Purpose == schemas.PurposeMain:
		merit += 4
	}
	return merit
}

// isBackwards reports whether the arguments have a range that ends before it starts.
func isBackwards(arguments jsondoc.Value) bool {
	start, end := math.Inf(-1), math.Inf(1)
	for key, value := range arguments.Members() {
		if number, isNumber := value.Float(); isNumber && opensRange().MatchString(key.Text()) {
			start = max(start, number)
		} else if isNumber && closesRange().MatchString(key.Text()) {
			end = min(end, number)
		}
	}
	return start > end
}

// workflows takes scenarios and real use, and then the longest of the chains that teaching needed.
func workflows(e *outline.Evidence) (found []candidate) {
	const mostSteps, mostTaught = 12, 2
	var chains []candidate
	for _, skill := range e.Skills {
		steps := skill.Steps()
		if len(steps) == 0 || len(steps) > mostSteps {
			continue
		}
		var tools []string
		for _, step := range steps {
			tools = append(tools, step.Tool)
		}
		c := candidate{about(outline.Workflow, skill, "", steps...), 30 - int(skill.Origin), strings.Join(tools, " ")}
		slices.Sort(tools)
		if length := len(slices.Compact(tools)); skill.Origin < outline.Taught {
			found = append(found, c)
		} else if skill.Origin == outline.Taught && isChain(skill, steps[len(steps)-1], length) {
			// Only a value that is handed on shows that the earlier steps were needed.
			line, _ := e.Line(c.Statement)
			lastStep := line.Text[strings.LastIndex(line.Text, "\n")+1:]
			if c.worth = 10 + length; strings.Contains(lastStep, " from step ") {
				chains = append(chains, c)
			}
		}
	}
	slices.SortStableFunc(chains, func(a, b candidate) int { return b.worth - a.worth })
	room := mostTaught
	for _, c := range chains {
		setUp := strings.Fields(c.topic)
		showsSetUp := func(f candidate) bool {
			shown := strings.Fields(f.topic)
			isNew := func(tool string) bool { return !slices.Contains(shown, tool) }
			return !slices.ContainsFunc(setUp[:len(setUp)-1], isNew)
		}
		if room > 0 && !slices.ContainsFunc(found, showsSetUp) {
			found, room = append(found, c), room-1
		}
	}
	return found
}

// isChain reports whether a taught write took so many tools that an agent might not find the way, and did something.
func isChain(skill *outline.Skill, last *effect.Call, tools int) bool {
	const shortest, longest = 4, 6 // a longer one is mostly filler
	isIdle := func(f effect.Effect) bool { return f.Write == last && len(f.Pairs) > 0 && !f.Shows() }
	return tools >= shortest && tools <= longest && last.Purpose == schemas.PurposeMain && !last.Reads &&
		!undoes().MatchString(last.Tool) && !slices.ContainsFunc(skill.Effects, isIdle)
}
