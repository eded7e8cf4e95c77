package compare

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

const (
	weekdayForm = `(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?`
	monthForm   = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}`
	zoneForm    = `(?:Z| ?(?:GMT|UTC)?[+-]\d\d:?\d\d(?: \([A-Z][A-Za-z ]+\))?| (?:UTC|GMT|[A-Z]{1,3}[SDE]T)\b)?`
	clockForm   = `\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[ \x{202f}]?[AaPp][Mm]\b)?` + zoneForm
	andClock    = `(?:(?:T|,? | at )` + clockForm + `)?`
	unitForm    = `(?:second|sec|minute|min|hour|day|week|month|year)s?`

	// timeForms has ISO 8601; git and ctime; JavaScript and English; RFC 1123; locales' numbers; a time of day; an age.
	timeForms = `\d{4}-\d\d-\d\d(?:(?:T|,? | at )` + clockForm + `|\b)` +
		`|` + weekdayForm + ` ` + monthForm + ` +\d\d? ` + clockForm + ` \d{4}` + zoneForm +
		`|(?:` + weekdayForm + `,? )?(?:` + monthForm + ` \d\d?(?:st|nd|rd|th)?,?|\d\d? ` + monthForm + `) \d{4}` +
		andClock +
		`|(?:\d\d?/\d\d?/\d{4}|\d\d?\.\d\d?\.\d{4}|\d{4}/\d\d?/\d\d?)` + andClock +
		`|` + clockForm +
		`|(?:\d+|an?|a few|less than a) ?(?:` + unitForm + `|[smhd]) ago\b|[Jj]ust now\b`

	dateLayout = "2006-01-02"
	// slack covers every time zone, and a date without its time of day.
	slack = 38 * time.Hour
)

var (
	isoDate     = lazy.Regexp(`(\d{4})[-/](\d\d?)[-/](\d\d?)`)
	localDate   = lazy.Regexp(`^(\d\d?)[/.](\d\d?)[/.](\d{4})`)
	namedDate   = lazy.Regexp(`(?:(\d\d?) )?(` + monthForm + `)(?: +(\d\d?)(?:\D.*?)?)? (\d{4})`)
	timeOfDay   = lazy.Regexp(`^\d\d?:(\d\d)`)
	epoch       = lazy.Regexp(`^(\d{10})(\d{3}|\d{6}|\d{9}|\.\d+)?$`)
	stampInWord = lazy.Regexp(`(20\d\d)[-_]?(\d\d)[-_]?(\d\d)|\d{10}`)
	weekday     = lazy.Regexp(`^` + weekdayForm + `$`)
	duration    = lazy.Regexp(`^\d+(\.\d+)?(ms|µs|s)?$`)

	// These are names of members, or the words that introduce a value in prose.
	ofStopwatch = lazy.Regexp(`(?i)elapsed|took|latency|uptime|(execution|processing|response|query)_?time`)
	ofSchedule  = lazy.Regexp(`(?i)next|upcoming`)
	ofClock     = lazy.Regexp(`(?i)^(hour|minute|(milli|micro)?second)$`)
	ofCalendar  = lazy.Regexp(`(?i)^(year|month|day|week|quarter)(_?(of|name|num).*)?$|dst|daylight` +
		`|weekday|weekend|iso_?week|(utc|zone)_?offset|^offset$|abbr|time_?diff`)
	ofAge = lazy.Regexp(`(?i)days_?(since|until|left|old|ago|remaining|overdue)|^age(_|$)`)
)

// days returns the days that a time may mean. There are two for a date such as 1/2/2026.
func days(text string) (readings []time.Time) {
	add := func(year, month, day string) {
		if t, err := time.Parse("2006 1 2", year+" "+month+" "+day); err == nil {
			readings = append(readings, t)
		}
	}
	if m := epoch().FindStringSubmatch(text); m != nil {
		seconds, _ := strconv.ParseInt(m[1], 10, 64)
		return []time.Time{time.Unix(seconds, 0).UTC().Truncate(24 * time.Hour)}
	} else if m = isoDate().FindStringSubmatch(text); m != nil {
		add(m[1], m[2], m[3])
	} else if m = localDate().FindStringSubmatch(text); m != nil {
		add(m[3], m[1], m[2])
		add(m[3], m[2], m[1])
	} else if m = namedDate().FindStringSubmatch(text); m != nil {
		add(m[4], strconv.Itoa(strings.Index("JanFebMarAprMayJunJulAugSepOctNovDec", m[2][:3])/3+1), m[1]+m[3])
	}
	return readings
}

// A clock knows how far the server's time has moved since the recording.
type clock struct {
	// recorded is zero if the time of the recording is not known.
	recorded time.Time
	// shift is what the server's own times have shown or, until they have, what this machine's clock says.
	shift      time.Duration
	shiftShown bool
	// ticked and dayMoved say that the result in hand tells the present time, and that it or its date is another.
	ticked, dayMoved bool
	// fromDate is set if the call in hand was given a date, from which it may have computed others.
	fromDate bool
}

func (c *clock) read(call Call, was, now *node) {
	c.recorded, c.ticked, c.dayMoved = call.At, false, false
	c.fromDate = isoDate().Match(call.Arguments.Raw())
	if !c.shiftShown && !call.At.IsZero() {
		c.shift = time.Since(call.At)
	}
	recorded, live := timesIn(was), timesIn(now)
	for n := range min(len(recorded), len(live)) {
		if recorded[n] == live[n] || !c.isPresent(recorded[n]) {
			continue
		}
		shifts := shiftsBetween(recorded[n], live[n])
		c.ticked, c.dayMoved = true, len(shifts) > 0 && !slices.Contains(shifts, 0)
		if len(shifts) > 0 {
			c.shift = slices.MinFunc(shifts, func(a, b time.Duration) int { return cmp.Compare(a.Abs(), b.Abs()) })
			c.shiftShown = true
		}
		return
	}
}

func timesIn(tree *node) (times []string) {
	tree.walk(spot{}, func(_ spot, n *node) {
		for _, w := range split(n.text) {
			if (w.isTime || epoch().MatchString(w.text)) && len(days(w.text)) > 0 {
				times = append(times, w.text)
			}
		}
	})
	return times
}

func shiftsBetween(recorded, live string) (shifts []time.Duration) {
	for _, from := range days(recorded) {
		for _, to := range days(live) {
			shifts = append(shifts, to.Sub(from))
		}
	}
	return shifts
}

func (c *clock) isNear(t time.Time) bool {
	return c.recorded.IsZero() || t.Sub(c.recorded).Abs() < slack
}

// isPresent reports whether a recorded time is that of the recording.
func (c *clock) isPresent(text string) bool { return slices.ContainsFunc(days(text), c.isNear) }

func (c *clock) isDate(text string) bool { return len(days(text)) > 0 }

// explains reports whether the passing of time accounts for two words' being different.
func (c *clock) explains(recorded, live word, label string) bool {
	switch {
	case recorded.isTime && live.isTime:
		return c.explainsTimes(recorded.text, live.text, label)
	case epoch().MatchString(recorded.text) && epoch().MatchString(live.text):
		// Any number of ten digits has this form, so it must also be the present time, or have moved as that has.
		if c.recorded.IsZero() {
			return time.Since(days(live.text)[0]).Abs() < slack
		}
		return c.isPresent(recorded.text) || c.shift.Abs() > slack && c.movedAlike(recorded.text, live.text)
	case weekday().MatchString(recorded.text) && weekday().MatchString(live.text):
		return c.dayMoved || !c.fromDate && c.wasToday(recorded.text)
	case ofStopwatch().MatchString(label):
		return duration().MatchString(recorded.text) && duration().MatchString(live.text)
	}
	return false
}

func (c *clock) wasToday(name string) bool {
	return c.recorded.UTC().Weekday() != time.Now().UTC().Weekday() &&
		strings.HasPrefix(c.recorded.UTC().Weekday().String(), name)
}

func (c *clock) movedAlike(recorded, live string) bool {
	return slices.ContainsFunc(shiftsBetween(recorded, live), func(by time.Duration) bool {
		return (by - c.shift).Abs() < slack
	})
}

func (c *clock) explainsTimes(recorded, live, label string) bool {
	readings := days(recorded)
	if m := timeOfDay().FindStringSubmatch(recorded); m != nil {
		// Time zones differ by half hours, so the minute shows whether this was the time of the recording.
		minute, _ := strconv.Atoi(m[1])
		return timeOfDay().MatchString(live) && (c.recorded.IsZero() || (c.recorded.Minute()-minute+61)%30 <= 2)
	}
	switch {
	case len(readings) == 0 || !c.isDate(live):
		return len(readings) == 0 && !c.isDate(live) && !timeOfDay().MatchString(live) // both are ages
	case c.isPresent(recorded):
		return true
	case c.fromDate:
		return false
	case ofSchedule().MatchString(label):
		return true
	case c.shift.Abs() > slack && readings[0].After(c.recorded):
		return true // a date to come may follow the calendar, as the end of the month does
	}
	// A time that is reckoned from the present moves with it. A date alone moves only when the day does.
	sameDay := c.shift.Abs() < slack && !c.dayMoved && c.recorded.UTC().YearDay() == time.Now().UTC().YearDay()
	return c.movedAlike(recorded, live) && (!sameDay || sameHour(recorded, live))
}

var hourOfTime = lazy.Regexp(`(\d\d?):(\d\d)`)

// sameHour reports whether two times have a time of day, and are on the same date or on either side of midnight.
func sameHour(recorded, live string) bool {
	was, now := hourOfTime().FindStringSubmatch(recorded), hourOfTime().FindStringSubmatch(live)
	return was != nil && now != nil && (slices.Contains(shiftsBetween(recorded, live), 0) || was[1] != now[1])
}

// derives reports whether a member of that name follows from the present time, which is another now.
func (c *clock) derives(label string) bool {
	return c.ticked && ofClock().MatchString(label) || c.dayMoved && ofCalendar().MatchString(label) ||
		(c.dayMoved || c.shift.Abs() > 12*time.Hour) && ofAge().MatchString(label)
}

// isStamped reports whether two words are a name that is made from the present time.
func (c *clock) isStamped(recorded, live string) bool {
	if epoch().MatchString(recorded) || !stampInWord().MatchString(live) {
		year := strconv.Itoa(c.recorded.Year())
		return len(recorded) > len(year) && !number().MatchString(recorded) && recorded != live &&
			strings.Replace(recorded, year, strconv.Itoa(time.Now().Year()), 1) == live
	}
	return slices.ContainsFunc(stampInWord().FindAllStringSubmatch(recorded, -1), func(m []string) bool {
		if m[1] == "" {
			return !c.recorded.IsZero() && c.isPresent(m[0])
		}
		return c.isPresent(m[1] + "-" + m[2] + "-" + m[3])
	})
}

// isZipSize reports whether two numbers can be the size of one compressed file with another time in it.
func isZipSize(recorded, live string) bool {
	const smallest, wobble = 500, 16
	was, errWas := strconv.ParseFloat(recorded, 64)
	now, errNow := strconv.ParseFloat(live, 64)
	return errWas == nil && errNow == nil && was >= smallest && math.Abs(was-now) <= wobble
}
