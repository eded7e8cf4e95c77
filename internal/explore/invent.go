package explore

import (
	"hash/crc32"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// spellings returns a phrase as prose, as a slug and as an identifier.
func spellings(phrase string) []string {
	lower := strings.ToLower(phrase)
	return []string{phrase, strings.ReplaceAll(lower, " ", "-"), strings.ReplaceAll(lower, " ", "_")}
}

// phrase returns one of the phrases that this session has not used. On a server that may hold the user's own
// data it ends in the session's tag, so that it cannot be the name of anything that exists.
func (l *shortlist) phrase(phrases []string) string {
	first := int(crc32.ChecksumIEEE([]byte(strings.Join(l.nouns, " "))) % uint32(len(phrases)))
	for n := 0; ; n++ {
		phrase := phrases[(first+n)%len(phrases)]
		if round := n / len(phrases); round > 0 {
			phrase += " " + strconv.Itoa(round+1)
		}
		if l.tag != "" {
			phrase += " " + l.tag
		}
		if !slices.ContainsFunc(spellings(phrase), func(text string) bool {
			return l.inventions[text] != nil || slices.ContainsFunc(l.step.slots, func(s *slot) bool {
				return s.invention == text
			})
		}) {
			return phrase
		}
	}
}

// inventionIn returns the phrase in a text that was made from one, or "".
func (l *shortlist) inventionIn(text string) string {
	for _, spelling := range spellings(l.phrase(titles)) {
		if strings.Contains(text, spelling) {
			return spelling
		}
	}
	return ""
}

func (l *shortlist) addInvention(weight int, text, invention string) {
	l.add(candidate{value: value{text: text}, weight: weight, invention: invention})
}

func (l *shortlist) addInvented(isFresh bool) {
	weight := weightGuess
	switch {
	case isFresh:
		weight = weightFresh
	case l.class == classText:
		weight = weightFreeText
	case !l.refers:
		weight = weightMentioned - 1
	}
	forms := spellings(l.phrase(titles))
	switch {
	case l.class == classPath,
		l.class != classText && freshWords.hasAny(l.words) && pathWords.hasAny(l.step.tool.subject):
		l.addPaths(weight, forms[1])
	case l.class == classText:
		sentence := l.phrase(sentences)
		l.addInvention(weight, sentence, sentence)
	case l.class == classID || vocabulary(Words("branch table collection database column bucket")).hasAny(l.nouns):
		forms = []string{forms[2], forms[1]}
		fallthrough
	default:
		for n, form := range forms {
			l.addInvention(weight-n, form, form)
		}
	}
	if l.shape.get("pattern").Exists() || !l.shape.accepts(forms[0]) || l.class == classText {
		conformed := l.shape.conform(forms[0])
		l.add(candidate{value: value{text: conformed}, json: jsondoc.Quote(conformed), weight: weightGuess - 2})
	}
}

// addPaths offers a new file or directory in each place where the server may allow one, and those places themselves.
func (l *shortlist) addPaths(weight int, name string) {
	t := l.step.tool
	places := []string{""}
	for _, s := range l.pool {
		if s.class == classPath && !s.isArgument && !s.ours && directoryWords.hasAny(s.by.tool.subject) &&
			s.by.tool.effect == Reads {
			places = slices.Insert(places, len(places)-1, s.text+"/")
		}
	}
	if l.hasScratch {
		at, described := len(places), Words(l.description)
		if slices.Contains(described, "absolute") && !slices.Contains(described, "relative") {
			at = 0
		}
		places = slices.Insert(places, at, body.ScratchDir+"/")
	}
	extensions := extensionsFor(l.tools, l.name+" "+l.description, t.Name+" "+t.Description)
	isDirectory := directoryWords.hasAny(l.words) || len(l.words) == 1 && directoryWords.hasAny(t.subject)
	isDirectory = isDirectory && !vocabulary(Words("file filename filepath")).hasAny(l.words) // as in project_file
	if isDirectory {
		extensions = []string{""}
	}
	for n, place := range places[:min(len(places), 3)] {
		for m, extension := range extensions {
			l.addInvention(weight-n-2*m, place+name+extension, name)
		}
		itself := weightRemote - n
		if isDirectory && l.refers || slices.Contains(t.words, "search") {
			itself = weightRecalled + 8 - n
		}
		l.addTexts(itself, path.Clean(place))
	}
}

// addStatements offers SQL that makes a table, or uses the one that this session has made.
func (l *shortlist) addStatements(words []string) {
	fresh := spellings(l.phrase(titles))[2]
	made := slices.IndexFunc(l.pool, func(s sighting) bool { return s.ours && slices.Equal(s.kindOf, []string{"table"}) })
	for n, statement := range statements(words, "%") {
		c := candidate{weight: weightJustMade - 20 - n}
		switch {
		case strings.HasPrefix(statement, "CREATE"):
			c.text, c.invention, c.kindOf = strings.Replace(statement, "%", fresh, 1), fresh, []string{"table"}
		case !strings.Contains(statement, "%"):
			c.text, c.weight = statement, weightGuess
		case made < 0:
			continue
		default:
			c.text, c.origin, c.ours = strings.Replace(statement, "%", l.pool[made].text, 1), l.pool[made].origin, true
			if strings.HasPrefix(statement, "INSERT") {
				c.invention = "Green tea"
			}
		}
		l.add(c)
	}
}
