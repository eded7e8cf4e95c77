// Package lazy puts off work until its first use, so that a command pays at start-up for nothing that it does not use.
package lazy

import (
	"regexp"
	"sync"

	"github.com/supervisor/supervisor/internal/check/limits"
)

// Regexp returns a function that compiles the pattern once, as regexp.MustCompile does.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// A Cache keeps what is slow to make and is often asked for again. It is safe for concurrent use, and forgets
// everything when it is full.
type Cache[K comparable, V any] struct {
	mu   sync.Mutex
	made map[K]func() (V, error)
}

// Get returns what build gave for a key, and calls it if that is not known.
func (c *Cache[K, V]) Get(key K, build func() (V, error)) (V, error) {
	const capacity = 1024
	c.mu.Lock()
	get := c.made[key]
	if get == nil {
		if c.made == nil || len(c.made) >= capacity {
			c.made = map[K]func() (V, error){}
		}
		get = sync.OnceValues(build)
		c.made[key] = get
	}
	c.mu.Unlock()
	defer c.forgetIfStopped()
	return get()
}

// forgetIfStopped keeps what was cut short for one submission from being served to the next.
func (c *Cache[K, V]) forgetIfStopped() {
	if limits.Reached() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.made = nil
	}
}
