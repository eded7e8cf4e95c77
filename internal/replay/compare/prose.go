package compare

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/schemas"
)

// A prose is two texts that are compared word by word.
type prose struct {
	*Comparer
	spot           spot
	recorded, live []word
	// marks says how each recorded word varied in the second run, if it did.
	marks []schemas.VariationKind
}

func (c *Comparer) marks(at spot, words []word) []schemas.VariationKind {
	marks := make([]schemas.VariationKind, len(words))
	for _, v := range c.variations(at) {
		if len(v.Words) != 2 {
			continue
		}
		for n := max(0, v.Words[0]); n < min(len(marks), v.Words[1]); n++ {
			if marks[n] != schemas.VariesAsText && (marks[n] == "" || v.Kind != schemas.VariesAsID) {
				marks[n] = v.Kind
			}
		}
	}
	return marks
}

func (p prose) label(n int) string {
	if label := labelBefore(p.recorded, n); label != "" {
		return label
	}
	return p.spot.label
}

var ofSize = lazy.Regexp(`(?i)size|bytes`)

// isSize reports whether the nth recorded word is called a size, or stands under a compressed file's name.
func (p prose) isSize(n int) bool {
	return ofSize().MatchString(p.label(n)+join(p.recorded[n:min(n+2, len(p.recorded))])) ||
		zipName().MatchString(p.spot.label)
}

// excuse says why the ith recorded word may be the jth live one. By is empty if they are the same.
func (p prose) excuse(i, j int) (by, what string, ok bool) {
	was, now := p.recorded[i], p.live[j]
	if was.text == now.text {
		return "", "", true
	}
	label := p.label(i)
	switch {
	case p.ids.agree(was.text, now.text):
		return ByID, "an id", true
	case (!p.record.isGiven(was.text, p.at) || len(p.ids.byRecorded[was.text]) > 0) && p.isOfTime(i, j):
		return ByTime, "a time", true
	case isRounding(was.text, now.text):
		return ByRounding, "the last digits of a number", true
	case !was.isTime && p.seemsID(was.text, now.text, label) && p.mayBind(was.text, now.text):
		return ByID, "an id", true
	case p.record.namesZip && isZipSize(was.text, now.text) && p.isSize(i):
		return ByTime, "the size of a compressed file, which holds a time", true
	}
	return "", "", false
}

// isOfTime reports whether the passing of time accounts for the ith recorded word's being the jth live one.
func (p prose) isOfTime(i, j int) bool {
	was, now := p.recorded[i], p.live[j]
	switch {
	case was.isTime != now.isTime:
		return false
	case was.isTime:
		return p.clock.explainsTimes(was.text, now.text)
	case epoch().MatchString(was.text):
		// Seconds must not turn into milliseconds.
		wasWhole, _, _ := strings.Cut(was.text, ".")
		nowWhole, _, _ := strings.Cut(now.text, ".")
		return len(wasWhole) == len(nowWhole) && p.clock.explainsDates(was.text, now.text)
	}
	label, around := p.label(i), join(p.recorded[max(0, i-2):min(len(p.recorded), i+3)])
	following := join(p.recorded[i+1 : min(len(p.recorded), i+2)])
	isStamp := p.clock.isStamped(was.text, now.text) // which is carried as an id
	return !isStamp && p.clock.explainsParts(was.text, now.text, ofCalendar().MatchString(label) || inDate(around)) ||
		p.isPresentDay(i, j) || p.clock.explainsCount(was.text, now.text, label, following, around) ||
		p.clock.explainsDuration(was.text, now.text, label, following, p.marks[i] != "")
}

// matches reports whether the texts differ only where they may. If so, it keeps the ids and masks.
func (p prose) matches() bool {
	a := alignment{prose: p, deadEnds: map[[2]int]bool{}}
	aligned := a.from(0, 0)
	p.gaveUp = p.gaveUp || !aligned && len(a.deadEnds) > maxDeadEnds
	return aligned && p.spacedAlike(a.pairs) && p.accept(a.pairs)
}

func (p prose) onlyGainsFields() bool {
	a := alignment{prose: p, mayGain: true, deadEnds: map[[2]int]bool{}}
	return len(p.recorded) > 1 && len(p.live) > len(p.recorded) && a.from(0, 0) && p.accept(a.pairs)
}

// spacedAlike compares the white space, unless a value of another length may have moved the columns of a table.
func (p prose) spacedAlike(pairs []pairing) bool {
	for _, pair := range pairs {
		if pair.to-pair.from != pair.liveTo-pair.liveFrom ||
			len(join(p.recorded[pair.from:pair.to])) != len(join(p.live[pair.liveFrom:pair.liveTo])) {
			return true
		}
	}
	return slices.EqualFunc(p.recorded, p.live, func(was, now word) bool { return was.space == now.space })
}

// accept binds the ids among the pairs, and notes the masks. It does neither if an id is not used consistently.
func (p prose) accept(pairs []pairing) bool {
	found, bound := p.found, len(p.ids.all)
	for _, pair := range pairs {
		if !p.acceptPair(pair) {
			p.found = found
			p.ids.truncate(bound)
			return false
		}
	}
	return true
}

