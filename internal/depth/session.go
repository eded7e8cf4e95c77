package depth

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/schemas"
)

var awkwardProbes = []string{
	schemas.ProbeUnknown, schemas.ProbeEmpty, schemas.ProbeZero, schemas.ProbeNegative, schemas.ProbeTooLarge,
}

const (
	// A value is recognised by its first words, so that cutting it short does not hide it.
	phraseWords = 3
	// shortestPhrase, in bytes, keeps out values that any answer may hold by chance.
	shortestPhrase = 4
	// maxFollowed is how many of the latest values, and of the latest answers, are searched for each other.
	maxFollowed = 200
)

// A call is one recorded call, with what its own session shows of it. A read of a resource has no tool.
type call struct {
	*effect.Call
	tool *toolRecord
	gist gist
	// isShown is set for a write whose effect a read shows.
	telling, isShown bool
}

// isOrdinary reports whether the call is no probe, or only one with another ordinary value.
func (c *call) isOrdinary() bool {
	return c.Purpose != schemas.PurposeProbe || c.Probe == schemas.ProbeOtherValue
}

// A session follows one skill's calls in order.
type session struct {
	calls []*call
	// sent has the values that writes brought to the server.
	sent []sentValue
	// named has those of them that the latest write sent again, and so may have removed.
	named  []sentValue
	latest *call
	// toUnknown has each tool's own words in its latest answer about something that does not exist.
	toUnknown map[*toolRecord][]string
}

type sentValue struct {
	phrase string
	by     *call
}

// readSession returns a skill's calls, and notes their arguments and answers in the tools' records.
func readSession(skill jsondoc.Value, tools map[string]*toolRecord, errors *regexp.Regexp) []*call {
	unsteady := map[float64]bool{}
	for _, mask := range skill.Get("evidence", "second_run", "varies").Items() {
		if edge, isStated := mask.Get("edge").Float(); isStated {
			unsteady[edge] = true
		}
	}
	s := &session{toUnknown: map[*toolRecord][]string{}}
	thisYear, _, _ := strings.Cut(skill.Get("interaction_trace", "edges").Item(0).Get("ts").Text(), "-")
	for _, made := range effect.CallsOf(skill, errors) {
		c := &call{Call: made, tool: tools[made.Tool]}
		if c.tool == nil && c.Method == "" {
			continue
		}
		fresh := setOf(effect.Words(strings.Join(uuidsIn(c.State), " ")))
		words := slices.DeleteFunc(c.State.Words(), func(word string) bool {
			return fresh[word] || unsteady[float64(c.Edge)] && hasDigit(word) // a duration or a fresh id
		})
		asked := effect.Words(strings.Join(effect.Values(c.Arguments), " "))
		words = append(words, reckonedTimes(c.Call, setOf(asked), thisYear)...)
		c.gist = s.gistOf(c, words, setOf(slices.Concat(asked, initials(c.Arguments))))
		if c.tool != nil {
			c.tool.inputs.see(c.Arguments, slices.Contains(awkwardProbes, c.Probe))
			c.compareWithOthers(setOf(words), setOf(asked))
		}
		if !c.Failed {
			s.findValues(c, " "+strings.Join(asked, " ")+" ")
		}
		if !c.Failed && !c.Reads {
			s.write(c)
		}
		s.calls = append(s.calls, c)
	}
	s.creditChanges()
	return s.calls
}

// gistOf returns the gist of an answer. It is that of the answer about something unknown, if they differ only because
// this call's arguments happen to have some of its words.
func (s *session) gistOf(c *call, words []string, asked set) gist {
	own := gistOf(words, asked)
	if c.Probe == schemas.ProbeUnknown && !c.Failed {
		s.toUnknown[c.tool] = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return asked[word] })
	} else if unknown := s.toUnknown[c.tool]; own != (gist{}) && gistOf(unknown, asked) == own {
		return gistOf(unknown, nil)
	}
	return own
}

var dateAndTime = lazy.Regexp(`\b(\d{4})-\d\d-\d\d[T ]\d\d:\d\d`)

// reckonedTimes returns the times that an answer has worked out from its arguments: those in a year that they name,
// which is not the present one. Any other time may come from the clock, and shows nothing.
func reckonedTimes(c *effect.Call, asked set, thisYear string) (times []string) {
	for _, m := range dateAndTime().FindAllSubmatch(c.Answer.Raw(), maxFollowed) {
		if year := string(m[1]); asked[year] && year != thisYear && !bytes.Contains(c.Arguments.Raw(), m[0]) {
			times = append(times, string(m[0]))
		}
	}
	return times
}

