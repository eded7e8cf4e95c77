package outline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/slug"
)

// MostAreaBytes bounds the areas together, with a comma and a space after each.
const MostAreaBytes = 700

var camelHump = lazy.Regexp(`([a-z0-9])([A-Z])`)

// NameWords splits a name such as getOrderID or get_order_id into lower-case ASCII words.
func NameWords(name string) []string {
	const longest = 130
	spaced := camelHump().ReplaceAllString(cut(name, longest), "$1 $2")
	return strings.FieldsFunc(slug.From(spaced, longest), func(r rune) bool { return r == '-' })
}

// Stem is the same for a noun and its plural.
func Stem(noun string) string { return strings.TrimRight(noun, "seiy") }

func (e *Evidence) checkAreas(areas []string) error {
	var names [][]string
	for _, name := range e.ToolNames() {
		names = append(names, NameWords(name))
	}
	size := 0
	for n, area := range areas {
		at := fmt.Sprintf("/areas/%d", n)
		if size += len(area + ", "); size > MostAreaBytes {
			return &UnshownError{at, fmt.Sprintf("the areas are over the limit of %d bytes", MostAreaBytes)}
		}
		if !isArea(area, names) {
			return &UnshownError{at, fmt.Sprintf("the names of the tools do not show the area %.60q", area)}
		}
	}
	return nil
}

// isArea reports whether a phrase is a part of a tool's name, with or without verbs before it, as in "add/star task".
// Each verb must be in one name with the noun, or else the words of all names would be a kit for any sentence.
func isArea(phrase string, names [][]string) bool {
	isNamed := func(part string) bool {
		return part != "" && slices.ContainsFunc(names, func(name []string) bool {
			return strings.Contains(effect.Spaced(name), " "+part+" ")
		})
	}
	verbs, thing, _ := strings.Cut(phrase, " ")
	noun := Stem(thing[strings.LastIndex(thing, " ")+1:])
	isUnfounded := func(verb string) bool {
		return !slices.ContainsFunc(names, func(name []string) bool {
			return slices.Contains(name, verb) && slices.ContainsFunc(name, func(word string) bool { return Stem(word) == noun })
		})
	}
	return isNamed(phrase) || isNamed(thing) && !slices.ContainsFunc(strings.Split(verbs, "/"), isUnfounded)
}
