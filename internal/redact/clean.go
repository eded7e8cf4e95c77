package redact

import (
	"hash/maphash"
	"sync/atomic"
)

// cleanTexts remembers recent texts in which no rule found anything. Names, prompts and results recur from edge to
// edge and from trial to trial, and searching is what sealing costs most. It keeps only hashes, whose seeds no input
// can know.
type cleanTexts struct {
	place, mark maphash.Seed
	slots       [1 << 14]atomic.Uint64
}

func newCleanTexts() *cleanTexts {
	return &cleanTexts{place: maphash.MakeSeed(), mark: maphash.MakeSeed()}
}

// find returns a text's slot, and what the slot holds if the text is clean.
func (c *cleanTexts) find(text string) (slot *atomic.Uint64, mark uint64) {
	return &c.slots[maphash.String(c.place, text)%uint64(len(c.slots))], maphash.String(c.mark, text)
}
