// Package importing makes a curriculum of other agents' conversations: a skill for each, under a charter of rules.
package importing

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/rules"
	"github.com/supervisor/supervisor/internal/record"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

// An Importer takes one set of conversations. It keeps a summary of each, and none whole.
type Importer struct {
	// Profile gives way to one that a gatekeeper's charter asks for, if it is the default.
	Profile schemas.Profile
	// Root is the directory below which a file's path names a task that has no name.
	Root string
	// Undecided counts, by rule, the conversations in which redaction changed its verdict.
	Undecided map[string]int
	// Renumbered counts the conversations whose trial was taken, and FirstRenumbered is the place of the first.
	Renumbered      int
	FirstRenumbered string

	// judge is the gatekeeper's charter if isPinned. Otherwise it has the rules, and stands in until the tasks are known.
	judge    *charter.Charter
	isPinned bool
	rules    []json.RawMessage

	// trials has the place of each trial of each task.
	trials     map[string]map[int]string
	hasRewards bool
}

// Conversations yields each conversation, or why it cannot be seen whole.
type Conversations = iter.Seq2[*record.Conversation, error]

// An imported is what is kept of a conversation. Its skill goes once it is written.
type imported struct {
	skill     []byte
	entry     seal.Entry
	task, at  string
	reward    *float64
	undecided []string
	err       error
}

// Import writes a skill for each conversation, in order, and then the curriculum. It stops at the first error.
func (im *Importer) Import(conversations Conversations, write func(document []byte) error) error {
	var all []imported
	im.Undecided = map[string]int{}
	for one := range im.sealed(conversations) {
		if one.err != nil {
			return one.err
		}
		if err := write(one.skill); err != nil {
			return err
		}
		for _, id := range one.undecided {
			im.Undecided[id]++
		}
		one.skill = nil
		all = append(all, one)
	}
	c, err := im.charter(false)
	if err != nil {
		return err
	}
	curriculum, latest := seal.NewCurriculum(c), seal.NoTime
	for _, one := range all {
		p := one.entry.Placement
		if p.Cell, err = c.Grid.Find(cellOf(one.task)); err != nil {
			return err
		}
		p.TakeReward(c, one.reward)
		curriculum.List(one.entry)
		latest = max(latest, one.at)
	}
	document, err := curriculum.Seal(schemas.BudgetConsumed{}, latest)
	if err != nil {
		return err
	}
	return write(document)
}

// Charter returns the charter that a gatekeeper would publish for these tasks. It asks as many trials of each.
func (im *Importer) Charter(conversations Conversations) (*charter.Charter, error) {
	for c, err := range conversations {
		if err == nil {
			err = im.assign(c)
		}
		if err != nil {
			return nil, err
		}
	}
	return im.charter(true)
}

func (im *Importer) charter(mustBeEven bool) (*charter.Charter, error) {
	if len(im.trials) == 0 {
		return nil, errors.New("the input holds no conversation")
	} else if im.isPinned {
		return im.judge, nil
	}
	found := terms{Rules: im.rules, Tasks: slices.SortedFunc(maps.Keys(im.trials), byLengthThenText)}
	fewest := im.judge.Trials
	for _, trials := range im.trials {
		found.Trials, fewest = max(found.Trials, slices.Max(slices.Collect(maps.Keys(trials)))), min(fewest, len(trials))
	}
	found.Imported = schemas.Imported{Rewards: im.hasRewards, UnevenTrials: fewest < found.Trials && !mustBeEven}
	return found.charter()
}

// byLengthThenText puts tasks that are numbers in their order.
func byLengthThenText(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }

func cellOf(task string) schemas.Cell { return schemas.Cell{charter.TaskDimension: task} }

// sealed spreads the conversations over the cores, and yields the results in order. Only a few are held at once.
func (im *Importer) sealed(conversations Conversations) iter.Seq[imported] {
	return func(yield func(imported) bool) {
		var pending []chan imported
		for c, err := range conversations {
			done := make(chan imported, 1)
			if err == nil {
				err = im.assign(c)
			}
			if pending = append(pending, done); err != nil {
				done <- imported{err: err}
				break
			}
			go func() { done <- im.seal(c) }()
			if len(pending) > 2*runtime.GOMAXPROCS(0) {
				if !yield(<-pending[0]) {
					return
				}
				pending = pending[1:]
			}
		}
		for _, done := range pending {
			if !yield(<-done) {
				return
			}
		}
	}
}

// seal makes a conversation's skill. If redaction changes a rule's verdict, it makes the skill again, to say so.
func (im *Importer) seal(c *record.Conversation) imported {
	if len(c.Edges) == 0 {
		// A harness stores a run that crashed as a failure with no messages. Nothing else can be taken on trust.
		if c.Reward == nil || *c.Reward > 0 {
			return imported{err: fmt.Errorf("%s: it has no messages, so what the agent did cannot be seen", c.Place())}
		}
		c.Edges = []schemas.Edge{{Kind: "note", Observation: []byte(`"The run has no messages on record."`)}}
	}
	skill, entry, err := im.place(c, nil)
	var changed []string
	if err == nil && im.judge.HasRules() && (entry.Placement.Skill.Profile != schemas.ProfileNone || c.Homes != nil) {
		var unredacted jsondoc.Value
		unredacted, err = seal.Unsealed(c.Edges)
		changed = rules.Changed(im.judge.RuleSet.Judge(unredacted, nil), entry.Placement.Rules)
	}
	if err == nil && changed != nil {
		skill, entry, err = im.place(c, changed)
	}
	if err != nil {
		return imported{err: fmt.Errorf("%s: %w", c.Place(), err)}
	}
	return imported{
		skill: skill.Raw(), entry: entry, task: c.Task, at: skill.Get("created_at").Text(), reward: c.Reward,
		undecided: changed,
	}
}

func (im *Importer) place(c *record.Conversation, undecided []string) (jsondoc.Value, seal.Entry, error) {
	draft := c.Draft(cmp.Or(im.Profile, im.judge.Rubric.RedactionProfile))
	// With no charter_ref, the skill counts as the user's own data.
	e := &draft.Evidence
	e.Manifestation, e.Trial, e.Reward, e.CharterRef = cellOf(c.Task), c.Trial, c.Reward, ""
	e.UndecidedRules = slices.Compact(slices.Sorted(slices.Values(slices.Concat(e.UndecidedRules, undecided))))
	skill, err := seal.ExaminedSkill(draft)
	if err != nil {
		return jsondoc.Value{}, seal.Entry{}, err
	}
	cell := 0
	if im.isPinned {
		cell, _ = im.judge.Grid.Find(e.Manifestation) // assign has found it
	}
	return skill.Document, skill.Place(im.judge, cell), nil
}
