package depth

import (
	"crypto/sha256"
	"maps"
	"slices"
	"strings"
)

type set map[string]bool

func setOf(words []string) set {
	all := set{}
	for _, word := range words {
		all[word] = true
	}
	return all
}

// A gist is the hash of the words that an answer does not repeat from the arguments. It is zero if there are none.
type gist [sha256.Size]byte

func gistOf(words []string, asked set) gist {
	if words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return asked[word] }); len(words) == 0 {
		return gist{}
	}
	return sha256.Sum256([]byte(strings.Join(words, " ")))
}

// answers are what a tool's answers have in common.
type answers struct {
	// vary is set once an answer has a word of its own that another lacks. A word from its arguments is not its own.
	vary bool
	// refusesUnknown is set once a call that named something which does not exist has failed.
	refusesUnknown bool
	// common has the words of every answer, and own those that any had of its own.
	common, own set
	// toUnknown has the answers to calls that named something which does not exist, and toOrdinary those to calls
	// with no awkward value.
	toUnknown, toOrdinary map[gist]bool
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
