package compare

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/wordform"
)

var (
	// These are names of members, or the words that introduce a value in prose.
	ofCalendar = lazy.Regexp(`(?i)^(current_?|iso_?)?(year|month|day|week|quarter|weekday)(_?(of|name|num).*)?$`)
	ofClock    = lazy.Regexp(`(?i)^(hour|minute|(milli|micro)?second)$`)
	ofZone     = lazy.Regexp(`(?i)dst|daylight|weekend|(utc|zone)_?offset|^offset$|abbr|time_?diff`)

	weekday      = lazy.Regexp(`^` + wordform.Weekday + `$`)
	yearOrLonger = lazy.Regexp(`^\d{4,}$`)
	partOfWord   = lazy.Regexp(`\d+|\pL+|.`)
	datePhrase   = lazy.Regexp(`\b` + wordform.Month + `\b|(\b|\D)20\d\d(\b|\D)|\d ?/ ?\d\d? ?/ ?\d`)
)

// followsFromTime reports whether a member follows from the present time, which the result shows to be another. One
// that the caller sets, such as an alarm's hour or a page's offset, is data. A year must be the present one.
func (c *Comparer) followsFromTime(label, recorded string) bool {
	isOfDay := ofZone().MatchString(label) || ofCalendar().MatchString(label) && !yearOrLonger().MatchString(recorded)
	return (c.clock.ticked && ofClock().MatchString(label) || c.clock.dayMoved && isOfDay) && !c.record.parameters[label]
}

func inDate(text string) bool { return datePhrase().MatchString(text) }

// calendarParts writes a moment's year, month and weekday in each common way. The first namedParts cannot be taken for
// anything else. The rest are small numbers.
func calendarParts(t time.Time) []string {
	year, week := t.ISOWeek()
	parts := strings.Fields(t.Format("January Jan Monday Mon 200601 2006"))
	for _, n := range []int{
		year, t.Year() - 1, t.Year() + 1,
		t.Year() % 100, int(t.Month()), (int(t.Month()) + 2) / 3, week, t.Day(), t.YearDay(), int(t.Weekday()),
	} {
		parts = append(parts, strconv.Itoa(n))
	}
	return parts
}

const namedParts = 9

// explainsParts reports whether two words differ only in parts that name the present, such as its year or month.
// A small number counts only in a date.
func (c *clock) explainsParts(recorded, live string, isInDate bool) bool {
	was, now := partOfWord().FindAllString(recorded, -1), partOfWord().FindAllString(live, -1)
	if len(was) != len(now) || c.then.to.IsZero() {
		return false
	}
	isInDate = isInDate || len(was) > 1 && inDate(recorded)
	for n := range was {
		if was[n] != now[n] && !c.isPresentPart(was[n], now[n], isInDate) {
			return false
		}
	}
	return true
}

// isPresentDay reports whether the ith recorded word and the jth live one, with the month's name beside each, are the
// present day in some zone, as in a date without a year.
func (p prose) isPresentDay(i, j int) bool {
	isToday := func(words []word, day, month int, s span) bool {
		return month >= 0 && month < len(words) && slices.ContainsFunc(s.wallClocks(), func(t time.Time) bool {
			isMonth := words[month].text == t.Format("Jan") || words[month].text == t.Format("January")
			return isMonth && strings.TrimPrefix(words[day].text, "0") == strconv.Itoa(t.Day())
		})
	}
	return isSmallNumber(p.recorded[i].text) && slices.ContainsFunc([]int{-1, 1}, func(side int) bool {
		return isToday(p.recorded, i, i+side, p.clock.then) && isToday(p.live, j, j+side, p.clock.now)
	})
}

var namedPart = lazy.Regexp(`(?i)^(20\d\d(\d\d)?|` + wordform.Month + `|` + wordform.Weekday + `)$`)

func (c *clock) isPresentPart(recorded, live string, isInDate bool) bool {
	isNamed := namedPart().MatchString(recorded)
	if !isNamed && (!isInDate || !isSmallNumber(recorded)) {
		return isInDate && isOrdinal(recorded) && isOrdinal(live)
	}
	is := func(part, text string) bool {
		return strings.EqualFold(strings.TrimLeft(part, "0"), strings.TrimLeft(text, "0"))
	}
	if c.dayMoved && weekday().MatchString(recorded) && weekday().MatchString(live) {
		return true
	}
	before, after := c.then.wallClocks(), c.now.wallClocks()
	if c.doubtful && isNamed {
		// The recording may be from any time since.
		for back := 27 * day; back < min(c.elapsed(), 10*units["year"]); back += 27 * day {
			before = append(before, c.now.to.Add(-back))
		}
	}
	for zone, then := range before {
		for n, part := range calendarParts(then) {
			if n < namedParts != isNamed || !is(part, recorded) {
				continue
			}
			// The server may have moved to another zone. That would explain too many small numbers.
			zones := after
			if !isNamed {
				zones = after[zone : zone+1]
			}
			if slices.ContainsFunc(zones, func(now time.Time) bool { return is(calendarParts(now)[n], live) }) {
				return true
			}
		}
	}
	return false
}

func isOrdinal(suffix string) bool { return slices.Contains([]string{"st", "nd", "rd", "th"}, suffix) }
