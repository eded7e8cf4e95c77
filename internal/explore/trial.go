package explore

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// A step is a call that can be made again in another session.
type step struct {
	tool      *tool
	arguments []byte
	// tag is that of the session in which the arguments were invented.
	tag      string
	slots    []*slot
	forks    []fork
	invented []string
	// options are the places of the optional parameters that it has only for being full.
	options []string
	// unsafe is set if a parameter has no value that is safe to give.
	unsafe bool
	variation

	purpose schemas.Purpose
	probe   string

	// order is the step's place among the calls that worked while exploring.
	order int
	// twin is a second call of a maker, which made a second thing.
	twin *step
	// shows is the call that made something which this read showed.
	shows *step
	// spoils is set if the call took away what had been made, whatever its tool is called.
	spoils bool
	// setup is known once the step has been rehearsed.
	setup []*step
	// wasDoubted is set for a write that was answered as a bad one is, and that no read showed.
	wasDoubted bool
	// isForbidden lets the call be made although it does not fit its tool's schema.
	isForbidden bool
	// isLook is set for a read whose result no call takes a value from.
	isLook bool
}

// inventions lists the texts that the step brings into a session.
func (s *step) inventions() []string {
	texts := slices.Clone(s.invented)
	for _, each := range s.slots {
		if each.invention != "" {
			texts = append(texts, each.invention)
		}
	}
	return texts
}

// choices lists the values that the step's enums allow.
func (s *step) choices() (texts []string) {
	for _, each := range s.slots {
		texts = append(texts, each.shape.get("enum").Texts()...)
	}
	return texts
}

// lacksReferent reports whether the step refers to something for which no earlier call gave a name.
func (s *step) lacksReferent() bool {
	return slices.ContainsFunc(s.slots, func(each *slot) bool { return each.refers && each.weight <= weightGuess })
}

// usesMadeUpID reports whether the step asks about an id that was made up, so that it cannot really have worked.
func (s *step) usesMadeUpID() bool {
	return s.tool.effect != Makes && slices.ContainsFunc(s.slots, func(each *slot) bool {
		isID := each.refers && each.ownNoun && idWords.hasAny(each.words) && !each.isNumber()
		return isID && each.origin == nil && each.weight <= weightRemote
	})
}

// An answer is how a call went in one session.
type answer struct {
	body.Result
	arguments []byte
	text      string
	failed    bool
	// made is false if the call was never sent.
	made bool
	// isFlawed is set if the call worked, but its result breaks the tool's outputSchema.
	isFlawed  bool
	sightings []sighting
}

// A Caller makes calls in one session.
type Caller func(context.Context, body.Call) (body.Result, error)

// A trial is one session, and what has been seen in it.
type trial struct {
	*setting
	caller Caller
	// tag ends each invented value. It is empty in a known state.
	tag  string
	pool []sighting
	// inventions and made map what this session has invented, and the ids that it was given for it, to their calls.
	inventions map[string]*step
	made       []value
	done       map[*step]answer
	// broken is why the session is of no more use.
	broken  error
	log     []entry
	checker contract.Checker
}

func (c *setting) newTrial(caller Caller, tag string) *trial {
	return &trial{setting: c, caller: caller, tag: tag, inventions: map[string]*step{}, done: map[*step]answer{}}
}

func (t *trial) retag(s *step, text string) string {
	if s.tag == "" {
		return text
	}
	return strings.ReplaceAll(text, s.tag, t.tag)
}

var errUnbound = errors.New("an earlier call did not give the value that this one needs")

// bind returns a step's arguments for this session, and the text of each slot.
func (t *trial) bind(s *step) (arguments []byte, texts []string, err error) {
	arguments = []byte(t.retag(s, string(s.arguments)))
	for _, each := range s.slots {
		text := t.retag(s, each.text)
		if each.source != nil {
			var found bool
			if text, found = each.source.find(t.done[each.origin].sightings, text); !found {
				return nil, nil, errUnbound
			}
			encoded := jsondoc.Quote(text)
			if _, err := strconv.ParseFloat(text, 64); err == nil && !bytes.HasPrefix(each.json, []byte(`"`)) {
				encoded = []byte(text)
			}
			arguments = replaceAt(arguments, each.path, encoded)
		}
		texts = append(texts, text)
	}
	return arguments, texts, nil
}

// find looks in a result for the value that stands where was did in another session's.
func (s Source) find(sightings []sighting, was string) (text string, found bool) {
	for _, each := range sightings {
		switch at := each.source; {
		case at == nil || at.Name != s.Name || at.Ours != s.Ours:
		case each.text == was && !s.Ours:
			return was, true
		case at.Nth <= s.Nth:
			text, found = each.text, true
		}
	}
	return text, found
}

// replaceAt returns a document with another value at a path.
func replaceAt(document []byte, path []string, with []byte) []byte {
	whole, _ := jsondoc.Parse(document) // arguments are made from parts that parsed
	old := whole.At(jsondoc.Pointer(path...))
	return slices.Concat(document[:old.Offset()], with, document[old.Offset()+len(old.Raw()):])
}

