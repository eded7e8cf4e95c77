package depth

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

var awkwardProbes = []string{
	schemas.ProbeUnknown, schemas.ProbeEmpty, schemas.ProbeZero, schemas.ProbeNegative, schemas.ProbeTooLarge,
}

// A call is one recorded call, with what its own session shows of it.
type call struct {
	tool                     *toolRecord
	gist                     gist
	failed, isProbe, telling bool
}

// A session follows one skill's calls in order.
type session struct {
	// sources has the write that first sent each value, and nil for a value that the server had before.
	sources map[string]*call
	writes  []*call
	// named has the values of earlier writes that the latest one sent again, and so may have removed.
	named []string
	// readings has the last answer to each read, by its tool and arguments.
	readings map[string]reading
}

type reading struct {
	gist         gist
	writesBefore int
}

// readSession returns a skill's calls, and notes their arguments and answers in the tools' records.
func readSession(skill jsondoc.Value, tools map[string]*toolRecord, errors *regexp.Regexp) (calls []*call) {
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
	s := &session{sources: map[string]*call{}, readings: map[string]reading{}}
	for e := range trace.Of(skill) {
		name, probe := e.ToolCall.Get("name").Text(), e.Whole.Get("probe").Text()
		tool := tools[name]
		if tool == nil || !e.Kind.Is(trace.ToolCall) || !e.Observation.Exists() || limits.Reached() {
			continue
		}
		c := &call{
			tool: tool, isProbe: e.Purpose.Is(string(schemas.PurposeProbe)),
			failed: !e.Outcome.Is(trace.OK) || contract.Failed(e.Observation, errors),
		}
		calls = append(calls, c)
		tool.inputs.see(e.Arguments(), slices.Contains(awkwardProbes, probe))

		today, _, _ := strings.Cut(e.TS.Text(), "T")
		arguments, answer := wordingOf(e.Arguments(), today), wordingOfAnswer(e.Observation, today)
		if unsteady[float64(e.Position)] { // its numbers may be durations or fresh ids
			for n, words := range answer {
				answer[n] = slices.DeleteFunc(words, hasDigit)
			}
		}
		asked := arguments.phrases(phraseWords)
		c.gist = answer.gist(asked)
		c.compareWithOthers(probe, answer, asked)
		if !c.failed {
			s.findValues(c, answer.phrases(phraseWords), asked, e.Purpose.Is(string(schemas.PurposeReadBack)))
		}
		if tool.readOnly || readsBack[name] {
			s.read(c, name+string(e.Arguments().Canonical()))
		} else if !c.failed {
			s.write(c, arguments)
		}
	}
	return calls
}

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }

// compareWithOthers adds a call's answer to those of its tool.
func (c *call) compareWithOthers(probe string, answer wording, asked set) {
	others := &c.tool.answers
	if c.failed {
		// These two fit the schema as well as the call that worked, so it is the state that refuses them.
		others.vary = others.vary || probe == schemas.ProbeUnknown || probe == schemas.ProbeRepeat
		return
	}
	others.see(answer.phrases(1), asked)
	if probe == schemas.ProbeUnknown {
		if others.toUnknown == nil {
			others.toUnknown = map[gist]bool{}
		}
		others.toUnknown[c.gist] = true
	}
}

// findValues credits an answer that holds what an earlier write sent, and that write too. A read-back also shows a
// removal, if it lacks a value that the latest write named, and has others that the same tool made.
func (s *session) findValues(c *call, held, asked set, isReadBack bool) {
	makers := map[*toolRecord]bool{}
	for phrase := range held {
		if asked[phrase] {
			continue
		}
		if source := s.sources[phrase]; source != nil {
			c.telling, source.telling, makers[source.tool] = true, true, true
		} else {
			s.sources[phrase] = nil
		}
	}
	isGone := func(phrase string) bool { return !held[phrase] && makers[s.sources[phrase].tool] }
	if isReadBack && slices.ContainsFunc(s.named, isGone) {
		s.writes[len(s.writes)-1].telling = true
	}
}

// read credits a read whose answer has changed over one write, and that write too.
func (s *session) read(c *call, key string) {
	if before, isRepeat := s.readings[key]; isRepeat && before.gist != c.gist && before.writesBefore == len(s.writes)-1 {
		c.telling, s.writes[before.writesBefore].telling = true, true
	}
	s.readings[key] = reading{c.gist, len(s.writes)}
}

func (s *session) write(c *call, arguments wording) {
	s.writes, s.named = append(s.writes, c), nil
	for phrase := range arguments.openings() {
		if source, isKnown := s.sources[phrase]; !isKnown {
			s.sources[phrase] = c
		} else if source != nil && source != c && c.tool.destructive {
			s.named = append(s.named, phrase)
		}
	}
}
