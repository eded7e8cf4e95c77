package explore

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A value is a string or a number, and where it came from.
type value struct {
	// text is a number's digits as they were written, so that a 64-bit id stays exact.
	text string
	// origin is the call that brought the value into the session. A constant has none.
	origin *step
	// source is set if the value must be taken from that call's result again in another session.
	source *Source
	// ours marks what this session is known to have made, and kindOf says what sort of thing that is.
	ours   bool
	kindOf []string
}

// A sighting is a value under the name by which a call took or returned it.
type sighting struct {
	value
	label
	by         *step
	isArgument bool
}

// The bounds on what is kept of one result.
const (
	maxSightings  = 200
	maxValueBytes = 200
	maxProseBytes = 64 << 10
)

// sightingsIn returns what a successful call's result shows. The call's own invented values tell what it made.
func sightingsIn(s *step, answer jsondoc.Value, invented []string) (found []sighting) {
	records := recordsOf(answer)
	holdsInvented := func(text string) bool {
		return slices.ContainsFunc(invented, func(own string) bool { return strings.Contains(text, own) })
	}
	// idsIn returns the ids that are of the tool's subject or, if bare is set, that do not say what they are of.
	idsIn := func(bare bool, records ...record) map[member]bool {
		ids := map[member]bool{}
		for _, r := range records {
			for _, m := range r.members {
				l := newLabel(m.name, surroundings(m.within, s.tool))
				isID := l.class == classID && idWords.hasAny(l.words) && !roleWords.hasAny(l.words)
				if isID && (bare && !l.ownNoun || shared(l.nouns, s.tool.subject) > 0) {
					ids[m] = true
				}
			}
		}
		return ids
	}
	isSole := func(m member, ids map[member]bool) bool {
		for other := range ids {
			if other.text != m.text {
				return false
			}
		}
		return ids[m]
	}
	allIDs, counts := idsIn(false, records...), map[Source]int{}
	for _, r := range records {
		ownIDs := idsIn(true, r)
		for _, m := range r.members {
			// A maker may answer with the whole list. Its work is the record that holds what it was given, or the only one.
			isNew := holdsInvented(r.text) && isSole(m, ownIDs) || !r.inList && isSole(m, allIDs)
			l, ours := newLabel(m.name, surroundings(m.within, s.tool)), s.tool.effect == Makes && isNew
			source := Source{Name: m.name, Ours: ours || l.class.identifies() && holdsInvented(m.text)}
			nth := counts[source]
			counts[source]++
			source.Nth = nth
			found = append(found, sighting{value: value{m.text, s, &source, source.Ours, l.nouns}, label: l, by: s})
		}
	}
	return found
}

// wrapperWords name a part of a message, and say nothing of what is in it.
var wrapperWords = vocabulary(Words("data result item response value payload input param option args created"))

// surroundings says what a bare id or name is of: the list or object that it is in, or else the tool's subject.
func surroundings(within string, t *tool) []string {
	if nouns := without(Words(within), wrapperWords, roleWords, nameWords); len(nouns) > 0 {
		return nouns
	}
	return t.subject
}

func textOf(v jsondoc.Value) string {
	if v.Kind() == jsondoc.String {
		return v.Text()
	}
	return string(v.Raw())
}

// messageOf returns what a result says, from an MCP server or from any other body.
func messageOf(answer jsondoc.Value) string {
	if text := contract.Text(answer); text != "" {
		return text
	}
	return string(answer.Raw())
}
