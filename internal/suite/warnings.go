package suite

import (
	"strings"

	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/schemas"
)

// Warnings is an observer that passes on only warnings, in the terms of a suite's settings and not of a charter.
type Warnings struct {
	// Settings is the path of the file.
	Settings string
	Progress *teach.Progress
}

// Phase shows nothing.
func (Warnings) Phase(teach.Phase, schemas.Cell) {}

// Finished shows nothing, since the run's summary has each tool and scenario.
func (Warnings) Finished(*teach.Attempt, teach.Status) {}

// Warn keeps the last error of a tool that cannot be called. The summary has the advice.
func (w Warnings) Warn(message string) {
	if obstacle, isObstacle := strings.CutPrefix(message, "builtin cannot teach "); isObstacle {
		message = obstacle
		if at := strings.LastIndex(obstacle, ". Give "); at >= 0 {
			message = obstacle[:at]
		}
	}
	w.Progress.Warn(strings.Replace(message, "fixture_seeds:", w.Settings+": examples:", 1))
}
