package compare

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

func parsed(text string) jsondoc.Value {
	v, err := jsondoc.Parse([]byte(text))
	if err != nil {
		panic(err)
	}
	return v
}

func result(text string) jsondoc.Value {
	return parsed(`{"content":[{"type":"text","text":` + quote(text) + `}]}`)
}

// made is a call that took 20 ms, half a year after the recorded ones.
func made(text string) Call {
	return Call{Result: result(text), At: time.Date(2024, 7, 9, 1, 2, 3, 0, time.UTC), Took: 20 * time.Millisecond}
}

// recorded makes calls from pairs of arguments and text, as of a Saturday long ago.
func recorded(pairs ...string) (calls []Call) {
	for n := 0; n < len(pairs); n += 2 {
		calls = append(calls, Call{
			Edge: n, Tool: "tool", Outcome: trace.OK, Arguments: parsed(pairs[n]), Result: result(pairs[n+1]),
			At: time.Date(2024, 1, 6, 9, 30, 0, 0, time.UTC),
		})
	}
	return calls
}

func kinds(found Comparison) string {
	var all []string
	for _, d := range found.Differences {
		all = append(all, string(d.Kind))
	}
	return strings.Join(all, " ")
}

func TestOneResult(t *testing.T) {
	for _, c := range []struct {
		was, now string
		want     Kind
	}{
		{`{"vat": 1.8}`, `{"vat":1.80}`, ""},
		{`{"vat": 1.8}`, `{"vat": 18.0}`, Changed},
		{`{"a": 1, "b": 2}`, `{"a": 1}`, Removed},
		{`{"a": 1}`, `{"a": 1, "currency": "EUR"}`, Added},
		{`{"a": 1}`, `{"a": 1, "tea": "green"}`, Changed},
		{`[1, 2]`, `[2, 1]`, Reordered},
		{"Stock: 5", "Stock: 5\nCurrency: EUR", Added},
		{"Mug (stock: 5)", "Mug (stock: 5, currency: EUR)", Added},
		{"Stock: 5", "Stock: 5\nStock: 6", Changed},
		{"a\n  b", "a\nb", Changed},
		{"At 2024-01-06T09:30:00Z, 5 left", "At 2024-07-09T03:02:03.5+02:00, 5 left", ""},
		{"At 2024-01-06T09:30:00Z, 5 left", "At 2024-07-09T01:02:03Z, 4 left", Changed},
		{"Sat, 06 Jan 2024 09:30:00 GMT", "Tue, 09 Jul 2024 01:02:03 GMT", ""},
		{"Date: Sat Jan 6 09:30:00 2024 +0000", "Date: Tue Jul 9 01:02:03 2024 +0000", ""},
		{"Sat Jan 06 2024 10:30:00 GMT+0100 (Central European Time)",
			"Tue Jul 09 2024 03:02:03 GMT+0200 (Summer Time)", ""},
		{"1/6/2024, 9:30:00 AM", "7/8/2024, 11:02:03 PM", ""},
		{`{"at": 1704533400123, "is_dst": false, "on": "Saturday"}`,
			`{"at": 1720486923000, "is_dst": true, "on": "Tuesday"}`, ""},
		{"Saved just now, in 3 ms", "Saved 2 seconds ago, in 12 ms", ""},
		{"Note 20240106T093000123", "Note 20240709T010203456", ""},
		{"At 2024-01-06T09:30:00Z", "At 1970-01-20T21:54:46Z", Changed},
		{"At 2024-01-06T09:30:00Z", "At 2024-07-12T01:02:03Z", Changed},
		{"At 2024-01-06T09:30:00Z", "At 2024-07-09T06:02:03Z", Changed},
		{`{"at": 1704533400123}`, `{"at": 1720486923}`, Changed},
		{"Until 2024-01-13T09:30:00Z", "Until 2024-07-16T01:02:03Z", ""},
		{"Until 2024-01-13, or 2024-01-31", "Until 2024-07-16, or 2024-07-31", ""},
		{"Until 2024-01-13", "Until 2024-08-16", Changed},
		{"Paid 2020-02-09T09:30:00Z", "Paid 2020-02-09T14:30:00Z", Changed},
		{"Paid 2020-02-09T09:30:00Z", "Paid 2020-02-09T10:30:00+01:00", ""},
		{"January 2024 (01/2024, Q1 2024), Jan 6", "July 2024 (07/2024, Q3 2024), Jul 9", ""},
		{"January 2024", "March 2024", Changed},
		{"1 mug", "7 mug", Changed},
		{"Seen 3 days ago", "Seen 6 months ago", ""},
		{"Seen 3 days ago", "Seen 54 years ago", Changed},
		{`{"days_left": 200, "age_days": 3}`, `{"days_left": 15, "age_days": 188}`, ""},
		{`{"age": 36}`, `{"age": 35}`, Changed},
		{`{"days_left": 200}`, `{"days_left": 100}`, Changed},
		{`{"duration_ms": 0}`, `{"duration_ms": 17}`, ""},
		{`{"duration_ms": 0}`, `{"duration_ms": 900}`, Changed},
		{`{"max_latency_ms": 200}`, `{"max_latency_ms": 0}`, Changed},
		{`{"cook_time": 15}`, `{"cook_time": 0}`, Changed},
		{`{"at": "2024-01-06T21:00:00+09:00", "is_dst": false}`, `{"at": "2024-07-09T20:00:00+09:00", "is_dst": true}`, ""},
		{`{"at": 1704533400, "year": 2024, "hour": 9}`, `{"at": 1720486923, "year": 2024, "hour": 1}`, ""},
		{`{"at": 1704533400, "year": 1999}`, `{"at": 1720486923, "year": 1998}`, Changed},
		{`{"at": 1704533400, "offset": 2}`, `{"at": 1720486923, "offset": 3}`, Changed},
		{`{"at": 1704533400, "minute": 2}`, `{"at": 1720486923, "minute": 0}`, Changed},
		{`{"k7Qx2Z9a": 1}`, `{"p0Lm9A3b": 1}`, ""},
		{`{"addressLine1": "x"}`, `{"streetAddress": "x"}`, Removed + " " + Added},
		{"At 2024-01-06T09:30:00Z", "At Tue, 09 Jul 2024 01:02:03 GMT", Changed},
		{"At 2024-01-06T09:30:00", "At 2024-07-09 01:02:03", Changed},
		{"On 2024-01-06", "On 7/9/2024", Changed},
		{"Found in 3 files", "Found in 4 files", Changed},
		{`[0.6000000000000001, 5.5e-17]`, `[0.6, 0]`, ""},
		{`[0.600001]`, `[0.6]`, Changed},
		{"Version 1.10", "Version 1.1", Changed},
		{`[-1234567890123456789]`, `[-1234567890123456768]`, Changed},
		{"Founded 1999-03-01", "Founded 1999-03-02", Changed},
		{"Due 2024-01-07", "Due 2024-07-09", Changed},
		{`{"phone": 4155550100}`, `{"phone": 4155550199}`, Changed},
	} {
		const arguments = `{"due": "2024-01-07", "key": "tea", "offset": 2, "minute": 2}`
		comparer := New(recorded(arguments, c.was), Rules{SecondRun: &schemas.SecondRun{}})
		if got := kinds(comparer.Compare(0, made(c.now), false)); got != string(c.want) {
			t.Errorf("%q to %q: got %q, want %q", c.was, c.now, got, c.want)
		}
	}
}