// run makes a step's call, unless its arguments cannot be had or do not fit the tool's schema.
func (t *trial) run(ctx context.Context, s *step) answer {
	arguments, texts, err := t.bind(s)
	if err == nil && !s.isForbidden {
		err = fits(s.tool, arguments)
	}
	if err == nil {
		err = t.broken
	}
	if err != nil {
		return answer{arguments: arguments, text: err.Error(), failed: true}
	}
	return t.send(ctx, s, arguments, texts)
}

// send makes a call whose slots have the given texts, and learns from it.
func (t *trial) send(ctx context.Context, s *step, arguments []byte, texts []string) answer {
	result, err := t.caller(ctx, body.Call{
		Tool: s.tool.Name, Arguments: arguments, Purpose: s.purpose, Probe: s.probe, Reads: s.tool.effect == Reads,
	})
	t.note(s, arguments, result, err)
	if _, isRefused := errors.AsType[*body.Refusal](err); isRefused {
		return answer{arguments: arguments, text: err.Error(), failed: true}
	}
	if err != nil {
		t.broken = err
		return answer{arguments: arguments, text: err.Error(), failed: true, made: true}
	}
	observation, _ := jsondoc.Parse(result.Observation) // one that does not parse shows nothing
	a := answer{Result: result, arguments: arguments, text: messageOf(observation), made: true}
	if a.failed = result.Outcome != trace.OK || contract.Failed(observation, t.errors); !a.failed {
		a.sightings = t.learn(s, texts, observation)
		t.done[s] = a
	}
	a.isFlawed = result.Outcome == trace.OK && t.breaksSchema(s.tool, observation)
	return a
}

func fits(called *tool, arguments json.RawMessage) error {
	given, err := jsondoc.Parse(arguments)
	if err != nil {
		return err
	}
	if fit, why := new(contract.Checker).Check(called.schema, given); fit == contract.Breaks {
		return fmt.Errorf("the arguments do not fit the tool's schema: %s", why)
	}
	return nil
}

// learn adds a successful call's arguments and result to the pool, and returns the result's part.
func (t *trial) learn(s *step, texts []string, observation jsondoc.Value) []sighting {
	if s.isLook {
		return nil
	}
	var invented []string
	for _, text := range s.inventions() {
		// Only a tagged text shows that a record is new, since the user's own could hold any other.
		if text = t.retag(s, text); s.tool.effect != Reads && (t.hasKnownState || t.isTagged(text)) {
			invented, t.inventions[text] = append(invented, text), s
			t.made = append(t.made, value{text: text, origin: s})
		}
	}
	found := sightingsIn(s, observation, invented)
	if s.purpose == schemas.PurposeProbe {
		return found
	}
	t.learnArguments(s, texts)
	for _, each := range found {
		// An echo of a known value is that value, which needs no lookup in another session.
		if known := slices.IndexFunc(t.pool, func(known sighting) bool {
			isDistinctive := len(known.text) > 3 || shared(known.nouns, each.nouns) > 0 && known.class == each.class
			return known.text == each.text && (known.ours || known.by == s) && isDistinctive
		}); known >= 0 {
			each.value = t.pool[known].value
		} else if each.ours {
			t.made = append(t.made, each.value)
		}
		t.remember(each)
	}
	return found
}

func (t *trial) learnArguments(s *step, texts []string) {
	for _, text := range s.invented {
		whole := value{text: text, origin: s, ours: t.hasKnownState}
		t.remember(sighting{value: whole, label: label{class: classText}, by: s})
	}
	for n, each := range s.slots {
		seen := sighting{value: each.value, label: each.label, by: s, isArgument: true}
		switch seen.text = texts[n]; {
		case s.tool.effect == Removes && each.refers && !t.hasKnownState:
			t.pool = slices.DeleteFunc(t.pool, func(known sighting) bool { return known.text == seen.text })
			continue
		case each.invention == "":
		case s.tool.effect == Reads, each.refers && s.tool.effect != Makes,
			s.tool.effect == Unknown && !each.class.identifies():
			continue // it names nothing
		case each.kindOf != nil: // the name of what a statement made
			seen.value = value{text: t.retag(s, each.invention), origin: s, ours: true, kindOf: each.kindOf}
			seen.label = newLabel("name", each.kindOf)
		default:
			seen.value = value{text: seen.text, origin: s, ours: true, kindOf: each.nouns}
		}
		t.remember(seen)
	}
}

// maxPool bounds the work of choosing one value.
const maxPool = 3000

func (t *trial) remember(s sighting) {
	isKnown := slices.ContainsFunc(t.pool, func(known sighting) bool {
		return known.text == s.text && known.isArgument == s.isArgument && slices.Equal(known.words, s.words) &&
			slices.Equal(known.nouns, s.nouns) && slices.Equal(known.by.tool.subject, s.by.tool.subject)
	})
	if !isKnown && (len(t.pool) < maxPool || s.ours) {
		t.pool = append(t.pool, s)
	}
}

// shown returns the call that made something which an answer shows without having been told it, or nil.
func (t *trial) shown(a answer) *step {
	for _, made := range t.made {
		if len(made.text) > 3 && strings.Contains(a.text, made.text) && !bytes.Contains(a.arguments, []byte(made.text)) {
			return made.origin
		}
	}
	return nil
}
