package guide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	maxTaughtSteps     = 5
	maxTaughtWorkflows = 5
	maxRemovals        = 1
	maxSteps           = 30
)

// A workflow is calls that worked, in their order.
type workflow struct {
	*session
	steps    []*call
	readBack *call // nil if there is none
	outline  string
}

func outline(steps []*call) string {
	var b strings.Builder
	for _, step := range steps {
		b.WriteString(step.tool.name + "\x00")
	}
	return b.String()
}

// workflows returns those of scenarios and recorded use, and then the most telling of those that teaching found.
func (s *server) workflows() (told, found []workflow) {
	seen, shown := map[string]bool{}, map[*tool]bool{}
	var candidates []workflow
	for _, session := range s.sessions {
		w := workflow{session: session}
		switch {
		case !session.sound || session.kind == challenged:
		case session.kind == taught:
			if session.main != nil {
				w.steps, w.readBack = session.leadUp(), session.readBack()
				w.outline = outline(w.steps)
				candidates = append(candidates, w)
			}
		default:
			w.steps = slices.DeleteFunc(slices.Clone(session.calls), func(c *call) bool { return !c.isStep() })
			if w.outline = outline(w.steps); len(w.steps) > 0 && !seen[w.outline] {
				seen[w.outline], told = true, append(told, w)
				for _, step := range w.steps {
					shown[step.tool] = true
				}
			}
		}
	}
	return told, choose(candidates, shown)
}

// choose takes the workflows that show something new, and at most two with the same set-up.
func choose(candidates []workflow, shown map[*tool]bool) (chosen []workflow) {
	slices.SortStableFunc(candidates, func(a, b workflow) int { return cmp.Compare(b.worth(), a.worth()) })
	setUps, removals := map[string]int{}, 0
	for _, w := range candidates {
		setUp := outline(w.steps[:len(w.steps)-1])
		isLone := len(w.steps) == 1 && w.readBack == nil || w.main.tool.reads() && len(w.main.needs) == 0
		if isLone || len(w.steps) > maxTaughtSteps || shown[w.main.tool] || setUps[setUp] == 2 {
			continue
		}
		if !w.removes() { // how to make a thing is not shown well by how to be rid of it
			chosen = slices.DeleteFunc(chosen, func(old workflow) bool { return strings.HasPrefix(w.outline, old.outline) })
		} else if removals++; removals > maxRemovals {
			continue
		}
		chosen = append(chosen, w)
		setUps[setUp]++
		for _, step := range w.steps {
			shown[step.tool] = true
		}
		if w.readBack != nil {
			shown[w.readBack.tool] = true
		}
		if len(chosen) == maxTaughtWorkflows {
			break
		}
	}
	return chosen
}

// worth favours what most tasks need: making and changing things, with tools that others build on.
func (w workflow) worth() int {
	worth := min(len(w.steps), 4) + min(w.main.tool.setUps, 3) + 2*min(len(w.main.sources), 2)
	if !w.main.tool.reads() {
		worth += 3
	}
	if makeVerbs.isIn(w.main.tool.words) {
		worth += 2
	}
	if w.readBack != nil {
		worth += 2
	}
	if w.removes() {
		worth -= 4
	}
	return worth
}

func (w workflow) removes() bool { return removeVerbs.isIn(w.main.tool.words) }

// leadUp returns the main call and the set-up that it may rest on. A server can keep state that no argument shows,
// so a write is left out only as a bystander: nothing uses it, and another call of its tool is kept.
func (s *session) leadUp() (steps []*call) {
	kept, keptTools := map[*call]bool{}, map[*tool]bool{}
	var keep func(*call)
	keep = func(c *call) {
		if !kept[c] && c.isStep() {
			kept[c], keptTools[c.tool] = true, true
			for _, needed := range c.needs {
				keep(needed)
			}
		}
	}
	keep(s.main)
	for _, c := range slices.Backward(s.calls[:s.main.position]) {
		if !c.tool.reads() && !keptTools[c.tool] {
			keep(c)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.calls), func(c *call) bool { return !kept[c] })
}

// readBack returns the read that takes a value from the main call's result, or else the first that followed it.
func (s *session) readBack() (first *call) {
	for _, c := range s.calls[s.main.position:] {
		if c.purpose != purposeReadBack || !c.isStep() || s.main.tool.reads() || makeVerbs.isIn(c.tool.words) {
			continue
		}
		for _, from := range c.sources {
			if from.call == s.main {
				return c
			}
		}
		first = cmp.Or(first, c)
	}
	return first
}

// quoteProse spells what a person or a model wrote, with placeholders for what held only in this session.
func (s *session) quoteProse(text string, limit int) string {
	text = s.spell(oneLine(cut(text, 4000)), limit, true, func(part string) string {
		return strings.Trim(prose("|"+part+"|", len(part)+2), "|") // the bars keep the spaces around a placeholder
	})
	text = strings.NewReplacer("<id>", "`<id>`", "<time>", "`<time>`", "<dir>", "`<dir>`", "!<", "! <").Replace(text)
	return strings.NewReplacer("!`", "! `", "``", "` `").Replace(text)
}

func (w workflow) title() string {
	goal := w.quoteProse(w.goal, 200)
	name := w.scenario
	switch w.kind {
	case recorded:
		if w.goal == "" { // a proxy sees no request
			return "**Recorded use**"
		}
		return `**Recorded use.** The request was: "` + goal + `"`
	case taught:
		name, goal = w.main.tool.name, ""
	default:
		goal = ` The request was: "` + goal + `"`
	}
	name = cmp.Or(strings.Join(words(name), " "), "workflow")
	return "**" + strings.ToUpper(name[:1]) + name[1:] + "**" + goal
}

func (w workflow) render() string {
	var b strings.Builder
	b.WriteString(w.title() + "\n")
	numbers := map[*call]string{}
	from := func(c *call) string { return numbers[c] }
	for n, step := range w.steps[:min(len(w.steps), maxSteps)] {
		fmt.Fprintf(&b, "%d. %s", n+1, step.render(300, from))
		if fields := step.fields(6); n == len(w.steps)-1 && step.tool.reads() && fields != "" {
			b.WriteString(" gives " + fields + ".")
		}
		b.WriteString("\n")
		numbers[step] = fmt.Sprintf("step %d", n+1)
	}
	if w.readBack != nil {
		fmt.Fprintf(&b, "%d. To check: %s\n", len(w.steps)+1, w.readBack.render(300, from))
	}
	if len(w.steps) > maxSteps {
		fmt.Fprintf(&b, "\n%d more calls followed.\n", len(w.steps)-maxSteps)
	}
	if w.partial {
		b.WriteString("\nThe task also took calls that are not shown.\n")
	}
	return b.String() + "\n"
}
