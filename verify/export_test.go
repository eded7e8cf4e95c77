package verify

import "github.com/supervisor/supervisor/internal/check/input"

// Inputs verifies files that only a test can make, such as one that fails when it is opened again.
func Inputs(found ...input.Found) *Report { return newReport(check(found)) }
