// Package choose decides what a guide says. Nothing trusts it: package outline checks each statement.
package choose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/limits"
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

// candidatesOf lists none that other calls contradict or that the tool list already says. Those that their edges do not
// show are dropped later. Of equal worth, the earlier wins.
func candidatesOf(e *outline.Evidence) []candidate {
	writes := watchedWrites(e)
	return slices.Concat(
		sideEffects(e, writes), ignoredWrites(writes), rewrites(e, writes), unfinishedParents(writes), removals(writes),
		knownBugs(e), refusals(e), unknownIDs(e), workflows(e), examples(e))
}

// A size is an amount of text.
type size struct{ bytes, lines int }

// pageSize is what SKILL.md stays under.
var pageSize = size{8000, 150}

func (z size) less(text string) size {
	return size{z.bytes - len(text), z.lines - strings.Count(text, "\n")}
}

func (z size) isLeft() bool { return z.bytes > 0 && z.lines > 0 }

// Fits reports whether a SKILL.md is short enough. Only long notes keep one from being so.
func Fits(page []byte) bool { return pageSize.less(string(page)).isLeft() }

// Outline returns the best statements that the evidence shows, and that fit beside the notes.
func Outline(e *outline.Evidence, notes outline.Notes) (outline.Outline, error) {
	chosen := outline.Outline{Version: outline.Version, Areas: areasOf(e.ToolNames())}
	bare, err := e.Print(chosen, notes)
	if err != nil {
		return chosen, err
	}
	// Long notes take room from the statements, but never more than half of it.
	const headingBytes, headingLines = 400, 14
	room := pageSize.less(bare["SKILL.md"])
	room = size{max(room.bytes, pageSize.bytes/2) - headingBytes, max(room.lines, pageSize.lines/2) - headingLines}

	candidates := candidatesOf(e)
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.worth, a.worth) })
	topics, said := map[string]bool{}, map[outline.Line]bool{}
	for _, c := range candidates {
		if topics[c.topic] || len(chosen.Statements) == outline.MostStatements || limits.Reached() {
			continue
		}
		line, err := e.Line(c.Statement)
		if err != nil || said[line] {
			continue
		}
		topics[c.topic], said[line] = c.topic != "", true
		if line.Section != outline.Reference {
			if !room.less(line.Item()).isLeft() {
				continue
			}
			room = room.less(line.Item())
		}
		chosen.Statements = append(chosen.Statements, c.Statement)
	}
	return chosen, limits.Err()
}
