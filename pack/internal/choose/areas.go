package choose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/outline"
)

var (
	actionWords = strings.Fields("get list read search find describe show view query extract count fetch create add " +
		"write save insert append update edit delete remove clear drop close move rename archive reset purge set " +
		"cancel copy apply mark approve open run format convert merge export import complete switch manage validate " +
		"sort send resolve summarize toggle trigger")
	linkWords = strings.Fields("to by with from for as of in on and all")
)

// An area is a thing that tools are named after, with what they do to it.
type area struct {
	words, verbs []string
	tools        int
}

// areasOf names what the tools work on, the thing with the most tools first. Verbs are given up before any thing is.
func areasOf(tools []string) []string {
	var names [][]string
	for _, tool := range tools {
		if words := outline.NameWords(tool); len(words) > 0 {
			names = append(names, words)
		}
	}
	hasPrefix := len(names) > 1 && !slices.ContainsFunc(names, func(words []string) bool {
		return len(words) < 2 || words[0] != names[0][0] || slices.Contains(actionWords, words[0])
	})
	var own []area
	for _, words := range names {
		if hasPrefix {
			words = words[1:]
		}
		own = append(own, areaOf(words))
	}
	// The shortest come first, so that "task status" joins "task".
	slices.SortStableFunc(own, func(a, b area) int { return cmp.Compare(len(a.words), len(b.words)) })
	var areas []*area
	byHead := map[string]*area{}
	for _, a := range own {
		phrase := outline.Stem(strings.Join(a.words, " "))
		joined := cmp.Or(byHead[phrase], byHead[outline.Stem(a.words[len(a.words)-1])])
		if joined == nil {
			joined = &area{words: a.words}
			areas, byHead[phrase] = append(areas, joined), joined
		} else if len(a.verbs) == 0 && len(a.words) > len(joined.words) {
			a.verbs = a.words[:1] // as in star_task
		}
		if joined.tools++; len(a.verbs) > 0 && !slices.Contains(joined.verbs, a.verbs[0]) {
			joined.verbs = append(joined.verbs, a.verbs...)
		}
	}
	slices.SortStableFunc(areas, func(a, b *area) int { return cmp.Compare(b.tools, a.tools) })
	const roomWithVerbs = 300
	if phrases := phrasesOf(areas, true, roomWithVerbs); len(phrases) == len(areas) {
		return phrases
	}
	return phrasesOf(areas, false, outline.MostAreaBytes)
}

// areaOf splits a tool's name into its verb and its object, which ends before a word such as "by".
func areaOf(words []string) (a area) {
	a.words = words
	if last := len(words) - 1; last > 0 && slices.Contains(actionWords, words[0]) {
		a.verbs, a.words = words[:1], words[1:]
	} else if last > 0 && slices.Contains(actionWords, words[last]) {
		a.verbs, a.words = words[last:], words[:last]
	}
	if end := slices.IndexFunc(a.words, func(word string) bool { return slices.Contains(linkWords, word) }); end > 0 {
		a.words = a.words[:end]
	}
	return a
}

func phrasesOf(areas []*area, withVerbs bool, room int) (phrases []string) {
	for _, a := range areas {
		phrase := strings.Join(a.words, " ")
		if withVerbs && len(a.verbs) > 0 {
			phrase = strings.Join(a.verbs, "/") + " " + phrase
		}
		if room -= len(phrase + ", "); room >= 0 {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}
