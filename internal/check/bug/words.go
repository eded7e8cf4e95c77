package bug

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/lazy"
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
	updates: {"update", "edit", "modify", "change", "patch", "set"},
	moves:   {"move", "rename", "copy", "merge", "transfer"},
	deletes: {"delete", "remove", "erase", "forget", "drop"},
	gets:    {"get", "read", "show", "view", "fetch", "open", "describe", "recall"},
	lists:   {"list", "search", "find", "query"},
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

var hump = lazy.Regexp(`(\p{Ll})(\p{Lu})`)

// terms splits a name or a description into a vocabulary.
func terms(text string) vocabulary {
	words := effect.Words(strings.ToLower(hump().ReplaceAllString(text, "$1 $2")))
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

// meaning takes a tool's name apart into its first verb and the other words.
func meaning(name string) (does verb, nouns vocabulary) {
	for _, word := range terms(name) {
		isVerb := false
		for v, words := range verbs {
			if does == other && words.has(word) {
				does, isVerb = v, true
			}
		}
		if !isVerb && word != "all" && word != "by" && !idWords.has(word) {
			nouns = append(nouns, word)
		}
	}
	return does, nouns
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
