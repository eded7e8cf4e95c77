package explore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A candidate is a value that a parameter could be given.
type candidate struct {
	value
	json   []byte
	weight int
	// invention is the part of the value that is new to the session, if any is.
	invention string
	isSeed    bool
}

// The weights of candidates, by where they come from. A recalled value adds its matchScore.
const (
	weightRepeated  = 150
	weightJustMade  = 100
	weightSeed      = 90
	weightHint      = 85
	weightFresh     = 80
	weightRecalled  = 60
	weightStated    = 58
	weightNamedKind = 55
	weightFreeText  = 52
	weightExample   = 45
	weightMentioned = 40
	weightRemote    = 20
	weightGuess     = 10
)

// maxCandidates keeps one parameter from using up the tries of its tool.
const maxCandidates = 10

// A shortlist gathers the candidates for one slot.
type shortlist struct {
	*filler
	*slot
	all []candidate
}

// add takes a value if it can be given the parameter's type.
func (l *shortlist) add(c candidate) {
	switch {
	case c.json != nil:
	case l.isNumber() || l.shape.typeName() == "boolean":
		parsed, err := jsondoc.Parse([]byte(c.text))
		isWhole := l.shape.typeName() != "integer" || !strings.Contains(c.text, ".")
		if err != nil || (parsed.Kind() == jsondoc.Number) != l.isNumber() || parsed.Kind() == jsondoc.String || !isWhole {
			return
		}
		c.json = parsed.Raw()
	case !l.shape.accepts(c.text) && !c.isSeed:
		return
	default:
		c.json = jsondoc.Quote(c.text)
	}
	l.all = append(l.all, c)
}

func (l *shortlist) addTexts(weight int, texts ...string) {
	for _, text := range texts {
		l.add(candidate{value: value{text: text}, weight: weight})
	}
}

func (l *shortlist) addJSON(weight int, v jsondoc.Value) {
	if v.Exists() && v.Kind() != jsondoc.Null {
		l.add(candidate{value: value{text: textOf(v)}, json: v.Raw(), weight: weight})
	}
}

// candidates returns what a slot may be given, the likeliest first.
func (f *filler) candidates(s *slot) []candidate {
	l := &shortlist{filler: f, slot: s}
	l.addSeed()
	if enum, only := s.shape.get("enum"), s.shape.get("const"); enum.Exists() || only.Exists() {
		l.addJSON(weightStated, only)
		l.addChoices(enum)
	} else {
		l.addOpenValues()
	}
	taken := func(c candidate) bool {
		return slices.ContainsFunc(f.step.slots, func(other *slot) bool { return other.text == c.text })
	}
	rank := func(c candidate) int {
		isIndex := s.isNumber() && c.text == "0"
		if taken(c) && !c.isSeed && !isIndex && s.shape.typeName() != "boolean" { // the two ends of a relation differ
			return c.weight - 25
		}
		return c.weight
	}
	slices.SortStableFunc(l.all, func(a, b candidate) int { return cmp.Compare(rank(b), rank(a)) })
	seen := map[string]bool{}
	l.all = slices.DeleteFunc(l.all, func(c candidate) bool {
		if !f.mayGive(s, c) || seen[string(c.json)] {
			return true
		}
		seen[string(c.json)] = true
		return false
	})
	return l.all[:min(len(l.all), maxCandidates)]
}

func (l *shortlist) addSeed() {
	seed := l.seedFor(l.parameter)
	c := candidate{value: value{text: textOf(seed)}, weight: weightSeed, isSeed: true}
	switch seed.Kind() {
	case jsondoc.String:
		l.add(c)
	case jsondoc.Number, jsondoc.Bool:
		if l.shape.typeName() != "string" || !l.shape.get("type").Exists() {
			c.json = seed.Raw()
		}
		l.add(c)
	}
}

// addChoices puts first the choice that worked for the same kind of thing, then the default. One that removes is last.
func (l *shortlist) addChoices(enum jsondoc.Value) {
	for _, choice := range enum.Items() {
		weight := weightStated
		switch effect := effectOfWords(Words(choice.Text())); {
		case slices.ContainsFunc(l.pool, func(s sighting) bool {
			return s.text == textOf(choice) && slices.Equal(s.words, l.words) &&
				shared(s.by.tool.subject, l.step.tool.subject) > 0
		}) && l.step.tool.effect != Changes:
			weight += 3
		case choice.Equal(l.shape.get("default")):
			weight += 2
		case effect == Makes:
			weight++
		case effect == Removes:
			weight--
		}
		l.addJSON(weight, choice)
	}
}

