package compare

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

const (
	// startup allows for a time that a server took as it started, on a busy machine.
	startup = 2 * time.Minute
	// Every zone is a whole number of zoneSteps from UTC, between westmost and eastmost.
	zoneStep, westmost, eastmost = 15 * time.Minute, -12 * time.Hour, 14 * time.Hour
	// nearby is how far from the present a time is still likelier to be reckoned from it than to be stored.
	nearby = 62 * day
)

// A span is a session so far: from its first call to the call in hand. A result may tell any moment of it.
type span struct{ from, to time.Time }

// holds reports whether a time tells a moment of the span, in whatever zone if it names none.
func (s span) holds(r reading) bool {
	if r.hasZone {
		return !r.Before(s.from.Add(-startup-r.precision)) && !r.After(s.to.Add(startup))
	}
	if r.Before(s.from.Add(westmost-startup-r.precision)) || r.After(s.to.Add(eastmost+startup)) {
		return false
	}
	return r.precision == day || s.isInStep(r)
}

// isInStep reports whether a time is a whole number of quarter hours from a moment of the span.
func (s span) isInStep(r reading) bool {
	first := s.from.Add(-startup - r.precision)
	return (r.Sub(first)%zoneStep+zoneStep)%zoneStep <= s.to.Add(startup).Sub(first)
}

// wallClocks returns what clocks showed during the span, in each zone. The order is the same for every span.
func (s span) wallClocks() (shown []time.Time) {
	for zone := westmost; zone <= eastmost; zone += time.Hour / 2 {
		shown = append(shown, s.from.UTC().Add(zone), s.to.UTC().Add(zone))
	}
	return shown
}

// A clock knows when the call in hand was recorded, and when it was made again.
type clock struct {
	// then is zero if the time of the recording is not known, and doubtful if it may be false.
	then, now span
	doubtful  bool
	// took and tookThen are the longest that the call can have taken.
	took, tookThen time.Duration
	isSecondRun    bool
	// correction is how far the server's own times have shown a doubtful time to be out.
	correction time.Duration
	// daysShown is how far the server's own date has moved.
	daysShown time.Duration
	// ticked says that the result in hand tells the present time, and dayMoved that a date in it has moved with today.
	ticked, dayMoved bool
}

func (c *clock) advance(first, recorded, made Call) {
	if c.now.from.IsZero() {
		c.now.from = made.At.Add(-made.Took)
	}
	c.now.to, c.took, c.tookThen = made.At, made.Took, recorded.Took
	c.then = span{first.At.Add(c.correction), recorded.At.Add(c.correction)}
	c.doubtful, c.ticked, c.dayMoved = recorded.Stopped || recorded.At.IsZero(), false, false
}

// read looks for the present time in a result.
func (c *clock) read(was, now *node) {
	recorded, live := timesIn(was), timesIn(now)
	for n := range min(len(recorded), len(live)) {
		if recorded[n] == live[n] {
			continue
		}
		for from, to := range pairsOfReadings(recorded[n], live[n]) {
			if !c.wasPresent(from) || !c.now.holds(to) {
				c.dayMoved = c.dayMoved || c.keepsDays(dateOf(from.Time), dateOf(to.Time))
				continue
			}
			c.daysShown = dateOf(to.Time).Sub(dateOf(from.Time))
			c.ticked, c.dayMoved = true, c.daysShown != 0
			if !c.then.holds(from) && !c.then.to.IsZero() {
				by := to.Sub(from.Time)
				c.correction += c.elapsed() - by
				c.then = span{c.now.to.Add(-by - c.then.to.Sub(c.then.from)), c.now.to.Add(-by)}
			}
			return
		}
	}
}

func timesIn(tree *node) (times []string) {
	tree.walk(spot{}, func(_ spot, n *node) {
		for _, w := range split(n.text) {
			if (w.isTime || epoch().MatchString(w.text)) && isDate(w.text) {
				times = append(times, w.text)
			}
		}
	})
	return times
}

var zoneName = lazy.Regexp(` (UTC|GMT|[A-Z]{1,3}[SDE]T)( |$)`)

// pairsOfReadings yields each way to read two times in the same form.
func pairsOfReadings(recorded, live string) iter.Seq2[reading, reading] {
	return func(yield func(was, now reading) bool) {
		// Other forms follow the locale, which may differ between machines. Callers parse this one.
		if len(isoForm().FindString(recorded)) != len(isoForm().FindString(live)) {
			return
		}
		// Of the zones that go by a name only UTC can be read, so beside another it counts as unknown too.
		areNamed := zoneName().MatchString(recorded) && zoneName().MatchString(live)
		for _, was := range readings(recorded) {
			for _, now := range readings(live) {
				if areNamed && was.hasZone != now.hasZone {
					was.hasZone, now.hasZone = false, false
				}
				if was.precision == now.precision && was.hasZone == now.hasZone && !yield(was, now) {
					return
				}
			}
		}
	}
}

func (c *clock) elapsed() time.Duration { return c.now.to.Sub(c.then.to) }

// hasPassed reports whether that much time lies between a moment of the recording and one of this session.
func (c *clock) hasPassed(d, tolerance time.Duration) bool {
	return !c.then.to.IsZero() && d >= c.now.from.Sub(c.then.to)-tolerance && d <= c.now.to.Sub(c.then.from)+tolerance
}

// wasPresent reports whether a recorded time can be that of the recording. A clock is mostly stopped in the past.
func (c *clock) wasPresent(r reading) bool {
	return c.then.holds(r) || c.doubtful && r.Before(c.now.to.Add(eastmost)) && (r.After(c.then.from) || c.elapsed() < 0)
}

