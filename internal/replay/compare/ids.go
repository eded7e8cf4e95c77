package compare

import (
	"bytes"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A binding says what a recorded value is in this session.
type binding struct {
	recorded, live string
	// origin is the tool and member that made it. It tells user 1 from order 1.
	origin string
	// isID is false for another value that varies, such as a time. It is carried too, but need not recur.
	isID bool
}

// ids holds a session's bindings. Its zero value is empty.
type ids struct {
	all        []binding
	byRecorded map[string][]binding
	taken      map[string]int
}

func (s *ids) bind(b binding) {
	if s.byRecorded == nil {
		s.byRecorded, s.taken = map[string][]binding{}, map[string]int{}
	}
	s.all, s.byRecorded[b.recorded] = append(s.all, b), append(s.byRecorded[b.recorded], b)
	if b.isID {
		s.taken[b.live]++
	}
}

// truncate forgets all but the first n bindings.
func (s *ids) truncate(n int) {
	for _, b := range s.all[n:] {
		s.byRecorded[b.recorded] = s.byRecorded[b.recorded][:len(s.byRecorded[b.recorded])-1]
		if b.isID {
			s.taken[b.live]--
		}
	}
	s.all = s.all[:n]
}

func (s *ids) isBound(recorded string) bool {
	return slices.ContainsFunc(s.byRecorded[recorded], func(b binding) bool { return b.isID })
}

// agree reports whether a live word is the recorded one with this session's ids in it.
func (s *ids) agree(recorded, live string) bool {
	return slices.ContainsFunc(s.byRecorded[recorded], func(b binding) bool { return b.isID && b.live == live }) ||
		len(s.all) > 0 && s.inWord(recorded) == live
}

// inWord replaces the ids in a word. It leaves small numbers, which may be anything.
func (s *ids) inWord(text string) string {
	var out strings.Builder
	done := 0
	for _, at := range pieces(text) {
		piece := text[at[0]:at[1]]
		if bound := s.byRecorded[piece]; at[0] >= done && s.isBound(piece) && !isSmallNumber(piece) {
			out.WriteString(text[done:at[0]] + bound[len(bound)-1].live)
			done = at[1]
		}
	}
	return out.String() + text[done:]
}

// whole returns the live value for a recorded one that stands by itself under a label.
func (s *ids) whole(recorded, label string) (live string, found bool) {
	bound := s.byRecorded[recorded]
	if len(bound) == 0 || isSmallNumber(recorded) && !namesID(label) {
		return recorded, false
	}
	noun := strings.ToLower(idSuffix().ReplaceAllString(label, ""))
	for _, b := range slices.Backward(bound) {
		if strings.Contains(strings.ToLower(b.origin), noun) {
			return b.live, true
		}
	}
	return bound[len(bound)-1].live, true
}

// unmistakable is the length from which a value is replaced wherever it stands, even within a word.
const unmistakable = 10

func (s *ids) carryText(text, label string) string {
	if live, found := s.whole(text, label); found || len(s.all) == 0 {
		return live
	}
	var out strings.Builder
	words := split(text)
	for n, w := range words {
		live, found := s.whole(w.text, labelInArgument(words, n))
		if !found {
			live = s.inWord(w.text)
		}
		out.WriteString(w.space + live)
		text = text[len(w.space)+len(w.text):]
	}
	text = out.String() + text
	for _, b := range s.all {
		if len(b.recorded) >= unmistakable && !strings.Contains(text, b.live) {
			text = strings.ReplaceAll(text, b.recorded, b.live)
		}
	}
	return text
}

func (s *ids) carryJSON(out []byte, v jsondoc.Value, label string) []byte {
	if len(s.all) == 0 {
		return append(out, v.Raw()...)
	}
	switch v.Kind() {
	case jsondoc.Array:
		out = append(out, '[')
		for _, item := range v.Items() {
			out = append(s.carryJSON(out, item, label), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case jsondoc.Object:
		out = append(out, '{')
		for key, value := range v.Members() {
			out = append(s.carryJSON(append(s.carryJSON(out, key, ""), ':'), value, key.Text()), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case jsondoc.String:
		if live := s.carryText(v.Text(), label); live != v.Text() {
			return jsondoc.AppendString(out, live)
		}
	case jsondoc.Number:
		if live, _ := s.whole(string(v.Raw()), label); number().MatchString(live) {
			return append(out, live...)
		}
	}
	return append(out, v.Raw()...)
}

var (
	idSuffix = lazy.Regexp(`(?:(?:^|[_-])(?i:id|uuid|uid|guid|key|ref|handle|number|token)|Id|ID|Key|Number)s?$`)
	number   = lazy.Regexp(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	uuid     = lazy.Regexp(`[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)
	idChars  = lazy.Regexp(`^[\w.-]+$`)
)

func namesID(label string) bool { return idSuffix().MatchString(label) }

func isSmallNumber(text string) bool { return len(text) < 5 && isDigits(text) }

// looksMade reports whether a word looks as if a program had made it up.
func looksMade(text string) bool {
	if len(text) < 6 || !idChars().MatchString(text) || number().MatchString(text) && !isDigits(text) {
		return false
	}
	return hasDigit(text) || text[1:] != strings.ToLower(text[1:]) && text != strings.ToUpper(text) ||
		strings.Trim(text, "abcdef") == ""
}

// isNothing reports whether a word is how a program prints a missing value.
func isNothing(text string) bool {
	return slices.Contains([]string{"", "null", "nil", "None", "undefined", "NaN"}, text)
}

// core strips the parts that two words share at either end, such as "note-" and ".md", if an id is left.
func core(recorded, live string) (inRecorded, inLive string) {
	if ofRecorded, ofLive := uuid().FindString(recorded), uuid().FindString(live); ofRecorded != ofLive &&
		strings.Replace(recorded, ofRecorded, ofLive, 1) == live && ofRecorded != "" && ofLive != "" {
		return ofRecorded, ofLive
	}
	start, end := 0, 0
	for n := 0; n < min(len(recorded), len(live)) && recorded[n] == live[n]; n++ {
		if isSeparator(recorded[n]) {
			start = n + 1
		}
	}
	for n := 1; start+n <= min(len(recorded), len(live)) && recorded[len(recorded)-n] == live[len(live)-n]; n++ {
		if isSeparator(recorded[len(recorded)-n]) {
			end = n
		}
	}
	if inRecorded, inLive = recorded[start:len(recorded)-end], live[start:len(live)-end]; len(inRecorded) < 6 {
		return recorded, live
	}
	return inRecorded, inLive
}

// mayBind reports whether a live word can stand for a recorded one: each id has one counterpart, and what the caller
// supplied is no id of the server's making.
func (c *Comparer) mayBind(recorded, live string) bool {
	recorded, live = core(recorded, live)
	if isSmallNumber(recorded) && c.rules.IDsOnly {
		// Each kind of thing may be numbered from 1.
		return isDigits(live) && !c.ids.agree(recorded, live)
	}
	return !isNothing(live) && !c.ids.isBound(recorded) && c.ids.taken[live] == 0 && !c.record.isGiven(recorded, c.at)
}

func (c *Comparer) bind(recorded, live, label string, isID bool) {
	if isID {
		recorded, live = core(recorded, live)
	}
	if isID || len(recorded) > len(dateLayout) || c.record.isWanted(recorded, c.at) && !isDate(recorded) {
		c.ids.bind(binding{recorded, live, c.calls[c.at].Tool + " " + label, isID})
	}
}

// seemsID reports whether two words are an id that was made anew, where no second run has said so.
func (c *Comparer) seemsID(recorded, live, label string) bool {
	if c.clock.isStamped(recorded, live) {
		return true
	}
	inRecorded, inLive := core(recorded, live)
	wanted := c.record.isWanted(recorded, c.at) || c.record.isWanted(inRecorded, c.at)
	switch {
	case c.rules.SecondRun != nil:
		return false
	case uuid().MatchString(inRecorded) && uuid().MatchString(inLive):
		return true
	case number().MatchString(recorded) && !isDigits(recorded):
		return false
	case wanted:
		return hasDigit(recorded) && hasDigit(live) || looksMade(recorded) || namesID(label)
	}
	return namesID(label) && (hasDigit(recorded) || looksMade(recorded)) && (hasDigit(live) || looksMade(live))
}
