package effect

import (
	"slices"
	"strings"
	"unicode"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// Words splits a text into runs of letters and digits. In scripts that use no spaces, each character is a word.
func Words(text string) (words []string) {
	start := 0
	for at, r := range text + " " {
		standsAlone := r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		if !standsAlone && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			if start < 0 {
				start = at
			}
			continue
		}
		if start >= 0 && start < at {
			words = append(words, text[start:at])
		}
		if start = -1; standsAlone {
			words = append(words, string(r))
		}
	}
	return words
}

var hump = lazy.Regexp(`(\p{Ll})(\p{Lu})`)

// LowerWords is like [Words], in lower case, and also splits a name such as getOrder.
func LowerWords(text string) []string {
	return Words(strings.ToLower(hump().ReplaceAllString(text, "$1 $2")))
}

// Spaced puts spaces around each word, so that one such text is within another only as whole words.
func Spaced(words []string) string { return " " + strings.Join(words, " ") + " " }

// Values lists the strings and numbers of a document, such as a call's arguments.
func Values(v jsondoc.Value) (values []string) {
	var read func(v jsondoc.Value)
	read = func(v jsondoc.Value) {
		for _, member := range v.Members() {
			read(member)
		}
		for _, item := range v.Items() {
			read(item)
		}
		if v.Kind() == jsondoc.String {
			values = append(values, v.Text())
		} else if v.Kind() == jsondoc.Number {
			values = append(values, string(v.Raw()))
		}
	}
	read(v)
	return values
}

// Holding returns the records that say a value's words in a row, however they are quoted, or that have it as a key.
// To learn whether it came back unaltered, look at their fields.
func (r *Record) Holding(value string) (found []*Record) {
	phrase := Spaced(Words(value))
	if phrase == "  " {
		return nil
	}
	for each := range r.All() {
		if strings.Contains(each.words, phrase) || each.Place == value && !each.Listed {
			found = append(found, each)
		}
	}
	return found
}

// Named returns the record that a call's arguments name: the one with the most values that are the whole of a field,
// or its key, there and in no other record. It is nil if there is none, or a tie.
func (r *Record) Named(arguments jsondoc.Value) (named *Record) {
	held := holders(slices.Collect(r.All()), func(each *Record) (clues []clue) {
		values := map[string]bool{each.Place: !each.Listed}
		for _, f := range each.Fields {
			values[f.Value] = true
		}
		for value, isHeld := range values {
			if isHeld && value != "" {
				clues = append(clues, clue{value: value})
			}
		}
		return clues
	})
	votes, most := map[*Record]int{}, 0
	for _, value := range Values(arguments) {
		if holder := held[clue{value: value}]; holder != nil {
			if votes[holder]++; votes[holder] > most {
				named, most = holder, votes[holder]
			} else if votes[holder] == most {
				named = nil
			}
		}
	}
	return named
}

// Words lists the words of a state's values and labels, without the times.
func (r *Record) Words() (words []string) {
	for each := range r.All() {
		for _, f := range each.Fields {
			if !strings.HasPrefix(f.Name, "#") {
				words = append(words, Words(f.Name)...)
			}
			words = append(words, Words(timeless(f.Value))...)
		}
	}
	return words
}

// Alike reports whether two calls got the same answer, but for times and the words of their arguments.
func Alike(a, b *Call) bool {
	asked := map[string]bool{}
	for _, word := range Words(strings.Join(append(Values(a.Arguments), Values(b.Arguments)...), " ")) {
		asked[word] = true
	}
	own := func(c *Call) []string {
		return slices.DeleteFunc(c.State.Words(), func(word string) bool { return asked[word] })
	}
	return a.Failed == b.Failed && slices.Equal(own(a), own(b))
}
