package wilson_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/wilson"
)

func Example() {
	fmt.Printf("12 of 36 cells: %.3f to %.3f\n", wilson.Lower(12, 36), wilson.Upper(12, 36))
	// Output: 12 of 36 cells: 0.202 to 0.497
}

func TestLowerMatchesWorkbenchBitForBit(t *testing.T) {
	table, err := os.ReadFile("../testdata/corpus/wilson.tsv")
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	if err != nil || len(rows) < 40 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for _, row := range rows {
		var k, n int
		var want float64
		if _, err := fmt.Sscan(row, &k, &n, &want); err != nil {
			t.Fatal(row, err)
		}
		if got := wilson.Lower(k, n); math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("Lower(%d, %d) = %v, want %v", k, n, got, want)
		}
	}
}

func TestUpperMirrorsLower(t *testing.T) {
	for k := range 37 {
		if lower, upper := wilson.Lower(36-k, 36), wilson.Upper(k, 36); math.Abs(1-lower-upper) > 1e-12 || upper > 1 {
			t.Errorf("k = %d: %v and %v", k, lower, upper)
		}
	}
}

func TestImpossibleCountsSayNothing(t *testing.T) {
	for _, c := range [][2]int{{0, 0}, {-1, 5}, {6, 5}, {1, -1}} {
		if lower, upper := wilson.Lower(c[0], c[1]), wilson.Upper(c[0], c[1]); lower != 0 || upper != 1 {
			t.Errorf("%v: %v to %v", c, lower, upper)
		}
	}
}

// Each task has a pass rate of its own, drawn so that its trials are all alike, partly alike or independent.
// With fewer tasks, the Wilson interval is itself too coarse to hold this often at every rate.
func TestClusteredLowerHoldsHoweverAlikeTheTrialsAre(t *testing.T) {
	const runs, perTask = 2000, 10
	random := rand.New(rand.NewPCG(1, 2))
	for _, alike := range []float64{1, 0.5, 0} {
		for _, tasks := range []int{10, 50} {
			for _, rate := range []float64{0.2, 0.5, 0.8} {
				clustered, plain := 0, 0
				for range runs {
					passed := 0
					for range tasks {
						own := (1 - alike) * rate
						if random.Float64() < rate {
							own += alike
						}
						for range perTask {
							if random.Float64() < own {
								passed++
							}
						}
					}
					if wilson.ClusteredLower(passed, tasks*perTask, tasks) <= rate {
						clustered++
					}
					if wilson.Lower(passed, tasks*perTask) <= rate {
						plain++
					}
				}
				if clustered < runs*95/100 {
					t.Errorf("alike %v, %d tasks, rate %v: the bound held in %d of %d runs", alike, tasks, rate, clustered, runs)
				}
				if alike == 1 && plain >= clustered {
					t.Errorf("%d tasks, rate %v: the plain bound does as well, so this shows nothing", tasks, rate)
				}
			}
		}
	}
}
