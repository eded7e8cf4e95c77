package redact

import "strings"

// The rules and searches enter their clues and phrases here, as they are made.
var (
	allClues   []string
	allPhrases phrasebook
)

// Steps estimates the work of [Text], in steps of about 10 ns. Ordinary text takes few, since a pattern runs
// only near its clue, but text that is made of clues takes thousands for each byte.
func Steps(text string) int {
	const perByte, perClueAndByte, perPhrase, perPhraseAndByte, optionsReach = 8, 25, 100, 30, 400
	steps := perByte * len(text)
	for rest := text; rest != ""; {
		piece := firstPiece(rest)
		for _, clue := range allClues {
			if strings.Contains(piece, clue) {
				steps += perClueAndByte * len(piece)
			}
		}
		rest = rest[len(piece):]
	}
	wordEnd := 0
	for at, p := range allPhrases.openings(text) {
		if wordEnd <= at {
			wordEnd = runEnd(text, at+1, "_-./:=")
		}
		read := min(wordEnd-at, reach)
		if strings.Contains(p.pattern, "{0,") { // it reads on through a command's options
			read += min(len(text)-at, optionsReach)
		}
		steps += perPhrase + perPhraseAndByte*read
	}
	return steps
}

// affordable returns as much of a text as a message searches for secrets, and the steps that this takes.
func affordable(text string) (start string, steps int) {
	const baseSteps, stepsPerByte = 100_000, 60
	for start = text[:min(len(text), longestSearched)]; ; start = start[:len(start)/2] {
		if steps = Steps(start); steps <= baseSteps+stepsPerByte*len(start) {
			return start, steps
		}
	}
}