// initials returns the first letter of each text, which is what a parser quotes when it gives up at once.
func initials(arguments jsondoc.Value) (letters []string) {
	for _, value := range effect.Values(arguments) {
		if first, _ := utf8.DecodeRuneInString(value); unicode.IsLetter(first) {
			letters = append(letters, string(first))
		}
	}
	return letters
}

var uuid = lazy.Regexp(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func uuidsIn(state *effect.Record) (found []string) {
	for record := range state.All() {
		found = append(found, uuid().FindAllString(record.Place, -1)...)
		for _, f := range record.Fields {
			found = append(found, uuid().FindAllString(f.Name+" "+f.Value, -1)...)
		}
	}
	return found
}

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }

// compareWithOthers adds a call's answer to those of its tool.
func (c *call) compareWithOthers(words, asked set) {
	others, probe := &c.tool.answers, c.Probe
	if c.Failed {
		others.refusesUnknown = others.refusesUnknown || probe == schemas.ProbeUnknown
		// These two fit the schema as well as the call that worked, so it is the state that refuses them.
		others.vary = others.vary || probe == schemas.ProbeUnknown || probe == schemas.ProbeRepeat
		return
	}
	others.see(words, asked)
	if probe == schemas.ProbeUnknown {
		others.toUnknown[c.gist] = true
	} else if !slices.Contains(awkwardProbes, probe) {
		others.toOrdinary[c.gist] = true
	}
}

// findValues credits an answer that holds what an earlier write sent, and that write too. A read-back also shows a
// removal, if it lacks a value that the latest write named, and has others that the same tool made.
func (s *session) findValues(c *call, asked string) {
	makers := map[*toolRecord]bool{}
	holds := func(v sentValue) bool { return c.State.Holding(v.phrase) != nil }
	for _, v := range latest(s.sent) {
		if !strings.Contains(asked, " "+v.phrase+" ") && holds(v) {
			c.telling, v.by.telling, makers[v.by.tool] = true, true, true
			v.by.isShown = v.by.isShown || c.Reads
		}
	}
	isGone := func(v sentValue) bool { return makers[v.by.tool] && !holds(v) }
	if c.Purpose == schemas.PurposeReadBack && slices.ContainsFunc(s.named, isGone) {
		s.latest.telling, s.latest.isShown = true, true
	}
}

func latest[T any](all []T) []T { return all[max(len(all)-maxFollowed, 0):] }

// write notes the values that a call is the first to bring, and those of earlier writes that it names.
func (s *session) write(c *call) {
	s.latest, s.named = c, nil
	for _, value := range latest(effect.Values(c.Arguments)) {
		words := effect.Words(value)
		phrase := strings.Join(words[:min(len(words), phraseWords)], " ")
		sent := latest(s.sent)
		wasThere := func(earlier *call) bool {
			return !earlier.Failed && earlier.State.Holding(phrase) != nil &&
				!strings.Contains(strings.Join(effect.Values(earlier.Arguments), " "), value)
		}
		switch at := slices.IndexFunc(sent, func(v sentValue) bool { return v.phrase == phrase }); {
		case at >= 0 && sent[at].by != c && c.tool.destructive:
			s.named = append(s.named, sent[at])
		case at < 0 && len(phrase) >= shortestPhrase && !slices.ContainsFunc(latest(s.calls), wasThere):
			s.sent = append(s.sent, sentValue{phrase, c})
		}
	}
}

// creditChanges credits each read that changed over one write, and that write too.
func (s *session) creditChanges() {
	var made []*effect.Call
	of := map[*effect.Call]*call{}
	for _, c := range s.calls {
		if c.Reads || !c.Failed {
			made, of[c.Call] = append(made, c.Call), c
		}
	}
	for _, e := range effect.Of(made) {
		for _, p := range e.Pairs {
			// The gists leave out what varied in the second run.
			if !p.Unsteady && len(p.Changes.Real()) > 0 && of[p.Before].gist != of[p.After].gist {
				of[e.Write].telling, of[e.Write].isShown, of[p.After].telling = true, true, true
			}
		}
	}
}