func (p prose) acceptPair(pair pairing) bool {
	was, now := join(p.recorded[pair.from:pair.to]), join(p.live[pair.liveFrom:pair.liveTo])
	label, by, what := p.label(pair.from), BySecondRun, "a value"
	excusedBy, excused, ok := p.excuse(pair.from, pair.liveFrom)
	isOneWord := pair.to-pair.from == 1 && pair.liveTo-pair.liveFrom == 1
	switch mark := p.marks[pair.from]; {
	case was == now:
		return true
	case ok && isOneWord:
		by, what = excusedBy, excused
	case mark == "":
		return false
	case mark == schemas.VariesAsID && !p.ids.agree(was, now) && !p.mayBind(was, now):
		return false
	case mark == schemas.VariesAsID:
		what = "an id"
	case mark == schemas.VariesAsText && pair.to-pair.from == len(p.recorded):
		what = WholeText
	case mark == schemas.VariesAsText:
		what = "a passage"
	}
	if !p.ids.agree(was, now) {
		p.bind(was, now, label, by == ByID || p.marks[pair.from] == schemas.VariesAsID)
	}
	if by == BySecondRun {
		p.trust(p.spot, p.marks[pair.from], what, pair.liveFrom, pair.liveTo)
	} else {
		p.mask(p.spot, by, what)
	}
	return true
}

// expected returns the recorded text with the live ids and times wherever the two still run alike, so that it first
// departs from the live text where that matters.
func (p prose) expected() *node {
	words := slices.Clone(p.recorded)
	for n := range min(len(words), len(p.live)) {
		if _, _, ok := p.excuse(n, n); !ok && p.marks[n] == "" {
			break
		}
		words[n].text = p.live[n].text
	}
	if len(words) == 0 {
		return &node{kind: jsondoc.String}
	}
	return &node{kind: jsondoc.String, text: words[0].space + join(words)}
}

// steady returns the words that neither vary nor are times, sorted, with the ids of this session.
func (p prose) steady() (recorded, live []string, varying int) {
	for n, w := range p.recorded {
		switch {
		case w.isTime:
		case p.marks[n] != "":
			varying++
		default:
			recorded = append(recorded, p.ids.inWord(w.text))
		}
	}
	for _, w := range p.live {
		if !w.isTime {
			live = append(live, w.text)
		}
	}
	slices.Sort(recorded)
	slices.Sort(live)
	return recorded, live, varying
}

// holdsAll reports whether one sorted list has every item of another.
func holdsAll(whole, part []string) bool {
	for _, item := range whole {
		if len(part) > 0 && part[0] == item {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// isReordered reports whether the texts have the same words in another order.
func (p prose) isReordered() bool {
	recorded, live, varying := p.steady()
	if len(p.recorded) != len(p.live) || len(live) != len(recorded)+varying || !holdsAll(live, recorded) {
		return false
	}
	for n, w := range p.recorded {
		if _, _, ok := p.excuse(n, n); !ok && p.marks[n] == "" && (!w.isTime || !p.live[n].isTime) {
			return true
		}
	}
	return false
}

// keepsNumbers reports whether one text has all the numbers of the other.
func (p prose) keepsNumbers() bool {
	recorded, live, _ := p.steady()
	isWord := func(text string) bool { return !number().MatchString(text) }
	recorded, live = slices.DeleteFunc(recorded, isWord), slices.DeleteFunc(live, isWord)
	return holdsAll(live, recorded) || holdsAll(recorded, live)
}

// lines returns the range of each line's words.
func lines(words []word) (ranges [][2]int) { return runs(words, 0, len(words), "\n") }

// runs cuts a range of words wherever the space between two holds one of the characters.
func runs(words []word, from, to int, spaces string) (ranges [][2]int) {
	for n := from; n < to; n++ {
		if n == from || strings.ContainsAny(words[n].space, spaces) {
			ranges = append(ranges, [2]int{n, n})
		}
		ranges[len(ranges)-1][1]++
	}
	return ranges
}

// findIDs binds the ids that later calls need, in texts that differ in more than ids. It takes one from the last
// live line that has the same words but for numbers and ids.
func (p prose) findIDs() {
	alike := func(was, now word) bool {
		return was.text == now.text || was.isTime && now.isTime ||
			(hasDigit(was.text) || looksMade(was.text)) && (hasDigit(now.text) || looksMade(now.text))
	}
	liveLines := lines(p.live)
	for _, line := range lines(p.recorded) {
		for i := line[0]; i < line[1]; i++ {
			was := p.recorded[i].text
			if limits.Reached() || !p.record.isWanted(was, p.at) {
				continue
			}
			for _, live := range slices.Backward(liveLines) {
				if !slices.EqualFunc(p.recorded[line[0]:line[1]], p.live[live[0]:live[1]], alike) {
					continue
				}
				j := live[0] + i - line[0]
				if by, _, _ := p.excuse(i, j); by == ByID && (!isSmallNumber(was) || p.label(i) != "") {
					p.acceptPair(pairing{i, i + 1, j, j + 1})
				}
				break
			}
		}
	}
}
