// Package wordform says what a word of an answer is. Evidence counts words to say which of them vary, so how a text is
// split is part of its format.
package wordform

import "github.com/supervisor/supervisor/internal/check/lazy"

// The patterns of the English names of days and months, and the parts of a time.
const (
	Weekday = `(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?`
	Month   = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}`

	zoneForm  = `(?:Z| ?(?:GMT|UTC)?[+-]\d\d:?\d\d(?: \([A-Z][A-Za-z ]+\))?| (?:UTC|GMT|[A-Z]{1,3}[SDE]T)\b)?`
	clockForm = `\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[ \x{202f}]?[AaPp][Mm]\b)?` + zoneForm
	andClock  = `(?:(?:T|,? | at )` + clockForm + `)?`
	unitForm  = `(?:second|sec|minute|min|hour|day|week|month|year)s?`

	// timeForms has ISO 8601; git and ctime; JavaScript and English; RFC 1123; locales' numbers; a time of day; an age.
	timeForms = `\d{4}-\d\d-\d\d(?:(?:T|,? | at )` + clockForm + `|\b)` +
		`|` + Weekday + ` ` + Month + ` +\d\d? ` + clockForm + ` \d{4}` + zoneForm +
		`|(?:` + Weekday + `,? )?(?:` + Month + ` \d\d?(?:st|nd|rd|th)?,?|\d\d? ` + Month + `) \d{4}` +
		andClock +
		`|(?:\d\d?/\d\d?/\d{4}|\d\d?\.\d\d?\.\d{4}|\d{4}/\d\d?/\d\d?)` + andClock +
		`|` + clockForm +
		`|(?:\d+|an?|a few|less than a) ?(?:` + unitForm + `|[smhd]) ago\b|[Jj]ust now\b`

	// Scripts that put no spaces between words are left out, so that an id among their characters is a word of its own.
	wordPart = `[\p{Latin}\p{Greek}\p{Cyrillic}\w-]+`
)

// Pattern matches a time, which is its first group, a run of letters and digits, or any other character but a space.
var Pattern = lazy.Regexp(`(` + timeForms + `)|` + wordPart + `(?:\.` + wordPart + `)*|\S`)
