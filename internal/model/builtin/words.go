package builtin

import (
	"slices"
	"strings"
	"unicode"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/jsondoc"
)

// The English that the planner knows.
var (
	makingVerbs = []string{"create", "add", "write", "insert", "put", "save", "store", "make", "new", "register"}
	// A parameter with one of these words names a thing, holds its content, or locates it.
	namingWords  = []string{"name", "id", "key", "path", "file", "source", "from", "to", "query", "target", "title", "destination", "revision", "ref"}
	contentWords = []string{"content", "text", "body", "message", "value", "observation", "note", "description"}
	pathWords    = []string{"path", "file", "directory", "folder", "dir"}
	// A parameter with one of these words wants something that does not exist yet.
	freshWords = []string{"new", "destination", "dest"}
)

// words splits text, snake_case and camelCase into lower-case singular words.
func words(text string) (found []string) {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	for word := range strings.FieldsFuncSeq(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if stem, isPlural := strings.CutSuffix(word, "ies"); isPlural {
			word = stem + "y"
		} else if len(word) > 2 && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") {
			word = strings.TrimSuffix(word, "s")
		}
		found = append(found, word)
	}
	return found
}

func shares(a, b []string) bool {
	return slices.ContainsFunc(a, func(word string) bool { return slices.Contains(b, word) })
}

func isMaker(tool body.Tool) bool { return !tool.ReadOnly && shares(words(tool.Name), makingVerbs) }

// isLister reports whether a tool shows what exists without being told anything.
func isLister(tool body.Tool) bool {
	return tool.ReadOnly && slices.Contains(words(tool.Name), "list") && schemaOf(tool).Get("required").Len() == 0
}

// subject returns the last word of a tool's name, which is what it works on: "entity" for create_entities.
func subject(tool body.Tool) string {
	if all := words(tool.Name); len(all) > 0 && !slices.Contains(makingVerbs, all[len(all)-1]) {
		return all[len(all)-1]
	}
	return "item"
}

// needs reports whether a tool seems to work on what a maker makes.
func needs(tool, maker body.Tool) bool {
	schema, made := schemaOf(tool), subject(maker)
	if !isMaker(maker) || schema.Get("required").Len() == 0 || isMaker(tool) && made == subject(tool) {
		return false
	}
	// A prefix that both names have, such as the server's, tells nothing.
	own, other := words(tool.Name), words(maker.Name)
	if len(own) > 1 && own[0] == other[0] {
		own = own[1:]
	}
	return slices.Contains(own, made) || mentions(schema, made, isMaker(tool))
}

// mentions looks through the required parameters. A maker's own parts do not count, only what it names.
func mentions(schema jsondoc.Value, word string, onlyNames bool) bool {
	for _, name := range schema.Get("required").Texts() {
		property := schema.Get("properties", name)
		if (!onlyNames || shares(words(name), namingWords)) && slices.Contains(words(name+" "+property.Get("description").Text()), word) ||
			mentions(property, word, onlyNames) || mentions(property.Get("items"), word, onlyNames) {
			return true
		}
	}
	return false
}

func schemaOf(tool body.Tool) jsondoc.Value {
	schema, _ := jsondoc.Parse(tool.InputSchema) // without one, the tool takes no arguments
	return schema
}
