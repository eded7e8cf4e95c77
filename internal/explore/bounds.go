package explore

import (
	"context"
	"slices"
	"strconv"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

// sendBounds sends the least and the greatest value that the schema allows each number.
func (s *sweep) sendBounds(ctx context.Context, base *step) {
	const greatest = 1000 // a tool may do as it is told
	for _, each := range s.session.plan(base.tool, base.full()).slots {
		for _, keyword := range []string{"minimum", "maximum"} {
			bound := each.shape.get(keyword)
			n, isStated := bound.Float()
			if !isStated || each.refers || max(n, -n) > greatest || keyword == "maximum" && waitWords.hasAny(each.words) {
				continue
			}
			p := pins{each.place(): each.holding(value{text: textOf(bound)})}
			s.send(ctx, base, p.given(base.variation), p.choose)
		}
	}
}

var describedDefault = lazy.Regexp(`(?i)\bdefaults?(?: is| to)?[ :=]+(\d+)\b`)

// statedDefault returns the whole number that a parameter is said to have if it is left out, or 0.
func (p parameter) statedDefault() int {
	text := textOf(p.shape.get("default"))
	if match := describedDefault().FindStringSubmatch(p.description); text == "" && match != nil {
		text = match[1]
	}
	n, _ := strconv.Atoi(text)
	return n
}

// exceedDefault makes more records than a list's default limit, so that its answer shows where that is.
// A limit is a number that shortens the list when it is 1.
func (s *sweep) exceedDefault(ctx context.Context, base *step) {
	const greatest = 50
	if s.bugsOnly || base.tool.effect != Reads || len(s.shufflers) > 0 && !slices.Contains(s.steady, base.tool) {
		return
	}
	whole := s.lookAgain(ctx, &look{finding: finding{step: base}})
	for _, each := range s.session.plan(base.tool, base.full()).slots {
		limit := each.statedDefault()
		if whole == nil || limit < 2 || limit > greatest || !each.isNumber() || base.slotAt(each.place()) != nil {
			continue
		}
		one := pins{each.place(): each.holding(value{text: "1"})}
		cut := s.lookAgain(ctx, &look{finding: finding{step: s.copyOf(base, one.given(base.variation), nil, one.choose)}})
		if cut == nil || cut.answer.failed || len(cut.answer.text) >= len(whole.answer.text) {
			continue
		}
		if maker := s.main.shows; maker != nil && maker.tool.effect == Makes {
			s.crowd(ctx, base, maker, limit+1)
		}
		return
	}
}

// crowd makes many plain records, and then a read. All is dropped unless that lists them in the order of their making,
// or its reverse: records that are made so fast may tie in time. Nothing can follow it.
func (s *sweep) crowd(ctx context.Context, read, maker *step, records int) {
	start, known := len(s.steps), len(s.session.made)
	v := maker.variation
	v.example = noExample
	for range records {
		s.call(ctx, s.copyOf(maker, v, nil, func(each *slot, candidates []candidate) (candidate, bool) {
			return each.spiced(candidates[0]), !read.lacksQuery() && each.class == className && !each.refers
		}))
	}
	a, worked := s.call(ctx, s.copyOf(read, read.variation, nil, nil))
	order := slices.DeleteFunc(s.session.recordsIn(a), func(n int) bool { return n < known })
	if !worked || !isMonotone(order) {
		s.steps = s.steps[:start]
	}
}
