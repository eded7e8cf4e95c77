package school

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal/repair"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/schemas"
)

// A Proposal is the next charter to teach.
type Proposal struct {
	// Charter is indented JSON. Its description ends with the Reasons.
	Charter []byte
	Reasons []string
}

// A need is why a cell should be taught again.
type need int

const (
	neverCovered need = iota
	stale
	falsified
	falsifiedByChallenge
	settled
)

var needLabels = [settled]string{
	"never covered", "stale", "falsified", "falsified by a challenge (teach again with --challenge)",
}

// A backlog has the cells of one charter that are left to teach.
type backlog struct {
	charter *charter.Charter
	byNeed  [settled][]schemas.Cell
	cells   []schemas.Cell
}

// Propose narrows the charter that has the most cells left to teach to those cells. It returns nil if none has any.
// current is as for [School.Alumni].
func (s School) Propose(rows []Row, current Fingerprints) (*Proposal, error) {
	var newestFirst []*charter.Charter
	charters, repaired := map[string]*charter.Charter{"": nil}, map[string]bool{}
	for _, row := range slices.Backward(rows) {
		if _, loaded := charters[row.CharterRef]; loaded {
			continue
		}
		c, err := s.charter(row.CharterRef)
		if err != nil {
			return nil, err
		}
		if charters[row.CharterRef], newestFirst = c, append(newestFirst, c); c.Repair != nil {
			repaired[c.Repair.ParentCharter] = true
		}
	}
	needs := s.needs(rows, charters, current)
	var most backlog
	for _, c := range newestFirst {
		b := backlogOf(c, needs[topic(c)])
		// On a tie the wider charter wins, so that a proposal does not take the place of the one it came from.
		isWider := len(b.cells) > 0 && len(b.cells) == len(most.cells) && c.Grid.Total() > most.charter.Grid.Total()
		if !repaired[c.Ref] && (len(b.cells) > len(most.cells) || isWider) {
			most = b
		}
	}
	if most.charter == nil {
		return nil, nil
	}
	return most.proposal(len(rows), current.orLatest(rows))
}

// topic is the same for charters whose equal cells mean the same.
func topic(c *charter.Charter) string {
	names := []string{c.SchoolRef, c.InvariantRef.InvariantID, c.GateOfRecord}
	for _, target := range c.MCPTargets {
		names = append(names, target.ServerID)
	}
	return fmt.Sprintf("%q", names)
}

// needs returns the need of each cell that has a verdict, by topic and then by the cell's key.
// A counterexample stands until a later run covers its cell and finds none. If a challenge found it, that run must
// challenge the cell too, since an ordinary goal passed there the first time.
func (s School) needs(
	rows []Row, charters map[string]*charter.Charter, current Fingerprints,
) map[string]map[string]need {
	holds := map[string]bool{}
	for _, a := range s.Alumni(rows, current).Skills {
		holds[a.ContentHash] = a.Status.IsHonest() && !a.Stale
	}
	byTopic, failedIn := map[string]map[string]need{}, map[[2]string]bool{}
	for _, row := range rows {
		if row.CharterRef == "" || row.Void {
			continue
		}
		name, cell := topic(charters[row.CharterRef]), row.Cell.Key()
		if byTopic[name] == nil {
			byTopic[name] = map[string]need{}
		}
		switch needs, runAndCell := byTopic[name], [2]string{row.Run, cell}; {
		case row.Verdict == schemas.Fail && (row.Challenge || needs[cell] == falsifiedByChallenge):
			needs[cell], failedIn[runAndCell] = falsifiedByChallenge, true
		case row.Verdict == schemas.Fail:
			needs[cell], failedIn[runAndCell] = falsified, true
		case !row.Passed || failedIn[runAndCell] || needs[cell] == falsifiedByChallenge && !row.Challenge:
		case holds[row.Skill]:
			needs[cell] = settled
		case needs[cell] != settled:
			needs[cell] = stale
		}
	}
	return byTopic
}

func backlogOf(c *charter.Charter, needs map[string]need) backlog {
	b := backlog{charter: c}
	for number := range c.Grid.Cells() {
		cell := schemas.Cell(c.Grid.Cell(number))
		if why := needs[cell.Key()]; why != settled {
			b.byNeed[why], b.cells = append(b.byNeed[why], cell), append(b.cells, cell)
		}
	}
	return b
}

const reasonsOpening = "Proposed from the school's ledger: "

// proposal writes the charter. The number of attempts so far gives it a seed that earlier runs did not have.
func (b backlog) proposal(attempts int, fingerprints Fingerprints) (*Proposal, error) {
	c := b.charter
	reasons := []string{
		fmt.Sprintf("%s%d of the %d cells of %s.", reasonsOpening, len(b.cells), c.Grid.Total(), c.CharterID),
	}
	for why, cells := range b.byNeed {
		var labels []string
		for _, cell := range cells[:min(len(cells), maxListed)] {
			labels = append(labels, render.CellLabel(cell))
		}
		if len(cells) > maxListed {
			labels = append(labels, fmt.Sprintf("and %d more", len(cells)-maxListed))
		}
		if len(cells) > 0 {
			reasons = append(reasons, fmt.Sprintf("%d %s: %s", len(cells), needLabels[why], strings.Join(labels, "; ")))
		}
	}
	changes := jsondoc.Changes{
		"charter_id": jsondoc.Quote(strings.TrimSuffix(c.CharterID, "-next") + "-next"),
		"rng_seed":   fmt.Append(nil, crc32.ChecksumIEEE(fmt.Append(nil, c.Ref, attempts))>>1),
		// A bound that was set for the whole grid may be out of reach of a part.
		"rubric": jsondoc.Changes{"coverage_target": nil}.ApplyTo(c.Source.Get("rubric")),
		"repair": nil, "content_hash": nil, "signature": nil,
	}
	if skills := int64(len(b.cells) * max(c.Trials, 1)); skills > c.Budget.MaxSkills {
		changes["budget"] = jsondoc.Changes{"max_skills": fmt.Append(nil, skills)}.ApplyTo(c.Source.Get("budget"))
		reasons = append(reasons, fmt.Sprintf("max_skills is raised from %d to %d.", c.Budget.MaxSkills, skills))
	}
	targets := slices.Clone(c.MCPTargets)
	for n, t := range targets {
		if now := fingerprints[t.ServerID]; now != "" && t.ServerFingerprint != "" && now != t.ServerFingerprint {
			targets[n].ServerFingerprint, targets[n].ServerVersion = now, ""
			changes["mcp_targets"], _ = json.Marshal(targets) // they hold only strings
			reasons = append(reasons, fmt.Sprintf("%s is pinned to its new fingerprint.", t.ServerID))
		}
	}
	own, _, _ := strings.Cut(c.Description, reasonsOpening)
	changes["description"] = jsondoc.Quote(strings.TrimSpace(strings.TrimSpace(own) + "\n" + strings.Join(reasons, "\n")))
	text, err := repair.Narrow(c, b.cells, changes)
	return &Proposal{text, reasons}, err
}
