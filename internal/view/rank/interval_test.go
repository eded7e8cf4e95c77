package rank

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// The figures are those of scipy 1.17.1: stats.t.ppf(0.975, freedom).
func TestCriticalTAgreesWithSciPy(t *testing.T) {
	for freedom, want := range map[int]float64{
		2: 4.302652729749462, 3: 3.1824463052837078, 4: 2.7764451051977934, 11: 2.200985160091639,
		30: 2.0422724563012378, 101: 1.983731002955606, 5000: 1.9604385517065073,
	} {
		if got := criticalT(freedom); math.Abs(got-want) > 1e-9 {
			t.Errorf("with %d degrees of freedom: got %v, want %v", freedom, got, want)
		}
	}
}

// The figures are those of scipy 1.17.1: stats.ttest_1samp(d + [m, -m], 0).confidence_interval(),
// where m = max(1, max(abs(d))).
func TestEstimateAgreesWithSciPy(t *testing.T) {
	same := func(difference float64, cells int) []float64 { return slices.Repeat([]float64{difference}, cells) }
	for _, c := range []struct {
		differences []float64
		low, high   float64
		direction   Direction
	}{
		{same(1, 1), -2.535101819832975, 3.201768486499642, Unclear},
		{same(1, 5), 0.015168042530006032, 1.4134033860414226, Unclear},
		{same(1, 6), 0.158843937101804, 1.341156062898196, Higher},
		{same(0, 10), -0.27092254497906515, 0.27092254497906515, Unclear},
		{same(.2, 12), -0.05888919206272597, 0.4017463349198689, Unclear},
		{[]float64{.4, .6, 0, 1, .2, .8, -.2, .6, .4, 1, 0, .6}, 0.06395637555763922, 0.7074721958709321, Higher},
		{[]float64{-310, -420.5, -95, -500, 12, -260, -333, -180, -75, -410}, -392.53031278061826, -36.053020552715054,
			Lower},
		{slices.Concat(same(1, 9), same(-1, 2), same(0, 19)), -0.0005450252981489823, 0.438045025298149, Unclear},
	} {
		got := estimate(c.differences)
		if math.Abs(got.Low-c.low) > 1e-9 || math.Abs(got.High-c.high) > 1e-9 || got.Direction != c.direction {
			t.Errorf("%v: got %+v, want %v to %v, %s", c.differences, got, c.low, c.high, c.direction)
		}
	}
}

// Each arm either always or never passes a cell, which is the worst case: more trials would tell nothing more.
func TestEqualArmsSeldomDifferClearly(t *testing.T) {
	const boards = 4000
	random := rand.New(rand.NewPCG(1, 2))
	for _, cells := range []int{3, 6, 10, 20, 50} {
		alarms, differences := 0, make([]float64, cells)
		for range boards {
			for n := range differences {
				differences[n] = float64(random.IntN(2) - random.IntN(2))
			}
			if estimate(differences).Direction != Unclear {
				alarms++
			}
		}
		if share := float64(alarms) / boards; share > 1-confidence {
			t.Errorf("with %d cells, %.3f of equal arms differ clearly", cells, share)
		}
	}
}

// Whichever trials go missing, on either side, no difference becomes clear that was not so with all of them.
func TestMissingTrialsMakeNoDifferenceClear(t *testing.T) {
	const perCell = 3
	random, decided := rand.New(rand.NewPCG(3, 4)), 0
	for range 3000 {
		var whole, least, most []float64
		rates := [2]float64{random.Float64(), random.Float64()}
		losses := [2]float64{random.Float64() / 2, random.Float64() / 2}
		for range 6 + random.IntN(20) {
			var passed, kept, missing [2]float64
			for side := range 2 {
				for range perCell {
					outcome := 0
					if random.Float64() < rates[side] {
						outcome = 1
					}
					if passed[side] += float64(outcome); random.Float64() < losses[outcome^side] {
						missing[side]++
					} else {
						kept[side] += float64(outcome)
					}
				}
			}
			whole = append(whole, (passed[0]-passed[1])/perCell)
			least = append(least, (kept[0]-kept[1]-missing[1])/perCell)
			most = append(most, (kept[0]+missing[0]-kept[1])/perCell)
		}
		if got, want := estimateRate(least, most).Direction, estimate(whole).Direction; got != Unclear {
			if decided++; got != want {
				t.Fatalf("%v gives %s, but between %v and %v gives %s", whole, want, least, most, got)
			}
		}
	}
	if decided == 0 {
		t.Error("no difference was ever clear")
	}
}
