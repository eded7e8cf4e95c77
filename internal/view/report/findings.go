package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A linkedFinding is a finding with the address of what it is about, in the form that address.js reads.
type linkedFinding struct {
	verify.Finding
	Address, Target string
}

// An objection is a message that the page shows on a skill and, if it has one, on an edge of its trace.
type objection struct {
	// By is the gate, step or code that objects.
	By      string          `json:"by"`
	Verdict schemas.Verdict `json:"verdict"`
	Reason  string          `json:"reason"`
	Edge    *int            `json:"edge,omitempty"`
}

// place links each finding to what it is about, and shows it on its skill and edge.
func (s *subject) place(findings []verify.Finding) {
	alone := map[string]*skill{} // by file, and nil where a file holds several
	for _, listed := range s.Skills {
		if _, isShared := alone[listed.File]; isShared {
			alone[listed.File] = nil
		} else {
			alone[listed.File] = listed
		}
	}
	for _, f := range findings {
		linked, about := linkedFinding{f, "#?subject=" + s.ID, "subject"}, alone[f.File]
		if s.Kind != schemas.KindSkill && f.File == s.File {
			about = nil
			if n := positionIn(f.Pointer, "/skill_bundles/"); n != nil && *n < len(s.Skills) {
				about = s.Skills[*n]
			}
		}
		if about != nil {
			edge := cmp.Or(positionIn(f.Pointer, edgesPointer), edgeNamedIn(f.Message))
			about.Findings = append(about.Findings, objection{f.Code, schemas.Fail, f.Message, edge})
			if about.Result == schemas.Pass {
				about.Result = refused
			}
			linked.Address, linked.Target = "#skills?subject="+s.ID+"&skill="+about.ID, "skill"
			if edge != nil && about.Document != "" {
				linked.Address, linked.Target = fmt.Sprint(linked.Address, "&edge=", *edge), "edge"
			}
		}
		s.findings = append(s.findings, linked)
	}
}

const edgesPointer = "/interaction_trace/edges/"

// namedEdge also matches what a message quotes, so that recorded text is passed over.
var namedEdge = lazy.Regexp(`"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|\bedges? (\d+)`)

// edgeNamedIn returns the first edge that a message names, or nil. A pointer into a curriculum cannot lead to one.
func edgeNamedIn(message string) *int {
	for _, match := range namedEdge().FindAllStringSubmatch(message, -1) {
		if edge, err := strconv.Atoi(match[1]); err == nil {
			return &edge
		}
	}
	return nil
}

// positionIn returns the item of a list that a pointer leads into, or nil.
func positionIn(pointer, list string) *int {
	rest, isInList := strings.CutPrefix(pointer, list)
	digits, _, _ := strings.Cut(rest, "/")
	if position, err := strconv.Atoi(digits); isInList && err == nil && position >= 0 {
		return &position
	}
	return nil
}

func objectionsOf(faults []verify.Fault) (objections []objection) {
	for _, f := range faults {
		objections = append(objections, objection{f.Gate, f.Verdict, f.Reason, positionIn(f.Pointer, edgesPointer)})
	}
	return objections
}
