package teach

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A Collector is the seal stage. It builds a curriculum from attempts, or from skills made elsewhere.
type Collector struct {
	// Charter may be nil if the input has one, alone or in its attempts.
	Charter *charter.Charter
	// Labels give a bare skill the values that its evidence cannot show.
	Labels   schemas.Cell
	Clock    clock.Clock
	Observer Observer

	curriculum *seal.Curriculum
	listed     map[string]schemas.Cell
	toolLists  map[string]*schemas.ToolList
	bugs       []*verify.Bug
	stream     bytes.Buffer
	spent      budget.Total
	seconds    float64
	leftOut    int
	ending     ending
}

// Seal examines every skill afresh, and returns a stream that has been verified as a whole.
func (c *Collector) Seal(name string, documents Documents) ([]byte, Status, error) {
	ancestors, documents := SplitAncestors(c.Charter, documents)
	c.stream.Write(ancestors)
	c.toolLists = map[string]*schemas.ToolList{}
	work, err := c.sort(name, documents)
	if err != nil {
		return nil, Status{}, err
	}
	for _, label := range slices.Sorted(maps.Keys(c.Labels)) {
		isLabelled := func(d schemas.Dimension) bool { return d.Dimension == label }
		if !slices.ContainsFunc(c.Charter.ManifestationSpace, isLabelled) {
			return nil, Status{}, fmt.Errorf("--cell names %q, which is no dimension of the charter", label)
		}
	}
	c.curriculum, c.listed = seal.NewCurriculum(c.Charter), map[string]schemas.Cell{}
	for _, doc := range work {
		if err := c.add(doc); err != nil {
			return nil, Status{}, err
		}
	}
	if c.leftOut == len(work) {
		return nil, Status{}, finding.Refusef(finding.Contract, name, "none of the recorded skills fits the charter")
	}
	if c.curriculum.ToolList, err = c.toolList(name); err != nil {
		return nil, Status{}, err
	}
	bugSkills, err := c.curriculum.ListBugs(c.bugs)
	if err != nil {
		return nil, Status{}, err
	}
	c.stream.Write(bugSkills)
	status := statusOf(c.curriculum, c.spent, c.Charter.Budget)
	status.Bound = c.curriculum.Score() // skills made elsewhere may repeat a trial, or have uneven numbers of them
	status.CutShort = c.ending.cause(nil)
	status.HaltReason = cmp.Or(
		budget.Exceeded(c.Charter.Budget, c.spent.Charged),
		haltLimitsOf(c.Charter, Shard{}).halt(status.Skills, status.CellsCovered),
	)
	sealed, err := sealWith(c.curriculum, c.spent, c.seconds, status.HaltReason, c.Clock.Stamp())
	if err != nil {
		return nil, Status{}, err
	}
	c.write(sealed)
	if err := checkStream("the sealed curriculum", c.stream.Bytes()); err != nil {
		return nil, Status{}, err
	}
	return c.stream.Bytes(), status, nil
}

// checkStream refuses a stream that has an unverifiable subject.
func checkStream(name string, stream []byte) error {
	for _, s := range verify.Bytes(name, stream).Subjects {
		if s.Status == verify.Unverifiable {
			for n := range s.Findings {
				s.Findings[n].Line = 0 // the stream is never written, so its line numbers mean nothing
			}
			return refusal(s.Findings)
		}
	}
	return nil
}

func (c *Collector) write(document []byte) {
	c.stream.Write(document)
	c.stream.WriteByte('\n')
}

