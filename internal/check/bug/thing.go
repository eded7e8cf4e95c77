package bug

import (
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// A thing is what one write may have made.
type thing struct {
	maker *step
	// handle is the id that the server answered with, if any.
	handle string
	// fields has what each argument last set.
	fields map[string]setting
	// touched is the first later write that named it, or nil.
	touched *step
}

// A setting is an argument, and the write that sent it.
type setting struct {
	argument
	by *step
}

// A mark is a text that a write was the first to bring up. Where a read shows it, it shows what that write stored.
type mark struct {
	setting
	words []string
	// owner is the thing that it was stored in, and may be nil.
	owner *thing
	// shared is the first write that sent it for anything else, or nil.
	shared *step
}

// knowledge is what a session's calls have brought up so far.
type knowledge struct {
	// isCreated has the nouns of the tools that create.
	isCreated map[string]bool
	// things are by each value that their makers sent or were answered with.
	things map[string][]*thing
	// marks are by their phrase, and starting by their first word.
	marks    map[string]*mark
	starting map[string][]*mark
	// senders are the accepted writes that sent each value, and told the first call to be told it unasked.
	senders map[string][]*step
	told    map[string]*step
}

func newKnowledge() *knowledge {
	return &knowledge{
		isCreated: map[string]bool{}, things: map[string][]*thing{}, marks: map[string]*mark{},
		starting: map[string][]*mark{}, senders: map[string][]*step{}, told: map[string]*step{},
	}
}

func (k *knowledge) learn(s *step) {
	k.findTarget(s)
	if s.Reads {
		k.findMarks(s)
		k.findMakers(s)
	} else {
		k.learnWrite(s)
	}
	if s.Failed {
		return
	}
	for _, value := range s.answered() {
		if k.told[value] == nil && k.senders[value] == nil && !s.sends(value) {
			k.told[value] = s
			if s.made != nil && !isInteger(value) {
				k.things[value] = append(k.things[value], s.made)
			}
		}
	}
}

func (k *knowledge) learnWrite(s *step) {
	for _, a := range s.arguments {
		if t := k.thingNamed(s, a); t != nil && t.touched == nil && (t == s.target || a.isID()) {
			t.touched = s
		}
	}
	if s.Failed {
		return
	}
	var owner *thing
	if s.target != nil {
		s.earlier = maps.Clone(s.target.fields)
	}
	switch {
	case s.target != nil && (s.changesWhole() || s.Tool == s.target.maker.Tool && s.target.maker.sends(s.key.value)) &&
		(s.does != creates || s.handle() == "" || s.handle() == s.target.handle):
		owner = s.target
	case s.does == creates || s.does == other:
		s.made = &thing{maker: s, handle: s.handle(), fields: map[string]setting{}}
		if owner = s.made; isInteger(owner.handle) {
			k.things[owner.handle] = append(k.things[owner.handle], owner)
		}
	}
	for _, a := range s.arguments {
		if owner != nil && a.schema.Exists() && len(owner.fields) < mostArguments {
			owner.fields[a.name] = setting{a, s}
		}
		isNew := k.senders[a.value] == nil && k.told[a.value] == nil
		if isNew && s.made != nil && a.kind == jsondoc.String && !a.isChoice() && !isInteger(a.value) {
			k.things[a.value] = append(k.things[a.value], s.made)
		}
		if k.senders[a.value] = append(k.senders[a.value], s); !a.isText() {
			continue
		}
		if m := k.marks[phrase(a.value)]; m == nil && isNew && s.does != deletes {
			m = &mark{setting: setting{a, s}, words: effect.Words(a.value), owner: owner}
			if len(m.words) > 0 && len(k.starting[m.words[0]]) < mostArguments*mostCompared {
				k.marks[phrase(a.value)], k.starting[m.words[0]] = m, append(k.starting[m.words[0]], m)
			}
		} else if m != nil && m.shared == nil && m.by != s && s.does != deletes && (owner == nil || m.owner != owner) {
			m.shared = s
		}
	}
}

// changesWhole reports whether a write is an update of its target, and not of something that hangs on it.
func (s *step) changesWhole() bool {
	if s.target == nil || s.does != updates && s.does != moves {
		return false
	}
	own := slices.Clone(s.target.maker.nouns)
	for _, a := range s.arguments {
		if !a.isID() {
			own = append(own, a.terms...)
		}
	}
	return own.covers(s.nouns) || len(s.target.maker.nouns) == 0
}

// answered lists the values of an answer, and each token of its prose.
func (s *step) answered() (values []string) {
	for r := range s.State.All() {
		for _, f := range r.Fields {
			values = append(values, f.Value)
		}
		if r.IsProse {
			values = append(values, tokens(r.Text)...)
		}
	}
	return values
}

var tokenLabel = lazy.Regexp(`(?i)^.*(=|id:)`)

// tokens returns the parts of a text that may be ids: those with a digit.
func tokens(text string) (found []string) {
	for token := range strings.FieldsSeq(text) {
		if hasDigit(token) {
			found = append(found, strings.Trim(tokenLabel().ReplaceAllString(token, ""), "#.,:;!()[]<>'\"`*"))
		}
	}
	return found
}

// idIn returns the token after the tool's noun, or else the first that is called an id, or else the first.
func (s *step) idIn(text string) string {
	for _, a := range s.arguments {
		if a.kind == jsondoc.String && len(a.value) > 2 {
			text = strings.ReplaceAll(text, a.value, " ")
		}
	}
	parts := strings.Fields(text)
	for n := 1; n < len(parts); n++ {
		if hasDigit(parts[n]) && s.nouns.has(letters(parts[n-1])) {
			return tokens(parts[n])[0]
		}
	}
	return append(slices.Concat(tokens(announcesID().FindString(text)), tokens(text)), "")[0]
}

var announcesID = lazy.Regexp(`(?i)\bid\b[:= ]*\S+|#\d+`)

// handle returns the id in a write's answer: that of a field which is named for the tool's noun, or the first in prose.
func (s *step) handle() string {
	for r := range s.State.All() {
		if r.IsProse {
			if id := s.idIn(r.Text); id != "" {
				return id
			}
			continue
		}
		for _, f := range r.Fields {
			name := terms(f.Name)
			if n := len(name) - 1; n >= 0 && idWords.has(name[n]) && (s.nouns.covers(name[:n]) || len(s.nouns) == 0) &&
				!s.Arguments.Get(f.Name).Exists() {
				return f.Value
			}
		}
	}
	return ""
}

// thingNamed returns the thing that an argument names, or nil. Things of different sorts may have the same number.
func (k *knowledge) thingNamed(s *step, a argument) (named *thing) {
	candidates := k.things[a.value]
	if !isInteger(a.value) {
		if len(candidates) == 0 || a.isChoice() {
			return nil
		}
		return candidates[0]
	}
	sort := slices.DeleteFunc(slices.Clone(a.terms), vocabulary{"id", "number", "no", "parent"}.has)
	if len(sort) == 0 {
		sort = s.nouns
	}
	for _, t := range candidates[max(0, len(candidates)-mostCompared):] {
		if (t.maker.does == creates || t.maker.target == nil && !t.maker.sends(t.handle)) &&
			(t.maker.nouns.meets(sort) || len(t.maker.nouns) == 0 && a.isID()) {
			if named != nil && named.maker.Tool != t.maker.Tool {
				return nil
			}
			named = t
		}
	}
	return named
}

// findTarget picks, of the things that a call names, the one that its tool is most plainly about. A tie picks none.
func (k *knowledge) findTarget(s *step) {
	best := 0
	for _, a := range s.arguments {
		t := k.thingNamed(s, a)
		if t == nil || !a.isRequired && !a.isKey() {
			continue
		}
		score := 1
		for _, counts := range []bool{t.maker.nouns.meets(s.nouns), a.isRequired, a.isKey(), !t.maker.sends(a.value)} {
			if score *= 2; counts {
				score++
			}
		}
		if score > best {
			s.target, s.key, best = t, a, score
		} else if score == best && t != s.target {
			s.target, s.key = nil, argument{}
		}
	}
}

// findMarks notes the marks in a read's answer. Of two that start at the same word, it takes the longer.
func (k *knowledge) findMarks(s *step) {
	if s.Failed {
		return
	}
	s.holder = map[*mark]*effect.Record{}
	asked := phrase(strings.Join(effect.Values(s.Arguments), " "))
	for r := range s.State.All() {
		if inLog(r) {
			continue
		}
		for words := effect.Words(r.Text); len(words) > 0 && !limits.Reached(); {
			var longest *mark
			for _, m := range k.starting[words[0]] {
				if n := len(m.words); n <= len(words) && slices.Equal(m.words, words[:n]) &&
					(longest == nil || n > len(longest.words)) && (n > 1 || standsAlone(r, m.value)) {
					longest = m
				}
			}
			if longest == nil {
				words = words[1:]
				continue
			}
			if words = words[len(longest.words):]; s.holder[longest] == nil && !strings.Contains(asked, phrase(longest.value)) {
				s.shown, s.holder[longest] = append(s.shown, longest), r
			}
		}
	}
}

// findMakers learns from a read that a tool with no known verb, such as file_report, makes what its name ends in: it
// was given no id of that sort but answered with one, and a read of that sort shows the text that it was sent.
func (k *knowledge) findMakers(read *step) {
	for _, m := range read.shown {
		maker := m.by
		if maker.does != other || maker.made == nil || maker.made.handle == "" || len(maker.nouns) < 2 {
			continue
		}
		noun := maker.nouns[len(maker.nouns)-1]
		namesOne := slices.ContainsFunc(maker.arguments, func(a argument) bool {
			return a.terms.has(noun) && a.isKey() || a.isID() && len(a.terms) == 1
		})
		if !namesOne && (maker.target == nil || !maker.target.maker.nouns.has(noun)) && read.nouns.has(noun) &&
			(read.count(maker.made.handle) > 0 || read.sends(maker.made.handle)) {
			maker.does, maker.nouns, k.isCreated[noun] = creates, maker.nouns[1:], true
		}
	}
}

// standsAlone reports whether a word is a value in a record, and so no chance part of a sentence.
func standsAlone(r *effect.Record, word string) bool {
	return slices.ContainsFunc(r.Fields[:min(len(r.Fields), mostArguments)], func(f effect.Field) bool {
		return f.Value == word || strings.HasPrefix(f.Value, word+", ") || strings.HasSuffix(f.Value, ", "+word)
	})
}

// isOwn reports whether, at the time of a call, the mark was stored in one place only.
func (m *mark) isOwn(at *step) bool { return m.shared == nil || m.shared.Edge > at.Edge }

// isUntouched reports whether no write before a call has named the thing.
func (t *thing) isUntouched(at *step) bool { return t.touched == nil || t.touched.Edge >= at.Edge }

// markOf returns a text by which a read shows a thing, or nil.
func (s *step) markOf(t *thing) *mark {
	for _, m := range s.shown {
		if m.owner == t && t != nil && m.isOwn(s) {
			return m
		}
	}
	return nil
}

// card returns the part of a read's answer that is about the owner of a mark that it shows.
func (s *step) card(m *mark) *effect.Record {
	if s.target == m.owner && s.does != lists {
		return s.State
	}
	for r := s.holder[m]; r != nil; r = r.Parent {
		if r.Listed {
			return r
		}
	}
	return s.holder[m]
}

// asksOnlyFor reports whether a read has no argument but those that name a thing, which may be nil.
func (s *step) asksOnlyFor(t *thing) bool {
	return !slices.ContainsFunc(s.arguments, func(a argument) bool { return t == nil || s.known.thingNamed(s, a) != t })
}

func (m *mark) String() string { return m.name + " " + quote(m.value) }
