package body

import (
	"fmt"
	"strings"
)

// A Withholding is a reason not to call an MCP tool unless the user names it.
type Withholding string

// The reasons.
const (
	MayChangeData  Withholding = "may change or send your data"
	ReachesOutside Withholding = "may reach the outside world"
)

// Explain says in one line why the tools are not called, and what to type instead.
func (w Withholding) Explain(tools ...string) string {
	remedy := "--allow-tool " + tools[0] + ", and the same for each other tool to call"
	if w == MayChangeData {
		remedy = "--scratch, --fixture DIR or --reset COMMAND, or else " + remedy
	}
	return fmt.Sprintf("%s %s; add %s", FewNames(tools), w, remedy)
}

// FewNames lists the first few names, and counts the rest.
func FewNames(names []string) string {
	const most = 5
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
