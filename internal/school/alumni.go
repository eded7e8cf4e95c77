package school

import (
	"fmt"
	"io"
	"os"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/verify"
)

// An Alumnus is a stored skill, verified again.
type Alumnus struct {
	ContentHash string        `json:"content_hash"`
	Name        string        `json:"name,omitempty"`
	File        string        `json:"file"`
	Model       string        `json:"model"`
	Status      verify.Status `json:"status"`
	Reason      string        `json:"reason,omitempty"`

	ServerID          string `json:"server_id,omitempty"`
	ServerFingerprint string `json:"server_fingerprint,omitempty"`
	// Stale is set if the server's fingerprint has changed since.
	Stale bool `json:"stale"`

	changed []string
}

// Alumni lists the stored skills, each verified again.
type Alumni struct {
	Skills []Alumnus `json:"alumni"`
}

// Alumni verifies every stored skill again, and marks those whose server has changed as stale.
// A server that is not among the current ones is taken to be as the latest row met it.
func (s School) Alumni(rows []Row, current Fingerprints) Alumni {
	fingerprints, seen := current.orLatest(rows), map[string]bool{"": true}
	view := Alumni{[]Alumnus{}}
	for _, row := range rows {
		if seen[row.Skill] {
			continue
		}
		seen[row.Skill] = true
		a := Alumnus{
			ContentHash: row.Skill, File: s.path(skillsDir, row.Skill), Model: row.Model,
			ServerID: row.ServerID, ServerFingerprint: row.ServerFingerprint, changed: fingerprints.changedSince(row),
		}
		a.Stale = len(a.changed) > 0 && !a.differsOnlyInOrder(fingerprints[row.ServerID])
		a.verify()
		view.Skills = append(view.Skills, a)
	}
	return view
}

// differsOnlyInOrder reports whether the skill's tools have the given fingerprint once their "required" lists are
// sorted. A stored skill may have recorded those lists in the server's order.
func (a *Alumnus) differsOnlyInOrder(fingerprint string) bool {
	data, _ := os.ReadFile(a.File) // verify reports a file that cannot be read
	skill, _ := jsondoc.Parse(data)
	tools, err := contract.Tools(skill.Get("evidence", "mcp", "tools"))
	return err == nil && contract.Fingerprint(tools) == fingerprint
}

func (a *Alumnus) verify() {
	report := verify.Paths(nil, a.File)
	first := report.Subjects[0]
	a.Name, a.Status = first.Name, report.Status
	if len(first.Findings) > 0 {
		a.Reason = first.Findings[0].Message
	}
	if a.Status.IsHonest() && first.ContentHash != a.ContentHash {
		a.Status = verify.Unverifiable
		a.Reason = fmt.Sprintf("the file holds %s, which is not the skill that the ledger names", first.ContentHash)
	}
}

// Status returns the worst status among the skills.
// It ignores Failed, because a skill that honestly failed its gates is an ordinary part of a school.
func (view Alumni) Status() verify.Status {
	worst := verify.Verified
	for _, a := range view.Skills {
		if !a.Status.IsHonest() {
			worst = worst.Worse(a.Status)
		}
	}
	return worst
}

// WriteText lists only the skills that need attention.
func (view Alumni) WriteText(w io.Writer) {
	verified, stale := 0, 0
	for _, a := range view.Skills {
		if a.Status == verify.Verified {
			verified++
		} else {
			terminal.Linef(w, "%-12s %s (%s): %s", a.Status, a.Name, a.File, a.Reason)
		}
		if a.Stale {
			stale++
			terminal.Linef(w, "%-12s %s (%s): the tools of %s have changed", "stale", a.Name, a.File, list(a.changed))
		}
	}
	terminal.Linef(w, "%s: %d verified again, %d stale", terminal.Count(len(view.Skills), "skill"), verified, stale)
}
