// Package outline checks the statements of a guide against recorded calls, and prints them.
//
// A [Statement] only points at edges. Its words come from those edges, in [Evidence.Line], so what they do not show
// cannot be printed. A published guide is checked by printing it again, so a released [Version] never changes its
// output. Which statements to make is up to the writer, which may.
package outline

import (
	"errors"
	"fmt"
)

// Version names this printer.
const Version = "guide-2"

// An Outline is all that a guide's writer chose.
type Outline struct {
	Version string `json:"version"`
	// Areas are phrases for the description, taken from the names of the tools.
	Areas []string `json:"areas"`
	// Statements are printed in this order within each section.
	Statements []Statement `json:"statements"`
}

// A Kind is a form of sentence. Its name is stored in guides.
type Kind string

// A Statement points at the edges of one skill that show something.
type Statement struct {
	Kind Kind `json:"kind"`
	// Skill is a content hash.
	Skill string `json:"skill"`
	Edges []int  `json:"edges"`
	// Name is the argument or field that it is about, for the kinds that have one.
	Name string `json:"name,omitempty"`
}

// A Section is where a line is printed.
type Section int

// The sections of SKILL.md in order, and then that of the references.
const (
	Dangers       Section = iota // ways to lose data, and known bugs
	Effects                      // what calls also do
	Prerequisites                // what must come first, and errors
	Workflows
	Reference // under its tool, in references/
)

// A Line is a statement in words.
type Line struct {
	Section Section
	// Tool is the name of the tool that it is about, as recorded. It is not printed before Text.
	Tool string
	// Text is one item of a Markdown list, without its bullet. It may have more lines, which the printer indents.
	// All recorded text in it is escaped.
	Text string
}

// A wording checks all that its sentence claims, and refuses a name that it does not use, which would be room for
// any text. The statement's skill is given, and it has at least one edge.
type wording func(e *Evidence, skill *Skill, s Statement) (Line, error)

// Line returns a statement's words. The error says why its edges do not show it.
func (e *Evidence) Line(s Statement) (Line, error) {
	word, skill := wordings[s.Kind], e.byHash[s.Skill]
	switch {
	case word == nil:
		return Line{}, fmt.Errorf("%s has no such kind of statement", Version)
	case skill == nil:
		return Line{}, errors.New("the evidence has no such skill, or it does not pass")
	case len(s.Edges) == 0:
		return Line{}, errors.New("it names no edge")
	}
	return word(e, skill, s)
}
