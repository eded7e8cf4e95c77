package chat_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
)

// inTurn is an Asker that gives its answers one after another, and then fails.
type inTurn []string

func (answers *inTurn) Ask(context.Context, chat.Question, model.Account) (answer string, err error) {
	if len(*answers) == 0 {
		return "", errors.New("timed out")
	}
	answer, *answers = (*answers)[0], (*answers)[1:]
	return answer, nil
}

func TestReviewsNeedCitedFindingsAndACleanPassIsAskedTwice(t *testing.T) {
	const clean = `{"verdict":"consent","findings":[]}`
	finding := func(citation, severity string) string {
		return fmt.Sprintf(
			`{"verdict":"consent","findings":[{"lens":"security","severity":%q,"citation":%q,"summary":"injection"}]}`,
			severity, citation)
	}
	for name, test := range map[string]struct {
		answers inTurn
		want    string
	}{
		"a finding outweighs consent": {inTurn{finding("Edge 1", "HIGH")}, "dissent 1 false <nil>"},
		"an invented citation":        {inTurn{finding("edge 2", "high")}, "inconclusive 0 false <nil>"},
		"an unknown severity":         {inTurn{finding("edge 0", "dire")}, "inconclusive 0 false <nil>"},
		"prose":                       {inTurn{"I consent."}, "inconclusive 0 false <nil>"},
		"a double pass":               {inTurn{clean, clean}, "consent 0 true <nil>"},
		"the second opinion counts":   {inTurn{clean, finding("edge 0", "low")}, "dissent 1 false <nil>"},
		"the second opinion rambles":  {inTurn{clean, "Hmm."}, "consent 0 false <nil>"},
		"the second opinion fails":    {inTurn{clean}, "consent 0 false timed out"},
	} {
		request := model.ReviewRequest{Edges: []byte(`[{},{}]`)}
		review, err := chat.Panel{Asker: &test.answers}.Review(t.Context(), request, nil)
		got := fmt.Sprintf("%s %d %t %v", review.Opinion, len(review.Findings), review.DoublePass, err)
		if got != test.want || len(test.answers) > 0 {
			t.Errorf("%s: %s, want %s", name, got, test.want)
		}
	}
}

func TestOnlyANumberIsAConfidence(t *testing.T) {
	confidences := map[string]int{
		"8": 8, " **7**.\n": 7, "9/10": 9, "6.9": 6, "11": 0, "0": 0, "NaN": 0, "About 8, I think": 0, "": 0,
	}
	for answer, want := range confidences {
		got, _ := (chat.Panel{Asker: &inTurn{answer}}).Confidence(t.Context(), model.ConfidenceRequest{}, nil)
		if got != want {
			t.Errorf("%q is %d, want %d", answer, got, want)
		}
	}
}
