package contract

import (
	"slices"
	"unicode"

	"github.com/dlclark/regexp2/v2/syntax"
)

// A backtracker matches a pattern with lookaround or back-references, as ECMAScript does. It runs the tree that
// regexp2 parses, because that library's own engine can be stopped only by a timer.
type backtracker struct {
	text     []rune
	captures map[int]capture
	// undo has the earlier values of the captures that have been set.
	undo  []capture
	spend func(steps int)
}

// A capture is the text of a group. It is empty while the group is unset, which ECMAScript matches alike.
type capture struct{ group, from, to int }

// A goal is what remains to be matched: a node, and then the goals after it.
type goal struct {
	node *syntax.RegexNode
	// done counts the node's children or turns so far, and since is where the last one began.
	done, since int
	then        *goal
}

// A choice is where to go on if the present way fails: with a goal, at each place from at to last.
type choice struct {
	goal           *goal
	at, last, undo int
}

// stepsPerChoice covers the memory that a choice keeps.
const stepsPerChoice = 32

func matchByBacktracking(pattern *syntax.RegexNode, text string, spend func(int)) bool {
	spend(len(text))
	b := backtracker{text: []rune(text), captures: map[int]capture{}, spend: spend}
	for at := range len(b.text) + 1 {
		if _, matched := b.match(pattern, at); matched {
			return true
		}
	}
	return false
}

// match returns where the first way to match a node ends. If there is none, it leaves the captures as they were.
func (b *backtracker) match(node *syntax.RegexNode, at int) (end int, matched bool) {
	choices := []choice{{&goal{node: node}, at, at, len(b.undo)}}
	for undo := len(b.undo); ; {
		if len(choices) == 0 {
			b.restore(undo)
			return 0, false
		}
		c := &choices[len(choices)-1]
		g, at := c.goal, c.at
		if b.restore(c.undo); c.at == c.last {
			choices = choices[:len(choices)-1]
		} else if c.at < c.last {
			c.at++
		} else {
			c.at--
		}
		for matched = true; matched; {
			if b.spend(1); g == nil {
				return at, true
			}
			g, at, matched = b.step(g, at, &choices)
		}
	}
}

// step matches the start of a goal. It returns what remains, and adds the ways that it did not take to choices.
func (b *backtracker) step(g *goal, at int, choices *[]choice) (rest *goal, end int, ok bool) {
	node := g.node
	offer := func(other *goal, from, last int) {
		b.spend(stepsPerChoice)
		*choices = append(*choices, choice{other, from, last, len(b.undo)})
	}
	enter := func(child int) *goal {
		return &goal{node: node.Children[child], then: &goal{node, g.done + 1, at, g.then}}
	}
	switch node.T {
	case syntax.NtConcatenate, syntax.NtGroup, syntax.NtCapture:
		if g.done < len(node.Children) {
			return enter(g.done), at, true
		} else if node.T == syntax.NtCapture && b.supports(node.N == -1) {
			b.set(capture{node.M, min(g.since, at), max(g.since, at)})
		}
		return g.then, at, true
	case syntax.NtResetCapture:
		b.set(capture{group: node.M})
		return g.then, at, true
	case syntax.NtAlternate:
		if g.done+1 < len(node.Children) {
			offer(&goal{node: node, done: g.done + 1, then: g.then}, at, at)
		}
		return &goal{node: node.Children[g.done], then: g.then}, at, true
	case syntax.NtLoop, syntax.NtLazyloop:
		switch {
		case g.done > node.M && at == g.since: // a turn that is not required must match something
			return nil, at, false
		case g.done < node.M:
			return enter(0), at, true
		case g.done == node.N:
			return g.then, at, true
		case node.T == syntax.NtLoop:
			offer(g.then, at, at)
			return enter(0), at, true
		}
		offer(enter(0), at, at)
		return g.then, at, true
	case syntax.NtAtomic, syntax.NtPosLook, syntax.NtNegLook:
		if end, ok = b.match(node.Children[0], at); node.T != syntax.NtAtomic {
			end = at
		}
		return g.then, end, ok != (node.T == syntax.NtNegLook)
	case syntax.NtOneloop, syntax.NtNotoneloop, syntax.NtSetloop:
		most := b.run(node, at, node.N)
		if most > node.M {
			offer(g.then, advance(node, at, most-1), advance(node, at, node.M))
		}
		return g.then, advance(node, at, most), most >= node.M
	case syntax.NtOnelazy, syntax.NtNotonelazy, syntax.NtSetlazy:
		needed := min(max(node.M-g.done, 1), node.M+g.done) // at first the minimum, and then one more each time
		if b.run(node, at, needed) < needed {
			return nil, at, false
		}
		if at = advance(node, at, needed); g.since+needed < node.N {
			offer(&goal{node, node.M + 1, g.since + needed, g.then}, at, at)
		}
		return g.then, at, true
	}
	length, ok := b.leaf(node, at)
	return g.then, advance(node, at, length), ok
}

