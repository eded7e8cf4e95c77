package explore

import (
	"path"
	"slices"
	"strings"
)

// strongMatch is the least at which a sighting is likelier than any guess.
const strongMatch = 4

// addRecalled offers the values of earlier calls and results.
func (l *shortlist) addRecalled(isFresh bool) {
	effect := l.step.tool.effect
	// What a tool writes for people to read should be new, unless it is the text to be replaced.
	writesText := (effect == Makes || effect == Changes) && l.class == classText && !slices.Contains(l.words, "old")
	writesText = writesText || effect == Makes && l.class == classOther && shared(l.words, l.step.tool.subject) > 0
	for _, s := range l.pool {
		if effect == Reads && s.ours && s.source == nil && s.class == classPath && l.class != classQuery {
			bare := s.value // a file may go by its name alone
			bare.text = strings.TrimSuffix(path.Base(s.text), path.Ext(s.text))
			l.add(candidate{value: bare, weight: weightGuess})
		}
		score := l.matchScore(s)
		if score == 0 {
			continue
		}
		c := candidate{value: s.value, weight: weightRemote + score}
		switch isConstant := s.origin == nil; {
		case isFresh || writesText:
			c.weight = weightGuess - 1
		case score < strongMatch && !l.refers || score < strongMatch && s.source != nil && s.by.tool.effect != Reads:
			c.weight = weightGuess - 1
		case score < strongMatch:
		case l.class != s.class && shared(l.nouns, s.nouns) == 0 && strings.Contains(l.description, "e.g."):
		case isConstant && (effect == Makes || shared(s.by.tool.subject, l.step.tool.subject) == 0) && !l.class.identifies():
			c.weight = weightMentioned + score
		case s.ours && s.source != nil && s.class == classID && shared(s.kindOf, l.nouns) > 0:
			c.weight = weightJustMade + score
		default:
			c.weight = weightRecalled + score
		}
		if slices.Contains(l.favoured, s.text) && score >= strongMatch && !isFresh {
			c.weight += 50
		}
		l.add(c)
	}
}

// matchScore says how likely a sighting is what the parameter refers to. It is 0 if it cannot be.
func (l *shortlist) matchScore(s sighting) (score int) {
	sameName := slices.Equal(l.words, s.words)
	sameNoun := shared(l.nouns, s.nouns) > 0 || s.ours && shared(l.nouns, s.kindOf) > 0
	switch {
	case l.isNumber() && !l.refers && (!sameName || !s.isArgument):
		return 0
	case l.class == classQuery && (s.class == className || s.ours && s.class != classPath && s.source == nil):
		if score = strongMatch; len(s.words) == 0 { // text from a table that was written
			score++
		}
	case sameName && (l.class != classOther || s.isArgument || l.ownNoun):
		if s.source != nil && !s.ours && l.class == classOther && len(wellKnown(l.words)) > 0 {
			return 1 // a date in a result is seldom the date to ask for
		}
		score = strongMatch
	case l.class.identifies() && l.class == s.class:
		score = 3
	case l.class == classText && s.class == classText && s.ours:
		score = 3
	case l.class == classID && s.class == className, l.class == className && s.class == classID:
		score = 2
	case l.class == classOther && sameNoun && s.class.identifies() && len(wellKnown(l.words)) == 0,
		l.class.identifies() && s.class == classOther && s.ownNoun && sameNoun:
		score = 2
	case l.class == classID && !idWords.hasAny(l.words) && s.class == classPath && pathWords.hasAny(l.step.tool.words):
		score = 2
	default:
		return 0
	}
	switch {
	case l.wantsFile() && s.ours && s.origin != nil && s.origin.tool.makesDirectory():
		return 1
	case !s.ours && !sameName && s.by.tool.effect != Reads && !idWords.hasAny(l.words):
		return 1
	case sameNoun:
		score += 3
	case l.ownNoun && !sameName && len(s.nouns) > 0 && l.class != classQuery:
		return 1
	}
	if s.ours {
		score += 2
	}
	// A value that an earlier call took together with one that this call already has belongs with it.
	if !roleWords.hasAny(l.words) && slices.ContainsFunc(l.step.slots, func(chosen *slot) bool {
		return chosen.origin != nil && chosen.origin == s.origin
	}) {
		score++
	}
	return score
}

// wantsFile reports whether a path is said to be that of a file, and of nothing else.
func (p parameter) wantsFile() bool {
	said := slices.Concat(p.words, Words(p.description))
	return p.class == classPath && slices.Contains(said, "file") && !folderWords.hasAny(said)
}

func (t *tool) makesDirectory() bool { return t.effect == Makes && folderWords.hasAny(t.subject) }
