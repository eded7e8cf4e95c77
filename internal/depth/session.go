package depth

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/trace"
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

// A call is one recorded call, with what its own session shows of it.
type call struct {
	*effect.Call
	tool             *toolRecord
	gist             gist
	isProbe, telling bool
}

// A session follows one skill's calls in order.
type session struct {
	calls []*call
	// sent has the values that writes brought to the server.
	sent []sentValue
	// named has those of them that the latest write sent again, and so may have removed.
	named  []sentValue
	latest *call
}

type sentValue struct {
	phrase string
	by     *call
}

// readSession returns a skill's calls, and notes their arguments and answers in the tools' records.
func readSession(skill jsondoc.Value, tools map[string]*toolRecord, errors *regexp.Regexp) []*call {
	// A server need not hint at its reads, so a tool that the skill reads back with counts as one.
	readsBack := set{}
	for e := range trace.Of(skill) {
		if e.Purpose.Is(string(schemas.PurposeReadBack)) {
			readsBack[e.ToolCall.Get("name").Text()] = true
		}
	}
	unsteady := map[float64]bool{}
	for _, mask := range skill.Get("evidence", "second_run", "varies").Items() {
		if edge, isStated := mask.Get("edge").Float(); isStated {
			unsteady[edge] = true
		}
	}
	s := &session{}
	for e := range trace.Of(skill) {
		name, probe := e.ToolCall.Get("name").Text(), e.Whole.Get("probe").Text()
		tool := tools[name]
		if tool == nil || !e.Kind.Is(trace.ToolCall) || !e.Observation.Exists() || limits.Reached() {
			continue
		}
		c := &call{tool: tool, isProbe: e.Purpose.Is(string(schemas.PurposeProbe)), Call: &effect.Call{
			Edge: e.Position, Tool: name, Arguments: e.Arguments(), State: effect.Read(e.Observation),
			Failed: !e.Outcome.Is(trace.OK) || contract.Failed(e.Observation, errors),
			Reads:  tool.readOnly || readsBack[name],
		}}
		tool.inputs.see(e.Arguments(), slices.Contains(awkwardProbes, probe))

		fresh := setOf(effect.Words(strings.Join(uuid().FindAllString(string(e.Observation.Raw()), -1), " ")))
		words := slices.DeleteFunc(c.State.Words(), func(word string) bool {
			return fresh[word] || unsteady[float64(e.Position)] && hasDigit(word) // a duration or a fresh id
		})
		asked := effect.Words(strings.Join(effect.Values(c.Arguments), " "))
		c.gist = gistOf(words, setOf(asked))
		c.compareWithOthers(probe, setOf(words), setOf(asked))
		if !c.Failed {
			s.findValues(c, " "+strings.Join(asked, " ")+" ", e.Purpose.Is(string(schemas.PurposeReadBack)))
		}
		if !c.Failed && !c.Reads {
			s.write(c)
		}
		s.calls = append(s.calls, c)
	}
	s.creditChanges()
	return s.calls
}

var uuid = lazy.Regexp(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }

// compareWithOthers adds a call's answer to those of its tool.
func (c *call) compareWithOthers(probe string, words, asked set) {
	others := &c.tool.answers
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
func (s *session) findValues(c *call, asked string, isReadBack bool) {
	makers := map[*toolRecord]bool{}
	holds := func(v sentValue) bool { return c.State.Holding(v.phrase) != nil }
	for _, v := range latest(s.sent) {
		if !strings.Contains(asked, " "+v.phrase+" ") && holds(v) {
			c.telling, v.by.telling, makers[v.by.tool] = true, true, true
		}
	}
	if isReadBack && slices.ContainsFunc(s.named, func(v sentValue) bool { return makers[v.by.tool] && !holds(v) }) {
		s.latest.telling = true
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
				of[e.Write].telling, of[p.After].telling = true, true
			}
		}
	}
}
