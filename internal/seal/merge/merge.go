// Package merge joins curricula of one charter. The result depends on which they are, and not on their order.
package merge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A Refusal says why curricula that are each honest cannot be joined.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

// A part is one of the curricula that are being merged.
type part struct {
	*verify.Subject
	stated   schemas.Curriculum
	document jsondoc.Value
}

// A filing is a skill as one part lists it: with its cell, its review and any counterexample.
type filing struct {
	*verify.ListedSkill
	counterExample json.RawMessage
}

// A Result is a merged stream, with the subjects that it leaves out and its count of cells.
type Result struct {
	Stream         []byte
	LeftOut        []*verify.Subject
	Covered, Total int
	Bound          float64
}

// Curricula returns a stream of every listed skill, failures included, and one curriculum for them all.
// No subject of the report may be unverifiable.
func Curricula(report *verify.Report) (*Result, error) {
	parts, packs, leftOut, err := sortOut(report)
	if err != nil {
		return nil, err
	}
	c := parts[0].Document.Charter
	filings, err := gather(parts)
	if err != nil {
		return nil, err
	}
	spent, isEstimate := total(parts, c.Budget)
	if err := checkBudget(c.Budget, len(filings), parts); err != nil {
		return nil, err
	}

	var out bytes.Buffer
	for _, document := range companions(parts[0], packs) {
		if _, err := copyLine(&out, document); err != nil {
			return nil, err
		}
	}
	var entries []seal.Entry
	for _, f := range filings {
		skill, err := copyLine(&out, f.Document)
		if err != nil {
			return nil, err
		}
		cell, _ := c.Grid.Find(f.Cell) // the part is verified
		entry := seal.Examine(c, cell, skill)
		entry.Opinion, entry.CounterExample = f.Advocate, f.counterExample
		entries = append(entries, entry)
	}
	merged := seal.NewCurriculum(c)
	for _, entry := range listingOrder(entries, parts) {
		merged.List(entry)
	}
	var bugs []*verify.Bug
	for _, p := range parts {
		for _, b := range p.stated.Breakdowns {
			merged.AddBreakdown(&b)
		}
		bugs = append(bugs, p.Bugs...)
	}
	bugSkills, err := merged.ListBugs(bugs)
	if err != nil {
		return nil, err
	}
	out.Write(bugSkills)
	merged.Searches, merged.ToolList, merged.HasEstimatedCost = searches(parts), toolList(parts), isEstimate
	sealed, err := merged.Seal(spent, lastSealed(parts))
	if err != nil {
		return nil, err
	}
	out.Write(append(sealed, '\n'))
	// The parts' skills may still disagree with each other, as on an MCP server's version.
	for _, s := range verify.Bytes("merged", out.Bytes()).Subjects {
		if len(s.Findings) > 0 {
			return nil, &Refusal{"together the curricula would not verify: " + s.Findings[0].Message}
		}
	}
	return &Result{out.Bytes(), leftOut, merged.Covered, c.Grid.Total(), merged.Score()}, nil
}

// sortOut returns the distinct curricula and invariant packs, each in the order of their hashes.
func sortOut(report *verify.Report) (parts []part, packs, others []*verify.Subject, err error) {
	byHash := func(a, b *verify.Subject) int { return cmp.Compare(a.ContentHash, b.ContentHash) }
	subjects := slices.SortedStableFunc(slices.Values(report.Subjects), byHash)
	for _, s := range slices.CompactFunc(subjects, func(a, b *verify.Subject) bool { return byHash(a, b) == 0 }) {
		switch s.Kind {
		case schemas.KindInvariantPack:
			packs = append(packs, s)
		case schemas.KindCurriculum:
			p := part{Subject: s}
			if p.document, err = s.Document.Load(); err == nil {
				err = jsondoc.Decode(p.document, &p.stated)
			}
			if err != nil {
				return nil, nil, nil, err
			}
			if parts = append(parts, p); p.stated.CharterRef != parts[0].stated.CharterRef {
				pointer, _, _ := jsondoc.FirstDifference(parts[0].document.Get("charter"), p.document.Get("charter"))
				return nil, nil, nil, &Refusal{scrub.Messagef("%s and %s are of different charters, which first differ at %s",
					parts[0].File, s.File, pointer)}
			}
		default:
			others = append(others, s)
		}
	}
	if len(parts) == 0 {
		return nil, nil, nil, finding.Refusef(finding.Empty, report.Subjects[0].File, "there is no curriculum to merge")
	}
	return parts, packs, others, nil
}

// toolList returns the first MCP tool list that any part has. If the parts' lists differ, the merged curriculum
// fails its final verification.
func toolList(parts []part) *schemas.ToolList {
	for _, p := range parts {
		if resolved := p.stated.MCPTargetsResolved; len(resolved) > 0 && resolved[0].ToolList != nil {
			return resolved[0].ToolList
		}
	}
	return nil
}

// companions returns the documents to copy into the merged stream: the invariant packs and, for a repair, its
// ancestors. Parts of one charter have the same ancestors, so those of the first will do.
func companions(first part, packs []*verify.Subject) (documents []*evidence.Document) {
	for _, pack := range packs {
		documents = append(documents, pack.Document)
	}
	for _, ancestor := range first.Ancestors() {
		documents = append(append(documents, ancestor.Carried()...), ancestor.Document)
	}
	return documents
}

