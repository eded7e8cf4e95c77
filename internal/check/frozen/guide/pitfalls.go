package guide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

type pitfallKind int

// The kinds of pitfall, from the most useful. What fails silently comes before what the server explains itself.
const (
	unflaggedError pitfallKind = iota
	corrected                  // a real call failed, and a later one worked
	acceptedUnknown
	vanished // a read failed after a write that does not sound like a removal
	duplicated
	refusedValue
	refusedRepeat
	refusedUnknown
	refusedEmpty // too plain for SKILL.md
)

// A lesson is what one call teaches. worked is the call that it differs from, or nil.
type lesson struct {
	kind         pitfallKind
	call, worked *call
	changes      []change
}

// A pitfall is the same lesson, from one or more tools. The first is the one that is quoted.
type pitfall []lesson

// lessons leaves out tools that never worked: their failures may be nothing but the teacher's wrong guesses.
func (s *server) lessons() (all []lesson) {
	for _, session := range s.sessions {
		next := map[*tool]*call{} // each tool's next call that works
		var found []lesson
		for _, c := range slices.Backward(session.calls) {
			if c.isExaminers || c.tool.example == nil || session.kind == challenged && c.probe != probeOtherValue {
				continue
			}
			if l, teaches := lessonOf(c, next[c.tool]); teaches {
				found = append(found, l)
			}
			if c.unflagged {
				found = append(found, lesson{kind: unflaggedError, call: c})
			}
			if c.isStep() {
				next[c.tool] = c
			}
		}
		slices.Reverse(found)
		all = append(all, found...)
	}
	return all
}

func lessonOf(c, next *call) (l lesson, teaches bool) {
	main := c.session.main
	l = lesson{call: c, worked: main}
	switch {
	case c.purpose == purposeReadBack:
		l.kind = vanished
		return l, c.failed && main != nil && !removeVerbs.isIn(main.tool.words) && c.namesOnlyWhatExisted()
	case c.purpose != purposeProbe:
		if !c.failed || next == nil {
			return l, false
		}
		return lesson{corrected, c, next, c.changesFrom(next)}, true
	case main == nil || main.tool != c.tool || c.probe == probeOutOfOrder:
		return l, false
	case c.probe == probeRepeat && c.failed:
		l.kind = refusedRepeat
		return l, true
	case c.probe == probeRepeat:
		l.kind = duplicated
		keeps := makeVerbs.isIn(c.tool.words) || c.session.readBack() != nil
		return l, c.newID && main.newID && keeps
	}
	if l.changes = c.changesFrom(main); len(l.changes) != 1 {
		return l, false
	}
	switch {
	case !c.failed:
		l.kind = acceptedUnknown
		return l, c.probe == probeUnknown
	case c.probe == probeUnknown:
		l.kind = refusedUnknown
	case c.probe == probeEmpty:
		l.kind = refusedEmpty
	default:
		l.kind = refusedValue
	}
	// A call that fails as a mere repeat does says nothing of the value that was changed.
	return l, !c.failsLikeRepeat()
}

// namesOnlyWhatExisted reports whether each of a call's texts had been used by a call that worked.
// A read that fails on a text of its own says nothing of the write before it.
func (c *call) namesOnlyWhatExisted() bool {
	return !slices.ContainsFunc(c.leaves, func(l leaf) bool {
		_, isLinked := c.sources[l.path]
		return !isLinked && !c.session.written[l.text] && strings.Contains(c.text, l.text) && len(l.text) > 2
	})
}

func (c *call) failsLikeRepeat() bool {
	const reach = 8 // the repeat is the first probe, after a few reads
	after := c.session.calls[c.session.main.position:]
	return slices.ContainsFunc(after[:min(reach, len(after))], func(other *call) bool {
		return other.probe == probeRepeat && other.failed && other.text == c.text && c.probe != probeUnknown
	})
}

var digits = lazy.Regexp(`-?\d+`)

// topic is the same for lessons that one sentence can tell.
func (l lesson) topic() string {
	switch l.kind {
	case corrected, vanished:
		return l.call.tool.name + l.call.quote(l.call.complaint(), 60) + l.worked.tool.name
	case refusedValue:
		return l.changes[0].tried.key + digits().ReplaceAllString(l.call.quote(l.call.complaint(), 60), "")
	case refusedUnknown:
		return l.changes[0].tried.key
	case acceptedUnknown:
		if !l.call.tool.reads() {
			return l.call.tool.name
		}
	}
	return ""
}

