package explore

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

// findShufflers returns the reads that list the same records in another order in each session, as a store that goes
// by random ids does, or by a time in whole seconds. A second session is spent only if some order is not that in which
// the records were made, or if such a time is shown. The steady reads listed many records alike in both.
func (e *explorer) findShufflers(ctx context.Context) (shufflers, steady []*tool) {
	if !e.hasKnownState || !slices.ContainsFunc(e.history, func(s *step) bool { return s.shows != nil }) {
		return nil, nil
	}
	first, showsSeconds := e.listings(ctx, 0)
	isPlain, pause := !showsSeconds, time.Duration(0)
	for _, order := range first {
		isPlain = isPlain && isMonotone(order)
	}
	if isPlain {
		return nil, nil
	}
	if showsSeconds {
		pause = time.Second
	}
	second, _ := e.listings(ctx, pause)
	for _, t := range e.toolsWithEffects(Reads) {
		if !slices.Equal(first[t], second[t]) {
			shufflers = append(shufflers, t)
		} else if len(first[t]) >= listedRecords {
			steady = append(steady, t)
		}
	}
	return shufflers, steady
}

// listedRecords is too many for two orders to agree by chance.
const listedRecords = 8

func isMonotone(order []int) bool {
	return slices.IsSorted(order) || slices.IsSortedFunc(order, func(a, b int) int { return b - a })
}

var wholeSeconds = lazy.Regexp(`\d:\d\d:\d\d(?:[^.,\d]|$)`)

// listings fills a new session, with a pause halfway, and returns the records that each read shows, each by when
// it was made.
func (e *explorer) listings(ctx context.Context, pause time.Duration) (orders map[*tool][]int, showsSeconds bool) {
	t, end := e.open(ctx, "order")
	defer end()
	for _, s := range e.history {
		if !s.spoils {
			t.run(ctx, s)
		}
	}
	for n := range listedRecords {
		if n == listedRecords/2 {
			time.Sleep(pause)
		}
		for _, maker := range e.toolsWithEffects(Makes) {
			if e.best[maker].worked() {
				v := e.best[maker].step.variation
				v.example = noExample
				t.run(ctx, t.plan(maker, v))
			}
		}
	}
	orders = map[*tool][]int{}
	for _, reader := range e.toolsWithEffects(Reads) {
		if read := e.best[reader]; read.worked() && read.step.shows != nil {
			a := t.callOutsideRecipe(ctx, t.plan(reader, read.step.lean()))
			orders[reader], showsSeconds = t.recordsIn(a), showsSeconds || wholeSeconds().MatchString(a.text)
		}
	}
	return orders, showsSeconds
}

// recordsIn lists the records that an answer shows, in its order. Each goes by the place of its first value in made.
func (t *trial) recordsIn(a answer) (records []int) {
	shownAt := map[int]int{}
	for n, made := range t.made {
		isFirst := n == 0 || t.made[n-1].origin != made.origin
		if at := indexOfPhrase(a.text, made.text); isFirst && at >= 0 {
			records, shownAt[n] = append(records, n), at
		}
	}
	slices.SortStableFunc(records, func(a, b int) int { return shownAt[a] - shownAt[b] })
	return records
}

// indexOfPhrase is like [strings.Index], but does not take "Book club 2" for "Book club".
func indexOfPhrase(text, phrase string) int {
	for from := 0; phrase != ""; {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			break
		}
		from += at + len(phrase)
		if rest := strings.TrimPrefix(text[from:], " "); rest == "" || rest[0] < '0' || rest[0] > '9' {
			return from - len(phrase)
		}
	}
	return -1
}

// restsOnChance reports whether a read's answer may be another in the next session, for the order of the store alone.
func (s *sweep) restsOnChance(read *step, a answer) bool {
	isAimed := slices.ContainsFunc(read.slots, func(each *slot) bool { return each.refers })
	isTrusted := slices.Contains(s.steady, read.tool) || isAimed && !slices.Contains(s.shufflers, read.tool)
	if len(s.shufflers) == 0 || isTrusted || s.isHunting {
		return false
	}
	isCut := slices.ContainsFunc(read.slots, func(each *slot) bool { return each.isNumber() && !each.refers })
	return isCut || len(s.session.recordsIn(a)) > 1
}
