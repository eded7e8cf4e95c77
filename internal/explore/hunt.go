package explore

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// The bounds on one tool's hunt: the reading tools that watch it, the calls that its schema forbids, and the
// parameters that get each other kind of awkward value.
const (
	maxHuntViews = 3
	maxMistakes  = 12
	maxAwkward   = 3
)

// Awkward input is what people do write. None of it is meant to get past a guard.
var (
	// Each pair becomes one name where all but ASCII is dropped.
	namePairs      = [][2]string{{"会議", "予定"}, {"Plan Ä", "Plan Ø"}}
	awkwardEndings = []string{` Zoë's "draft" $& more`, "\n- [ ] second line"}
	awkwardQueries = []string{"follow-up", `Zoë's "draft`, "plan (draft", "[draft"}
)

// A hunt goes on after a sweep, with calls that no recipe keeps. They only leave a log for the judge.
type hunt struct {
	*sweep
	// absences counts the names of nothing. Each is used once, since a call may bring it into being.
	absences int
}

func (s *sweep) hunt(ctx context.Context) {
	if s.listed == nil {
		return
	}
	h := &hunt{sweep: s}
	h.isHunting, h.revivals, h.subject = true, 0, nil
	h.isBare = true // plain records make short reports, and the sweep has tried full ones
	if h.main.tool.effect == Reads && h.worked {
		h.findViews(ctx, nil)
		h.views = slices.DeleteFunc(h.views, func(v *view) bool { return v.tool == h.main.tool })
	}
	slices.SortStableFunc(h.views, func(a, b *view) int { return min(b.changes, 1) - min(a.changes, 1) })
	h.views = h.views[:min(len(h.views), maxHuntViews)]
	parts := []func(context.Context){h.sendSearches, h.sendAmidReads, h.sendPages}
	if h.main.tool.effect != Reads {
		parts = []func(context.Context){h.sendTwice, h.sendTexts, h.sendNamePairs, h.sendBadBatch, h.sendOntoItself}
	}
	// Forbidden input comes last, since what a server stores of it may spoil every later read.
	for _, part := range append(parts, h.sendUnknowns, h.sendMistakes) {
		h.calls = 0
		part(ctx)
	}
}

// form plans the main call on a subject that is still there.
func (h *hunt) form(ctx context.Context, v variation, choose chooser) *step {
	h.revive(ctx)
	if h.main.tool.effect != Reads && (h.subject == nil || h.isSpent) {
		h.renewSubject(ctx)
	}
	return h.copyOf(h.main, v, h.subject, choose)
}

// parameters returns the slots of the main call with every optional parameter given, up to so many of some kind.
func (h *hunt) parameters(most int, is func(*slot) bool) []*slot {
	slots := slices.DeleteFunc(h.copyOf(h.main, h.main.full(), h.subject, nil).slots, func(each *slot) bool {
		return each.isChoice() || each.confirms() || !is(each)
	})
	return slots[:min(len(slots), most)]
}

// try makes a call, which may be nil. A write stands between reads of what some other calls name.
func (h *hunt) try(ctx context.Context, call *step, about ...*step) (worked bool) {
	if call == nil || call.unsafe {
		return false
	}
	if call.tool.effect == Reads {
		return !h.read(ctx, call).failed
	}
	var looks []*look
	for _, other := range about {
		looks = append(looks, h.lookAround(ctx, other)...)
	}
	looks = slices.DeleteFunc(append(looks, h.witnesses(ctx, about[0], looks)...), func(l *look) bool { return l == nil })
	a := h.runLimited(ctx, call)
	if clear(h.looks); h.session.broken != nil {
		return false
	}
	for _, before := range looks {
		h.lookAgain(ctx, before)
	}
	if !a.failed {
		h.lookAround(ctx, call)
		h.isSpent = h.isSpent || call.tool.effect != Makes || len(h.main.named()) > 1
	}
	return !a.failed
}

// read makes a read even if it has just been made, and learns nothing from it.
func (h *hunt) read(ctx context.Context, call *step) answer {
	read := *call
	read.isLook = true
	return h.runLimited(ctx, &read)
}

func (h *hunt) sendTwice(ctx context.Context) {
	call := h.form(ctx, h.main.variation, h.elsewhere.choose)
	if h.try(ctx, call, call) {
		h.try(ctx, altered(call, schemas.ProbeRepeat, nil, nil), call)
	}
}

// reworded plans the main call with another text in place of what is invented for one parameter.
func (h *hunt) reworded(ctx context.Context, place string, reword func(string) string) *step {
	isReworded := false
	call := h.form(ctx, h.main.giving(place), func(each *slot, candidates []candidate) (candidate, bool) {
		at := slices.IndexFunc(candidates, func(c candidate) bool { return c.invention != "" })
		if each.place() != place || at < 0 {
			return candidate{}, false
		}
		c := candidates[at]
		c.text, c.invention = strings.Replace(c.text, c.invention, reword(c.invention), 1), reword(c.invention)
		c.json, isReworded = jsondoc.Quote(c.text), each.shape.accepts(c.text)
		return c, true
	})
	call.unsafe = call.unsafe || !isReworded
	return call
}