// sort goes through the input. It takes the charter from wherever it stands, passes invariant packs on, and returns
// the attempts and skills.
func (c *Collector) sort(name string, documents Documents) (work []input.Document, err error) {
	reader := attemptReader{c.Charter}
	for doc, err := range documents {
		switch kind := shape.Identify(doc.Value); {
		case err != nil:
		case doc.Get("charter").Exists() && !isArtifact(doc.Value):
			work, err = append(work, doc), reader.useCharter(doc, "/charter")
		case kind == shape.Charter:
			err = reader.useCharter(doc, "")
		case kind == shape.InvariantPack:
			err = c.takeToolList(doc, doc.Value)
			// The skills name the pack by its hash without the tool list.
			pack, _ := jsondoc.Parse(jsondoc.Changes{"tool_list": nil}.ApplyTo(doc.Value))
			c.write(pack.Compact())
		case kind == shape.Signature:
			c.Observer.Warn(doc.File + ": a signature is left out; sign the new curriculum with `supervisor sign`")
		case kind == shape.Curriculum:
			c.Observer.Warn(doc.File + ": a curriculum is left out, since a new one is being sealed")
			err = c.takeToolList(doc, doc.Get("mcp_targets_resolved").Item(0))
		case kind == "" && doc.Searched && !doc.Get("attempt_version").Exists():
			c.Observer.Warn(doc.File + ": skipped, since it is no skill or attempt")
		default:
			work = append(work, doc)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(work) == 0 {
		return nil, emptyInput(name, "attempt or skill")
	}
	if c.Charter = reader.charter; c.Charter == nil {
		return nil, errors.New("the input holds no charter to seal these skills under; name one with --charter FILE")
	}
	return work, nil
}

func (c *Collector) add(doc input.Document) error {
	if isBug(doc.Value) {
		found, err := seal.BugOf(doc.Raw())
		if err != nil {
			return finding.Refusef(finding.Bug, doc.File, "%v", err)
		}
		c.bugs = append(c.bugs, found)
		return nil
	}
	if why := c.misfit(doc.Value); why != "" {
		c.Observer.Warn(fmt.Sprintf("%s: the recorded skill %q is left out, since %s",
			doc.File, doc.Get("manifest", "slug").Text(), why))
		c.leftOut++
		return nil
	}
	a, pointer, err := c.attemptOf(doc)
	if err != nil {
		return err
	}
	if a.Error == "" {
		entry, err := examine(c.Charter, a)
		var refused *finding.Error
		if errors.As(err, &refused) {
			return within(doc, pointer, refused)
		} else if err != nil {
			return err
		}
		hash := entry.Placement.Skill.Hash
		if cell, isCopy := c.listed[hash]; isCopy && maps.Equal(cell, a.Cell) {
			return nil
		}
		c.listed[hash] = a.Cell
		c.curriculum.List(withReview(entry, a.Review))
		a.Examination.Covers, a.Examination.Reasons = entry.Placement.Covers(), entry.Placement.Reasons
		c.write(a.parsed.Document.Compact())
	} else {
		c.curriculum.AddBreakdown(a.Breakdown)
	}
	c.ending.see(a)
	c.spent, c.seconds = c.spent.Plus(a.spent()), c.seconds+a.Seconds
	c.Observer.Finished(a, statusOf(c.curriculum, c.spent, c.Charter.Budget))
	return nil
}

// attemptOf wraps a bare skill in an attempt. The pointer says where in the document the skill stands.
func (c *Collector) attemptOf(doc input.Document) (a *Attempt, pointer string, err error) {
	if !isArtifact(doc.Value) {
		a, err = (&attemptReader{c.Charter}).read(doc, StageExamine)
		return a, "/skill", err
	}
	a, findings := &Attempt{Skill: doc.Raw()}, doc.Findings()
	var usage schemas.Usage
	if jsondoc.Decode(doc.Get("evidence", "usage"), &usage) == nil {
		spent := budget.Charge(budget.Cost{}, usage)
		a.Spent = &spent
	}
	if jsondoc.Decode(doc.Get("evidence", "manifestation"), &a.Cell) != nil || a.Cell == nil {
		a.Cell, err = c.inferCell(doc.Value)
	}
	if err != nil {
		findings.Addf(finding.Cell, "",
			"cannot tell the skill's cell: %v; give it with --cell DIMENSION=VALUE, or wrap the skill in an attempt", err)
	} else if _, err := c.Charter.Grid.Find(a.Cell); err != nil {
		findings.Addf(finding.Cell, "", "the skill's cell %s is outside the grid: %v", a.Cell.Key(), err)
	}
	return a, "", findings.Err()
}
