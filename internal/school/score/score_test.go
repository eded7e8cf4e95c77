package score

import (
	"fmt"
	"math"
	"testing"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/schemas"
)

func TestCombineWeighsTheTiers(t *testing.T) {
	for want, tiers := range map[string]Tiers{
		"100 []":                         {new(100.0), new(100.0), new(100.0)},
		"55 []":                          {new(60.0), new(50.0), new(50.0)},
		"50 [execution]":                 {nil, new(100.0), new(100.0)},
		"0 [execution heuristic]":        {nil, new(100.0), nil},
		"0 [execution review heuristic]": {},
	} {
		if g := Combine(tiers); fmt.Sprint(g.Total, " ", g.Missing) != want {
			t.Errorf("got %v %v, want %s", g.Total, g.Missing, want)
		}
	}
	if got := Average(50, 100); math.Abs(got-65) > 1e-9 {
		t.Errorf("the average is %v", got)
	}
}

func TestOfReview(t *testing.T) {
	each := []model.Finding{
		{Severity: model.Critical}, {Severity: model.High}, {Severity: model.Medium}, {Severity: model.Low},
	}
	if got := *OfReview(&model.Review{Opinion: schemas.OpinionDissent, Findings: each}); got != 54 {
		t.Errorf("one finding of each severity leaves %v", got)
	}
	dissent := &model.Review{Opinion: schemas.OpinionDissent, Findings: append(append(each, each...), each...)}
	if got := *OfReview(dissent); got != 0 {
		t.Errorf("twelve findings leave %v", got)
	}
	opinions := []schemas.Opinion{schemas.OpinionInconclusive, schemas.OpinionSkipped, schemas.OpinionDissent}
	for _, opinion := range opinions {
		if got := OfReview(&model.Review{Opinion: opinion}); got != nil {
			t.Errorf("%s with no finding scores %v", opinion, *got)
		}
	}
}

func TestPatchWeight(t *testing.T) {
	if small, large := PatchWeight(1, 0, 0), PatchWeight(5, 3, 0.5); small != 1 || math.Abs(large-2.8047) > 1e-4 {
		t.Errorf("the weights are %v and %v", small, large)
	}
}
