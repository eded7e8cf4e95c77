package compare

import (
	"strconv"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/wordform"
)

const (
	dateLayout = "2006-01-02"
	day        = 24 * time.Hour
)

var (
	isoDate   = lazy.Regexp(`(\d{4})[-/](\d\d?)[-/](\d\d?)`)
	isoForm   = lazy.Regexp(`\d{4}-\d\d-\d\dT?`)
	localDate = lazy.Regexp(`^(\d\d?)[/.](\d\d?)[/.](\d{4})`)
	namedDate = lazy.Regexp(`(?:(\d\d?) )?(` + wordform.Month + `)(?: +(\d\d?)(?:\D.*?)?)? (\d{4})`)
	timeOfDay = lazy.Regexp(`(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?:[ \x{202f}]?([AaPp])[Mm]\b)?(?: \d{4})?` +
		`(?: ?(?:GMT|UTC)?([+-]\d\d):?(\d\d)|(Z| UTC| GMT))?`)
	epoch = lazy.Regexp(`^(\d{10})(\d{3}|\d{6}|\d{9}|\.\d+)?$`)
)

// A reading is what a time may mean. One without a zone is read as UTC.
type reading struct {
	time.Time
	// precision is a day for a date alone.
	precision time.Duration
	hasZone   bool
}

// readings returns what a text with a date may mean. There are two for a date such as 1/2/2026.
func readings(text string) (all []reading) {
	add := func(year, month, day string) {
		if t, err := time.Parse("2006 1 2", year+" "+month+" "+day); err == nil {
			all = append(all, onDate(t, text))
		}
	}
	if m := epoch().FindStringSubmatch(text); m != nil {
		seconds, _ := strconv.ParseInt(m[1], 10, 64)
		return []reading{{time.Unix(seconds, 0).UTC(), time.Second, true}}
	} else if m = isoDate().FindStringSubmatch(text); m != nil {
		add(m[1], m[2], m[3])
	} else if m = localDate().FindStringSubmatch(text); m != nil {
		add(m[3], m[1], m[2])
		add(m[3], m[2], m[1])
	} else if m = namedDate().FindStringSubmatch(text); m != nil {
		add(m[4], strconv.Itoa(strings.Index("JanFebMarAprMayJunJulAugSepOctNovDec", m[2][:3])/3+1), m[1]+m[3])
	}
	return all
}

func isDate(text string) bool { return len(readings(text)) > 0 }

// onDate reads the time of day in a text, if it has one, as one of that date.
func onDate(date time.Time, text string) reading {
	m := timeOfDay().FindStringSubmatch(text)
	if m == nil {
		return reading{date, day, false}
	}
	part := func(n int) int { value, _ := strconv.Atoi(m[n]); return value }
	hour, precision, offset := part(1), time.Second, part(5)*3600+part(6)*60
	if m[4] != "" {
		if hour %= 12; strings.EqualFold(m[4], "p") {
			hour += 12
		}
	}
	if m[3] == "" {
		precision = time.Minute
	}
	if strings.HasPrefix(m[5], "-") {
		offset = part(5)*3600 - part(6)*60
	}
	at := time.Date(date.Year(), date.Month(), date.Day(), hour, part(2), part(3), 0, time.FixedZone("", offset))
	return reading{at, precision, m[5]+m[7] != ""}
}

// dateOf returns the date that a time has in its own zone.
func dateOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}
