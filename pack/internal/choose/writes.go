package choose

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/outline"
)

// A watched write is one that succeeded, with one steady read around it.
type watched struct {
	effect.Effect
	effect.Pair
	skill    *outline.Skill
	tool     contract.Tool
	switches []string
}

// watchedWrites lists them with the plainest calls first. What a bug's skill shows is told as that bug.
func watchedWrites(e *outline.Evidence) (all []watched) {
	for _, skill := range e.Skills {
		for _, f := range skill.Effects {
			tool := e.Tools[f.Write.Tool]
			for _, p := range f.Pairs {
				if skill.Origin != outline.OfBug && !f.Write.Failed && !p.Before.Failed && !p.Unsteady && !limits.Reached() {
					all = append(all, watched{f, p, skill, tool, skill.Switches(tool, f.Write)})
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b watched) int { return a.intricacy() - b.intricacy() })
	return all
}

// intricacy is least for a write with no switch, and a read of just the thing that it names.
func (w watched) intricacy() int {
	n := 100*len(w.switches) + w.After.Arguments.Len()
	if !slices.ContainsFunc(effect.Values(w.After.Arguments), w.sent) {
		n += 10
	}
	if !plainList.MatchString(spelledOut(w.After.Tool)) {
		n += 5 + min(len(w.Changes), 3)
	}
	return n
}

func (w watched) sent(value string) bool {
	return slices.Contains(effect.Values(w.Write.Arguments), value)
}

// covers reports whether a sentence about this write would be taken to hold for another.
func (w watched) covers(other watched) bool {
	return w.Write.Tool == other.Write.Tool &&
		!slices.ContainsFunc(w.switches, func(s string) bool { return !slices.Contains(other.switches, s) })
}

func (w watched) statement(kind outline.Kind, name string, next ...int) outline.Statement {
	edges := append([]int{w.Before.Edge, w.Write.Edge, w.After.Edge}, next...)
	return outline.Statement{Kind: kind, Skill: w.skill.Hash, Edges: edges, Name: name}
}

func (w watched) shows(e *outline.Evidence, kind outline.Kind, name string) bool {
	_, err := e.Line(w.statement(kind, name))
	return err == nil
}

// told returns what the tool list says of the tool and some of its arguments, as by [spelledOut].
func (w watched) told(arguments ...string) string {
	text := w.Write.Tool + " " + w.tool.Get("description").Text()
	for _, name := range arguments {
		text += " " + w.tool.Get("inputSchema", "properties", name, "description").Text()
	}
	return spelledOut(text)
}

// spelledOut gives the words of a text or a name in lower case, each between spaces.
func spelledOut(text string) string { return effect.Spaced(effect.LowerWords(text)) }

// mentions reports whether a text of [spelledOut] has a name or value, in any inflection.
func mentions(text, name string) bool {
	stem := strings.TrimRight(spelledOut(name), " ")
	for _, ending := range []string{"ies", "ed", "s", "e"} {
		if shorter, ok := strings.CutSuffix(stem, ending); ok && len(shorter) > 4 {
			return strings.Contains(text, shorter)
		}
	}
	return stem != "" && strings.Contains(text, stem)
}
