package verify

import (
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/schemas"
)

// An auditor checks one curriculum against the skills that came with it.
type auditor struct {
	*finding.List
	stated   schemas.Curriculum
	document jsondoc.Value
	subject  *Subject
	pool     pool

	charter *charter.Charter
	// tally counts by today's rules, and sealed by those that the curriculum's own statements are held to.
	tally, sealed *coverage.Tally
	listed        map[string]*listed // by hash
	// complete is false if a listed skill could not be judged. Totals are then not checked: they would only be
	// wrong for the same reason.
	complete bool
	// recorded adds up the usage of the listed skills.
	recorded evidence.Spending
}

// A listed is one entry of skill_bundles. Its placement is nil if the skill could not be judged.
type listed struct {
	position  int
	summary   *skillSummary
	placement *coverage.Placement
}

func auditCurriculum(e *entry, pool pool) {
	a := &auditor{
		List:     &finding.List{File: e.File, Document: e.located},
		document: e.located.Value, subject: &e.Subject, pool: pool,
		listed: map[string]*listed{}, complete: true,
	}
	a.run()
	e.Document.Charter = a.charter
	e.add(a.List)
}

// run has every rule that is about a curriculum and its skills.
func (a *auditor) run() {
	if stated := a.document.Get("content_hash"); stated.Exists() && !stated.Is(a.subject.ContentHash) {
		a.Addf(finding.ContentHash, "/content_hash", "content_hash is stated as %q, but the content hashes to %s",
			stated.Text(), a.subject.ContentHash)
	}
	if !finding.Conform(a.List, shape.Curriculum, a.document, &a.stated) {
		return
	}
	if a.stated.Edition() > 1 && !gate.HasItsDigits(a.document, gate.DigitsHash) {
		a.Addf(finding.ContentHash, "/"+gate.DigitsHash, "%s", gate.DigitsChanged)
	}
	if ref := a.document.Get("charter").ContentHash().String(); ref != a.stated.CharterRef {
		a.Addf(finding.CharterRef, "/charter_ref", "charter_ref is stated as %s, but the charter hashes to %s",
			a.stated.CharterRef, ref)
	}
	if a.charter = charter.InCurriculum(a.document, a.List); a.charter == nil || !a.startTallies() {
		return
	}
	opinions := coverage.Opinions(a.stated.InvariantClaims)
	placed := a.placeAll()
	for n, listing := range a.stated.SkillBundles {
		a.checkListing(n, listing, placed[n], opinions[listing.ContentHash])
	}
	a.subject.Coverage = newCoverage(a.tally)
	a.subject.Coverage.sealed = a.sealed
	a.subject.Coverage.Scenarios = scenarioResults(a.tally)
	a.subject.Rules = ruleResults(a.tally, a.subject.Skills)
	bugSkills := a.checkBugs()
	a.checkTrials()
	a.checkClaims()
	a.checkCoverage()
	a.checkScores()
	a.checkBudget()
	a.checkContracts(bugSkills)
	a.noteSkeletons()
	a.noteIdleBans()
	a.keepCopies()
	a.noteBreakdowns()
	a.checkSearches()
	a.dispose()
	a.checkOutdated()
}

func (a *auditor) notef(format string, args ...any) {
	a.subject.Notes = append(a.subject.Notes, fmt.Sprintf(format, args...))
}

func (a *auditor) noteIdleBans() {
	var idle finding.List
	a.charter.CheckBans(nil, &idle)
	for _, f := range idle.All() {
		a.notef("%s", f.Message)
	}
}

func (a *auditor) noteSkeletons() {
	if cells := a.tally.SkeletonCells(); cells > 0 {
		a.notef("only fully redacted traces cover %d of the %d covered cells, and such a trace cannot be told from a copy",
			cells, a.tally.Covered)
	}
}

func (a *auditor) checkListing(n int, listing schemas.Listing, placed placing, opinion schemas.Opinion) {
	at := fmt.Sprintf("/skill_bundles/%d", n)
	cell, outside := a.charter.Grid.Find(listing.Manifestation)
	if outside != nil {
		a.Addf(finding.Cell, at+"/manifestation", "the cell %s is outside the grid: %v", listing.Manifestation.Key(), outside)
	} else {
		a.tally.Visit(cell)
	}
	if first := a.listed[listing.ContentHash]; first != nil {
		a.Addf(finding.DuplicateSkill, at, "the skill %s is listed twice; it already stands at /skill_bundles/%d",
			listing.ContentHash, first.position)
		return
	}
	l := &listed{position: n}
	a.listed[listing.ContentHash] = l
	e := a.find(at, listing)
	if e != nil {
		l.summary, a.recorded = e.skill, a.recorded.Plus(e.skill.spent)
		a.checkAgreement(at, listing, e.skill)
	}
	if placed.err != nil {
		a.Adopt(finding.FromError(e.File, placed.err))
	}
	if l.placement = placed.Placement; l.placement == nil {
		a.complete = false
		return
	}
	a.count(l.placement)
	a.subject.noteInvariantPack(e.skill.Skill)
	a.subject.Skills = append(a.subject.Skills, &ListedSkill{
		File: e.File, Name: e.Name, ContentHash: e.ContentHash, Cell: listing.Manifestation,
		Verdict: e.Verdict, Gates: e.Gates,
		TraceHash: e.skill.TraceHash.String(), Profile: e.skill.Profile,
		CharterGates: l.placement.OwnVerdicts(), Covers: l.placement.Covers(), Reasons: l.placement.Reasons,
		Advocate: opinion, Document: e.Document,
		FailedChecks: failedChecks(l.placement), position: n, summary: e.skill, tabled: l.placement.Tabled,
	})
}

