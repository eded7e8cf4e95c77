package replay

import (
	"fmt"
	"slices"
)

// notes says what was not checked, what may explain a failure, and what to do about one.
func notes(jobs []*job, report *Report) (notes []string) {
	note := func(applies func(*job) bool, format string) {
		if count := len(slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return !applies(j) })); count > 0 {
			notes = append(notes, fmt.Sprintf(format, count))
		}
	}
	ran := func(j *job) bool { return j.Calls > 0 && !j.onSimulator }
	note(func(j *job) bool { return ran(j) && !j.ByValue },
		"values were not compared in %d skill(s), which depend on a state that is not known; "+
			"teach with --scratch, --fixture or --reset, or replay with --strict")
	note(func(j *job) bool { return ran(j) && j.knownState != nil && !j.hasKnownState() },
		"%d skill(s) were taught from a known state, and this replay was given none; "+
			"give it the --scratch, --fixture or --reset that teaching had")
	note(func(j *job) bool { return ran(j) && j.hasOtherFixture() },
		"the fixture's hash is not the one that %d skill(s) were taught with, so their results may differ")
	note(func(j *job) bool { return ran(j) && j.secondRun != nil && j.secondRun.StoppedAt != nil },
		"%d skill(s) did not repeat when they were taught, so not all that varies in them is known")
	note(func(j *job) bool { return j.undisturbed && j.knownState == nil && ran(j) && len(j.ResultChanges) > 0 },
		"%d skill(s) were taught with no known state, so it may be the server's data that has changed")
	note(func(j *job) bool { return slices.ContainsFunc(j.Masks, Mask.hidesAll) },
		"in %d skill(s) a whole result is said to vary, and so was not compared")
	note(func(j *job) bool {
		return slices.ContainsFunc(j.Gates, func(g LiveGate) bool { return !g.PassedAsRecorded })
	}, "%d skill(s) did not pass a gate of the charter as recorded either; `verify --require-all-pass` fails on that")

	failed := slices.ContainsFunc(jobs, func(j *job) bool { return j.Status == Failed })
	if len(report.ContractChanges()) == 0 && slices.ContainsFunc(jobs, func(j *job) bool {
		return j.Status == Failed && !j.hasKnownState()
	}) {
		notes = append(notes, "the contract is unchanged; "+
			"a call can also fail on what teaching or an earlier replay left in the server's state")
	}
	fixed := FixedAmong(report.Bugs)
	if failed && fixed != "" {
		notes = append(notes, "the server has fixed "+fixed+"; skills recorded the answers that the bug gave, "+
			"so the changes above may be that fix")
	}
	if drifted := slices.ContainsFunc(report.ContractChanges(), report.fails); failed || drifted {
		notes = append(notes, "to accept an intended change, teach again and replace this evidence; "+
			"if the version or the tools changed, first copy the pins (mcp_targets' server_version and "+
			"server_fingerprint) from `discover --charter` into your charter")
	}
	hasOtherValues := func(j *job) bool { return j.Status == Failed && len(j.ResultChanges) > 0 }
	if fixed == "" && slices.ContainsFunc(jobs, hasOtherValues) {
		notes = append(notes, "name a value that varies honestly with --ignore")
	}
	if !report.Passed && !slices.ContainsFunc(report.Skills, Skill.isBroken) {
		notes = append(notes, "every change is compatible, so --fail-on breaking would pass")
	}
	return notes
}
