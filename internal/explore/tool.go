package explore

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// An Effect is what a tool seems to do to the server's state. They are in the order in which tools are tried.
type Effect int

// The effects.
const (
	Makes Effect = iota
	Reads
	Unknown
	Changes
	Removes
)

// EffectOf goes by the tool's hint, then by the verbs in its name, then by the first word of its description.
func EffectOf(t body.Tool) Effect {
	if t.ReadOnly {
		return Reads
	}
	named, described := Words(t.Name), Words(t.Description)
	// An adding verb that ends a name is a noun if the tool says that it reads, as for short_link.
	last := len(named) - 1
	if last > 0 && addingVerbs.has(named[last]) && effectOfWords(named[:last]) == Unknown && len(described) > 0 &&
		vocabulary(Words("read get")).has(described[0]) && effectOfWords(described[:min(len(described), 3)]) == Reads {
		return Reads
	}
	if last > 0 && named[0] == "log" { // log_expense writes, and log_search reads
		named, described = named[1:], without(described[:min(len(described), 1)], named[:1])
	}
	for _, words := range [][]string{named, described[:min(len(described), 1)]} {
		if effect := effectOfWords(words); effect != Unknown {
			return effect
		}
	}
	return Unknown
}

// effectOfWords takes the first verb, since a later one is often a noun, as in get_post. A removing verb always counts.
func effectOfWords(words []string) Effect {
	if removingVerbs.hasAny(words) {
		return Removes
	}
	for n, word := range words {
		switch {
		case addingVerbs.has(word), storingVerbs.has(word):
			return Makes
		case changingVerbs.has(word):
			return Changes
		case readingVerbs.has(word) && !slices.Contains([]string{"and", "or"}, words[min(n+1, len(words)-1)]):
			return Reads
		}
	}
	return Unknown
}

// A tool is a [body.Tool] with what can be guessed from its name.
type tool struct {
	body.Tool
	schema jsondoc.Value
	effect Effect
	// words is the name without a prefix that all the server's tools have, and subject is what the tool works on.
	words, subject []string
	// risky marks a tool that could change or remove what is already there.
	risky bool
	// proseEnding is that of a kind of prose file which the tool mentions, such as ".md".
	proseEnding string
}

func newTools(listed []body.Tool) (tools []*tool) {
	prefix := commonPrefix(listed)
	keepsState := slices.ContainsFunc(listed, func(t body.Tool) bool {
		return EffectOf(t) != Reads && EffectOf(t) != Unknown
	})
	for _, each := range listed {
		t := &tool{Tool: each, effect: EffectOf(each), words: Words(strings.TrimPrefix(each.Name, prefix))}
		t.schema, _ = jsondoc.Parse(each.InputSchema) // without one, the tool takes no arguments
		t.subject, t.proseEnding = subjectOf(t.words), proseEndingIn(t.Description+" "+string(t.InputSchema))
		switch t.effect {
		case Makes:
			t.risky = storingVerbs.hasAny(t.words) || len(t.words) > 0 && t.words[0] == "import"
		case Unknown:
			t.risky = keepsState || removingVerbs.hasAny(Words(t.Description))
		case Changes, Removes:
			t.risky = true
		}
		tools = append(tools, t)
	}
	for _, t := range tools {
		// An MCP server can vouch that a tool only adds, unless its name says that it changes what other tools keep.
		isKept := slices.Contains(t.words, "all") || slices.ContainsFunc(tools, func(other *tool) bool {
			return other.effect <= Reads && shared(other.subject, t.words) > 0
		})
		isVouchedFor := !t.Destructive && strings.HasPrefix(t.Capability, "mcp.")
		t.risky = t.risky && (!isVouchedFor || t.effect == Removes || t.effect == Changes && isKept)
	}
	return tools
}

// commonPrefix returns the first word of the tools' names, such as "git_", if they all have it and it is no verb.
func commonPrefix(tools []body.Tool) string {
	if len(tools) < 2 {
		return ""
	}
	prefix := tools[0].Name[:strings.IndexAny(tools[0].Name, "_-.")+1]
	differs := func(t body.Tool) bool { return !strings.HasPrefix(t.Name, prefix) }
	if effectOfWords(Words(prefix)) != Unknown || slices.ContainsFunc(tools, differs) {
		return ""
	}
	return prefix
}

// subjectOf gives "task" for add_tasks_to_request, and "link" for create_link.
func subjectOf(words []string) []string {
	if verb := slices.IndexFunc(words, func(word string) bool {
		return effectOfWords([]string{word}) != Unknown
	}); verb >= 0 {
		words = slices.Delete(slices.Clone(words), verb, verb+1)
	}
	for len(words) > 0 && smallWords.has(words[0]) {
		words = words[1:]
	}
	if end := slices.IndexFunc(words, smallWords.has); end >= 0 {
		words = words[:end]
	}
	return words
}

// relatedness scores how likely two tools are to work on the same things.
func relatedness(a, b *tool) int {
	score := 3*shared(a.subject, b.subject) + shared(a.words, b.words)
	if strings.Contains(a.Description, b.Name) || strings.Contains(b.Description, a.Name) {
		score++
	}
	return score
}
