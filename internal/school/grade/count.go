package grade

import (
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A Count is what a test runner says that it ran. Skipped tests are not in it.
type Count struct {
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	// Errors are failures that need not be tests, such as a package that does not build.
	Errors int `json:"errors,omitempty"`
}

var (
	colourCode    = lazy.Regexp(`\x1b\[[0-9;]*m|\r`)
	goTestLine    = lazy.Regexp(`(?m)^--- (PASS|FAIL): `)
	goPackageLine = lazy.Regexp(`(?m)^(ok  |FAIL|\?   )\t\S+(.*)$`)
	unittestLines = lazy.Regexp(`(?m)^Ran (\d{1,9}) tests? in .*\n\n(?:OK|FAILED|NO TESTS RAN)(.*)$`)
	unittestPart  = lazy.Regexp(`([a-z][a-z ]*)=(\d{1,9})`)
	tapLine       = lazy.Regexp(`(?m)^(not )?ok( .*)?$`)
	tapPlan       = lazy.Regexp(`(?m)^1\.\.(\d{1,9})\b`)
	summaryLine   = lazy.Regexp(`(?m)^.*\b\d+ (passed\b|(failed|errors?|skipped)\b.* in [\d.]+s).*$`)
	summaryPart   = lazy.Regexp(`\b(\d{1,9}) (passed|failed|error)`)
)

// countTests adds up the counts of every test runner that it recognises in the output. It returns nil if there is none.
func countTests(output string) (total *Count) {
	output = colourCode().ReplaceAllString(output, "")
	for _, runner := range []func(string) (Count, bool){countGo, countUnittest, countTAP} {
		if c, found := runner(output); found {
			if total == nil {
				total = new(Count)
			}
			*total = Count{total.Passed + c.Passed, total.Failed + c.Failed, total.Errors + c.Errors}
		}
	}
	if c, found := countSummaries(output); found && total == nil {
		return &c
	}
	return total
}

// countGo reads the output of go test. It counts tests if the output is verbose, and otherwise packages,
// since only verbose output names the tests that pass.
func countGo(output string) (c Count, found bool) {
	verbose := strings.Contains(output, "=== RUN ")
	for _, m := range goPackageLine().FindAllStringSubmatch(output, -1) {
		found = true
		switch {
		case strings.HasSuffix(m[2], " failed]"):
			c.Errors++
		case verbose || strings.Contains(m[2], "[no test"):
		case m[1] == "FAIL":
			c.Failed++
		default:
			c.Passed++
		}
	}
	if verbose {
		for _, m := range goTestLine().FindAllStringSubmatch(output, -1) {
			if found = true; m[1] == "PASS" {
				c.Passed++
			} else {
				c.Failed++
			}
		}
	}
	return c, found
}

func countUnittest(output string) (c Count, found bool) {
	for _, m := range unittestLines().FindAllStringSubmatch(output, -1) {
		parts := map[string]int{}
		for _, part := range unittestPart().FindAllStringSubmatch(m[2], -1) {
			parts[part[1]] = number(part[2])
		}
		ran := max(number(m[1])-parts["skipped"], 0)
		// unittest counts a failure for each subtest, so there can be more failures than tests.
		failed := min(parts["failures"]+parts["errors"]+parts["unexpected successes"], ran)
		c.Passed, c.Failed, found = c.Passed+ran-failed, c.Failed+failed, true
	}
	return c, found
}

// countTAP reads output in the Test Anything Protocol. A test that was planned and never reported counts as failed.
func countTAP(output string) (c Count, found bool) {
	unreported := 0
	for _, m := range tapPlan().FindAllStringSubmatch(output, -1) {
		unreported, found = unreported+number(m[1]), true
	}
	for _, m := range tapLine().FindAllStringSubmatch(output, -1) {
		if strings.HasPrefix(m[2], "  \t") { // go test
			continue
		}
		unreported--
		switch directive := strings.ToUpper(m[2]); {
		case strings.Contains(directive, "# SKIP") || strings.Contains(directive, "# TODO"):
		case m[1] == "":
			c.Passed++
		default:
			c.Failed++
		}
	}
	c.Failed += max(unreported, 0)
	return c, found
}

// countSummaries reads "3 passed, 2 failed", as pytest, Jest, Vitest and Cargo write it.
func countSummaries(output string) (c Count, found bool) {
	fields := map[string]*int{"passed": &c.Passed, "failed": &c.Failed, "error": &c.Errors}
	for _, line := range summaryLine().FindAllString(output, -1) {
		if hasAnyPrefix(strings.TrimSpace(line), "Test Suites:", "Test Files", "Snapshots:") {
			continue
		}
		found = true
		for _, m := range summaryPart().FindAllStringSubmatch(line, -1) {
			*fields[m[2]] += number(m[1])
		}
	}
	return c, found
}

// number converts digits that a pattern has matched. The patterns allow at most nine, so it cannot fail.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
