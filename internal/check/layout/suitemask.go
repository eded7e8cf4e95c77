package layout

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/frozen/result"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/wordform"
	"github.com/supervisor/supervisor/schemas"
)

var (
	// idPiece matches a UUID, or else each part of a word between its separators.
	idPiece = lazy.Regexp(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[^._-]+`)
	idForm  = lazy.Regexp(`(?i)^(?:[0-9a-f-]{36}|20\d{6}T?\d{6,}Z?)$`)
	// keyForm may as well be a checksum or an encoding, which a reviewer should see change.
	keyForm = lazy.Regexp(`^(?:[0-9a-f]{7,}|[0-9A-Za-z]{16,}|[0-9A-Za-z]*(?:\d[A-Za-z]|[a-z][A-Z]|[A-Z]\d)\w*)$`)
	// tickForm is a time that is one word: since 1970, a short duration, or the day of the week.
	tickForm = lazy.Regexp(`^(?:(?:1[7-9]|2[01])\d{8}(?:\d{3}){0,3}(?:\.\d+)?|\d+(?:\.\d+)?ms|\d+\.\d+s)$`)
	weekday  = lazy.Regexp(`^(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day$`)
	yearForm = lazy.Regexp(`(?:^|[ /.])((?:19|2\d)\d\d)\b`)
)

// A mask prints values with a placeholder for whatever another recording would have otherwise.
type mask struct {
	year int
	// guesses is set if no second run says which words are ids.
	guesses    bool
	variations map[spot][]schemas.Variation
	// ids are the words that the second run took for ids, and sent the values of all arguments.
	ids, sent map[string]bool
	// numbers has the ids that have been shown.
	numbers map[string]int
	// masked has what became of each text in which nothing is marked. Reads repeat most of theirs.
	masked map[string]string
}

// A spot is a place in the answer of an edge. In brief, long values are cut and ids are numbered.
type spot struct {
	edge    int
	pointer string
	isBrief bool
}

// noEdge is the edge of a text that is no value of an answer, and so never varies.
const noEdge = -1

var inRequest = spot{edge: noEdge, isBrief: true}

func (at spot) in(key string) spot {
	return spot{at.edge, at.pointer + jsondoc.Pointer(key), at.isBrief}
}

func newMask(skill jsondoc.Value, calls []*effect.Call) mask {
	m := mask{
		variations: map[spot][]schemas.Variation{}, ids: map[string]bool{}, sent: map[string]bool{},
		numbers: map[string]int{}, masked: map[string]string{},
	}
	year, _, _ := strings.Cut(skill.Get("interaction_trace", "edges").Item(0).Get("ts").Text(), "-")
	m.year, _ = strconv.Atoi(year)
	var second schemas.SecondRun
	_ = jsondoc.Decode(skill.Get("evidence", "second_run"), &second) // what cannot be read masks nothing
	m.guesses = second.Varies == nil || second.StoppedAt != nil
	withIDs := map[int]bool{}
	for _, v := range second.Varies {
		if v.Edge == noEdge { // or else evidence could hide what a call sent
			continue
		}
		at := spot{edge: v.Edge, pointer: v.Pointer}
		m.variations[at] = append(m.variations[at], v)
		withIDs[v.Edge] = withIDs[v.Edge] || v.Kind == schemas.VariesAsID
	}
	for _, c := range calls {
		if withIDs[c.Edge] {
			m.value(c.Answer, spot{edge: c.Edge}) // to learn its ids, which may recur anywhere
		}
	}
	clear(m.masked) // not every id was known
	return m
}

func (m mask) varies(at spot, kind schemas.VariationKind) bool {
	at.isBrief = false
	return slices.ContainsFunc(m.variations[at], func(v schemas.Variation) bool { return v.Kind == kind })
}

// opened returns the object or array that a string holds, if it does.
func opened(text jsondoc.Value) jsondoc.Value {
	if inner, err := jsondoc.Parse([]byte(text.Text())); err == nil && result.IsContainer(inner) {
		return inner
	}
	return jsondoc.Value{}
}

// prose prints a text block without quotes.
func (m mask) prose(text jsondoc.Value, at spot) string {
	if opened(text).Exists() || m.varies(at, schemas.VariesWholly) {
		return m.value(text, at)
	}
	return strings.ReplaceAll(m.text(text.Text(), at), "\n", `\n`)
}

func (m mask) value(v jsondoc.Value, at spot) string {
	const mostItems, longestString = 3, 80
	var parts []string
	switch inner := opened(v); {
	case m.varies(at, schemas.VariesWholly) || limits.Reached():
		return "<varies>"
	case inner.Exists():
		return m.value(inner, at)
	case v.Kind() == jsondoc.Object:
		for _, member := range result.Members(v) {
			parts = append(parts, m.text(member.Key, spot{noEdge, "", at.isBrief})+": "+m.value(member.Value, at.in(member.Key)))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case v.Kind() == jsondoc.Array:
		// Items that come in any order are sorted, and their ids have no numbers to upset that.
		isBrief, isShuffled := at.isBrief, m.varies(at, schemas.VariesInOrder)
		at.isBrief = isBrief && !isShuffled
		for n, item := range v.Items() {
			if !at.isBrief || n < mostItems {
				parts = append(parts, m.value(item, at.in(strconv.Itoa(n))))
			}
		}
		if isShuffled {
			slices.Sort(parts)
		}
		if isBrief && v.Len() > mostItems {
			parts = append(parts[:mostItems], fmt.Sprintf("… %d more", v.Len()-mostItems))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case v.Kind() != jsondoc.String:
		return m.text(string(v.Compact()), at)
	case weekday().MatchString(v.Text()) && !m.sent[v.Text()]:
		return `"<time>"`
	case at.isBrief:
		return string(jsondoc.Quote(shorten(m.text(v.Text(), at), longestString)))
	}
	return string(jsondoc.Quote(m.text(v.Text(), at)))
}

func (m mask) text(text string, at spot) string {
	if at.isBrief || m.variations[at] != nil {
		return m.wordByWord(text, at)
	}
	if _, isKnown := m.masked[text]; !isKnown {
		m.masked[text] = m.wordByWord(text, at)
	}
	return m.masked[text]
}

func (m mask) wordByWord(text string, at spot) string {
	const mostBytes = 16 << 10
	text = text[:min(len(text), mostBytes)]
	found, isShuffled := wordform.Pattern().FindAllStringSubmatchIndex(text, -1), m.varies(at, schemas.VariesInOrder)
	marks := make([]schemas.VariationKind, len(found))
	for _, v := range m.variations[spot{edge: at.edge, pointer: at.pointer}] {
		for n := 0; len(v.Words) == 2 && n < len(marks) && !limits.Reached(); n++ {
			if v.Words[0] <= n && n < v.Words[1] && (marks[n] == "" || v.Kind != schemas.VariesAsID) {
				marks[n] = v.Kind
			}
		}
	}
	var out strings.Builder
	end, wasVarying := 0, false
	for n, place := range found {
		space, word := text[end:place[0]], text[place[0]:place[1]]
		isVarying := marks[n] != "" && marks[n] != schemas.VariesAsID && !m.ids[word]
		isTime := place[2] >= 0 && !m.isFixed(word) || tickForm().MatchString(word)
		if n+1 < len(found) && text[found[n+1][0]:found[n+1][1]] == "ms" && tickForm().MatchString(word+"ms") {
			isTime, isVarying = true, false // two runs may take as long by chance
		}
		switch {
		case isVarying && wasVarying:
		case isVarying:
			out.WriteString(space + "<varies>")
		case isTime:
			out.WriteString(space + "<time>")
		default:
			out.WriteString(space + m.word(word, marks[n] == schemas.VariesAsID, at.isBrief && !isShuffled))
		}
		end, wasVarying = place[1], isVarying
	}
	if isShuffled {
		return "<in any order> " + strings.Join(slices.Sorted(slices.Values(effect.Words(out.String()))), " ")
	}
	return out.String() + text[end:]
}

// isFixed reports whether a time is far from the recording, or is a time of day that a call sent.
func (m mask) isFixed(time string) bool {
	found := yearForm().FindStringSubmatch(time)
	if found == nil {
		return m.sent[time]
	}
	year, _ := strconv.Atoi(found[1])
	return year < m.year-1 || year > m.year+1
}

func (m mask) word(word string, isID, isNumbered bool) string {
	const unmistakable = 4 // a shorter id may be any small number where it recurs
	const shortestKey = 6
	placeholder := func(id string) string {
		if !isNumbered {
			return "<id>"
		} else if m.numbers[id] == 0 {
			m.numbers[id] = len(m.numbers) + 1
		}
		return fmt.Sprintf("<id %d>", m.numbers[id])
	}
	if isID && len(word) >= unmistakable {
		m.ids[word] = true
	}
	if isID || m.ids[word] {
		return placeholder(word)
	}
	return idPiece().ReplaceAllStringFunc(word, func(piece string) string {
		isFraction := strings.Contains(word, "."+piece) && strings.Trim(word, "-.0123456789") == ""
		hasForm := idForm().MatchString(piece) || m.guesses && len(piece) >= shortestKey && keyForm().MatchString(piece)
		if m.ids[piece] || hasForm && !isFraction && strings.ContainsAny(piece, "0123456789") {
			return placeholder(piece)
		}
		return piece
	})
}
