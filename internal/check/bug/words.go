package bug

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
)

// A verb is what a tool's name says that it does. Where it says nothing known, fewer kinds are judged.
type verb int

const (
	other verb = iota
	creates
	updates
	moves
	deletes
	gets
	lists
)

var verbs = map[verb]vocabulary{
	creates: {"create", "add", "new", "insert", "save", "store", "write", "put", "append", "register", "remember"},
	updates: {"update", "edit", "modify", "change", "patch", "set", "amend", "revise"},
	moves:   {"move", "rename", "copy", "merge", "transfer"},
	deletes: {"delete", "remove", "erase", "forget", "drop", "destroy"},
	gets:    {"get", "read", "show", "view", "fetch", "open", "describe", "recall", "lookup", "retrieve"},
	lists:   {"list", "search", "find", "query", "browse"},
}

// A vocabulary is words in lower case and in the singular.
type vocabulary []string

var (
	idWords   = vocabulary{"id", "uuid", "identifier"}
	nameWords = vocabulary{"name", "title", "key", "path", "slug", "filename"}
	logWords  = vocabulary{"log", "history", "activity", "audit", "revision", "trash", "changelog"}
	// refusing are the words of an answer that may be a refusal, though nothing flags it.
	refusing = vocabulary{
		"no", "not", "nothing", "cannot", "t", "unable", "already", "unchanged", "skipped", "ignored", "invalid", "unknown",
		"must", "failed", "error", "warning", "confirm", "queued", "scheduled", "would",
	}
)

func (v vocabulary) has(word string) bool { return slices.Contains(v, word) }

func (v vocabulary) meets(words []string) bool { return slices.ContainsFunc(words, v.has) }

func (v vocabulary) covers(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !v.has(word) })
}

// terms splits a name or a description into a vocabulary.
func terms(text string) vocabulary {
	words := effect.LowerWords(text)
	for n, word := range words {
		words[n] = singular(word)
	}
	return words
}

func singular(word string) string {
	for _, ending := range [][2]string{
		{"ies", "y"}, {"lves", "lf"}, {"sses", "ss"}, {"xes", "x"}, {"ches", "ch"}, {"ss", "ss"}, {"us", "us"}, {"s", ""},
	} {
		if stem, ok := strings.CutSuffix(word, ending[0]); ok && len(stem) > 1 {
			return stem + ending[1]
		}
	}
	return word
}

func verbOf(word string, reads bool) verb {
	for v, words := range verbs {
		if words.has(word) && reads == (v >= gets) {
			return v
		}
	}
	if !reads && word == "open" {
		return creates
	}
	return other
}

// describe takes a tool's name apart into its first verb and the other words. If it has no known verb, a reading tool
// goes by whether it needs an argument, and any other by how its description opens, as in "Delete a ticket".
func describe(listing contract.Tool, reads bool) *tool {
	t := &tool{listing: listing, description: terms(listing.Get("description").Text())}
	for _, word := range terms(listing.Name()) {
		if t.does == other && verbOf(word, reads) != other {
			t.does = verbOf(word, reads)
		} else if word != "all" && word != "by" && !idWords.has(word) {
			t.nouns = append(t.nouns, word)
		}
	}
	opening := slices.DeleteFunc(slices.Clone(t.description),
		vocabulary{"a", "an", "the", "one", "new", "existing", "given", "permanently"}.has)
	switch {
	case t.does != other:
	case reads && listing.Get("inputSchema", "required").Len() == 0:
		t.does = lists
	case !reads && len(t.nouns) == 2 && len(opening) > 1 && verbOf(opening[0], reads) != other &&
		(opening[1] == t.nouns[1] || opening[1] == "field") && !slices.Contains(opening, "from") &&
		!slices.Contains(opening, "s"):
		t.does, t.nouns = verbOf(opening[0], reads), t.nouns[1:]
	}
	return t
}

// fold drops what servers commonly tidy: case, the form of accents, spaces and their stand-ins.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("-_./", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text))
}

// letters keeps only the letters and digits of a text, in lower case.
func letters(text string) string { return strings.Join(effect.Words(fold(text)), "") }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func isInteger(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// inLog reports whether a record is part of an account of the past, which rightly grows and keeps what is gone.
func inLog(r *effect.Record) bool {
	for ; r != nil; r = r.Parent {
		if r.Place != "" && logWords.meets(terms(r.Place)) {
			return true
		}
	}
	return false
}
