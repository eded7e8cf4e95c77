package rules

import (
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/schemas"
)

// A Verdict is the judgement of one rule on one skill. It shares no memory with the skill, and its texts for
// people hold no secret.
type Verdict struct {
	ID string
	// Applied means that the rule is about one of the calls, or may be.
	Applied bool
	// Violations has each call that breaks the rule.
	Violations []Call
	// Doubt says why the rule could not be decided at the first place where it could not, or is "".
	Doubt string
	// Doubted is the call that Doubt is about, if it is about one.
	Doubted *Call
	// Called lists all the tools that the skill calls, for [Set.Slips]. It is not redacted.
	Called []string
}

// A Call names a call by the position of its edge, its tool, and the start of its arguments as JSON.
type Call struct {
	Edge            int
	Tool, Arguments string
}

func (c Call) String() string { return fmt.Sprintf("edge %d, %s %s", c.Edge, c.Tool, c.Arguments) }

// Broken reports whether a call surely breaks the rule.
func (v Verdict) Broken() bool { return len(v.Violations) > 0 }

// Undecided reports whether the rule is neither kept nor broken.
func (v Verdict) Undecided() bool { return v.Doubt != "" && !v.Broken() }

// Kept reports whether surely no call breaks the rule.
func (v Verdict) Kept() bool { return v.Doubt == "" && !v.Broken() }

func (v Verdict) String() string {
	switch {
	case len(v.Violations) > 1:
		return fmt.Sprintf("the rule %s is broken by %s, and %d more", v.ID, v.Violations[0], len(v.Violations)-1)
	case v.Broken():
		return fmt.Sprintf("the rule %s is broken by %s", v.ID, v.Violations[0])
	case v.Doubted != nil:
		return fmt.Sprintf("the rule %s is undecided at %s: %s", v.ID, v.Doubted, v.Doubt)
	case v.Undecided():
		return fmt.Sprintf("the rule %s is undecided: %s", v.ID, v.Doubt)
	}
	return fmt.Sprintf("the rule %s is kept", v.ID)
}

// Verdicts has a verdict for each rule of a [Set], in its order.
type Verdicts []Verdict

// Gate returns the verdict of [Gate].
func (all Verdicts) Gate() schemas.Gate {
	if n := slices.IndexFunc(all, Verdict.Broken); n >= 0 {
		return schemas.Gate{ID: Gate, Verdict: schemas.Fail, Reason: all[n].String()}
	}
	if n := slices.IndexFunc(all, Verdict.Undecided); n >= 0 {
		return schemas.Gate{ID: Gate, Verdict: schemas.Inconclusive, Reason: all[n].String()}
	}
	return schemas.Gate{ID: Gate, Verdict: schemas.Pass}
}

// Changed lists the rules on which two judgements of one skill differ, for evidence.undecided_rules.
func Changed(unredacted, redacted Verdicts) (ids []string) {
	for n, was := range unredacted {
		now := redacted[n]
		if was.Applied != now.Applied || was.Undecided() != now.Undecided() ||
			!slices.EqualFunc(was.Violations, now.Violations, func(a, b Call) bool { return a.Edge == b.Edge }) {
			ids = append(ids, was.ID)
		}
	}
	return ids
}