// isWorded reports whether a slot has words of the tester's own, outside a statement.
func isWorded(each *slot) bool {
	return each.invention != "" && !each.refers && each.class != classQuery && each.kindOf == nil && each.origin == nil
}

func (h *hunt) sendTexts(ctx context.Context) {
	for _, each := range h.parameters(maxAwkward, func(s *slot) bool { return isWorded(s) && s.class != classPath }) {
		for _, ending := range awkwardEndings {
			call := h.reworded(ctx, each.place(), func(text string) string { return text + ending })
			h.try(ctx, call, call)
		}
	}
}

func (h *hunt) sendNamePairs(ctx context.Context) {
	for _, each := range h.parameters(1, func(s *slot) bool { return isWorded(s) && s.class.identifies() }) {
		for _, pair := range namePairs {
			first := h.reworded(ctx, each.place(), func(string) string { return pair[0] })
			if h.try(ctx, first, first) {
				second := h.reworded(ctx, each.place(), func(string) string { return pair[1] })
				h.try(ctx, second, second, first)
			}
		}
	}
}

// absent returns a well-formed name of nothing, which has not been used before.
func (h *hunt) absent(like *slot) []byte {
	h.absences++
	name := unknownLike(like)
	switch at := strings.LastIndex(name, "missing"); {
	case like.isNumber():
		return strconv.AppendInt(nil, int64(987654+h.absences), 10)
	case at < 0:
		name = fmt.Sprintf("%s%02d", name[:len(name)-2], h.absences)
	default:
		name = fmt.Sprintf("%snowhere%d%s", name[:at], h.absences, name[at+len("missing"):])
	}
	if !like.shape.accepts(name) {
		name = like.shape.conform(name)
	}
	return jsondoc.Quote(name)
}

// sendUnknowns has each reference name nothing, while the rest of the call is good.
func (h *hunt) sendUnknowns(ctx context.Context) {
	for _, p := range h.parameters(maxAwkward+1, func(each *slot) bool { return each.refers }) {
		v := h.main.giving(p.place())
		for _, field := range h.parameters(1, isWorded) { // which a refusal must not store
			v = v.giving(field.place())
		}
		call := h.form(ctx, v, nil)
		reference := call.slotAt(p.place())
		if reference == nil {
			continue
		}
		name := h.absent(reference)
		dangling := altered(call, schemas.ProbeUnknown, reference, name)
		if call.tool.effect == Reads || reference.origin == nil {
			h.try(ctx, dangling, call)
			continue
		}
		proofs := h.proofs(ctx, reference, name)
		if h.try(ctx, dangling, call) {
			for _, proof := range proofs {
				h.read(ctx, proof)
			}
		}
	}
}

// proofs makes and returns reads that show what a reference names, and so would show what another name does.
func (h *hunt) proofs(ctx context.Context, known *slot, name []byte) (proofs []*step) {
	readers := slices.DeleteFunc(h.toolsWithEffects(Reads), func(t *tool) bool { return !h.best[t].worked() })
	slices.SortStableFunc(readers, func(a, b *tool) int {
		return relatedness(b, known.origin.tool) - relatedness(a, known.origin.tool)
	})
	for _, reader := range readers[:min(len(readers), maxWatched)] {
		read := h.session.plan(reader, h.best[reader].step.lean(), known.text)
		at := slices.IndexFunc(read.slots, func(each *slot) bool { return each.refers && each.text == known.text })
		if len(proofs) == maxHuntViews || read.unsafe || at < 0 && len(read.slots) > 0 {
			continue
		}
		if a := h.read(ctx, read); a.failed || at < 0 && !strings.Contains(a.text, known.text) {
			continue
		}
		if at >= 0 {
			if read = altered(read, schemas.ProbeUnknown, read.slots[at], name); read == nil {
				continue
			}
			h.read(ctx, read)
		}
		proofs = append(proofs, read)
	}
	return proofs
}

// sendBadBatch sends a list whose first item is good, and whose second names nothing or has a mistake.
func (h *hunt) sendBadBatch(ctx context.Context) {
	long := h.main.variation
	long.isLong = true
	isSecond := func(path []string) bool { return slices.Contains(path, "1") }
	if !slices.ContainsFunc(h.session.plan(h.main.tool, long).slots, func(s *slot) bool { return isSecond(s.path) }) {
		return
	}
	call := h.form(ctx, long, nil)
	if at := slices.IndexFunc(call.slots, func(each *slot) bool {
		return isSecond(each.path) && (each.refers || each.quotes(call.tool))
	}); at >= 0 {
		h.try(ctx, altered(call, schemas.ProbeUnknown, call.slots[at], h.absent(call.slots[at])), call)
		call = h.form(ctx, long, nil)
	}
	for _, m := range mistakesIn(call) {
		if wrong := m.with(call); wrong != nil && isSecond(m.path) {
			h.try(ctx, wrong, call)
			return
		}
	}
}

