package contract

import "github.com/supervisor/supervisor/internal/check/jsondoc"

// References let a small schema apply exponentially many subschemas, and the validator has no bound of its own.
// Checking one skill may take baseSteps, plus stepsPerByte for each byte that has been checked.
const (
	baseSteps    = 1_000_000
	stepsPerByte = 16
	bytesPerStep = 64
	// maxStepsPerValue bounds memory, since the validator keeps the error of every branch that it tries on a value.
	maxStepsPerValue = 10_000_000
)

// steps count the validator's work on one skill.
type steps struct {
	earned, taken int
	// toll multiplies the cost of each step in the value being checked. Deep values cost more, since the validator
	// copies the path into each error.
	toll int
	// walked counts the steps taken on the value being checked.
	walked int
}

// An overLimit is the value of the panic that stops the validator.
type overLimit string

func (s *steps) earn(v jsondoc.Value) { s.earned += stepsPerByte * len(v.Canonical()) }

func (s *steps) take(n int) {
	if s.taken += n; s.taken > baseSteps+s.earned {
		panic(overLimit("the recorded schemas are over the limit on validation steps"))
	}
}

func (s *steps) walk(n int) {
	s.take(n * s.toll)
	if s.walked += n * s.toll; s.walked > maxStepsPerValue {
		panic(overLimit("a recorded schema is over the limit of 10 million validation steps for one value"))
	}
}
