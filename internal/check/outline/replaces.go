package outline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// earlier checks that the read shows the text of one of the write's arguments, which it did not before. It returns the
// earlier writes whose text in that argument the read showed before, and now shows none of.
// Following text that was sent needs no knowledge of the answer's form.
func (a around) earlier(name string) (writes []*effect.Call) {
	before, after := a.Before.State, a.After.State
	if !a.isAsked() {
		before, after = before.Named(a.write.Arguments), after.Named(a.write.Arguments)
	}
	if a.After.Failed || before == nil || after == nil || slices.ContainsFunc(a.Changes, isOfWholeRecord) ||
		!a.isAsked() && (len(before.Fields) == 0 || !slices.Contains(after.Fields, before.Fields[0])) {
		return nil
	}
	was, is := effect.Spaced(before.Words()), effect.Spaced(after.Words())
	if !slices.ContainsFunc(effect.Values(a.write.Arguments.Get(name)), func(value string) bool {
		return a.sent[value] && says(is, value) && !says(was, value)
	}) {
		return nil
	}
	for value, isText := range a.sent {
		if isText && says(was, value) && !says(is, value) { // an edit, which names the part that is to go
			return nil
		}
	}
	all := effect.Spaced(effect.Words(strings.Join(effect.Values(a.write.Arguments), " ")))
	for _, c := range a.skill.Calls {
		if c.Edge >= a.write.Edge || c.Reads || c.Failed || !a.namesAsDoes(c, name) {
			continue
		}
		for _, old := range effect.Values(c.Arguments.Get(name)) {
			if !says(was, old) || says(all, old) {
				continue
			} else if says(is, old) {
				return nil
			}
			writes = append(writes, c)
		}
	}
	return writes
}

// isOfWholeRecord reports whether a record came, went or gave way to another.
func isOfWholeRecord(c effect.Change) bool {
	isWhole := func(r *effect.Record) bool { return r.Listed && len(r.Fields) > 1 }
	return c.Kind == effect.Added && isWhole(c.After) || c.Kind == effect.Removed && isWhole(c.Before) ||
		c.Kind == effect.Changed && isWhole(c.Before) && c.Before.Fields[0].Name == c.Field
}

// namesAsDoes reports whether an earlier call was sent, or answered with, a value of another of the write's arguments.
func (a around) namesAsDoes(c *effect.Call, name string) bool {
	own, known := effect.Values(a.write.Arguments.Get(name)), effect.Values(c.Arguments)
	return slices.ContainsFunc(effect.Values(a.write.Arguments), func(value string) bool {
		return a.sent[value] && !slices.Contains(own, value) &&
			(slices.Contains(known, value) || len(c.State.Holding(value)) > 0)
	})
}

// replaces takes three edges for each argument, all of one tool.
func replaces(e *Evidence, skill *Skill, s Statement) (line Line, err error) {
	var fields []string
	var first around
	word := ofState(3, func(a around, name string) (Section, string, error) {
		if fields == nil {
			first = a
		}
		if len(a.earlier(name)) == 0 || a.calledFor() != first.calledFor() {
			return 0, "", fmt.Errorf("the reads do not show that of the text in %q", name)
		}
		fields = append(fields, Code(name))
		if field := FieldFor(a.Pair, a.write, name); field != name {
			fields[len(fields)-1] = fmt.Sprintf("%s (with its %s)", Code(field), Code(name))
		}
		return Effects, replacedLead + a.calledFor() + " replaced " + series(fields) + ".", nil
	})
	names := strings.Split(s.Name, ",")
	if len(s.Edges) != 3*len(names) {
		return Line{}, errors.New("it needs three edges for each argument")
	}
	for n := 0; n < len(names) && err == nil && !limits.Reached(); n++ {
		line, err = word(e, skill, Statement{Edges: s.Edges[3*n : 3*n+3], Name: names[n]})
	}
	return line, err
}

// FieldFor returns the name of a field that took the text of an argument and is called otherwise, or else the argument.
func FieldFor(p effect.Pair, write *effect.Call, argument string) string {
	for _, c := range p.Changes {
		if c.Kind == effect.Changed && write.Arguments.Get(argument).Is(c.To) && !strings.Contains(c.Field, "#") &&
			!strings.EqualFold(c.Field, argument) {
			return c.Field
		}
	}
	return argument
}

func overwrites(a around, name string) (Section, string, error) {
	for _, first := range a.earlier(name) {
		for key, value := range first.Arguments.Members() {
			if text := value.Text(); first.Tool == a.write.Tool && a.sent[text] && a.isFirstUse(first, text) &&
				a.write.Arguments.Get(key.Text()).Is(text) && slices.Contains(effect.Values(a.After.Arguments), text) {
				return Dangers, fmt.Sprintf("%s, given a %s that was in use, succeeded and overwrote the earlier %s. "+
					"Look with %s first.", a.called(), Code(key.Text()), Code(name), Code(a.After.Tool)), nil
			}
		}
	}
	return 0, "", errors.New("the write replaced nothing that the same tool had made under the same name")
}

func ignores(a around, name string) (Section, string, error) {
	sent := effect.Values(a.write.Arguments)
	isShown := func(value string) bool { return len(a.After.State.Holding(value)) > 0 }
	isLost := func(value string) bool { return a.sent[value] && !isShown(value) }
	if len(a.Changes) > 0 || !slices.ContainsFunc(sent, isLost) {
		return 0, "", errors.New("the read changed, or shows all that was sent")
	}
	for _, text := range effect.Values(a.After.Arguments) {
		// The read must be one that shows such values: it has all of the first call's, which are not these.
		isMaker := func(c *effect.Call) bool {
			earlier := effect.Values(c.Arguments)
			return c.Edge < a.write.Edge && c.Tool == a.write.Tool && !c.Failed && slices.Contains(earlier, text) &&
				len(earlier) == len(sent) && len(slices.DeleteFunc(earlier, isShown)) == 0 && a.isFirstUse(c, text)
		}
		if a.sent[text] && holding(a.After.State, effect.Field{Name: name, Value: text}) != nil &&
			slices.ContainsFunc(a.skill.Calls, isMaker) {
			return Dangers, fmt.Sprintf("%s, given a %s that was in use, gave no error, but %s showed the earlier record "+
				"unchanged, without the new values. Look first.", a.called(), Code(name), Code(a.After.Tool)), nil
		}
	}
	return 0, "", errors.New("no record that the same tool had made under the same name stayed as it was")
}

// isFirstUse reports whether a write chose a name itself, which no write or successful answer had before.
func (a around) isFirstUse(write *effect.Call, name string) bool {
	return !slices.ContainsFunc(a.skill.Calls, func(c *effect.Call) bool {
		if c.Edge >= write.Edge || c.Failed {
			return false
		}
		if slices.Contains(effect.Values(c.Arguments), name) {
			return !c.Reads // a read may only echo what it was asked
		}
		return len(c.State.Holding(name)) > 0
	})
}