// sendOntoItself gives a call's source as its target too, plainly and with each switch on, such as one to overwrite.
func (h *hunt) sendOntoItself(ctx context.Context) {
	source, target := endsOf(h.parameters(maxValues, func(*slot) bool { return true }))
	if source == nil {
		return
	}
	forms := []pins{{}}
	for _, each := range h.session.plan(h.main.tool, h.main.full()).slots {
		if each.shape.typeName() == "boolean" && len(forms) <= maxAwkward {
			forms = append(forms, pins{each.place(): {value: value{text: "true"}, json: []byte("true")}})
		}
	}
	for _, p := range forms {
		v := p.given(h.main.giving(source.place()).giving(target.place()))
		if own := h.form(ctx, v, nil).slotAt(source.place()); own != nil {
			p[source.place()], p[target.place()] = own.candidate, own.candidate
			call := h.form(ctx, v, p.choose)
			h.try(ctx, call, call)
			h.isSpent = true // even a refusal may have taken it
		}
	}
}

// endsOf returns two slots that can name the same thing, of which the first names one that exists.
func endsOf(slots []*slot) (source, target *slot) {
	for _, source := range slots {
		for _, target := range slots {
			if source == target || !source.refers || source.origin == nil || source.isNumber() != target.isNumber() {
				continue
			}
			isNewName := freshWords.hasAny(target.words) && target.class != classText &&
				(source.source == nil || source.class == target.class || target.class == classOther)
			isAlike := target.refers && target.origin != nil && target.origin.tool == source.origin.tool &&
				target.class == source.class && target.text != source.text
			isPlace := source.class == classPath && (target.class == classPath || roleWords.hasAny(target.words))
			if isNewName || isAlike || isPlace {
				return source, target
			}
		}
	}
	return nil, nil
}

func (h *hunt) sendMistakes(ctx context.Context) {
	sent, isStrict := 0, true
	for _, m := range mistakesIn(h.copyOf(h.main, h.main.full(), h.subject, nil)) {
		if sent == maxMistakes {
			return
		}
		call := h.form(ctx, h.main.giving(jsondoc.Pointer(m.path...)), nil)
		wrong := m.with(call)
		if wrong == nil || call.unsafe {
			continue
		}
		// A server that has refused a few most likely checks them all before it writes, so reads would show nothing.
		// But a text is often first looked at when it is being written.
		given := call.slotAt(jsondoc.Pointer(m.path...))
		if sent++; sent > maxAwkward && isStrict && (given == nil || given.class != classText) {
			isStrict = h.runLimited(ctx, wrong).failed
			if clear(h.looks); isStrict {
				continue
			}
			h.lookAround(ctx, wrong)
			h.isSpent = true
		} else if h.try(ctx, wrong, call) {
			isStrict = false
		}
	}
}

func (h *hunt) sendSearches(ctx context.Context) {
	for _, each := range h.parameters(1, func(s *slot) bool { return s.class == classQuery && !isStatement(s.text) }) {
		for _, query := range awkwardQueries {
			p := pins{each.place(): each.holding(value{text: query})}
			h.try(ctx, h.form(ctx, p.given(h.main.variation), p.choose))
		}
	}
}

func isStatement(text string) bool { return strings.HasPrefix(text, "SELECT ") }

// sendAmidReads makes a read between others, which come twice first to show that they do not change by themselves.
func (h *hunt) sendAmidReads(ctx context.Context) {
	call := h.form(ctx, h.main.variation, nil)
	for _, v := range h.views {
		clear(h.looks)
		if seen := h.look(ctx, v, h.session.touchedBy(call, answer{})...); seen != nil && !seen.answer.failed {
			for _, read := range []*step{seen.step, call, seen.step, seen.step, call, seen.step} {
				h.read(ctx, read)
			}
		}
	}
}

var (
	limitWords  = vocabulary(Words("limit size per max count take first top"))
	offsetWords = vocabulary(Words("offset skip start page"))
)

// sendPages reads a list whole, and then its first pages.
func (h *hunt) sendPages(ctx context.Context) {
	const size, pages = 2, 3
	number := func(is func(words []string) bool) *slot {
		return append(h.parameters(1, func(each *slot) bool { return each.isNumber() && is(each.words) }), nil)[0]
	}
	limit := number(limitWords.hasAny)
	offset := number(func(words []string) bool { return offsetWords.hasAny(words) && !limitWords.hasAny(words) })
	if limit == nil {
		return
	}
	read := func(p pins) *step {
		return h.form(ctx, p.given(h.main.lean()), func(each *slot, candidates []candidate) (candidate, bool) {
			if each.class == classQuery {
				return each.holding(value{text: sharedWord}), true
			}
			return p.choose(each, candidates)
		})
	}
	h.read(ctx, read(nil))
	p := pins{limit.place(): limit.holding(value{text: strconv.Itoa(size)})}
	if offset == nil {
		first := read(p)
		h.steps = nil // so that pages which the sweep has asked for are turned again
		if a, worked := h.call(ctx, first); worked {
			h.turnPages(ctx, first, a)
		}
		return
	}
	for page := range pages {
		n := page * size
		if slices.Contains(offset.words, "page") {
			n = page + 1
		}
		p[offset.place()] = offset.holding(value{text: strconv.Itoa(n)})
		h.read(ctx, read(p))
	}
}