func (l *shortlist) addOpenValues() {
	t, described := l.step.tool, Words(l.description)
	isFresh := l.wantsFresh()
	l.refers = !isFresh && (l.class.identifies() || l.class == classOther && l.namesAThing(described))
	// A number called from or to is a quantity, unless this session has made something that has an id.
	// A text so called may be one end of a period.
	if len(without(l.words, roleWords)) == 0 {
		if l.isNumber() {
			l.refers = slices.ContainsFunc(l.pool, func(s sighting) bool { return s.ours && s.source != nil })
		} else if slices.ContainsFunc(slices.Concat(inForm(l.shape), wellKnown(described)), isDate) {
			l.refers, l.class = false, classOther
		}
	}
	if hint, offered := l.hint[l.place()]; offered {
		l.add(candidate{value: value{text: hint}, weight: weightHint, invention: l.inventionIn(hint)})
	}
	l.addRecalled(isFresh)
	if l.hasKnownState && l.confirms() {
		l.addRepeats()
	}
	if l.quotes(t) {
		l.addQuotes()
	}
	stated := weightStated
	if l.class.identifies() && !isFresh {
		stated = weightExample
	}
	l.addJSON(stated, l.shape.get("default"))
	l.addJSON(stated, l.shape.get("examples").Item(0))
	switch {
	case l.shape.typeName() == "boolean":
		l.addTexts(weightGuess, "true", "false")
	case l.isNumber():
		l.addNumbers(described)
	case l.isFormat():
		l.addTexts(weightExample, without(offeredIn(l.description), l.toolNames())...)
		l.addTexts(weightGuess, "json", "text")
	case slices.Contains(described, "sql") || slices.Contains(l.words, "sql") ||
		l.class == classQuery && slices.Contains(Words(t.Description), "sql"):
		l.addStatements(slices.Concat(described, Words(t.Description)))
	default:
		l.addWellKnown(described)
		l.addInvented(isFresh)
	}
}

// isFormat reports whether the parameter says how to write a value. A guess there may be taken for a pattern, which
// spells the present time in a form that no later run could recognise.
func (p parameter) isFormat() bool {
	return len(p.words) > 0 && p.words[len(p.words)-1] == "format" && !p.shape.get("pattern").Exists()
}

func (c *setting) toolNames() (names []string) {
	for _, t := range c.tools {
		names = append(names, t.Name)
	}
	return names
}

// addRepeats offers the call's other values, first those whose names are most like the parameter's.
func (l *shortlist) addRepeats() {
	for _, other := range l.step.slots {
		c := other.candidate
		c.json, c.weight = nil, weightRepeated+shared(l.words, other.words)
		l.add(c)
	}
}

// namesAThing reports whether a parameter such as issue or issue_number stands for something that the server keeps.
func (l *shortlist) namesAThing(described []string) bool {
	t, noun := l.step.tool, without(l.words, Words("number num no index"))
	switch {
	case slices.Contains(described[:min(len(described), 3)], "id"):
		return true
	case slices.Equal(noun, t.subject):
		return t.effect != Makes && len(noun) > 0
	}
	return l.isNumber() && len(noun) > 0 && slices.ContainsFunc(l.tools, func(other *tool) bool {
		return other.effect <= Reads && slices.Equal(other.subject, noun)
	})
}

// wantsFresh reports whether the parameter names the thing that the call is to make.
func (l *shortlist) wantsFresh() bool {
	t := l.step.tool
	switch {
	case freshWords.hasAny(l.words):
		return true
	case t.effect == Changes && l.class == className && len(l.step.slots) > 0 && !l.ownNoun:
		return true
	case t.effect != Makes || !l.class.identifies() || roleWords.hasAny(l.words):
		return false
	case l.class != classPath:
		return !l.ownNoun || shared(l.nouns, t.subject) > 0 && !l.isMadeElsewhere(t, l.nouns) || len(t.subject) == 0
	case vocabulary(Words("import load upload copy")).hasAny(t.words) && l.ownNoun:
		return false
	case l.ownNoun:
		return shared(l.nouns, t.subject) > 0
	}
	// A tool that adds to a file takes the file that another tool has made.
	required, _ := shape{t.schema}.members()
	return pathWords.hasAny(t.subject) || len(required) == 1 || !slices.ContainsFunc(l.pool, func(s sighting) bool {
		return s.ours && s.class == classPath && s.origin.tool != t
	})
}

