// Package lazy puts off work until its first use, so that a command pays at start-up for nothing that it does not use.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles the pattern once, as regexp.MustCompile does.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
