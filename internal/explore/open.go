package explore

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// fillOpen gives members to an object whose schema names none: those that errors have asked for, or else something to
// hold if the object is there on purpose. A long one also gets the other JSON types, where they are allowed.
func (f *filler) fillOpen(p parameter, object jsondoc.Changes) {
	place := p.name + "{}" // which the items of a list share
	f.step.forks = append(f.step.forks, fork{place: place, name: p.name, isOpen: true})
	names := strings.Fields(f.hint[place])
	if len(names) == 0 && (f.choose != nil || f.step.tool.effect == Changes) {
		if names = []string{"topic"}; f.isLong {
			names = append(names, "summary")
		}
		if f.isLong && p.shape.get("additionalProperties").Len() == 0 {
			object["sizes"], object["shelf"] = []byte(`[3,1.5]`), []byte(`{"row":2,"locked":false,"colours":["red","green"]}`)
		}
	}
	for _, name := range names {
		member := f.member(p, name)
		member.shape = p.shape.all("additionalProperties")
		object[name] = f.value(member)
	}
}

var (
	asksForMembers = lazy.Regexp(`(?i)\b(?:missing|required|must (?:have|contain|include)|KeyError)\b|(?:^|: )'\w+'$`)
	memberName     = lazy.Regexp(`['"\x60]([A-Za-z_]\w*)['"\x60]|[:,] ([a-z_]\w*)\b(?:$|,)|\b(\w+) is (?:required|missing)`)
)

// withMembersFor returns the variation with the members that an error asks of an open object, if any is new.
func (v variation) withMembersFor(open fork, failed *step, message string) (changed variation, isNew bool) {
	known := strings.Fields(v.hint[open.place])
	names := slices.Clone(known)
	// Commas are doubled, since a match in a list uses up the comma that the next begins with.
	for _, match := range memberName().FindAllStringSubmatch(strings.ReplaceAll(message, ", ", ",, "), 12) {
		name := match[1] + match[2] + match[3]
		isSent := slices.ContainsFunc(failed.forks, func(f fork) bool {
			return f.name == name || f.slot != nil && f.slot.text == name
		})
		if !isSent && asksForMembers().MatchString(message) {
			names = append(names, name)
		}
	}
	slices.Sort(names) // Python prints a set in another order each time
	names = slices.Compact(names)
	return v.withHint(open.place, strings.Join(names, " ")), len(names) > len(known)
}
