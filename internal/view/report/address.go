package report

import (
	"cmp"
	"fmt"
	"strings"
)

// shortIDs names things by the start of their hashes, so that an address still holds in a later report that has more
// subjects. It counts the uses of each start.
type shortIDs map[string]int

// add returns an id that it has not returned before. The hash may be empty.
func (ids shortIDs) add(hash string) string {
	id := fmt.Sprintf("%.12s", cmp.Or(strings.TrimPrefix(hash, "sha256:"), "input"))
	if ids[id]++; ids[id] > 1 {
		return fmt.Sprint(id, "-", ids[id])
	}
	return id
}