// pitfalls returns one line for each, with the most useful first.
func (s *server) pitfalls() (lines []string) {
	type key struct {
		kind  pitfallKind
		topic string
	}
	var merged []pitfall
	positions := map[key]int{}
	for _, l := range s.lessons() {
		if l.kind == refusedEmpty {
			continue
		}
		k := key{l.kind, l.topic()}
		if _, seen := positions[k]; !seen {
			positions[k], merged = len(merged), append(merged, nil)
		}
		merged[positions[k]] = append(merged[positions[k]], l)
	}
	slices.SortStableFunc(merged, func(a, b pitfall) int {
		return cmp.Or(cmp.Compare(a[0].kind, b[0].kind), cmp.Compare(len(b), len(a)))
	})
	// No kind crowds out the others: each has its first few told before any has its rest.
	const firstFew = 3
	var rest []string
	counts := map[pitfallKind]int{}
	for _, p := range merged {
		if counts[p[0].kind]++; counts[p[0].kind] <= firstFew {
			lines = append(lines, "- "+p.render()+"\n")
		} else {
			rest = append(rest, "- "+p.render()+"\n")
		}
	}
	return append(lines, rest...)
}

// distinct returns the sorted values that name gives, without "".
func (p pitfall) distinct(name func(lesson) string) []string {
	set := map[string]bool{}
	for _, l := range p {
		set[name(l)] = true
	}
	delete(set, "")
	return slices.Sorted(maps.Keys(set))
}

func (p pitfall) render() string {
	first := p[0]
	c := first.call
	names := p.distinct(func(l lesson) string { return l.call.tool.name })
	tools, says := some(names, 3), c.quote(c.complaint(), 140)
	speaker := ": "
	if len(names) > 1 {
		speaker = ". " + code(c.tool.name) + " says "
	}
	switch first.kind {
	case unflaggedError:
		if c.body.Exists() {
			says = cmp.Or(c.result(140), says)
		}
		return fmt.Sprintf("Read each result: an error can come back as an ordinary one, with no error flag. "+
			"Seen in %s%s%s.", tools, speaker, says)
	case corrected:
		return fmt.Sprintf("%s failed with %s. %s", tools, says, first.correction())
	case acceptedUnknown:
		arguments := p.distinct(func(l lesson) string { return code(l.changes[0].tried.key) })
		text := fmt.Sprintf("No error comes from %s if %s names something that does not exist",
			tools, series(arguments[:min(3, len(arguments))], "or"))
		if result := c.result(100); result != "" {
			text += speaker + result
		}
		return text + ". Check that it exists first."
	case vanished:
		return fmt.Sprintf("After %s, %s failed with %s.", code(first.worked.tool.name), tools, says)
	case duplicated:
		return fmt.Sprintf("The same call twice gives a second id in %s. Look before you retry.", tools)
	case refusedRepeat:
		return fmt.Sprintf("The same call twice fails in %s%s%s.", tools, speaker, says)
	case refusedUnknown:
		text := fmt.Sprintf("An unknown %s fails in %s%s%s.", code(first.changes[0].tried.key), tools, speaker, says)
		if origins := p.distinct(lesson.origin); len(origins) > 0 {
			text += " Values that worked came from " + some(origins, 2) + "."
		}
		return text
	}
	values := p.distinct(func(l lesson) string {
		if l.call.tool != c.tool {
			return ""
		}
		return l.call.renderArgument(l.changes[0].tried)
	})
	text := fmt.Sprintf("%s refused %s as %s, saying at the time: %s.", code(c.tool.name),
		series(values[:min(3, len(values))], "or"), code(first.changes[0].tried.key), says)
	if worked := first.changes[0].worked; worked.value.Exists() {
		text += " " + first.worked.renderArgument(worked) + " worked."
	}
	if others := slices.DeleteFunc(names, func(name string) bool { return name == c.tool.name }); len(others) > 0 {
		text += " There is such a limit in " + some(others, 3) + " too."
	}
	return text
}

// origin names the tool that gave the value which worked, or returns "".
func (l lesson) origin() string {
	if from, linked := l.worked.sources[l.changes[0].tried.path]; linked && !from.call.isExaminers {
		return from.call.tool.name
	}
	return ""
}

// correction says what differed when the call worked.
func (l lesson) correction() string {
	const mostChanges, reach = 3, 8
	text := "It worked"
	var changes []string
	for _, change := range l.changes[:min(len(l.changes), mostChanges)] {
		name := code(general(change.tried.path))
		switch {
		case !change.worked.value.Exists():
			changes = append(changes, "without "+name)
		case !change.tried.value.Exists():
			changes = append(changes, "with "+name+" set to "+l.worked.renderArgument(change.worked))
		default:
			changes = append(changes, "with "+l.worked.renderArgument(change.worked)+" as "+name+
				" in place of "+l.call.renderArgument(change.tried))
		}
	}
	if len(l.changes) > mostChanges {
		text += " as " + l.worked.render(200, byTool)
	} else if len(changes) > 0 {
		text += " " + series(changes, "and")
	}
	var writes []string
	between := l.call.session.calls[l.call.position:l.worked.position]
	for _, c := range between[max(0, len(between)-reach):] {
		if c.isStep() && !c.tool.reads() && !slices.Contains(writes, c.tool.name) {
			writes = append(writes, c.tool.name)
		}
	}
	if len(writes) > 0 {
		return text + " after " + some(writes, 3) + "."
	} else if len(changes) == 0 {
		return text + " on a later try."
	}
	return text + "."
}