// gather lists each skill once, in the order of their hashes. Of two opinions on one skill, dissent is kept.
func gather(parts []part) ([]filing, error) {
	byHash := map[string]filing{}
	for _, p := range parts {
		examples := map[string]json.RawMessage{}
		for _, claim := range p.stated.InvariantClaims {
			if claim.CounterExample != nil {
				examples[claim.SkillContentHash] = claim.CounterExample
			}
		}
		for _, skill := range p.Skills {
			earlier, seen := byHash[skill.ContentHash]
			if seen && !maps.Equal(earlier.Cell, skill.Cell) {
				return nil, &Refusal{fmt.Sprintf("the skill %s is filed under both %s and %s",
					skill.ContentHash, earlier.Cell.Key(), skill.Cell.Key())}
			}
			if !seen || skill.Advocate == schemas.OpinionDissent && earlier.Advocate != schemas.OpinionDissent {
				byHash[skill.ContentHash] = filing{skill, examples[skill.ContentHash]}
			}
		}
	}
	return slices.SortedFunc(maps.Values(byHash), func(a, b filing) int {
		return cmp.Compare(a.ContentHash, b.ContentHash)
	}), nil
}

// sum adds up what the parts say they spent. A part that states no cost does not hide the others' overspending.
func sum(parts []part) (spent budget.Total) {
	for _, p := range parts {
		consumed := p.stated.BudgetConsumed
		usage := schemas.Usage{Tokens: consumed.TokensConsumed, Dollars: consumed.DollarsSpent}
		spent = spent.Plus(budget.Charge(budget.Cost{}, usage))
	}
	return spent
}

// total returns the budget that the merged curriculum consumed. Costs are added, but the time is that of the
// slowest part, since parts run side by side.
func total(parts []part, limits schemas.Budget) (consumed schemas.BudgetConsumed, isEstimate bool) {
	usage, isEstimate := sum(parts).Stated(limits)
	consumed = schemas.BudgetConsumed{DollarsSpent: usage.Dollars, TokensConsumed: usage.Tokens}
	for _, p := range parts {
		consumed.WallclockSeconds = max(consumed.WallclockSeconds, p.stated.BudgetConsumed.WallclockSeconds)
		isEstimate = isEstimate || p.stated.HasEstimatedCost()
	}
	return consumed, isEstimate
}

func checkBudget(limits schemas.Budget, skills int, parts []part) error {
	switch spent := sum(parts).Charged; {
	case int64(skills) > limits.MaxSkills:
		return &Refusal{fmt.Sprintf("together the curricula list %d skills, over the charter's max_skills of %d",
			skills, limits.MaxSkills)}
	case budget.Exceeded(limits, spent) == schemas.HaltMaxDollars:
		return &Refusal{fmt.Sprintf("together the curricula spent $%v, over the charter's max_dollars of %v",
			spent.Dollars, *limits.MaxDollars)}
	case budget.Exceeded(limits, spent) == schemas.HaltMaxTokens:
		return &Refusal{fmt.Sprintf("together the curricula spent %d tokens, over the charter's max_tokens of %d",
			spent.Tokens, limits.MaxTokens)}
	}
	return nil
}

// searches joins the parts' searches for counterexamples. It keeps those that were cut short, since dropping one
// could make a claim look supported. A skill that several searches list counts once, as does the goal behind it.
func searches(parts []part) []schemas.Search {
	var stated, kept []schemas.Search
	for _, p := range parts {
		stated = append(stated, p.stated.Searches...)
	}
	counted := map[string]bool{}
	for _, search := range distinct(stated) {
		fresh := slices.DeleteFunc(slices.Clone(search.Skills), func(hash string) bool { return counted[hash] })
		for _, hash := range fresh {
			counted[hash] = true
		}
		shared := int64(len(search.Skills) - len(fresh))
		if shared == 0 || shared < search.Proposed {
			search.Skills, search.Proposed = fresh, search.Proposed-shared
			kept = append(kept, search)
		}
	}
	return distinct(kept)
}

// distinct sorts searches, and drops repeats.
func distinct(all []schemas.Search) []schemas.Search {
	compare := func(a, b schemas.Search) int {
		return cmp.Or(slices.Compare(a.Skills, b.Skills), cmp.Compare(a.Proposed, b.Proposed),
			cmp.Compare(a.Strategy, b.Strategy))
	}
	slices.SortFunc(all, compare)
	return slices.CompactFunc(all, func(a, b schemas.Search) bool { return compare(a, b) == 0 })
}

func lastSealed(parts []part) string {
	sealedAt := func(p part) time.Time {
		at, _ := time.Parse(time.RFC3339, p.stated.SealedAt) // one that Go cannot read counts as the earliest
		return at
	}
	return slices.MaxFunc(parts, func(a, b part) int { return sealedAt(a).Compare(sealedAt(b)) }).stated.SealedAt
}

func copyLine(out *bytes.Buffer, document *evidence.Document) (jsondoc.Value, error) {
	v, err := document.Load()
	out.Write(append(v.Compact(), '\n'))
	return v, err
}
