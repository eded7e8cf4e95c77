package rank

import (
	"math"
	"slices"
)

// A Direction says which way a difference goes, if the cells show that.
type Direction string

// The directions.
const (
	Higher  Direction = "higher"
	Lower   Direction = "lower"
	Unclear Direction = "no_clear_difference"
)

// FewestDiffering is how many cells must differ for a difference to be clear.
// Five that all go one way do so by chance one time in 16, which is more than the interval's one in 20.
const FewestDiffering = 6

const confidence = 0.95

// A Difference is the mean over cells of an entry's figure less the baseline's, with a 95% interval.
type Difference struct {
	Mean           float64   `json:"mean"`
	Low            float64   `json:"low"`
	High           float64   `json:"high"`
	Cells          int       `json:"cells"`
	CellsDiffering int       `json:"cells_differing"`
	Direction      Direction `json:"direction"`
}

// estimate takes one difference for each cell, and returns nil for none. The interval is Student's, after adding two
// imagined cells, one each way, that differ by the most that any did and by at least 1. Without them, cells that
// happen to agree would give an interval of no width.
func estimate(differences []float64) *Difference {
	if len(differences) == 0 {
		return nil
	}
	d, extreme := &Difference{Mean: mean(differences), Cells: len(differences)}, 1.0
	for _, difference := range differences {
		if extreme = max(extreme, math.Abs(difference)); difference != 0 {
			d.CellsDiffering++
		}
	}
	padded := slices.Concat(differences, []float64{extreme, -extreme})
	centre, n, squares := mean(padded), float64(len(padded)), 0.0
	for _, difference := range padded {
		squares += (difference - centre) * (difference - centre)
	}
	margin := criticalT(len(padded)-1) * math.Sqrt(squares/(n-1)/n)
	d.Low, d.High = centre-margin, centre+margin
	return d.decided()
}

// estimateRate takes the least and the most that each cell's difference in pass rate can be. The interval spans both,
// and the mean is the one nearest to 0 that they allow.
func estimateRate(least, most []float64) *Difference {
	low, high := estimate(least), estimate(most)
	d := &Difference{
		Mean: min(max(0, low.Mean), high.Mean), Cells: len(least),
		Low: max(min(low.Low, high.Low), -1), High: min(max(low.High, high.High), 1),
	}
	for n := range least {
		if least[n] > 0 || most[n] < 0 {
			d.CellsDiffering++
		}
	}
	return d.decided()
}

func (d *Difference) decided() *Difference {
	switch d.Direction = Unclear; {
	case d.CellsDiffering < FewestDiffering:
	case d.Low > 0:
		d.Direction = Higher
	case d.High < 0:
		d.Direction = Lower
	}
	return d
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

// criticalT returns the t that Student's distribution stays within, either side of 0, with the chosen confidence.
func criticalT(freedom int) float64 {
	low, high := 0.0, math.Pi/2
	for range 60 {
		if angle := (low + high) / 2; chanceWithin(angle, freedom) < confidence {
			low = angle
		} else {
			high = angle
		}
	}
	return math.Sqrt(float64(freedom)) * math.Tan(high)
}

// chanceWithin is the chance that |t| is below √freedom × tan(angle): Abramowitz and Stegun, 26.7.3 and 26.7.4.
func chanceWithin(angle float64, freedom int) float64 {
	sin, cos := math.Sincos(angle)
	odd := freedom % 2
	sum, term := 0.0, math.Pow(cos, float64(odd))
	for power := odd; power <= freedom-2; power += 2 {
		sum += term
		term *= cos * cos * float64(power+1) / float64(power+2)
	}
	if odd == 0 {
		return sin * sum
	}
	return 2 / math.Pi * (angle + sin*sum)
}
