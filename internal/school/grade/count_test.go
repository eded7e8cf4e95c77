package grade

import (
	"fmt"
	"testing"
)

func TestCountTests(t *testing.T) {
	for output, want := range map[string]string{
		"ok  \texample/a\t0.1s\nFAIL\texample/b\t0.2s\n?   \texample/c\t[no test files]\n":              "&{1 1 0}",
		"=== RUN   TestA\n--- PASS: TestA (0s)\n--- FAIL: TestB (0s)\nFAIL\texample/b [build failed]\n": "&{1 1 1}",
		"\x1b[31m== 2 failed, 3 passed in 0.12s ==\x1b[0m\r\n":                                          "&{3 2 0}",
		"Ran 5 tests in 0.001s\n\nFAILED (failures=1, skipped=2)\n":                                     "&{2 1 0}",
		"1..4\nok 1\nnot ok 2\nok 3 # SKIP\n":                                                           "&{1 2 0}",
		"All done.\n":                                                                                   "<nil>",
	} {
		if got := fmt.Sprint(countTests(output)); got != want {
			t.Errorf("%q counts as %s, want %s", output, got, want)
		}
	}
}