type script []string

func (s *script) Call(context.Context, string, json.RawMessage) (body.Result, error) {
	text := (*s)[0]
	*s = (*s)[1:]
	return body.Result{Observation: result(text).Raw(), Outcome: trace.OK}, nil
}

func (*script) Close() error { return nil }

func TestASecondRunMasksOnlyWhatVaried(t *testing.T) {
	calls := recorded(`{}`, "Made k7Qx2Z with luck 41 and 3 mugs.",
		`{"path": "orders/k7Qx2Z.txt"}`, "Order k7Qx2Z is open.")
	second, err := Learn(t.Context(), func(context.Context) (body.Session, error) {
		return &script{"Made p0Lm9A with luck 7 and 3 mugs.", "Order p0Lm9A is open."}, nil
	}, calls, 1)
	got := fmt.Sprint(second.Varies)
	if err != nil || got != "[{0 /content/0/text id [1 2]} {0 /content/0/text value [4 5]}]" {
		t.Fatalf("learnt %s, %v", got, err)
	}
	follow := func(first, read string) string {
		c := New(calls, Rules{SecondRun: second})
		return kinds(c.Compare(0, made(first), false)) + string(c.Carry(calls[1].Arguments)) +
			kinds(c.Compare(1, made(read), false))
	}
	const first, carried = "Made zz81Bq with luck 100 and 3 mugs.", `{"path":"orders/zz81Bq.txt"}`
	if got := follow(first, "Order zz81Bq is open."); got != carried {
		t.Errorf("an honest run gave %s", got)
	}
	if got := follow(first, "Order yy72Cr is open."); got != carried+string(Changed) {
		t.Errorf("another order gave %s", got)
	}
	if got := follow("Made zz81Bq with luck 1 and 4 mugs.", ""); !strings.HasPrefix(got, string(Changed)) {
		t.Errorf("another count gave %s", got)
	}
}

