package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/supervisor/supervisor/internal/depth"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// CoverageText writes the coverage of a curriculum or charter for people. The depth may be nil.
func CoverageText(w io.Writer, s *verify.Subject, deep *depth.Report, colour bool) error {
	p, c := newPage(w, colour), s.Coverage
	p.status(s.Status, "%s", title(s))
	Depth(p, deep, "  ")
	p.linef("  %s", headline(s))
	if s.Kind == schemas.KindCurriculum {
		p.linef("  %d visited, %d excluded; its budget can reach a bound of %.3f at best",
			c.CellsVisited, c.CellsExcluded, c.BestReachableBound)
	}
	if c.Disposition != "" {
		p.linef("  %s", disposition(s))
	}
	dissent := 0
	for _, skill := range s.Skills {
		if skill.Advocate == schemas.OpinionDissent {
			dissent++
		}
	}
	if dissent > 0 {
		p.linef("  the advocate dissents on %s, which changes no verdict", count(dissent, "skill"))
	}
	p.details(s)
	p.linef("")

	table := Table{{"dimension", "value", "covered", "visited", "cells", "label"}}
	for _, dimension := range c.Dimensions() {
		label := "asserted"
		if dimension.Witnessed {
			label = "witnessed"
		}
		for _, v := range dimension.Values {
			table = append(table,
				Row(short(dimension.Dimension), short(v.Value), v.CellsCovered, v.CellsVisited, v.CellsTotal, label))
		}
	}
	p.table("", table)

	open, shown := c.CellsTotal-c.CellsCovered, 0
	p.linef("")
	p.linef("frontier: %s", count(open, "cell"))
	for cell := range c.Frontier() {
		if shown++; shown > maxRows {
			p.linef("  and %d more; --format json lists them", open-maxRows)
			break
		}
		p.linef("  %s", CellLabel(cell))
	}
	return p.Flush()
}

// CoverageJSON writes the subject as verify does, with its depth, dimensions and frontier added.
func CoverageJSON(w io.Writer, s *verify.Subject, deep *depth.Report) error {
	head, err := json.Marshal(struct {
		*verify.Subject
		Depth      *depth.Report              `json:"depth,omitempty"`
		Dimensions []verify.DimensionCoverage `json:"dimensions"`
	}{s, deep, s.Coverage.Dimensions()})
	if err != nil {
		return err
	}
	// The frontier is streamed, since it may hold a million cells.
	if _, err := fmt.Fprintf(w, `%s,"frontier":`, bytes.TrimSuffix(head, []byte("}"))); err != nil {
		return err
	}
	if err := s.Coverage.WriteFrontier(w); err != nil {
		return err
	}
	_, err = io.WriteString(w, "}\n")
	return err
}
