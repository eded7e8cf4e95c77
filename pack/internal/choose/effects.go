package choose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/outline"
)

// These match texts of [spelledOut].
var (
	ownName     = regexp.MustCompile(`^ (id|uuid|key|name|title|path|uri|url|slug|\d+|.) $`)
	bookkeeping = regexp.MustCompile(` (at|time|date|modified|updated|count|total|size|message|preview|hash|etag) `)
	adding      = regexp.MustCompile(` (add|append|prepend|insert|create|log|record|merg)`)
	replacing   = regexp.MustCompile(` (replac|overwrit)`)
	ignoring    = regexp.MustCompile(` (ignor|skip|already|duplicate)`)
	deleting    = regexp.MustCompile(` (delete|remove|drop|destroy|purge|forget) `)
	plainList   = regexp.MustCompile(`^ (\S+ )?(list|get|search|read)( all)?( \S+)? $`)
)

// stateWord matches a value that names a state, and is not a number, an id or a sentence.
var stateWord = regexp.MustCompile(`^(\pL[\pL_ -]{0,19}|\pL\d)$`)

func isBlank(value string) bool { return value == "" || value == "null" }

// sideEffects finds the fields that a write changed unasked.
func sideEffects(e *outline.Evidence, writes []watched) (found []candidate) {
	said := emptiedByBugs(e)
	for _, w := range writes {
		for _, c := range w.Changes.Real() {
			topic := "sets " + w.Write.Tool + " " + c.Field
			if said[topic] || !w.isNews(c) || !w.shows(e, outline.AlsoSets, c.Field) ||
				slices.ContainsFunc(writes, func(other watched) bool { return w.covers(other) && other.denies(w, c) }) {
				continue
			}
			said[topic] = true
			worth := 60
			if isBlank(c.To) {
				worth = 80
			}
			found = append(found, candidate{w.statement(outline.AlsoSets, c.Field), worth, topic})
		}
	}
	return found
}

// emptiedByBugs returns the topics of [sideEffects] that the line of a known bug already tells.
func emptiedByBugs(e *outline.Evidence) map[string]bool {
	topics := map[string]bool{}
	for _, skill := range e.Skills {
		for _, f := range skill.Effects {
			for _, p := range f.Pairs {
				for _, c := range p.Changes {
					if skill.Origin == outline.OfBug && c.Kind == effect.Changed && isBlank(c.To) {
						topics["sets "+f.Write.Tool+" "+c.Field] = true
					}
				}
			}
		}
	}
	return topics
}

// isNews leaves out bookkeeping, what only follows from a record's end, and what the tool list says.
func (w watched) isNews(c effect.Change) bool {
	field := spelledOut(c.Field)
	if c.Kind != effect.Changed || ownName.MatchString(field) || bookkeeping.MatchString(field) ||
		w.Write.Arguments.Get(c.Field).Exists() || isBlank(c.From) && isBlank(c.To) {
		return false
	}
	// A label that came or went in prose is more likely a part of some text, and a state has no end to lose.
	if c.Before.IsProse && (c.From == "" || c.To == "") ||
		deleting.MatchString(spelledOut(w.Write.Tool)) && (c.To == "" || !c.Before.Listed) {
		return false
	}
	if isBlank(c.To) || c.To == "true" || c.To == "false" {
		isArgument := w.tool.Get("inputSchema", "properties", c.Field).Exists()
		return isArgument && !replacing.MatchString(w.told(c.Field)) || !mentions(w.told(), c.Field)
	}
	// The first field of an answer about something else is the answer's own status.
	return stateWord.MatchString(c.To) && !mentions(w.told(), c.To) &&
		slices.Index(c.Before.Fields, effect.Field{Name: c.Field, Value: c.From}) != 0
}

// denies reports whether this write left, in a field of what it named, another value than a like write did.
func (w watched) denies(like watched, c effect.Change) bool {
	if w.After.Tool != like.After.Tool || w.After.Failed {
		return false
	}
	named := w.After.State.Named(w.Write.Arguments)
	for r := range w.After.State.All() {
		isIt := r == named || !r.Listed && slices.ContainsFunc(effect.Values(w.After.Arguments), w.sent)
		if isIt && r.Path() == c.After.Path() && slices.ContainsFunc(r.Fields, func(f effect.Field) bool {
			return f.Name == c.Field && f.Value != c.To && !w.sent(f.Value)
		}) {
			return true
		}
	}
	return false
}

// ignoredWrites finds the tools that silently make nothing when a name is in use.
func ignoredWrites(writes []watched) (found []candidate) {
	for _, w := range writes {
		if len(w.Changes) > 0 || w.Shows() || ignoring.MatchString(w.told()+spelledOut(outline.Message(w.Write))) {
			continue
		}
		for r := range w.After.State.All() {
			for _, f := range r.Fields {
				if ownName.MatchString(spelledOut(f.Name)) && w.sent(f.Value) {
					found = append(found, candidate{w.statement(outline.Ignores, f.Name), 88, "ignores " + w.Write.Tool})
				}
			}
		}
	}
	return found
}