func TestAnIDIsNotTakenFromTheUsersOwnData(t *testing.T) {
	calls := recorded(`{}`, `[{"id": 1, "name": "ours"}]`, `{"id": 1, "count": 1}`, "gone")
	c := New(calls, Rules{IDsOnly: true})
	c.Compare(0, made(`[{"id": 4, "name": "theirs"}, {"id": 5, "name": "ours"}, {"id": 6, "name": "theirs"}]`), false)
	if got := string(c.Carry(calls[1].Arguments)); got != `{"id":5,"count":1}` {
		t.Errorf("got %s", got)
	}
}

func TestIgnore(t *testing.T) {
	for place, want := range map[string]int{"score": 1, "/hits/*/score": 1, `text:node \w+`: 1, "/score": 2, "hits": 1} {
		ignore, err := ParseIgnore(place)
		c := New(recorded(`{}`, `{"hits": [{"score": 1}], "by": "on node a today"}`), Rules{Ignore: []Ignore{ignore}})
		found := c.Compare(0, made(`{"hits": [{"score": 2}], "by": "on node b today"}`), false)
		if err != nil || len(found.Differences) != want {
			t.Errorf("%s: got %v, %v", place, found, err)
		}
	}
}

func TestOnlyACompressedFilesSizeMayWobble(t *testing.T) {
	calls := recorded(`{"path": "a.xlsx"}`, `{"a.xlsx": 4755, "total": 900}`)
	for live, want := range map[string]Kind{
		`{"a.xlsx": 4754, "total": 900}`: "",
		`{"a.xlsx": 4000, "total": 900}`: Changed,
		`{"a.xlsx": 4755, "total": 901}`: Changed,
	} {
		if got := kinds(New(calls, Rules{}).Compare(0, made(live), false)); got != string(want) {
			t.Errorf("%s gave %q, want %q", live, got, want)
		}
	}
}

func TestAMomentLater(t *testing.T) {
	eve := time.Date(2025, 12, 31, 23, 59, 58, 0, time.UTC)
	for _, c := range []struct {
		was, now string
		want     Kind
	}{
		{"(c) 2020-2025, December 2025", "(c) 2020-2026, January 2026", ""},
		{"Due 2026-01-07, 3 days left", "Due 2026-01-08, 2 days left", ""},
		{"Now 2025-12-31 18:59:58", "Now 2026-01-01 09:00:03", ""},
		{"Due 2026-01-07 18:59:58", "Due 2026-01-08 09:00:03", ""},
		{"Due 2026-01-07", "Due 2026-01-06", Changed},
		{"Paid 2024-02-09 09:30:00", "Paid 2024-02-09 14:30:00", Changed},
		{"3 tasks left this week", "2 tasks left this week", Changed},
		{"Due 2026-01-02 (Friday)", "Due 2026-01-03 (Saturday)", ""},
		{"Opens 09:00", "Opens 14:00", Changed},
	} {
		calls, live := recorded(`{}`, c.was), made(c.now)
		calls[0].At, live.At = eve, eve.Add(5*time.Second)
		if got := kinds(New(calls, Rules{}).Compare(0, live, false)); got != string(c.want) {
			t.Errorf("%q to %q: got %q, want %q", c.was, c.now, got, c.want)
		}
	}
}

func TestAListThatIsTooMuchWorkIsNotJudged(t *testing.T) {
	if testing.Short() {
		t.Skip("it only computes, and is slow under the race detector")
	}
	const count = 500
	var was, now []string
	for n := range count {
		was, now = append(was, fmt.Sprintf("%d.1", n+2)), append(now, fmt.Sprintf("%d.1000000000001", count+1-n))
	}
	list := func(items []string) string { return "[" + strings.Join(items, ",") + "]" }
	if found := New(recorded(`{}`, list(was)), Rules{}).Compare(0, made(list(now)), false); !found.GaveUp {
		t.Errorf("got %d differences", len(found.Differences))
	}
}
