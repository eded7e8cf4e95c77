// Package choose decides what a guide says. Nothing trusts it: package outline checks each statement.
package choose

import (
	"cmp"
	"slices"

	"github.com/supervisor/supervisor/internal/check/outline"
)

// A candidate is a statement that may be worth making.
type candidate struct {
	outline.Statement
	// worth ranks it among all others, from 100 for a way to lose data, through 50 for a side effect, down to 1.
	worth int
	// topic is shared by candidates that say much the same, of which only the best is kept. It may be empty.
	topic string
}

// The room for statements in SKILL.md.
const mostBytes, mostLines = 6000, 110

// Outline returns the best statements that the evidence shows, and that fit.
func Outline(e *outline.Evidence) outline.Outline {
	var candidates []candidate
	for _, find := range finders {
		candidates = append(candidates, find(e)...)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.worth, a.worth) })
	chosen := outline.Outline{Version: outline.Version}
	topics, texts, size := map[string]bool{}, map[string]bool{}, 0
	for _, c := range candidates {
		if topics[c.topic] {
			continue
		}
		line, err := e.Line(c.Statement)
		if err != nil || texts[line.Text] {
			continue
		}
		topics[c.topic], texts[line.Text] = c.topic != "", true
		if line.Section != outline.Reference {
			if size+len(line.Item()) > mostBytes {
				continue
			}
			size += len(line.Item())
		}
		chosen.Statements = append(chosen.Statements, c.Statement)
	}
	return chosen
}