// rewrites finds the long texts and lists that are replaced, with one statement for all of a tool's arguments.
func rewrites(e *outline.Evidence, writes []watched) (found []candidate) {
	said := map[string]bool{}
	for _, w := range writes {
		topic := "replaces " + w.Write.Tool
		for _, name := range w.growable() {
			if said[topic+" "+name] || w.saysItReplaces(name) || !w.shows(e, outline.Replaces, name) {
				continue
			}
			said[topic+" "+name] = true
			if w.shows(e, outline.Overwrites, name) {
				found = append(found, candidate{w.statement(outline.Overwrites, name), 90, topic})
			} else if w.mayBeTakenToAdd(e, name) {
				found = withReplaced(e, found, candidate{w.statement(outline.Replaces, name), 50, topic})
			}
		}
	}
	return found
}

// withReplaced joins a statement to an earlier one of its tool if it can, and otherwise adds it.
func withReplaced(e *outline.Evidence, found []candidate, c candidate) []candidate {
	for n, like := range found {
		if like.topic != c.topic || like.Kind != c.Kind || like.Skill != c.Skill {
			continue
		}
		like.Edges, like.Name = slices.Concat(like.Edges, c.Edges), like.Name+","+c.Name
		if _, err := e.Line(like.Statement); err == nil {
			found[n] = like
			return found
		}
	}
	return append(found, c)
}

// mayBeTakenToAdd reports whether anyone would doubt that the write replaces: its text lands in a field of another
// name, it updates a list, or another tool adds to the same thing.
func (w watched) mayBeTakenToAdd(e *outline.Evidence, name string) bool {
	field, tool := outline.FieldFor(w.Pair, w.Write, name), spelledOut(w.Write.Tool)
	if strings.Contains(tool, " set ") {
		return field != name && !strings.Contains(tool, spelledOut(field))
	}
	isList := w.Write.Arguments.Get(name).Kind() == jsondoc.Array || strings.HasSuffix(field, "s")
	return field != name || isList || slices.ContainsFunc(e.ToolNames(), func(other string) bool {
		return adding.MatchString(spelledOut(other)) && strings.HasSuffix(spelledOut(other), spelledOut(name))
	})
}

// saysItReplaces reports whether the tool list says so of the tool, the argument, or a choice such as a mode.
func (w watched) saysItReplaces(name string) bool {
	names := []string{name}
	for other, schema := range w.tool.Get("inputSchema", "properties").Members() {
		if schema.Get("enum").Exists() {
			names = append(names, other.Text())
		}
	}
	return replacing.MatchString(w.told(names...) + spelledOut(strings.Join(w.switches, " ")))
}

// holdsMore matches the name of an argument to which one may well expect to add.
var holdsMore = regexp.MustCompile(` (\S+[^su ]s|content|body|text|description|summary|note|comment|context) $`)

// growable lists the arguments that hold lists or running text, and not names or single values.
func (w watched) growable() (names []string) {
	for key, value := range w.Write.Arguments.Members() {
		name := spelledOut(key.Text())
		if len(w.Changes) > 0 && !ownName.MatchString(name) && value.Kind() != jsondoc.Number &&
			value.Kind() != jsondoc.Object && (value.Len() == 0 || value.Item(0).Kind() == jsondoc.String) &&
			(value.Kind() == jsondoc.Array || holdsMore.MatchString(name) || strings.Contains(value.Text(), "\n")) {
			names = append(names, key.Text())
		}
	}
	return names
}

var finished = regexp.MustCompile(`^ (done|completed?|closed|finished|resolved) $`)

func firstField(r *effect.Record) []effect.Field { return r.Fields[:min(len(r.Fields), 1)] }

// unfinishedParents finds where finishing the last of some records left their parent open.
func unfinishedParents(writes []watched) (found []candidate) {
	moved := map[string]bool{}
	for _, w := range writes {
		for _, c := range w.Changes {
			// In a queue, another record may have taken the place.
			if c.Kind == effect.Changed && slices.Equal(firstField(c.Before), firstField(c.After)) {
				moved["leaves "+w.Write.Tool+" "+c.Field] = true
			}
			if c.Kind != effect.Changed || !finished.MatchString(spelledOut(c.To)) {
				continue
			}
			for _, f := range c.After.Fields {
				if strings.HasSuffix(f.Name, "_"+c.Field) {
					found = append(found, candidate{w.statement(outline.Leaves, f.Name), 58, "leaves " + w.Write.Tool + " " + f.Name})
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(c candidate) bool { return moved[c.topic] })
}
