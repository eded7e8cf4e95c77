package compare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/cost"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

func TestComparingIsChargedToTheSubmission(t *testing.T) {
	stepsOf := func(recorded, live string, varies []schemas.Variation) *cost.Allowance {
		was, _ := jsondoc.Parse([]byte(recorded))
		now, _ := jsondoc.Parse([]byte(live))
		rules := Rules{SecondRun: &schemas.SecondRun{Varies: varies}, Allowance: cost.New(0)}
		New([]Call{{Result: was}}, rules).Compare(0, now, false)
		return rules.Allowance
	}
	if a := stepsOf(`{"a":"made note 1"}`, `{"a":"made note 2"}`, nil); a.Spent() == 0 || a.Spent() > 20_000 {
		t.Errorf("one changed word took %d steps", a.Spent())
	}
	var everyOtherWord []schemas.Variation
	for n := 0; n < 2000; n += 2 {
		everyOtherWord = append(everyOtherWord,
			schemas.Variation{Pointer: "/a", Kind: schemas.VariesAsText, Words: []int{n, n + 1}})
	}
	text := `{"a":"` + strings.Repeat("a ", 2000)
	if a := stepsOf(text+`b"}`, text+strings.Repeat("a ", 9000)+`c"}`, everyOtherWord); !a.Exhausted() {
		t.Errorf("aligning many masks took only %d steps", a.Spent())
	}
	var before, after []string
	for n := range 2000 {
		before, after = append(before, fmt.Sprintf(`"a%d":0`, n)), append(after, fmt.Sprintf(`"b%d":0`, n))
	}
	if a := stepsOf("{"+strings.Join(before, ",")+"}", "{"+strings.Join(after, ",")+"}", nil); !a.Exhausted() {
		t.Errorf("looking for renamed members took only %d steps", a.Spent())
	}
}
