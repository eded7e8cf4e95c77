package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/depth"
	"github.com/supervisor/supervisor/internal/view/terminal"
)

// Depth writes the totals, a line for each tool with something unsent or doubtful, and a line for the others of
// each status. It writes nothing for a nil report.
func Depth(w io.Writer, r *depth.Report, indent string) {
	if r == nil {
		return
	}
	of := func(s depth.Share) string { return fmt.Sprintf("%d of %d", s.Count, s.Of) }
	terminal.Linef(w, "%sdepth: %s tools are telling; %s optional arguments and %s enum values were sent",
		indent, of(r.TellingTools), of(r.OptionalArguments), of(r.EnumValues))
	for _, status := range []depth.Status{depth.Untested, depth.Hollow, depth.Telling} {
		var names []string
		for _, tool := range r.Tools {
			if tool.Status != status {
				continue
			}
			var notes string
			if tool.AnswersUnknownAlike {
				notes = "; an unknown id or name gets the same answer, which may be an error"
			}
			if unsent := unsentOf(tool); unsent != "" {
				notes += "; never sent: " + unsent
			}
			if notes == "" {
				names = append(names, short(tool.Name))
			} else {
				terminal.Linef(w, "%s  %-8s  %s%s", indent, status, short(tool.Name), notes)
			}
		}
		if names != nil {
			terminal.Linef(w, "%s  %-8s  %s", indent, status, strings.Join(names, ", "))
		}
	}
	if slices.ContainsFunc(r.Tools, func(tool depth.Tool) bool { return tool.Status == depth.Hollow }) {
		terminal.Linef(w, "%s  a hollow tool's calls work but show nothing: "+
			"give it an example that finds data, or a scenario that checks its effect", indent)
	}
}

func unsentOf(tool depth.Tool) string {
	const most = 6
	var names []string
	for _, list := range [][]string{tool.UnsentArguments, tool.UnsentValues} {
		for _, name := range list {
			names = append(names, short(name))
		}
	}
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}
