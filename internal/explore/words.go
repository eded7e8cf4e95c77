package explore

import (
	"slices"
	"strings"
	"unicode"
)

// Words splits text, snake_case and camelCase into lower-case singular words.
func Words(text string) (found []string) {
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

// A vocabulary is a list of words in the form that [Words] gives.
type vocabulary []string

func (v vocabulary) has(word string) bool { return slices.Contains(v, word) }

func (v vocabulary) hasAny(words []string) bool { return slices.ContainsFunc(words, v.has) }

// without returns the words that are in none of the vocabularies.
func without(words []string, known ...vocabulary) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return slices.ContainsFunc(known, func(v vocabulary) bool { return v.has(word) })
	})
}

func shared(a, b []string) int { return len(a) - len(without(a, b)) }

// The verbs by which a tool's name or description gives away what it does.
var (
	readingVerbs = vocabulary(Words(`get list read search find describe show view query lookup look fetch retrieve
		inspect count info status stat detail summary log diff history recall browse peek`))
	addingVerbs = vocabulary(Words(`create add new append insert make register init initialize start begin post
		record remember link connect import export copy duplicate upload`))
	// A storing verb makes a thing, or overwrites the one of that name.
	storingVerbs  = vocabulary(Words("write save store put set upsert"))
	changingVerbs = vocabulary(Words(`update edit modify change replace patch mark complete finish approve reject assign
		toggle merge sort apply restore revert undo redo transform enable disable resolve reopen reorder execute run`))
	// After a removing verb, what the call named is no longer there under that name.
	removingVerbs = vocabulary(Words(`delete remove clear reset purge drop wipe truncate destroy erase forget prune
		discard cancel close archive unlink disconnect dismiss revoke flush clean cleanup trash kill rename move pop`))
	smallWords = vocabulary(Words("a an the to from by of for in on or and with all my"))
)

// A class is what kind of thing a parameter or a result's member holds, going by its name.
type class int

const (
	classOther class = iota
	classID
	className
	classPath
	// classQuery is text to look for, and classText is text for people to read.
	classQuery
	classText
)

func (c class) identifies() bool { return c == classID || c == className || c == classPath }

var (
	idWords    = vocabulary(Words("id identifier uuid guid uid key slug ref handle"))
	nameWords  = vocabulary(Words("name title label subject"))
	pathWords  = vocabulary(Words("path file filename filepath directory folder dir"))
	queryWords = vocabulary(Words("query search keyword term q"))
	textWords  = vocabulary(Words(`content text body message description observation comment summary reason detail
		thought replacement`))
	// A role word says which end of a relation a thing is, and not what it is.
	roleWords = vocabulary(Words("from to source src target parent child old existing other"))
	// A fresh word asks for something that does not exist yet.
	freshWords     = vocabulary(Words("new destination dest output"))
	folderWords    = vocabulary(Words("directory folder dir"))
	directoryWords = slices.Concat(folderWords, Words("repo repository root workspace project"))
)

// A label is the name of a parameter or of a result's member, taken apart.
type label struct {
	words []string
	class class
	// nouns say what is named: "order" for order_id. For a bare id they come from its surroundings.
	nouns   []string
	ownNoun bool
}

func newLabel(name string, surroundings []string) label {
	l := label{words: Words(name)}
	switch {
	case pathWords.hasAny(l.words) && !idWords.hasAny(l.words):
		l.class = classPath
	case queryWords.hasAny(l.words):
		l.class = classQuery
	case idWords.hasAny(l.words), len(l.words) > 0 && len(without(l.words, roleWords)) == 0:
		l.class = classID
	case nameWords.hasAny(l.words):
		l.class = className
	case textWords.hasAny(l.words), shared(Words("old new"), l.words) > 0 && shared(Words("string str"), l.words) > 0:
		l.class = classText
	}
	l.nouns = without(l.words, idWords, nameWords, pathWords, queryWords, textWords, roleWords, freshWords, smallWords)
	if l.ownNoun = len(l.nouns) > 0; !l.ownNoun {
		l.nouns = surroundings
	}
	return l
}
