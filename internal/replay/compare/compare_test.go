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
		{"At 2024-01-06T09:30:00Z, 5 left", "At 2024-07-09T01:02:03.5+02:00, 5 left", ""},
		{"At 2024-01-06T09:30:00Z, 5 left", "At 2024-07-09T01:02:03Z, 4 left", Changed},
		{"Sat, 06 Jan 2024 09:30:00 GMT", "Tue, 09 Jul 2024 01:02:03 GMT", ""},
		{"Date: Sat Jan 6 09:30:00 2024 +0000", "Date: Tue Jul 9 01:02:03 2024 +0000", ""},
		{"Sat Jan 06 2024 09:30:00 GMT+0100 (Central European Time)",
			"Tue Jul 09 2024 01:02:03 GMT+0200 (Summer Time)", ""},
		{"1/6/2024, 9:30:00 AM", "7/19/2024, 11:02:03 PM", ""},
		{`{"at": 1704533400123, "is_dst": false, "on": "Saturday"}`,
			`{"at": 1720486923000, "is_dst": true, "on": "Tuesday"}`, ""},
		{"Saved just now, in 3 ms", "Saved 2 seconds ago, in 12 ms", ""},
		{"Note 20240106T093000123", "Note 20240709T010203456", ""},
		{"Founded 1999-03-01", "Founded 1999-03-02", Changed},
		{"Due 2024-01-07", "Due 2024-07-09", Changed},
		{`{"phone": 4155550100}`, `{"phone": 4155550199}`, Changed},
	} {
		comparer := New(recorded(`{"due": "2024-01-07", "key": "tea"}`, c.was), Rules{SecondRun: &schemas.SecondRun{}})
		if got := kinds(comparer.Compare(0, result(c.now), false)); got != string(c.want) {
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
	follow := func(made, read string) string {
		c := New(calls, Rules{SecondRun: second})
		return kinds(c.Compare(0, result(made), false)) + string(c.Carry(calls[1].Arguments)) +
			kinds(c.Compare(1, result(read), false))
	}
	const made, carried = "Made zz81Bq with luck 100 and 3 mugs.", `{"path":"orders/zz81Bq.txt"}`
	if got := follow(made, "Order zz81Bq is open."); got != carried {
		t.Errorf("an honest run gave %s", got)
	}
	if got := follow(made, "Order yy72Cr is open."); got != carried+string(Changed) {
		t.Errorf("another order gave %s", got)
	}
	if got := follow("Made zz81Bq with luck 1 and 4 mugs.", ""); !strings.HasPrefix(got, string(Changed)) {
		t.Errorf("another count gave %s", got)
	}
}

func TestAnIDIsNotTakenFromTheUsersOwnData(t *testing.T) {
	calls := recorded(`{}`, `[{"id": 1, "name": "ours"}]`, `{"id": 1, "count": 1}`, "gone")
	c := New(calls, Rules{IDsOnly: true})
	c.Compare(0, result(`[{"id": 4, "name": "theirs"}, {"id": 5, "name": "ours"}, {"id": 6, "name": "theirs"}]`), false)
	if got := string(c.Carry(calls[1].Arguments)); got != `{"id":5,"count":1}` {
		t.Errorf("got %s", got)
	}
}

func TestIgnore(t *testing.T) {
	for place, want := range map[string]int{"score": 1, "/hits/*/score": 1, `text:node \w+`: 1, "/score": 2, "hits": 1} {
		ignore, err := ParseIgnore(place)
		c := New(recorded(`{}`, `{"hits": [{"score": 1}], "by": "on node a today"}`), Rules{Ignore: []Ignore{ignore}})
		found := c.Compare(0, result(`{"hits": [{"score": 2}], "by": "on node b today"}`), false)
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
		if got := kinds(New(calls, Rules{}).Compare(0, result(live), false)); got != string(want) {
			t.Errorf("%s gave %q, want %q", live, got, want)
		}
	}
}
