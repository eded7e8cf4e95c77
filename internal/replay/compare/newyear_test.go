package compare

import (
	"fmt"
	"testing"
	"time"

	"github.com/supervisor/supervisor/schemas"
)

// Each form is recorded before New Year's midnight. It must pass after it, unless the server's clock is then wrong.
func TestHonestTimesPassAfterNewYear(t *testing.T) {
	edited, born := time.Date(2026, 12, 28, 0, 0, 0, 0, time.UTC), 1990
	forms := map[string]func(now time.Time) string{
		"ISO now": func(now time.Time) string { return `{"generated_at": "` + now.Format(time.RFC3339Nano) + `"}` },
		"today":   func(now time.Time) string { return "Report for " + now.Format("02.01.2006") + ": 3 open" },
		"names":   func(now time.Time) string { return now.Format("Today is Monday, the day 2 of January.") },
		"footer":  func(now time.Time) string { return now.Format("All rights reserved (c) 2006 Acme") },
		"days ago": func(now time.Time) string {
			return fmt.Sprintf("Last edited %d days ago", now.Sub(edited)/(24*time.Hour))
		},
		"age":   func(now time.Time) string { return fmt.Sprintf(`{"name": "Ada", "age": %d}`, now.Year()-born) },
		"due":   func(now time.Time) string { return "Due on " + now.AddDate(0, 0, 7).Format("Jan 2, 2006") },
		"epoch": func(now time.Time) string { return fmt.Sprintf("ok ts=%d", now.Unix()) },
		"week": func(now time.Time) string {
			year, week := now.ISOWeek()
			return fmt.Sprintf("Sprint %d-W%02d, in %d-Q%d", year, week, now.Year(), (now.Month()+2)/3)
		},
		"id": func(now time.Time) string { return now.Format("Created invoice INV-20060102") + "-0001" },
	}
	before := time.Date(2026, 12, 31, 23, 50, 7, 0, time.UTC)
	for name, form := range forms {
		differences := func(at, shown time.Time) []Difference {
			calls := recorded(`{}`, form(before))
			calls[0].At = before
			live := Call{Result: result(form(shown)), At: at, Took: time.Millisecond}
			return New(calls, Rules{SecondRun: &schemas.SecondRun{}}).Compare(0, live, false).Differences
		}
		for _, after := range []time.Time{before.Add(20 * time.Minute), before.Add(110 * time.Hour)} {
			if found := differences(after, after); len(found) > 0 {
				t.Errorf("%s fails at %v: %v", name, after, found)
			}
			for _, wrong := range []time.Time{after.AddDate(-3, -5, -9), after.AddDate(3, 5, 9)} {
				if len(differences(after, wrong)) == 0 {
					t.Errorf("%s passes at %v as %s", name, after, form(wrong))
				}
			}
		}
	}
}

func TestThePresentPassesInAnotherZone(t *testing.T) {
	at := time.Date(2027, 1, 1, 7, 47, 54, 0, time.UTC)
	later := at.Add(7 * time.Minute).In(time.FixedZone("HST", -10*60*60))
	for _, layout := range []string{time.Stamp, "02 January, 15:04", time.UnixDate, time.RFC1123} {
		for shift, passes := range map[time.Duration]bool{0: true, -90 * day: false} {
			calls := recorded(`{}`, at.Format(layout))
			calls[0].At = at
			live := Call{Result: result(later.Add(shift).Format(layout)), At: later, Took: time.Millisecond}
			found := New(calls, Rules{SecondRun: &schemas.SecondRun{}}).Compare(0, live, false).Differences
			if (len(found) == 0) != passes {
				t.Errorf("%q, moved by %v: %v", layout, shift, found)
			}
		}
	}
}
