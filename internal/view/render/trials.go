package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/view/rank"
	"github.com/supervisor/supervisor/verify"
)

// mostPassK is the highest k that people are shown. JSON has them all.
const mostPassK = 8

const submittersWord = "rewards are the submitter's word, and were not checked"

// cleanLabel names the imported trials that the bound rests on.
func cleanLabel(imported *verify.Imported) string {
	if imported.Rewards {
		return "rewarded and kept every rule"
	}
	return "kept every rule"
}

func share(part, whole int) string {
	return fmt.Sprintf("%d/%d (%.1f%%)", part, whole, 100*float64(part)/float64(whole))
}

// rewardSummary says what an import's rewards come to.
func rewardSummary(s *verify.Subject) string {
	t := s.Coverage.Trials
	if !t.Imported.Rewards {
		return "no rewards are counted, so nothing is said of whether a task was done"
	}
	parts := []string{fmt.Sprintf("%d rewarded, by the submitter's word", t.Passed)}
	if t.Imported.Unscored > 0 {
		parts = append(parts, fmt.Sprintf("%d with no reward, left out of pass^k", t.Imported.Unscored))
	}
	var chances []string
	for k, chance := range s.PassK[:min(len(s.PassK), mostPassK)] {
		chances = append(chances, fmt.Sprintf("pass^%d %.3f", k+1, chance))
	}
	return strings.TrimSuffix(strings.Join(append(parts, strings.Join(chances, ", ")), "; "), "; ")
}

func isImport(s *verify.Subject) bool {
	return s.Coverage != nil && s.Coverage.Trials != nil && s.Coverage.Trials.Imported != nil
}

func importColumns(imported *verify.Imported) []column {
	unlessZero := func(n int) string { return strings.TrimPrefix(strconv.Itoa(n), "0") }
	columns := []column{
		{cleanLabel(imported), func(e *rank.Entry) string { return share(e.Trials.Imported.Clean, e.Trials.Total) }},
	}
	if imported.Rewards {
		columns = append(columns,
			column{"rewarded", func(e *rank.Entry) string { return share(e.Trials.Passed, e.Trials.Total) }},
			column{"no reward", func(e *rank.Entry) string { return unlessZero(e.Trials.Imported.Unscored) }})
	}
	return append(columns,
		column{"missing", func(e *rank.Entry) string { return unlessZero(e.Trials.Missing()) }},
		column{"identical", func(e *rank.Entry) string { return unlessZero(e.Trials.Identical) }},
		column{"model", func(e *rank.Entry) string { return cmp.Or(strings.Join(e.Models, ", "), "unnamed") }})
}

// importNotes says how to read a commission of imports.
func importNotes(c *rank.Commission) (notes []string) {
	first := c.Entries[0]
	if !first.IsImported() {
		return nil
	}
	notes = []string{"the order is by the bound on the share that " +
		strings.Replace(cleanLabel(first.Trials.Imported), "rewarded", "was rewarded", 1)}
	if first.Trials.Imported.Rewards {
		notes = append(notes, submittersWord)
	}
	if slices.ContainsFunc(c.Entries, func(e *rank.Entry) bool {
		return e.Trials.Total != first.Trials.PerCell*first.CellsTotal
	}) {
		notes = append(notes, "the numbers of trials differ, so failures may have been left out; --charter fixes the number")
	}
	return notes
}

// passKColumns has none for a single trial a cell, where pass^1 is the pass rate.
func passKColumns(c *rank.Commission) []column {
	columns, most := []column{submissionColumn}, 0
	for _, e := range c.Entries {
		most = max(most, min(len(e.PassK), mostPassK))
	}
	for k := 0; k < most && (most > 1 || c.Entries[0].IsImported()); k++ {
		columns = append(columns, column{fmt.Sprintf("pass^%d", k+1), func(e *rank.Entry) string {
			if k >= len(e.PassK) {
				return ""
			}
			return fmt.Sprintf("%.3f", e.PassK[k])
		}})
	}
	return columns
}

// ruleColumns goes by position, since the entries of one commission have the same rules.
func ruleColumns(c *rank.Commission) []column {
	columns := []column{submissionColumn}
	for n, rule := range c.Entries[0].Rules {
		columns = append(columns, column{rule.ID, func(e *rank.Entry) string {
			r := e.Rules[n]
			switch {
			case r.Applied == 0:
				return "untested"
			case r.Undecided > 0:
				return fmt.Sprintf("%d/%d (%d undecided)", r.Broken, r.Applied, r.Undecided)
			}
			return fmt.Sprintf("%d/%d", r.Broken, r.Applied)
		}})
	}
	return columns
}
