package explore

import (
	"slices"
	"strings"
)

// quotes reports whether the parameter of a change must repeat a piece of what is stored, as a patch's does.
func (p parameter) quotes(called *tool) bool {
	return called.effect == Changes && !p.isChoice() && vocabulary(Words("old find search")).hasAny(p.words) &&
		vocabulary(Words("text string str content")).hasAny(p.words)
}

// addQuotes offers pieces of the text that was sent with what the call names: one that is there once, and one that is
// there twice. The latter comes first if the call says whether all are meant.
func (l *shortlist) addQuotes() {
	twice := weightRecalled
	for place, choice := range l.choice {
		if choice > 0 && slices.Contains(Words(place), "all") {
			twice = weightRepeated + 1
		}
	}
	for _, named := range l.step.references() {
		for _, written := range named.origin.slots {
			if written.class != classText || written.invention == "" {
				continue
			}
			piece := value{text: l.retag(named.origin, written.invention), origin: named.origin, ours: named.ours}
			l.add(candidate{value: piece, weight: weightRepeated})
			if piece.text = repeatedIn(piece.text); piece.text != "" {
				l.add(candidate{value: piece, weight: twice})
			}
		}
	}
}

// repeatedIn returns the longest part of a word that a text has twice, or "".
func repeatedIn(text string) (longest string) {
	for word := range strings.FieldsSeq(text) {
		for start := range word {
			for end := start + len(longest) + 1; end <= len(word) && strings.Count(text, word[start:end]) > 1; end++ {
				longest = word[start:end]
			}
		}
	}
	return longest
}
