package explore

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// These end some invented texts. They are what people write, and what careless encoding, quoting or replacing spoils.
const (
	nameSpice = " " + sharedWord + " 茶"
	textSpice = ": crème brûlée, 抹茶.\nIt's \"half price\", $& more"
	// A search should find several records by sharedWord, those with a text by bodyWord, and none by missingText.
	sharedWord, bodyWord, missingText = "café", "price", "zeppelin"
)

// isChoice reports whether the parameter has so few values that each is to be sent.
func (p parameter) isChoice() bool {
	return p.shape.get("enum").Exists() || p.shape.typeName() == "boolean"
}

// confirms reports whether the parameter asks to be told again what another one says.
func (p parameter) confirms() bool {
	return !p.isChoice() && strings.Contains(strings.ToLower(p.name), "confirm")
}

// enoughValues is how many values of a parameter show what it does.
func enoughValues(called *tool, s *slot) int {
	switch {
	case called.effect == Reads && s.class == classQuery:
		return 8
	case called.effect == Reads && s.refers:
		return 5
	case called.effect == Reads && !s.isNumber():
		return 4
	case s.class == classOther && !s.refers && !s.isNumber(): // its description may list the choices
		return min(max(len(offeredIn(s.description)), 1), 5)
	case s.class == classPath && s.invention != "": // in a directory, and at the top
		return 2
	case called.effect == Reads, s.refers && shared(s.nouns, called.subject) == 0: // of two, one is not the present one
		return 2
	}
	return 1
}

// spiced returns invented prose with text that is not plain ASCII, or a quantity with a fraction, if the parameter
// takes that.
func (p *slot) spiced(c candidate) candidate {
	if p.shape.typeName() == "number" && !p.refers && !p.isChoice() && !c.isSeed {
		whole, _ := strconv.ParseFloat(c.text, 64)
		c.json = p.shape.nearest(math.Floor(whole) + 0.25)
		c.text = string(c.json)
		return c
	}
	text := c.text + nameSpice
	switch p.class {
	case classText:
		text = c.text + textSpice
	case classOther: // such as what a patch puts in
		text += " $&"
	}
	if c.text == c.invention && strings.Contains(c.text, " ") && p.shape.accepts(text) {
		c.text, c.json = text, jsondoc.Quote(text)
	}
	return c
}

// isReserved reports whether a candidate is an address that leads nowhere.
func isReserved(c candidate) bool {
	return strings.Contains(c.text, "example.invalid") || strings.HasPrefix(c.text, "192.0.2.")
}

// plausible returns the candidates that are no wild guesses, or else the likeliest. It is never empty.
func plausible(s *slot, candidates []candidate) []candidate {
	if s.shape.get("enum").Exists() { // there may be more than a shortlist holds
		l := &shortlist{slot: s}
		for _, choice := range s.shape.get("enum").Items() {
			l.addJSON(weightStated, choice)
		}
		if len(l.all) > 0 {
			return l.all
		}
	}
	isAddress := slices.ContainsFunc(candidates, isReserved)
	hasForm := s.class == classOther && slices.ContainsFunc(candidates, func(c candidate) bool {
		return c.weight == weightNamedKind || c.weight == weightFresh+1
	})
	kept := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool {
		switch {
		case s.isChoice() || c.isSeed:
			return false
		case isAddress && !s.refers && s.class != classText && s.class != className:
			return !isReserved(c)
		case strings.Contains(c.text, "://") && !isReserved(c):
			return true
		case s.refers:
			return c.weight < weightRecalled
		}
		return c.text == "" || c.weight < weightMentioned-1 || hasForm && c.invention != ""
	})
	if len(kept) == 0 {
		return candidates[:1]
	}
	return kept
}

// leastWritten puts first the values that no record has yet.
func (s *sweep) leastWritten(p *slot, values []candidate) []candidate {
	likeliest := values[0].weight
	uses := func(c candidate) int {
		n := s.written[[2]string{p.name, c.text}]
		switch {
		case p.refers: // a less likely one may name another kind of thing
			return n + (likeliest-c.weight)*maxSweepSteps
		case c.origin != nil: // another record has it, if under another name
			return n + 1
		}
		return n
	}
	slices.SortStableFunc(values, func(a, b candidate) int { return uses(a) - uses(b) })
	return values
}

// ordinary returns values for a parameter, those first that are the likeliest to change the answer: for a write what
// no record has, and for a read what some have. It is never empty.
func (s *sweep) ordinary(called *tool, p *slot, candidates []candidate) []candidate {
	values := plausible(p, candidates)
	l := &shortlist{slot: p}
	switch {
	case p.isChoice() && called.effect != Reads:
		isPresent := func(c candidate) bool {
			return slices.ContainsFunc(s.setup, func(model *step) bool {
				return slices.ContainsFunc(cmp.Or(s.subject[model], model).slots, func(given *slot) bool {
					return given.text == c.text
				})
			})
		}
		if at := slices.IndexFunc(values, isPresent); at >= 0 { // the record's own value comes last
			return slices.Concat(values[at+1:], values[:at+1])
		}
	case p.isChoice():
	case called.effect != Reads:
		for _, c := range s.leastWritten(p, values) {
			if p.class == classPath && c.invention != "" && !p.refers && len(l.all) == 0 { // a file in a directory
				l.add(candidate{
					value:  value{text: strings.Replace(c.text, c.invention, "archive/"+c.invention, 1)},
					weight: c.weight, invention: c.invention,
				})
			}
			l.all = append(l.all, p.spiced(c), c)
		}
		return l.all
	case p.isNumber() && !p.refers:
		for _, seen := range slices.Backward(s.session.pool) {
			if len(l.all) == 0 && seen.isArgument && seen.by.tool.effect != Reads && shared(seen.words, p.words) > 0 {
				l.addTexts(weightRecalled, seen.text)
			}
		}
		l.addTexts(weightStated, string(p.shape.nearest(2)), string(p.shape.nearest(1)))
	case isDate(values[0].text): // a date on each side of the present
		l.all = append(l.all, values[0])
		l.addTexts(weightRecalled, strings.Replace(values[0].text, "2030", "2020", 1))
	case p.class == classQuery && !strings.HasPrefix(values[0].text, "SELECT "):
		// A search gets a record's whole name, a word of it in another case, part of a word, a record's text,
		// a word with an accent, one that is in no name, and a miss.
		l.all = append(l.all, values[0])
		if words := strings.Fields(values[0].text); len(words) > 1 && values[0].source == nil {
			l.addTexts(weightRecalled, strings.ToUpper(words[1]), string([]rune(words[0])[1:]))
		}
		if at := slices.IndexFunc(s.session.pool, func(seen sighting) bool {
			return seen.ours && seen.isArgument && seen.class == classText
		}); at >= 0 {
			l.addTexts(weightRecalled, s.session.pool[at].text)
		}
		l.addTexts(weightRecalled, sharedWord, bodyWord, missingText)
	}
	for _, c := range values {
		if l.all = append(l.all, c); c.invention != "" && len(s.steps) == 0 { // a tool that only computes
			l.all[len(l.all)-1] = p.spiced(c)
		}
	}
	return l.all
}
