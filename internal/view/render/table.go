package render

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/supervisor/supervisor/internal/view/terminal"
)

// A Table has its heading as its first row.
type Table [][]string

// Row spells values as a row of a table.
func Row(values ...any) []string {
	row := make([]string, len(values))
	for n, value := range values {
		row[n] = fmt.Sprint(value)
	}
	return row
}

// Write aligns the table's columns for a terminal.
func (t Table) Write(w io.Writer, indent string) error {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range t {
		_, _ = fmt.Fprintln(aligned, indent+joinEscaped(row, terminal.Safe, "\t"))
	}
	return aligned.Flush()
}

// table writes rows in aligned columns.
func (p page) table(indent string, rows Table) { _ = rows.Write(p, indent) }

func joinEscaped(row []string, escape func(string) string, separator string) string {
	escaped := make([]string, len(row))
	for n, text := range row {
		escaped[n] = escape(text)
	}
	return strings.Join(escaped, separator)
}