// leaf returns the length of what a node matches that has no child, and only one way to match.
func (b *backtracker) leaf(node *syntax.RegexNode, at int) (length int, ok bool) {
	is := func(at int, test func(rune) bool) bool { return 0 <= at && at < len(b.text) && test(b.text[at]) }
	isWord := func(c rune) bool { return syntax.IsECMAWordCharWithOptions(node.Options, c) }
	switch node.T {
	case syntax.NtOne, syntax.NtNotone, syntax.NtSet:
		return 1, b.run(node, at, 1) == 1
	case syntax.NtOneloopatomic, syntax.NtNotoneloopatomic, syntax.NtSetloopatomic:
		length = b.run(node, at, node.N)
		return length, length >= node.M
	case syntax.NtMulti:
		return len(node.Str), b.spells(node, at, node.Str)
	case syntax.NtRef:
		group := b.captures[node.M]
		return group.to - group.from, b.spells(node, at, b.text[group.from:group.to])
	case syntax.NtBeginning, syntax.NtStart:
		return 0, at == 0
	case syntax.NtEnd, syntax.NtEndZ:
		return 0, at == len(b.text)
	case syntax.NtBol:
		return 0, at == 0 || is(at-1, syntax.IsECMALineTerminator)
	case syntax.NtEol:
		return 0, at == len(b.text) || is(at, syntax.IsECMALineTerminator)
	case syntax.NtECMABoundary, syntax.NtNonECMABoundary:
		atBoundary := is(at-1, isWord) != is(at, isWord)
		return 0, atBoundary == (node.T == syntax.NtECMABoundary)
	case syntax.NtNothing:
		return 0, false
	}
	return 0, b.supports(node.T == syntax.NtEmpty || node.T == syntax.NtUpdateBumpalong)
}

// supports gives up on what regexp2 takes from .NET, and ECMAScript lacks.
func (b *backtracker) supports(isKnown bool) bool {
	if !isKnown {
		panic(exhaustion("a recorded pattern uses a construct that ECMAScript lacks"))
	}
	return true
}

// advance moves past characters: backwards, inside a lookbehind.
func advance(node *syntax.RegexNode, at, by int) int {
	if node.Options&syntax.RightToLeft != 0 {
		return at - by
	}
	return at + by
}

// run counts the characters in a row that a node accepts, up to most.
func (b *backtracker) run(node *syntax.RegexNode, at, most int) (count int) {
	for ; count < most; count++ {
		next := min(advance(node, at, count), advance(node, at, count+1))
		if next < 0 || next >= len(b.text) || node.Set != nil && !node.Set.Contains(b.text[next]) ||
			node.Set == nil && (b.text[next] == node.Ch) == node.IsNotoneFamily() {
			break
		}
	}
	b.spend(count / 2)
	return count
}

func (b *backtracker) spells(node *syntax.RegexNode, at int, want []rune) bool {
	b.spend(len(want) / 4)
	from := min(at, advance(node, at, len(want)))
	return from >= 0 && from+len(want) <= len(b.text) &&
		slices.EqualFunc(b.text[from:from+len(want)], want, func(got, want rune) bool {
			return got == want || node.Options&syntax.IgnoreCase != 0 && unicode.ToUpper(got) == unicode.ToUpper(want)
		})
}

func (b *backtracker) set(c capture) {
	b.spend(stepsPerChoice / 2)
	earlier := b.captures[c.group]
	earlier.group = c.group
	b.undo, b.captures[c.group] = append(b.undo, earlier), c
}

func (b *backtracker) restore(length int) {
	for _, earlier := range slices.Backward(b.undo[length:]) {
		b.captures[earlier.group] = earlier
	}
	b.undo = b.undo[:length]
}
