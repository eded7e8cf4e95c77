package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/supervisor/supervisor/schemas"
)

// planVersion is the version of the run directory's format.
const planVersion = "1"

// A Plan is everything that a resumed run must share with its beginning.
type Plan struct {
	Version    string          `json:"run_version"`
	CharterRef string          `json:"charter_ref"`
	Charter    json.RawMessage `json:"charter"`
	// Staff names the model of each role.
	Staff        map[string]string `json:"staff"`
	Instructions string            `json:"instructions,omitempty"`
	Challenges   int               `json:"challenges,omitempty"`
	Shard        string            `json:"shard,omitempty"`
	// Skill identifies the installed skill that the lead is given.
	Skill string `json:"skill,omitempty"`
	// Server identifies the MCP server's contract.
	Server string `json:"server,omitempty"`
	Order  string `json:"route"`
	// Prompts numbers the wording of the prompts. Runs that 0.1.0 began lack it.
	Prompts int `json:"prompts,omitempty"`
	// SchoolRows and Memory are what the school knew, and what the lead was told, at the start.
	SchoolRows int    `json:"school_rows,omitempty"`
	Memory     string `json:"memory,omitempty"`
	// Budget is the charter's, or the shard's part of it.
	Budget schemas.Budget `json:"budget"`
	// Started is by the real clock, and is what the deadline counts from.
	Started time.Time `json:"started"`
}

// IsOfFirstRelease reports whether 0.1.0 began the run. To pay for nothing twice, such a run keeps that release's
// prompts and its order of cells.
func (p Plan) IsOfFirstRelease() bool { return p.Prompts == 0 }

func (p Plan) source() string {
	return uuid.NewSHA1(uuid.NameSpaceURL, fmt.Append(nil, p.CharterRef, p.Shard, p.Started.UnixNano())).URN()
}

func (p Plan) staffing() string {
	var seats []string
	for _, role := range slices.Sorted(maps.Keys(p.Staff)) {
		seats = append(seats, role+":"+p.Staff[role])
	}
	return strings.Join(seats, " ")
}

// difference names what has changed since the plan was frozen, or is "".
func (p Plan) difference(now Plan) string {
	switch {
	case !maps.Equal(p.Staff, now.Staff):
		return fmt.Sprintf("the staffing %s, not %s", p.staffing(), now.staffing())
	case p.CharterRef != now.CharterRef:
		return fmt.Sprintf("the charter %s, not %s", p.CharterRef, now.CharterRef)
	case p.Instructions != now.Instructions:
		return "other --instructions"
	case p.Skill != now.Skill:
		return fmt.Sprintf("--skill %q, not %q", p.Skill, now.Skill)
	case p.Challenges != now.Challenges:
		return fmt.Sprintf("--challenge %d, not %d", p.Challenges, now.Challenges)
	case p.Shard != now.Shard:
		return fmt.Sprintf("--shard %q, not %q", p.Shard, now.Shard)
	case p.Order != now.Order:
		return fmt.Sprintf("--route %s, not %s", p.Order, now.Order)
	case p.Server != now.Server:
		return fmt.Sprintf("the MCP server %s, not %s", p.Server, now.Server)
	}
	return ""
}

func readPlan(dir string) (p Plan, err error) {
	path := filepath.Join(dir, planFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return p, fmt.Errorf("%s is no run directory: %w", dir, err)
	}
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	if err == nil && p.Version != planVersion {
		err = fmt.Errorf("its run_version is %q, and this release knows only %q", p.Version, planVersion)
	}
	if err != nil {
		return p, fmt.Errorf("reading %s: %w", path, err)
	}
	return p, nil
}
