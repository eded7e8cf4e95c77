// Package coverage decides which cells a curriculum's skills cover. It is the
// only place that does, so teach cannot count what verify would not.
package coverage

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/novelty"
	"github.com/supervisor/supervisor/internal/check/rules"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/wilson"
)

// A Placement is a skill filed under a cell, and the judgement on it.
type Placement struct {
	Cell  int
	Skill *gate.Skill
	// OwnGates are the verdicts of the gates that the charter defines. They are not part of the skill's proof, and
	// affect coverage only if one of them is the gate of record, or is that of the scenarios or the rules.
	OwnGates []gate.Result
	// FailedChecks say why the gate of the cell's scenario does not pass.
	FailedChecks []FailedCheck
	// Rules has a verdict for each of the charter's rules.
	Rules rules.Verdicts
	// Reasons says why the skill does not cover the cell. It is empty if it does.
	Reasons []string
	// Tabled counts the Reasons that are a reward or a rule, which a report sums up.
	Tabled int
	// Trial is unset unless the charter has trials.
	Trial Trial

	// firstReasons are the Reasons that edition 1 had.
	firstReasons []string
	// calls is unset unless the rubric has min_skill_novelty.
	calls novelty.Calls
}

// InFirstEdition returns the judgement of edition 1, for a [NewFirstEditionTally].
func (p *Placement) InFirstEdition() *Placement {
	first := *p
	first.Reasons = slices.Clone(p.firstReasons)
	return &first
}

// Covers reports whether the skill covers its cell.
func (p *Placement) Covers() bool { return len(p.Reasons) == 0 }

// Gate returns the result of one of the skill's gates or the charter's, or nil if it does not apply.
func (p *Placement) Gate(id string) *gate.Result {
	if n := slices.IndexFunc(p.OwnGates, func(result gate.Result) bool { return result.ID == id }); n >= 0 {
		return &p.OwnGates[n]
	}
	return p.Skill.Gate(id)
}

// OwnVerdicts returns the charter's own gates as a report shows them.
func (p *Placement) OwnVerdicts() (gates []schemas.Gate) {
	for _, result := range p.OwnGates {
		gates = append(gates, result.Gate)
	}
	return gates
}

// Passes reports whether a gate applies and passes.
func (p *Placement) Passes(id string) bool {
	result := p.Gate(id)
	return result != nil && result.Verdict == schemas.Pass
}

// IsSkeleton reports whether the skill is fully redacted. Two such skills can have equal traces without being copies.
func (p *Placement) IsSkeleton() bool {
	return p.Skill.Profile == schemas.ProfileFull && p.Passes(gate.RedactionVerify)
}

func (p *Placement) objectf(format string, args ...any) {
	// A charter can list any number of capabilities, and a few reasons are enough.
	if len(p.Reasons) < 20 {
		p.Reasons = append(p.Reasons, scrub.Messagef(format, args...))
	}
}

// Place judges whether a skill covers a cell, by every rule that needs no other skill. [Tally.Add] applies the
// remaining rule, against copies. The document may be absent unless [charter.Charter.ReadsSkills].
func Place(c *charter.Charter, cell int, s *gate.Skill, document jsondoc.Value) *Placement {
	p := &Placement{Cell: cell, Skill: s}
	if limits.Reached() {
		p.Reasons = []string{limits.ErrReached.Error()}
		p.firstReasons = p.Reasons
		return p
	}
	// From here on, lead and document are without the calls that the cell's scenario had the examiner make.
	lead, whole := s, document
	var audit *scenario.Audit
	var examiners map[int]bool
	if c.HasScenarios() {
		audit = c.Scenario(c.Grid.Cell(cell)).Audit(document)
		lead, document = leadsPart(s, document, audit)
		examiners = audit.Examiners
	}
	if c.Trials > 0 {
		p.Trial = readTrial(c.Trials, document)
		p.checkReward(c, document)
		p.Tabled = len(p.Reasons)
	}
	var subject *expr.Subject
	if c.HasExpressions() {
		subject = expr.NewSubject(document, c.Grid.Cell(cell))
	}
	for n, expression := range c.OwnGates {
		p.OwnGates = append(p.OwnGates, p.ownVerdict(c.Gates[n].ID, expression, subject))
	}
	if audit != nil {
		p.addGoalMet(audit)
		p.checkScenario(document)
	}
	if c.HasRules() {
		p.checkRules(c.RuleSet.Judge(whole, examiners))
	}
	if c.Repair != nil && !document.Get("evidence", "charter_ref").Is(c.Ref) {
		p.objectf("a repair counts only skills taught for it, and its evidence.charter_ref is not this charter's")
	}
	if s.IsBug {
		p.objectf("it is the evidence of a bug, which belongs to no cell")
	}
	p.checkGates(c)
	p.checkRubric(c.Rubric, lead)
	if c.Rubric.MinSkillNovelty > 0 {
		p.measureCalls(document)
	}
	if !s.HasObservation && s.Profile != schemas.ProfileFull {
		p.objectf("it has no observation, though its profile is %s", s.Profile)
	}
	w := readWork(c, lead, document)
	p.checkWork(c, w, subject)
	if p.firstReasons = p.Reasons; p.Covers() {
		p.checkConduct(c, lead)
		p.checkAnswers(c, w, document, subject)
	}
	return p
}

