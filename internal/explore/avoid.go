package explore

import (
	"bytes"
	"slices"

	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// avoid takes the calls that show a listed bug out of a recipe, so that its skill still replays once the bug is fixed.
// It does so for the kinds whose calls change nothing that the others rest on.
func (r *rehearsal) avoid(bugs []Reproduction) {
	dropped, isSource := map[*step]bool{}, map[*step]bool{}
	for _, s := range slices.Backward(slices.Concat(r.afterward, r.swept)) {
		dropped[s] = !isSource[s] && slices.ContainsFunc(bugs, func(b Reproduction) bool { return r.showsBug(s, b) })
		for _, each := range s.slots {
			isSource[each.origin] = isSource[each.origin] || !dropped[s] && each.source != nil
		}
	}
	isDropped := func(s *step) bool { return dropped[s] }
	// A write keeps its reads if no others show what it did.
	if !slices.ContainsFunc(r.afterward, func(s *step) bool { return s.probe == "" && !dropped[s] }) &&
		slices.ContainsFunc(r.afterward, func(s *step) bool { return s.probe == "" }) {
		return
	}
	r.afterward, r.swept = slices.DeleteFunc(r.afterward, isDropped), slices.DeleteFunc(r.swept, isDropped)
}

func (r *rehearsal) showsBug(s *step, b Reproduction) bool {
	at := len(r.log) - 1 // a read-back is made before its write too
	for at >= 0 && r.log[at].step != s {
		at--
	}
	if at < 0 {
		return false
	}
	made := r.log[at]
	switch {
	case b.Kind == bug.InternalsShown: // one entry may stand for several tools
		return made.failed && slices.ContainsFunc(r.bugsIn([]entry{made}), func(f bug.Bug) bool { return f.Kind == b.Kind })
	case made.Tool != b.Tool:
		return false
	case b.Kind == bug.RepeatAdds:
		return slices.ContainsFunc(r.log[:at], func(e entry) bool {
			return e.Tool == made.Tool && bytes.Equal(e.Arguments.Canonical(), made.Arguments.Canonical())
		})
	case b.Kind == bug.FilterLeaks, b.Kind == bug.PagesWrong:
		return slices.ContainsFunc(b.Steps, func(shown Step) bool { return shown.Tool == b.Tool && narrowsAs(made, shown) })
	}
	return false
}

// narrowsAs reports whether a read has a filter or a position that another has. A limit is neither.
func narrowsAs(read entry, other Step) bool {
	given, _ := jsondoc.Parse(other.Arguments) // they are made from parts that parsed
	for key := range given.Members() {
		name := key.Text()
		if read.Arguments.Get(name).Exists() && !limitWords.hasAny(Words(name)) &&
			!slices.Contains(read.step.tool.schema.Get("required").Texts(), name) {
			return true
		}
	}
	return false
}
