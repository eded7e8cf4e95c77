package charter

import "github.com/supervisor/supervisor/internal/check/finding"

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