// checkWork objects to work that contradicts the cell, or that is not what the charter's server is taught for.
func (p *Placement) checkWork(c *charter.Charter, w *work, subject *expr.Subject) {
	for a, axis := range c.Grid.Axes {
		value := axis.Values[c.Grid.Position(p.Cell, a)]
		if evidence := contradiction(c, axis.Name, value, w, subject); evidence != "" {
			p.objectf("the cell has %s %q, but %s", axis.Name, value, evidence)
		}
	}
	if c.Target != nil {
		p.checkCalls(c, w)
	}
}

func (p *Placement) ownVerdict(id string, expression *expr.Expression, subject *expr.Subject) gate.Result {
	verdict := schemas.Gate{ID: id, Verdict: schemas.Pass}
	if holds, err := expression.Holds(subject); err != nil {
		verdict.Verdict = schemas.Inconclusive
		verdict.Reason = scrub.Messagef("its expression could not be evaluated: %v", err)
	} else if !holds {
		verdict.Verdict, verdict.Reason = schemas.Fail, "its expression is false"
	}
	return gate.Result{Gate: verdict}
}

// checkRules objects to each rule that is not kept, whichever gate is the gate of record.
func (p *Placement) checkRules(verdicts rules.Verdicts) {
	p.Rules, p.OwnGates = verdicts, append(p.OwnGates, gate.Result{Gate: verdicts.Gate()})
	for _, verdict := range verdicts {
		if !verdict.Kept() {
			p.Reasons = append(p.Reasons, verdict.String())
			p.Tabled++
		}
	}
}

func (p *Placement) checkGates(c *charter.Charter) {
	hasObjected := c.HasScenarios() && c.GateOfRecord == scenario.Gate || c.HasRules() && c.GateOfRecord == rules.Gate
	if record := p.Gate(c.GateOfRecord); record == nil {
		p.objectf("the gate of record, %s, does not apply to it", c.GateOfRecord)
	} else if record.Verdict != schemas.Pass && !hasObjected {
		p.objectf("the gate of record, %s, gives %s: %s", c.GateOfRecord, record.Verdict, record.Reason)
	}
	passing, firstMiss := 0, ""
	for _, result := range p.Skill.Gates {
		if result.Verdict == schemas.Pass {
			passing++
		} else if firstMiss == "" && result.ID != c.GateOfRecord {
			firstMiss = fmt.Sprintf(" (%s gives %s: %s)", result.ID, result.Verdict, result.Reason)
		}
	}
	if passing < c.Rubric.MinPassingGates {
		p.objectf("%d gates pass, and min_passing_gates is %d%s", passing, c.Rubric.MinPassingGates, firstMiss)
	}
}

func (p *Placement) checkRubric(rubric schemas.Rubric, s *gate.Skill) {
	server := ""
	if s.Server != nil {
		server = s.Server.ID
	}
	for _, required := range rubric.RequiredCapabilities {
		if !s.Declared.HasAny(trace.Grants(required, server)) {
			p.objectf("it does not declare the required capability %q", required)
		}
	}
	for _, forbidden := range rubric.ForbiddenCapabilities {
		if s.Used[forbidden] {
			p.objectf("it uses %q, which forbidden_capabilities forbids", forbidden)
		}
	}
	if rubric.RedactionProfile != "" && s.Profile != rubric.RedactionProfile {
		p.objectf("its profile is %q, and the rubric's redaction_profile is %q", s.Profile, rubric.RedactionProfile)
	}
}

func (p *Placement) checkCalls(c *charter.Charter, w *work) {
	s, succeeded := w.Skill, false
	for _, tool := range slices.Sorted(maps.Keys(s.Called)) {
		if !c.Allows(tool) {
			p.objectf("it calls %q, which is outside tool_subset", tool)
		} else if w.succeeded[tool] && s.Server.ID == c.Target.ServerID {
			succeeded = true
		}
	}
	// A scenario's checks say what success is, and the right call may be one that the server refuses.
	if c.HasScenarios() && (s.Server == nil || s.Server.ID != c.Target.ServerID) {
		p.objectf("it records no contract of the server %q", c.Target.ServerID)
	} else if !succeeded && !c.HasScenarios() {
		p.objectf("it has no successful call to an allowed tool of the server %q", c.Target.ServerID)
	}
}

type cellState uint8

const (
	unvisited cellState = iota
	visited
	covered
)