// A placing is the judgement on a listed skill, or why it could not be loaded. It has neither if the listing is faulty.
type placing struct {
	*coverage.Placement
	err error
}

// placeAll decides whether each listed skill covers its cell. It loads whole skills only if the charter reads them.
func (a *auditor) placeAll() []placing {
	const mostInMemory = 4
	var workers errgroup.Group
	workers.SetLimit(min(runtime.GOMAXPROCS(0), mostInMemory))
	placed, seen := make([]placing, len(a.stated.SkillBundles)), map[*copies]bool{}
	for n, listing := range a.stated.SkillBundles {
		c := a.pool.skills[listing.ContentHash]
		if c == nil || seen[c] {
			continue
		}
		seen[c] = true
		cell, outside := a.charter.Grid.Find(listing.Manifestation)
		if c.absorb(); outside != nil || len(c.unverifiable) > 0 {
			continue
		}
		workers.Go(func() error {
			var document jsondoc.Value
			if a.charter.ReadsSkills() {
				document, placed[n].err = c.all[0].Document.Load()
			}
			if placed[n].err == nil {
				placed[n].Placement = coverage.Place(a.charter, cell, c.all[0].skill.Skill, document)
			}
			return nil
		})
	}
	_ = workers.Wait() // the workers return no error
	return placed
}

// find returns a listed skill, unless it is missing or any document that states its hash is unverifiable.
func (a *auditor) find(at string, listing schemas.Listing) *entry {
	c := a.pool.skills[listing.ContentHash]
	if c == nil {
		a.Addf(finding.MissingSkill, at,
			"the listed skill %s is missing; pass the skills too, "+
				"as in `supervisor verify curriculum.json skills/`, or the whole stream or pack", listing.ContentHash)
		return nil
	}
	c.absorb()
	for _, note := range c.notes {
		if note = "a listed skill: " + note; !slices.Contains(a.subject.Notes, note) {
			a.subject.Notes = append(a.subject.Notes, note)
		}
	}
	if len(c.unverifiable) == 0 {
		return c.all[0]
	}
	for _, e := range c.unverifiable[:min(len(c.unverifiable), finding.MaxPerCode)] {
		a.Addf(finding.UnverifiableSkill, at, "the listed skill %q, in %s, is unverifiable", e.Name, e.File)
		for _, f := range e.Findings {
			a.Adopt(f)
		}
	}
	a.Count(finding.UnverifiableSkill, len(c.unverifiable)-finding.MaxPerCode)
	return nil
}

// copies are the documents that state one hash.
type copies struct {
	all, unverifiable []*entry
	notes             []string
	unhashed          []Finding
	installed         []string // the files of those in a skill's directory
	absorbed          bool
}

// absorb marks the copies as part of a curriculum, and collects their notes and the unverifiable ones.
// It does so once, however many curricula list the skill.
func (c *copies) absorb() {
	if c.absorbed {
		return
	}
	c.absorbed = true
	for _, e := range c.all {
		e.absorbed = true
		c.notePlace(e)
		for _, note := range e.Notes {
			if !slices.Contains(c.notes, note) {
				c.notes = append(c.notes, note)
			}
		}
		if e.status() == Unverifiable {
			c.unverifiable = append(c.unverifiable, e)
		}
	}
}

func (a *auditor) checkAgreement(at string, listing schemas.Listing, s *skillSummary) {
	if s.IsBug {
		a.Addf(finding.BugListing, at, "%q is the evidence of a bug, and may stand only under bugs", s.Slug)
	}
	if listing.SkillSlug != nil && *listing.SkillSlug != s.Slug {
		a.Addf(finding.Listing, at+"/skill_slug", "skill_slug is stated as %q, but the skill's slug is %q",
			*listing.SkillSlug, s.Slug)
	}
	if listing.Verdict != "" && listing.Verdict != s.Verdict {
		a.Addf(finding.Listing, at+"/verdict", "the verdict of %q is stated as %s, but recomputes to %s",
			s.Slug, listing.Verdict, s.Verdict)
	}
	if s.taughtCell != "" && s.taughtCell != listing.Manifestation.Key() {
		a.Addf(finding.Cell, at+"/manifestation", "%q is listed under %s, but its evidence.manifestation is %s",
			s.Slug, listing.Manifestation.Key(), s.taughtCell)
	}
	if s.taughtFor != "" && s.taughtFor != `"`+a.charter.Ref+`"` {
		a.Addf(finding.CharterRef, at, "%q has the evidence.charter_ref %s, but this charter is %s",
			s.Slug, s.taughtFor, a.charter.Ref)
	}
}