// isMadeElsewhere reports whether some nouns are only part of what a tool makes, and the whole of what another does:
// add_task_comment makes no task.
func (c *setting) isMadeElsewhere(maker *tool, nouns []string) bool {
	return len(without(maker.subject, nouns)) > 0 && slices.ContainsFunc(c.tools, func(other *tool) bool {
		return other.effect == Makes && slices.Equal(other.subject, nouns)
	})
}

// waitWords name a number that a tool may take as long as.
var waitWords = vocabulary(Words("duration delay sleep wait"))

func (l *shortlist) addNumbers(described []string) {
	if l.refers {
		l.addTexts(weightGuess, string(l.shape.nearest(1)), string(l.shape.nearest(0)))
		return
	}
	if waitWords.hasAny(l.words) { // a default may be long
		l.addTexts(weightStated+1, string(l.shape.nearest(1)))
	}
	for _, word := range slices.Concat(l.words, described[:min(len(described), 2)]) {
		if usual, known := usualNumbers[word]; known {
			l.addTexts(weightNamedKind, string(l.shape.nearest(usual)))
		}
	}
	for _, n := range []float64{2, 1, 3, 10, 0, 100} {
		l.addTexts(weightMentioned, string(l.shape.nearest(n)))
	}
	l.addTexts(weightRemote, offeredIn(l.description)...)
}

// addWellKnown goes by the parameter's format and name, then by its description, then by the tool's.
func (l *shortlist) addWellKnown(described []string) {
	if l.shape.get("format").Exists() {
		l.addTexts(weightFresh+1, inForm(l.shape)...)
	}
	if l.class == classPath {
		return
	}
	named, mentioned := weightNamedKind, weightMentioned
	if l.refers && idWords.hasAny(l.words) || l.class == className || l.class == classText {
		named, mentioned = weightRemote, weightRemote
	}
	if slices.Contains(described, "json") || slices.Contains(l.words, "json") { // the text is to be JSON
		if example := exampleOf(l.parameter, l.step.tool); example.Exists() {
			l.addTexts(weightNamedKind+1, string(example.Compact()))
		}
	}
	l.addTexts(named, wellKnown(l.words)...)
	if !l.refers {
		l.addTexts(named, inForm(l.shape)...)
	}
	if cellRange().MatchString(l.description) { // its example is of a table that is not there
		l.addTexts(named, wellKnown([]string{"range"})...)
	}
	if !cellRange().MatchString(l.description) && (!l.refers || !idWords.hasAny(l.words)) {
		offered := min(weightExample, named)
		if vocabulary(Words("type kind category priority status state")).hasAny(l.words) { // each server has its own
			offered = named + 1
		}
		l.addTexts(offered, without(offeredIn(l.description), l.step.choices(), l.toolNames())...)
	}
	l.addTexts(mentioned+2, wellKnown(described[:min(len(described), 6)])...)
	l.addTexts(mentioned, wellKnown(l.step.tool.words)...)
	for _, earlier := range l.step.slots {
		if earlier.shape.get("enum").Exists() { // as in format: "json"
			l.addTexts(mentioned, wellKnown(Words(earlier.text))...)
		}
	}
	l.addTexts(weightRemote, wellKnown(described)...)
}

var (
	cellRange   = lazy.Regexp(`\b\$?[A-Z]\$?\d+:\$?[A-Z]\$?\d+\b`)
	quotedValue = lazy.Regexp(`(?:^|[\s(\[{,:=/])['"\x60]([^'"\x60\n]{1,60})['"\x60]`)
	listedValue = lazy.Regexp(`(?i)(?:one of|e\.g\.|such as|for example|(?:allowed|valid|supported|available|` +
		`expected)[\w ]{0,20}:|default:),?:? *[(\[]?([^\n;)\]]+)`)
	listJoint = lazy.Regexp(`\s*(?:,\s*or\b|,|\||/|\bor\b|\(|\. )\s*`)
)

// offeredIn returns the values that a description or an error message gives as examples or as choices.
func offeredIn(text string) (values []string) {
	for _, match := range quotedValue().FindAllStringSubmatch(text, 6) {
		values = append(values, match[1])
	}
	for _, match := range listedValue().FindAllStringSubmatch(text, 2) {
		if strings.ContainsAny(match[1], "'\"`") {
			continue
		}
		if first, _, _ := strings.Cut(match[1], ","); strings.Count(first, "/") == 1 { // as in Europe/London
			values = append(values, strings.TrimRight(first, ". "))
		}
		for _, item := range listJoint().Split(match[1], 5) {
			if item = strings.TrimRight(item, ". "); item != "" && !strings.Contains(item, " ") {
				values = append(values, item)
			}
		}
	}
	return values
}
