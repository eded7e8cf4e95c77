package jsondoc

import (
	"bytes"
	"maps"
	"slices"
)

// Changes maps the keys of an object to new JSON, or to nil for a member to drop.
type Changes map[string][]byte

// ApplyTo returns the object with the changes made. Its other members stay exactly as they were.
func (c Changes) ApplyTo(object Value) []byte {
	size := len(object.Raw()) + 2
	for key, value := range c {
		size += len(key) + len(value) + 4 - len(object.Get(key).Raw())
	}
	out := append(make([]byte, 0, size), '{')
	add := func(key string, value []byte) {
		if value != nil {
			out = append(append(append(AppendString(out, key), ':'), value...), ',')
		}
	}
	for key, value := range object.Members() {
		if _, changed := c[key.Text()]; !changed {
			add(key.Text(), value.Raw())
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c)) {
		add(key, c[key])
	}
	return append(bytes.TrimSuffix(out, []byte(",")), '}')
}
