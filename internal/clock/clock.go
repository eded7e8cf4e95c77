// Package clock supplies the times that go into artifacts.
package clock

import (
	"fmt"
	"os"
	"strconv"
	"time"
)

// A Clock tells the real time, or stands still so that output can be reproduced. The zero Clock is real.
type Clock struct{ fixed time.Time }

// Fixed returns a clock that stands still.
func Fixed(at time.Time) Clock { return Clock{at} }

// FromEnv returns a clock fixed at SOURCE_DATE_EPOCH, or the real clock if that variable is not set.
func FromEnv() (Clock, error) {
	const lastSecond = 253402300799 // of the year 9999
	text := os.Getenv("SOURCE_DATE_EPOCH")
	if text == "" {
		return Clock{}, nil
	}
	seconds, err := strconv.ParseInt(text, 10, 64)
	if err != nil || seconds < 0 || seconds > lastSecond {
		return Clock{}, fmt.Errorf("SOURCE_DATE_EPOCH is %q, which is no count of seconds since 1970", text)
	}
	return Fixed(time.Unix(seconds, 0)), nil
}

// IsFixed reports whether the clock stands still.
func (c Clock) IsFixed() bool { return !c.fixed.IsZero() }

// Now returns the time.
func (c Clock) Now() time.Time {
	if c.fixed.IsZero() {
		return time.Now()
	}
	return c.fixed
}

// Stamp returns the time as artifacts write it.
func (c Clock) Stamp() string { return c.Now().UTC().Format("2006-01-02T15:04:05.000Z") }
