package depth

import (
	"crypto/sha256"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A value is recognised by its first words, so that quoting, escaping and cutting it short do not hide it.
const (
	phraseWords = 3
	// shortestPhrase, in bytes, keeps out values that any answer may hold by chance.
	shortestPhrase = 4
	// maxPhrases bounds the memory that one huge answer takes. The rest of it is not searched.
	maxPhrases = 100_000
)

type set map[string]bool

// A wording is the words of each value in a call's arguments or answer.
type wording [][]string

var timeOrUUID = lazy.Regexp(
	`(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(:\d\d(\.\d+)?)?|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// wordingOf reads the values of a document. It leaves out UUIDs and times of the day that the call was made on, which
// differ whatever was asked.
func wordingOf(v jsondoc.Value, today string) (w wording) {
	var read func(v jsondoc.Value)
	read = func(v jsondoc.Value) {
		for _, member := range v.Members() {
			read(member)
		}
		for _, item := range v.Items() {
			read(item)
		}
		if v.Kind() == jsondoc.String {
			w = append(w, wordsOf(v.Text(), today))
		} else if v.Exists() && v.Kind() != jsondoc.Object && v.Kind() != jsondoc.Array {
			w = append(w, wordsOf(string(v.Canonical()), today))
		}
	}
	read(v)
	return w
}

func wordsOf(text, today string) []string {
	if strings.Contains(text, "-") {
		text = timeOrUUID().ReplaceAllStringFunc(text, func(found string) string {
			if strings.HasPrefix(found, today) || !strings.Contains(found, ":") {
				return " "
			}
			return found
		})
	}
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func wordingOfAnswer(answer jsondoc.Value, today string) wording {
	text := contract.Text(answer)
	w := wordingOf(answer.Get("structuredContent"), today)
	for _, block := range answer.Get("content").Items() {
		if !block.Get("text").Exists() {
			w = append(w, []string{block.Hash().String()})
		}
	}
	if parsed, err := jsondoc.Parse([]byte(text)); err == nil {
		return append(w, wordingOf(parsed, today)...)
	}
	return append(w, wordsOf(text, today))
}

// openings yields the phrase that each value is recognised by.
func (w wording) openings() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, words := range w {
			phrase := strings.Join(words[:min(len(words), phraseWords)], " ")
			if len(phrase) >= shortestPhrase && !slices.Contains([]string{"true", "false", "null"}, phrase) && !yield(phrase) {
				return
			}
		}
	}
}

// phrases returns every run of up to longest words.
func (w wording) phrases(longest int) set {
	all := set{}
	for _, words := range w {
		for start := range words {
			for end := start + 1; end <= min(start+longest, len(words)) && len(all) < maxPhrases; end++ {
				all[strings.Join(words[start:end], " ")] = true
			}
		}
	}
	return all
}

// A gist is the hash of an answer's words, without those that it repeats from the arguments.
type gist [sha256.Size]byte

func (w wording) gist(asked set) gist {
	words := slices.DeleteFunc(slices.Concat(w...), func(word string) bool { return asked[word] })
	return sha256.Sum256([]byte(strings.Join(words, " ")))
}

// answers are what a tool's answers have in common.
type answers struct {
	// vary is set once an answer has a word of its own that another lacks. A word from its arguments is not its own.
	vary bool
	// common has the words of every answer, and own those that any had of its own.
	common, own set
	// toUnknown has the answers to calls that named something which does not exist.
	toUnknown map[gist]bool
}

func (a *answers) see(words, asked set) {
	if a.vary {
		return
	}
	if a.common == nil {
		a.common, a.own = words, set{}
	}
	for word := range words {
		if !asked[word] {
			a.own[word] = true
		}
	}
	maps.DeleteFunc(a.common, func(word string, _ bool) bool { return !words[word] })
	for word := range a.own {
		a.vary = a.vary || !a.common[word]
	}
}
