package record

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Selection is some turns, or all of them if it is empty.
type Selection []span

type span struct{ first, last int }

// Select reads lists such as "2" and "1,4-6".
func Select(lists []string) (s Selection, err error) {
	for _, list := range lists {
		for item := range strings.SplitSeq(list, ",") {
			from, to, isRange := strings.Cut(strings.TrimSpace(item), "-")
			if !isRange {
				to = from
			}
			first, badFirst := strconv.Atoi(from)
			last, badLast := strconv.Atoi(to)
			if badFirst != nil || badLast != nil || first < 1 || last < first {
				return nil, fmt.Errorf("%q is neither a turn N nor a range N-M, counting from 1", item)
			}
			s = append(s, span{first, last})
		}
	}
	return s, nil
}

// Has reports whether a turn is selected.
func (s Selection) Has(turn int) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(p span) bool { return p.first <= turn && turn <= p.last })
}

// Within returns an error if the selection names a turn beyond the given number of turns.
func (s Selection) Within(turns int) error {
	for _, p := range s {
		if p.last > turns {
			return fmt.Errorf("there is no turn %d; the last is %d", max(p.first, turns+1), turns)
		}
	}
	return nil
}
