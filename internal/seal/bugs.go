package seal

import (
	"errors"
	"slices"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/verify"
)

// BugOf returns the bug of a sealed skill as `verify` finds it, or the first reason why it does not.
func BugOf(skill []byte) (*verify.Bug, error) {
	s := verify.Bytes("bug.json", skill).Subjects[0]
	if !s.Status.IsHonest() {
		return nil, errors.New(s.Findings[0].Message)
	}
	if len(s.Bugs) == 0 {
		return nil, errors.New("the skill has no evidence.bug")
	}
	return s.Bugs[0], nil
}

// ListBugs lists one bug for each cause, worst first. It returns their skills, a line each.
func (c *Curriculum) ListBugs(bugs []*verify.Bug) (lines []byte, err error) {
	for _, b := range slices.SortedFunc(slices.Values(bugs), (*verify.Bug).Compare) {
		if slices.ContainsFunc(c.Bugs, b.SharesCause) {
			continue
		}
		skill, err := b.Document.Load()
		if err != nil {
			return nil, err
		}
		c.AddBug(gate.Examine(skill), skill)
		c.Bugs, lines = append(c.Bugs, b), append(append(lines, skill.Compact()...), '\n')
	}
	return lines, nil
}
