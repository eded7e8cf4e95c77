package cost

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// Matches is [regexp.Regexp.MatchString], charged for. The result is false once the allowance is exhausted.
//
// Matching takes time for each byte and each part of the pattern that is alive at it. That is a few parts in an
// ordinary pattern and thousands in a hostile one of the same size, so this runs the pattern itself, and counts.
func (a *Allowance) Matches(pattern *regexp.Regexp, text string) bool {
	if a == nil {
		return pattern.MatchString(text)
	}
	return a.match(pattern.String(), text, 1)
}

// SpendOnMatch charges for a match that a library is about to make, by making it first.
func (a *Allowance) SpendOnMatch(pattern, text string) { a.match(pattern, text, 2) }

// SpendOnAllMatches charges for what finding every match of a pattern takes, beyond two passes over the text.
// Each search may read far past its match, so this makes them first, and counts.
func (a *Allowance) SpendOnAllMatches(pattern, text string) {
	const perMatch, perGroup, groupsCopiedPerStep = 150, 16, 32
	if a == nil {
		return
	}
	type compiled string
	s := Once(a, compiled(pattern), func() (s searcher) {
		if s.size, _ = a.Pattern(pattern); s.size > 0 && !a.Exhausted() {
			s.first, _ = regexp.Compile(pattern)
			if s.later, _ = regexp.Compile(`(?s:.)(?:` + pattern + `)`); s.later == nil {
				s.later, _ = regexp.Compile(`(?s:.)(?:` + pattern + `\E)`) // it ends inside \Q
			}
		}
		return s
	})
	if s.first == nil {
		return
	} else if s.later == nil { // it is nested as deeply as a pattern can be
		a.Spend(s.size * len(text) * len(text))
		return
	}
	groups := s.first.NumSubexp()
	copying := s.size * (groups / groupsCopiedPerStep)
	for at, goOn := 0, a.Spend(copying*len(text)); goOn && at <= len(text); {
		end, read := s.next(text, at)
		if end < 0 {
			return
		}
		goOn = a.Spend(perMatch + perGroup*groups + (2*s.size+copying)*(read-end))
		_, width := utf8.DecodeRuneInString(text[at:])
		at = max(end, at+max(width, 1))
	}
}

// A searcher finds one match after another. A later search starts a character early, which ^ and \b look at.
type searcher struct {
	first, later *regexp.Regexp
	size         int
}

// next returns where the first match from an offset on ends, or -1, and how far the search has read.
func (s searcher) next(text string, at int) (end, read int) {
	pattern := s.first
	if _, width := utf8.DecodeLastRuneInString(text[:at]); width > 0 {
		pattern, at = s.later, at-width
	}
	rest := strings.NewReader(text[at:])
	match := pattern.FindReaderIndex(rest)
	if match == nil {
		return -1, len(text)
	}
	return at + match[1], len(text) - rest.Len()
}

func (a *Allowance) match(pattern, text string, times int) bool {
	type compiled string
	program := Once(a, compiled(pattern), func() *syntax.Prog {
		if size, ok := a.Pattern(pattern); !ok || size == 0 {
			return nil
		}
		tree, _ := syntax.Parse(pattern, syntax.Perl) // it has a size, so it parses
		program, _ := syntax.Compile(tree.Simplify())
		return program
	})
	const perMatch = 60
	if program == nil || !a.Spend(perMatch+len(pattern)/16+len(program.Inst)/4) {
		return false
	}
	m := matcher{program: program, times: times, seenAt: make([]int, len(program.Inst))}
	matched := m.run(text, a)
	return a.Spend(m.steps*times) && matched
}

// A matcher follows every way through a program at once.
type matcher struct {
	program *syntax.Prog
	// seenAt has, for each instruction, the last turn in which it was reached.
	seenAt  []int
	turn    int
	pending []uint32
	// steps have not been charged yet, and will be so many times.
	steps, times int
}

func (m *matcher) run(text string, a *Allowance) bool {
	const batch = 1 << 16
	start := uint32(m.program.Start)
	anywhere, matchesEmpty := m.follow(nil, []uint32{start}, ^syntax.EmptyBeginText)
	isAnchored := len(anywhere) == 0 && !matchesEmpty
	var alive, waiting []uint32
	for before := rune(-1); ; {
		next, width := rune(-1), 0
		if text != "" {
			next, width = utf8.DecodeRuneInString(text)
		}
		var matched bool
		if waiting, matched = m.follow(waiting[:0], append(alive, start), syntax.EmptyOpContext(before, next)); matched {
			return true
		}
		alive = alive[:0]
		for _, at := range waiting {
			if inst := &m.program.Inst[at]; accepts(inst, next) {
				alive = append(alive, inst.Out)
			}
		}
		if m.steps += 2 + len(waiting); m.steps > batch {
			if !a.Spend(m.steps * m.times) {
				return false
			}
			m.steps = 0
		}
		if text == "" || isAnchored && len(alive) == 0 {
			return false
		}
		before, text = next, text[width:]
	}
}

// follow appends the instructions that wait for a character, as far as they are reached without one.
func (m *matcher) follow(waiting, from []uint32, context syntax.EmptyOp) (_ []uint32, matched bool) {
	m.turn++
	for m.pending = append(m.pending[:0], from...); len(m.pending) > 0; m.steps++ {
		at := m.pending[len(m.pending)-1]
		if m.pending = m.pending[:len(m.pending)-1]; m.seenAt[at] == m.turn {
			continue
		}
		m.seenAt[at] = m.turn
		switch inst := &m.program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			return waiting, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			m.pending = append(m.pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			m.pending = append(m.pending, inst.Out)
		case syntax.InstEmptyWidth:
			if inst.Arg&^uint32(context) == 0 {
				m.pending = append(m.pending, inst.Out)
			}
		default:
			waiting = append(waiting, at)
		}
	}
	return waiting, false
}

func accepts(inst *syntax.Inst, c rune) bool {
	switch inst.Op {
	case syntax.InstRuneAny:
		return true
	case syntax.InstRuneAnyNotNL:
		return c != '\n'
	case syntax.InstRune1:
		return slices.Contains(inst.Rune, c)
	}
	return inst.MatchRune(c)
}
