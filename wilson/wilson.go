// Package wilson computes the 95% Wilson score interval (z = 1.96) by which curricula are scored.
//
// The results have the same bits on every architecture, so a bound sealed on
// one machine can be compared with one recomputed on another.
package wilson

import "math"

// Lower returns the interval's lower bound for k successes in n trials. It is 0 unless 0 <= k <= n and n > 0.
func Lower(k, n int) float64 {
	return ClusteredLower(k, n, n)
}

// ClusteredLower is like [Lower] for trials that come in equal clusters, such as the repeats of one task. The rate is
// still k/n, but only the clusters count as independent. A cluster's share of successes varies at most as much as one
// trial does, so the bound holds however alike its trials are. It is 0 unless 0 < clusters <= n too.
func ClusteredLower(k, n, clusters int) float64 {
	lower, _ := interval(k, n, clusters)
	return lower
}

// Upper returns the interval's upper bound for k successes in n trials. It is 1 unless 0 <= k <= n and n > 0.
func Upper(k, n int) float64 {
	_, upper := interval(k, n, n)
	return upper
}

func interval(k, n, clusters int) (lower, upper float64) {
	if clusters <= 0 || clusters > n || k < 0 || k > n {
		return 0, 1
	}
	// z is a variable so that z*z is rounded as a double, not as an exact constant.
	// Each product is wrapped in float64 to keep the compiler from fusing it into an addition.
	z, trials := 1.96, float64(clusters)
	zz, rate := float64(z*z), float64(k)/float64(n)
	center := rate + zz/float64(2*trials)
	margin := float64(z * math.Sqrt(float64(rate*(1-rate))/trials+zz/float64(float64(4*trials)*trials)))
	scale := 1 + zz/trials
	return min(max((center-margin)/scale, 0), 1), min(max((center+margin)/scale, 0), 1)
}
