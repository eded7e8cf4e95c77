package contract

import (
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
)

const bytesPerStep = 64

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

func (s *steps) earn(v jsondoc.Value) { s.earned += limits.SchemaStepsPerByte * len(v.Canonical()) }

func stopAtBackstop() {
	if limits.Reached() {
		panic(overLimit(limits.ErrReached))
	}
}

func (s *steps) take(n int) {
	stopAtBackstop()
	if s.taken += n; s.taken > limits.SchemaSteps+s.earned {
		panic(overLimit("the recorded schemas are over the limit on validation steps"))
	}
}

func (s *steps) walk(n int) {
	s.take(n * s.toll)
	if s.walked += n * s.toll; s.walked > limits.SchemaStepsPerValue {
		panic(overLimit("a recorded schema is over the limit of 10 million validation steps for one value"))
	}
}
