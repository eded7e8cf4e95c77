package seal

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/version"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// An Entry is an examined skill, ready to be listed.
type Entry struct {
	Placement *coverage.Placement
	// ProofOrder lists the gates as the skill's own proof does.
	ProofOrder []string
	Opinion    schemas.Opinion
	// CounterExample is a JSON object, or nil.
	CounterExample json.RawMessage

	spent evidence.Spending
}

// An Examined is a sealed skill together with the results of its gates.
type Examined struct {
	Document jsondoc.Value
	Gates    *gate.Skill
}

// Examine runs the gates on a skill, which must not be unverifiable, and places it in a cell.
func Examine(c *charter.Charter, cell int, skill jsondoc.Value) Entry {
	return Examined{skill, gate.Examine(skill)}.Place(c, cell)
}

// Place holds the skill to the charter's rules for a cell. It does not run the built-in gates again.
func (e Examined) Place(c *charter.Charter, cell int) Entry {
	entry := Entry{Placement: coverage.Place(c, cell, e.Gates, e.Document), spent: evidence.SpendingOf(e.Document)}
	for _, stored := range e.Document.Get("proof", "proof_gates").Items() {
		entry.ProofOrder = append(entry.ProofOrder, stored.Get("id").Text())
	}
	return entry
}

// A Curriculum gathers entries until it is sealed.
type Curriculum struct {
	*coverage.Tally
	// Covering counts the listed skills that cover their cells.
	Covering int
	Searches []schemas.Search
	// Bugs are those that [Curriculum.ListBugs] kept.
	Bugs []*verify.Bug
	// ToolList is needed if a skill holds only some of its server's tools.
	ToolList *schemas.ToolList
	// HasEstimatedCost is set if the spending that Seal is given is not exact.
	HasEstimatedCost bool

	listings   []schemas.Listing
	claims     []schemas.Claim
	examples   []json.RawMessage
	breakdowns map[string]schemas.Breakdown
	recorded   evidence.Spending
}

// NewCurriculum starts with no skills.
func NewCurriculum(c *charter.Charter) *Curriculum {
	return &Curriculum{
		Tally: coverage.NewTally(c), listings: []schemas.Listing{}, claims: []schemas.Claim{},
		breakdowns: map[string]schemas.Breakdown{},
	}
}

// List adds a skill, with a claim for each of its gates. The entry's placement then says whether it covers.
func (c *Curriculum) List(e Entry) {
	const maxExamples = 5
	p, record := e.Placement, c.Charter.GateOfRecord
	if c.Add(p); p.Covers() {
		c.Covering++
	}
	c.recorded = c.recorded.Plus(e.spent)
	c.listings = append(c.listings, schemas.Listing{
		ContentHash: p.Skill.Hash, Manifestation: c.Charter.Grid.Cell(p.Cell),
		SkillSlug: &p.Skill.Slug, Verdict: p.Skill.Verdict,
	})
	for _, id := range c.gatesOf(p) {
		claim := schemas.Claim{
			SkillContentHash: p.Skill.Hash, InvariantID: c.invariantID(id),
			Gate: id, Passed: p.Passes(id), EvidenceRef: "/proof",
		}
		if n := slices.Index(e.ProofOrder, id); n >= 0 {
			claim.EvidenceRef = "/proof/proof_gates/" + strconv.Itoa(n)
		} else if pointer := c.Charter.GatePointer(id); pointer != "" {
			claim.EvidenceRef = pointer
		}
		if id == record {
			addPanel(&claim, e)
			if claim.CounterExample != nil && claim.Passed && len(c.examples) < maxExamples {
				c.examples = append(c.examples, claim.CounterExample)
			}
		}
		c.claims = append(c.claims, claim)
	}
}

// AddBreakdown records a breakdown, once for each cell and tool. It passes over nil.
func (c *Curriculum) AddBreakdown(b *schemas.Breakdown) {
	if b != nil {
		c.breakdowns[b.Manifestation.Key()+b.Tool] = *b
	}
}

// gatesOf lists the gates that apply to a skill, and the gate of record even if it does not. An import may have
// many thousand skills, so it claims only that one.
func (c *Curriculum) gatesOf(p *coverage.Placement) []string {
	return slices.DeleteFunc(c.Charter.GateIDs(), func(id string) bool {
		return (p.Gate(id) == nil || c.Charter.Imported != nil) && id != c.Charter.GateOfRecord
	})
}

// invariantID names the invariant that a gate's claim is about. The gate of record takes the charter's
// invariant_id. Any other gate takes its own short name, with "other." in front if that would be the same.
func (c *Curriculum) invariantID(gateID string) string {
	own, short := c.Charter.InvariantRef.InvariantID, strings.TrimPrefix(gateID, "gate.")
	switch {
	case gateID == c.Charter.GateOfRecord:
		return own
	case short == own:
		return "other." + short
	}
	return short
}

func addPanel(claim *schemas.Claim, e Entry) {
	claim.PanelVerdict = schemas.PanelVerdict{
		Lead: "produced", Advocate: cmp.Or(e.Opinion, schemas.OpinionSkipped), Examiner: schemas.Inconclusive,
	}
	if result := e.Placement.Gate(claim.Gate); result != nil {
		claim.PanelVerdict.Examiner = result.Verdict
	}
	dissent := e.Opinion == schemas.OpinionDissent
	if dissent || e.Opinion == schemas.OpinionConsent {
		claim.CriticDissent = &dissent
	}
	if example, err := jsondoc.Parse(e.CounterExample); dissent && err == nil && example.Kind() == jsondoc.Object {
		claim.CounterExample, _ = redact.JSON(example)
	}
}