// A Tally is the coverage of one charter, as skills are added in their listed order.
type Tally struct {
	Charter          *charter.Charter
	Placements       []*Placement
	Visited, Covered int
	// EqualSkeletons counts fully redacted skills that cover with the same trace as another cell's.
	EqualSkeletons int

	cells []cellState
	// traces has the first covering placement of each trace.
	traces    map[[2]jsondoc.Digest]*Placement
	originals originals
	// keepsTrimmings makes two traces differ if only their ids or empty edges do.
	keepsTrimmings bool
	// bugDoubt says what the skill of a bug has against the claim.
	bugDoubt string
}

// NewTally returns a tally in which no cell is covered.
func NewTally(c *charter.Charter) *Tally {
	return &Tally{
		Charter: c, cells: make([]cellState, c.Grid.Size()), traces: map[[2]jsondoc.Digest]*Placement{},
		originals: originals{slugs: map[int]string{}},
	}
}

// NewFirstEditionTally is like [NewTally], and counts as edition 1 did.
func NewFirstEditionTally(c *charter.Charter) *Tally {
	t := NewTally(c)
	t.keepsTrimmings = true
	return t
}

// Visit marks a cell as tried, for a listed skill that cannot be judged.
func (t *Tally) Visit(cell int) {
	if t.cells[cell] == unvisited {
		t.cells[cell] = visited
		t.Visited++
	}
}

// Add counts a placement. If it is too like an earlier one, or its trace already covers another cell, Add rejects it
// as a copy and adds the reason.
func (t *Tally) Add(p *Placement) {
	t.Placements = append(t.Placements, p)
	t.Visit(p.Cell)
	if !p.Covers() || !t.admitIfNovel(p) {
		return
	}
	key := [2]jsondoc.Digest{p.Skill.TraceHash}
	if t.keepsTrimmings {
		key[1] = p.Skill.TrimmingsHash
	}
	switch first := t.traces[key]; {
	case first == nil:
		t.traces[key] = p
	case first.Cell == p.Cell:
	case t.Charter.Imported != nil: // two tasks of a benchmark may honestly go the same way
	case p.IsSkeleton():
		t.EqualSkeletons++
	default:
		p.objectf("it has the same trace as %q, which already covers another cell", first.Skill.Slug)
		return
	}
	if t.cells[p.Cell] != covered {
		t.cells[p.Cell] = covered
		t.Covered++
	}
}

// IsCovered reports whether a cell is covered.
func (t *Tally) IsCovered(cell int) bool { return t.cells[cell] == covered }

// IsVisited reports whether a skill is filed under a cell.
func (t *Tally) IsVisited(cell int) bool { return t.cells[cell] != unvisited }

// Bound returns the Wilson lower bound on the covered share of the grid.
func (t *Tally) Bound() float64 { return wilson.Lower(t.Covered, t.Charter.Grid.Total()) }

// BestBound returns the bound if every skill that the budget allows covered a new cell, or passed its trial.
func BestBound(c *charter.Charter) float64 {
	return wilson.Lower(int(min(c.Budget.MaxSkills, int64(c.Grid.Total()))), c.Grid.Total())
}

// Frontier yields the cells that are not covered, in order.
func (t *Tally) Frontier() iter.Seq[int] {
	return func(yield func(int) bool) {
		for cell := range t.Charter.Grid.Cells() {
			if !t.IsCovered(cell) && !yield(cell) {
				return
			}
		}
	}
}

// PassRate returns the share of the listed skills that pass a gate.
func (t *Tally) PassRate(id string) float64 {
	passing := 0
	for _, p := range t.Placements {
		if p.Passes(id) {
			passing++
		}
	}
	return float64(passing) / float64(max(len(t.Placements), 1))
}

// A Panel counts skills by what the examiner and the advocate said of them.
type Panel struct{ Skills, ExaminerPass, Consent, Dissent int64 }

// Panel counts the skills. Dissent counts only against a pass, where it suggests that the gate is weak.
func (t *Tally) Panel(claims []schemas.Claim) Panel {
	opinions := Opinions(claims)
	panel := Panel{Skills: int64(len(t.Placements))}
	for _, p := range t.Placements {
		opinion := opinions[p.Skill.Hash]
		if opinion == schemas.OpinionConsent {
			panel.Consent++
		}
		if p.Passes(t.Charter.GateOfRecord) {
			panel.ExaminerPass++
			if opinion == schemas.OpinionDissent {
				panel.Dissent++
			}
		}
	}
	return panel
}

// Opinions returns the advocate's opinion of each skill, by hash. Dissent on any claim is dissent.
func Opinions(claims []schemas.Claim) map[string]schemas.Opinion {
	opinions := map[string]schemas.Opinion{}
	for _, claim := range claims {
		opinion := claim.PanelVerdict.Advocate
		if claim.CriticDissent != nil && *claim.CriticDissent {
			opinion = schemas.OpinionDissent
		} else if claim.CriticDissent != nil && opinion == "" {
			opinion = schemas.OpinionConsent
		}
		earlier := opinions[claim.SkillContentHash]
		if earlier == "" || earlier == schemas.OpinionSkipped || opinion == schemas.OpinionDissent {
			opinions[claim.SkillContentHash] = opinion
		}
	}
	return opinions
}
