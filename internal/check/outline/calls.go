package outline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/frozen/result"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
)

var (
	idEnding = lazy.Regexp(`(?i:(^|[_ -])(uu)?ids?)$|I[dD]s?$`)
	oneWord  = lazy.Regexp(`^\w{1,64}$`)
	// madeUp matches what a server could have made up, such as "task-3fa1": a longish word with a digit in it.
	madeUp = lazy.Regexp(`^[\w-]{3,}\d[\w-]{2,}$|^[\w-]{5,}\d[\w-]*$`)
)

func namesID(name string) bool { return idEnding().MatchString(name) }

func scalar(v jsondoc.Value) string {
	if v.Kind() == jsondoc.Number {
		return string(v.Raw())
	}
	return v.Text()
}

// sources returns the earlier calls whose answers gave the id that an argument holds. There are none if it is no id,
// or if the caller chose it.
func (s *Skill) sources(c *effect.Call, name string, v jsondoc.Value) (found []*effect.Call) {
	value := scalar(v)
	isUnique := v.Kind() == jsondoc.String && madeUp().MatchString(value)
	if !isUnique && (!namesID(name) || c.Failed) || strings.HasPrefix(value, "-") {
		return nil
	}
	gives := func(r *effect.Record) bool {
		return isUnique || r.IsProse || slices.Contains(r.Fields, effect.Field{Name: name, Value: value}) ||
			slices.ContainsFunc(r.Fields, func(f effect.Field) bool { return f.Value == value && namesID(f.Name) })
	}
	for _, earlier := range s.Calls[:slices.Index(s.Calls, c)] {
		if limits.Reached() {
			break
		}
		isSent := slices.Contains(effect.Values(earlier.Arguments), value)
		if isSent && len(found) == 0 && v.Kind() == jsondoc.String {
			return nil
		}
		// A short id may be that of several sorts of thing, so a write can both send it and give it.
		if (!isSent || !isUnique && !earlier.Reads) && !earlier.Failed && earlier.Tool != "" &&
			slices.ContainsFunc(earlier.State.Holding(value), gives) {
			found = append(found, earlier)
		}
	}
	return found
}

// placeholder returns what stands for an id that would name something else for the reader, or "". The steps are the
// calls that the reader sees numbered.
func (s *Skill) placeholder(c *effect.Call, name string, v jsondoc.Value, steps map[*effect.Call]string) string {
	if result.NamesToken(name) {
		return "<token>"
	}
	found := s.sources(c, name, v)
	if len(found) == 0 && (s.Origin > Recorded || !namesID(name) || !strings.ContainsAny(scalar(v), "0123456789")) {
		return ""
	}
	found = slices.DeleteFunc(found, func(from *effect.Call) bool { return from.Purpose.IsExaminers() })
	isAmbiguous := func(other *effect.Call) bool { return other.Tool != found[0].Tool }
	if !madeUp().MatchString(scalar(v)) && slices.ContainsFunc(found, isAmbiguous) {
		noun := strings.ToLower(idEnding().ReplaceAllString(name, ""))
		found = slices.DeleteFunc(found, func(from *effect.Call) bool {
			return noun == "" || from.Tool == c.Tool || !strings.Contains(strings.ToLower(from.Tool), noun)
		})
	}
	what := "value"
	if namesID(name) {
		what = "id"
	}
	if len(found) > 0 {
		what += " from " + cmp.Or(steps[found[0]], identifier(found[0].Tool))
	} else if namesID(name) && oneWord().MatchString(name) { // any other name could make it a tag that a host knows
		what = name
	}
	return "<" + what + ">"
}

// call spells a call as a code span, with placeholders.
func (s *Skill) call(c *effect.Call, steps map[*effect.Call]string) string {
	p := speller{Skill: s, longest: 400, room: 40, instead: func(name string, v jsondoc.Value) string {
		return s.placeholder(c, name, v, steps)
	}}
	return "`" + identifier(c.Tool) + " " + p.spell("", c.Arguments) + "`"
}