// Seal returns the curriculum as one line of JSON. It fills in spent.SkillsProduced, and states no less than the
// skills record.
func (c *Curriculum) Seal(spent schemas.BudgetConsumed, at string) ([]byte, error) {
	grid, panel := c.Charter.Grid, c.Panel(c.claims)
	spent.SkillsProduced = int64(len(c.listings))
	if spent.DollarsSpent != nil && evidence.IsMore(c.recorded.Dollars, *spent.DollarsSpent) {
		spent.DollarsSpent = &c.recorded.Dollars
	}
	if spent.TokensConsumed != nil && evidence.IsMore(c.recorded.Tokens, float64(*spent.TokensConsumed)) {
		spent.TokensConsumed = new(int64(math.Ceil(min(c.recorded.Tokens, 1<<53))))
	}
	curriculum := schemas.Curriculum{
		CurriculumID: c.id(), SpecVersion: "0.1", CharterRef: c.Charter.Ref, Charter: c.Charter.Source.Raw(),
		SkillBundles: c.listings, InvariantClaims: c.claims, BudgetConsumed: spent, PrismScores: map[string]float64{},
		Coverage: schemas.Coverage{
			CellsTotal: int64(grid.Total()), CellsVisited: int64(c.Visited), CellsCovered: int64(c.Covered),
			WilsonLowerBound: c.Bound(), FrontierRemaining: grid.AppendJSON(nil, c.Frontier()),
		},
		PanelSummary: &schemas.PanelSummary{
			SkillsTotal: &panel.Skills, ExaminerPass: &panel.ExaminerPass,
			AdvocateConsent: &panel.Consent, AdvocateDissent: &panel.Dissent, AdvocateDissentExamples: c.examples,
		},
		Searches: c.Searches, MCPTargetsResolved: c.resolved(), SealedAt: at,
		SupervisorVersion: version.Number + schemas.EditionMark + strconv.Itoa(schemas.Edition),
	}
	for _, key := range slices.Sorted(maps.Keys(c.breakdowns)) {
		curriculum.Breakdowns = append(curriculum.Breakdowns, c.breakdowns[key])
	}
	for _, b := range c.Bugs {
		curriculum.Bugs = append(curriculum.Bugs, b.Skill)
	}
	if grid.Total() < grid.Size() {
		curriculum.Coverage.IntentionallyExcluded = grid.AppendJSON(nil, grid.ExcludedCells())
	}
	for _, claim := range c.claims {
		if _, scored := curriculum.PrismScores[claim.Gate]; !scored {
			curriculum.PrismScores[claim.Gate] = c.PassRate(claim.Gate)
		}
	}
	encoded, err := json.Marshal(curriculum)
	if err != nil {
		return nil, err
	}
	return withHash(encoded, gate.DigitsHash)
}

func (c *Curriculum) id() string {
	sum := sha256.New()
	sum.Write([]byte(c.Charter.Ref))
	for _, listing := range c.listings {
		sum.Write([]byte(listing.ContentHash))
	}
	id := fmt.Sprintf("%s-%.4x", c.Charter.CharterID, sum.Sum(nil))
	if c.HasEstimatedCost {
		id += schemas.EstimatedCostSuffix
	}
	return id
}

func (c *Curriculum) resolved() (resolved []schemas.ResolvedTarget) {
	for _, p := range c.Placements {
		if s := p.Skill.Server; s != nil && s.Members != nil {
			for _, target := range c.Charter.MCPTargets {
				if member := s.Members[target.ServerID]; member != nil {
					resolved = append(resolved, schemas.ResolvedTarget{
						ServerID: member.ID, ServerVersion: member.Version, ServerFingerprint: member.Fingerprint,
						ToolsObserved: contract.OwnNames(member.ID, s.Tools),
					})
				}
			}
			return resolved
		}
		if s := p.Skill.Server; s != nil && c.Charter.Target != nil {
			met := schemas.ResolvedTarget{
				ServerID: s.ID, ServerVersion: s.Version, ServerFingerprint: s.Fingerprint, ToolsObserved: s.Tools,
			}
			if c.ToolList != nil && c.Charter.ListsToolsOnce() {
				met.ToolsObserved, met.ToolList = toolNames(c.ToolList), c.ToolList
			}
			return []schemas.ResolvedTarget{met}
		}
	}
	return nil
}

// CheckSize refuses a charter whose curriculum would be too large to verify, before any work is spent on it.
func CheckSize(c *charter.Charter) error {
	// These are slight overestimates of the room that one listing and its claims take.
	claims := int64(len(c.GateIDs()))
	bytesPerSkill, valuesPerSkill := 500+250*claims, 16+6*claims
	size, values := c.Grid.JSONSize()
	skills := min(c.Budget.MaxSkills, int64(c.Grid.Total()))
	if size+skills*bytesPerSkill > limits.DocumentBytes || values+skills*valuesPerSkill > limits.DocumentValues {
		return fmt.Errorf("a curriculum of %d cells and %d skills would be over the limit of "+
			"512 MiB or 20 million values for a document; shrink the grid or max_skills", c.Grid.Size(), skills)
	}
	return nil
}
