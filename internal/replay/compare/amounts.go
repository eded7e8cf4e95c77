package compare

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

var units = map[string]time.Duration{
	"ns": time.Nanosecond, "us": time.Microsecond, "µs": time.Microsecond, "micros": time.Microsecond,
	"ms": time.Millisecond, "millis": time.Millisecond, "millisecond": time.Millisecond,
	"s": time.Second, "sec": time.Second, "second": time.Second, "m": time.Minute, "min": time.Minute,
	"minute": time.Minute, "h": time.Hour, "hour": time.Hour, "d": day, "day": day, "week": 7 * day,
	"month": 730 * time.Hour, "year": 8766 * time.Hour,
}

var (
	nameInText  = lazy.Regexp(`\p{Lu}?\p{Ll}+|\p{Lu}+`)
	amount      = lazy.Regexp(`^(-?\d+(?:\.(\d+))?(?:e-\d+)?)(\pL*)$`)
	ofAge       = lazy.Regexp(`(?i)since|until|left|ago|remaining|overdue|(\b|_)(in|old|age)(\b|_)|^age`)
	ofStopwatch = lazy.Regexp(`(?i)elapsed|took|latency|uptime|^duration$|(execution|processing|response|query)_?time`)
	// A number under such a name is a duration only if it has a unit.
	mayBeStopwatch = lazy.Regexp(`(?i:duration|time|^(in|after)$|(^|_)ms$)|Ms$`)
)

// unitIn returns the first unit of time that a text names, or zero.
func unitIn(text string) time.Duration {
	for _, name := range nameInText().FindAllString(text, -1) {
		name = strings.ToLower(name)
		if unit := cmp.Or(units[name], units[strings.TrimSuffix(name, "s")]); unit > 0 {
			return unit
		}
	}
	return 0
}

// explainsAges reports whether an age, such as "3 days ago", has grown as time has passed, or is of this session.
func (c *clock) explainsAges(recorded, live string) bool {
	read := func(text string) (age, precision time.Duration) {
		count, err := strconv.Atoi(text[:len(text)-len(strings.TrimLeft(text, digits))])
		if err != nil {
			count = 1
		}
		if precision = unitIn(text); precision == 0 || strings.HasPrefix(text, "a few") || strings.HasPrefix(text, "less") {
			return 0, time.Minute
		}
		return time.Duration(min(count, int(math.MaxInt64/2/precision))) * precision, precision
	}
	if timeOfDay().MatchString(recorded) || timeOfDay().MatchString(live) {
		return false
	}
	was, wasPrecision := read(recorded)
	now, precision := read(live)
	isOfSession := was <= c.then.to.Sub(c.then.from)+startup && now <= c.now.to.Sub(c.now.from)+startup
	tolerance := max(wasPrecision, precision) + time.Second
	return isOfSession || now >= was && (c.hasPassed(now-was, tolerance) || c.doubtful && now-was < c.elapsed())
}

// explainsCount reports whether a number that counts the time to or from some moment has moved as time has.
func (c *clock) explainsCount(recorded, live, label, following, around string) bool {
	was, now := amount().FindStringSubmatch(recorded), amount().FindStringSubmatch(live)
	if was == nil || now == nil || !ofAge().MatchString(label+" "+around) {
		return false
	}
	if strings.EqualFold(label, "age") && c.elapsed() >= 0 && valueOf(now[1]) < valueOf(was[1]) {
		return false
	}
	unit := unitIn(was[3] + " " + following + " " + label)
	if unit == 0 && strings.EqualFold(label, "age") {
		unit = units["year"]
	}
	by := math.Abs(valueOf(now[1])-valueOf(was[1])) * float64(unit)
	// Within moments, only midnight moves a count of days.
	mayMove := c.elapsed() > min(unit/24, time.Hour) || c.keepsDays(time.Time{}, time.Time{}.Add(day))
	return unit >= time.Second && by < math.MaxInt64 && mayMove && c.hasPassed(time.Duration(by), unit)
}

// explainsDuration reports whether two numbers can be how long the call took. If the second run showed the recorded
// one to vary, only the live one is in doubt.
func (c *clock) explainsDuration(recorded, live, label, following string, varied bool) bool {
	// Two runs may have agreed on a duration this short by chance.
	const brief = 10 * time.Millisecond
	isNamed := ofStopwatch().MatchString(label)
	if !isNamed && !mayBeStopwatch().MatchString(label) && following != "ms" && !strings.HasSuffix(recorded, "ms") {
		return false
	}
	fits := func(text string, took time.Duration) bool {
		m := amount().FindStringSubmatch(text)
		if m == nil {
			return false
		}
		unit := unitIn(m[3] + " " + following + " " + label)
		if strings.Contains(strings.ToLower(label), "uptime") {
			took += c.now.to.Sub(c.now.from) + startup
		}
		if unit == 0 && !isNamed {
			return false
		}
		unit = cmp.Or(unit, time.Millisecond)
		value, rounding := valueOf(m[1]), math.Pow10(-len(m[2]))/2
		return value >= 0 && (value-rounding)*float64(unit) <= float64(took+time.Millisecond)
	}
	longest := max(c.took+brief, c.tookThen)
	if c.isSecondRun { // a later run may be quicker than this one, and must then be told that it varies
		longest = brief
	}
	return fits(live, c.took) && (varied || fits(recorded, longest))
}

func valueOf(number string) float64 {
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

// isRounding reports whether two numbers, which are not both integers, differ only as sums in another order do.
func isRounding(recorded, live string) bool {
	const noise, exactUpTo, longFraction = 1e-13, 1e15, 12
	both := recorded + " " + live
	if !strings.Contains(both, "e-") && (!strings.Contains(both, ".") || max(len(recorded), len(live)) < longFraction) {
		return false
	}
	was, now := valueOf(recorded), valueOf(live)
	size := max(math.Abs(was), math.Abs(now))
	return size < exactUpTo && math.Abs(was-now) <= size*noise || (was == 0 || now == 0) && size < noise/100
}

// isZipSize reports whether two numbers can be the size of one compressed file with another time in it.
func isZipSize(recorded, live string) bool {
	const smallest, wobble = 500, 16
	return valueOf(recorded) >= smallest && math.Abs(valueOf(recorded)-valueOf(live)) <= wobble
}