// explainsTimes reports whether the passing of time accounts for two times' being different.
func (c *clock) explainsTimes(recorded, live string) bool {
	switch {
	case isDate(recorded) || isDate(live):
		return c.explainsDates(recorded, live)
	case timeOfDay().MatchString(recorded) && timeOfDay().MatchString(live):
		was, now := onDate(dateOf(c.then.to), recorded), onDate(dateOf(c.now.to), live)
		by := now.Sub(was.Time)
		// A stored time on the quarter hour would be in step too often.
		isRound := was.Minute()%15+was.Second()+now.Minute()%15+now.Second() == 0
		return (c.doubtful || c.then.isInStep(was)) && c.now.isInStep(now) && !isRound ||
			slices.ContainsFunc([]time.Duration{by - day, by, by + day}, func(by time.Duration) bool {
				return by > 0 && c.hasPassed(by, was.precision)
			})
	}
	return c.explainsAges(recorded, live)
}

// explainsDates reports whether a time with a date has kept its distance from the moment of its call.
func (c *clock) explainsDates(recorded, live string) bool {
	for was, now := range pairsOfReadings(recorded, live) {
		sameClock := was.Format(time.TimeOnly) == now.Format(time.TimeOnly)
		isInOtherZone := was.Equal(now.Time) && !sameClock
		offWholeDays := now.Sub(was.Time) - now.Sub(was.Time).Round(day)
		isInSummerTime := c.elapsed() > day && offWholeDays.Abs() <= time.Hour && offWholeDays%time.Hour == 0
		if c.wasPresent(was) && c.now.holds(now) || isInOtherZone || was.precision < day && c.keepsDistance(was, now) ||
			(sameClock || isInSummerTime) && c.keepsDays(dateOf(was.Time), dateOf(now.Time)) {
			return true
		}
	}
	return false
}

func (c *clock) keepsDistance(was, now reading) bool {
	by, isNearby := now.Sub(was.Time), now.Sub(c.now.to).Abs() < nearby
	tolerance := was.precision + time.Second
	if now.After(c.now.to.AddDate(-1, 0, -1)) {
		tolerance += startup
	}
	switch {
	case by > 0 && c.hasPassed(by, tolerance):
		return true
	case was.hasZone && c.then.holds(was):
		return false
	case c.elapsed() > 7*day && !was.hasZone && c.hasPassed(by, eastmost-westmost):
		return true // in another zone
	case by > 0 && c.elapsed() > day && c.hasPassed(by, time.Hour+tolerance):
		return true // in summer time
	case !isNearby:
		return false
	case by%zoneStep != 0 && (c.doubtful || !was.hasZone && c.then.isInStep(was)):
		return c.now.isInStep(now)
	}
	// A schedule names the next full hour, or the like.
	steps := []time.Duration{5 * time.Minute, zoneStep, time.Hour}
	return by > 0 && slices.ContainsFunc(steps, func(step time.Duration) bool {
		return was.Truncate(step).Equal(was.Time) && by%step == 0 && was.Sub(c.then.to).Abs() < day &&
			c.now.to.Truncate(step).Sub(c.then.to.Truncate(step)) == by
	})
}

// keepsDays reports whether a date is as many days, weeks or months from today as it was, in some zone.
func (c *clock) keepsDays(was, now time.Time) bool {
	by := now.Sub(was)
	switch {
	case by == 0 || c.then.to.IsZero():
		return by > 0 && now.Sub(c.now.to).Abs() < nearby
	case by == c.daysShown, c.elapsed() > 7*day && c.hasPassed(by, 2*day):
		return true
	case c.doubtful && c.elapsed() > 7*day && by > 0 && c.wasPresent(reading{Time: was.Add(-nearby)}):
		return now.Sub(c.now.to).Abs() < nearby
	}
	months := func(t time.Time) int { return t.Year()*12 + int(t.Month()) }
	isLast := func(t time.Time) bool { return t.AddDate(0, 0, 1).Day() == 1 }
	today := c.now.wallClocks()
	for n, then := range c.then.wallClocks() {
		then, today := dateOf(then), dateOf(today[n])
		passed, ahead := today.Sub(then), months(was)-months(then)
		// The first or last day of a month, a quarter or a year moves by whole ones.
		isEdge := was.Day() == 1 && now.Day() == 1 || isLast(was) && isLast(now)
		keepsPeriod := func(length int) bool {
			return months(now)-months(was) == ((months(today)-1)/length-(months(then)-1)/length)*length
		}
		if by == passed || was.Day() == then.Day() && now.Equal(today.AddDate(0, ahead, 0)) ||
			max(ahead, -ahead) <= 12 && isEdge && slices.ContainsFunc([]int{1, 3, 12}, keepsPeriod) ||
			passed > 0 && by%(7*day) == 0 && was.Sub(then).Abs() <= 14*day && (by-passed).Abs() < 7*day {
			return true
		}
	}
	return false
}

var stampInWord = lazy.Regexp(`(20\d\d)[-_]?(\d\d)[-_]?(\d\d)|\d{10}`)

// isStamped reports whether two words are a name that is made from the present time.
func (c *clock) isStamped(recorded, live string) bool {
	has := func(text string, isPresent func(reading) bool) bool {
		return slices.ContainsFunc(stampInWord().FindAllStringSubmatch(text, -1), func(m []string) bool {
			if m[1] != "" {
				m[0] = strings.Join(m[1:], "-")
			}
			return slices.ContainsFunc(readings(m[0]), isPresent)
		})
	}
	return !epoch().MatchString(recorded) && has(recorded, c.wasPresent) && has(live, c.now.holds)
}
