package charter

import "github.com/supervisor/supervisor/internal/check/finding"

// TaskDimension is the one dimension of a charter for imported conversations.
const TaskDimension = "task"

// GoesByRewards reports whether a trial passes by the reward that its file states.
func (c *Charter) GoesByRewards() bool { return c.Imported != nil && c.Imported.Rewards }

// TotalTrials returns how many attempts the charter asks for, or 0 if it has no trials.
func (c *Charter) TotalTrials() int { return c.Trials * c.Grid.Total() }

// checkTrials refuses a budget under which some trials could never be listed, and so would always count as failed.
func (c *Charter) checkTrials(at string, findings *finding.List) bool {
	if int64(c.TotalTrials()) <= c.Budget.MaxSkills {
		return true
	}
	findings.Addf(finding.Trials, at+"/budget/max_skills",
		"max_skills is %d, but %d trial(s) of %d cell(s) make %d skills; raise max_skills or lower trials",
		c.Budget.MaxSkills, c.Trials, c.Grid.Total(), c.TotalTrials())
	return false
}

// checkImported keeps a submitter's word apart from whatever a charter would have the verifier check of a task.
func (c *Charter) checkImported(at string, findings *finding.List) bool {
	if c.Imported == nil {
		return true
	}
	before := findings.Len()
	for _, member := range []string{"scenarios", "gates", "mcp_targets", "repair"} {
		if c.Source.Get(member).Exists() {
			findings.Addf(finding.Schema, at+"/"+member,
				"a charter for imported conversations cannot have %s, which a reward would not satisfy", member)
		}
	}
	if space := c.ManifestationSpace; c.Trials == 0 || len(space) != 1 || space[0].Dimension != TaskDimension {
		findings.Addf(finding.Schema, at+"/imported",
			"a charter for imported conversations needs trials, and %s as its only dimension", TaskDimension)
	}
	return findings.Len() == before
}
