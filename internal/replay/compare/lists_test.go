package compare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/schemas"
)

func TestADifferenceShowsWhatChanged(t *testing.T) {
	const then, now = "2024-01-06T09:30:00Z", "2024-07-09T01:02:03Z"
	list := func(at, names string) string {
		var items []string
		for name := range strings.FieldsSeq(names) {
			items = append(items, fmt.Sprintf(`{"at":%q,"name":%q}`, at, name))
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	short := strings.NewReplacer(`"at":"`+then+`","name":`, "then ", `"at":"`+now+`","name":`, "", now, "now", `"`, "")
	for _, c := range [][3]string{
		{list(then, "a b c"), list(now, "a c"), "value_changed -{then b} + 3 items, now 2: 1 missing (-), 0 new (+)"},
		{list(then, "a"), list(now, "a b c"),
			"value_changed - +{b} 1 item, now 3: 0 missing (-), 2 new (+); the first is shown"},
		{list(then, "a b c"), list(now, "b c d"), "value_changed -{a} +{d} 3 items, now 3: 1 missing (-), 1 new (+)"},
		{list(then, "a b c"), list(now, "a c b"),
			"order_changed -{b} +{c} the same 3 items in another order; item 2 is shown"},
		{list(then, "a b c"), list(now, "a x c"), "value_changed -b +x "},
		{`[{"n":1},{"n":2}]`, `[{"n":2,"more":0},{"n":1,"more":0}]`,
			"order_changed -{n:1} +{more:0,n:2} the same 2 items in another order; item 1 is shown"},
		{`[0,0,1]`, `[0,1,1]`, "value_changed -0 +1 "},
		{then + " a\nb\nc", now + " a\nc", `value_changed -now a\nb\nc +now a\nc 3 lines, now 2`},
		{then + " a b", now + " b a", "order_changed -now a b +now b a "},
		{"a b\n", "a b", `value_changed -a b\n +a b `},
	} {
		var got string
		comparer := New(recorded(`{}`, c[0]), Rules{SecondRun: &schemas.SecondRun{}})
		for _, d := range comparer.Compare(0, made(c[1]), false).Differences {
			got += short.Replace(fmt.Sprintf("%s -%s +%s %s", d.Kind, d.Recorded, d.Live, d.Summary))
		}
		if got != c[2] {
			t.Errorf("%s to %s:\ngot  %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
}
