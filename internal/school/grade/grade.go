// Package grade scores a patch by what it does to a copy of a repository.
package grade

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/school/score"
	"github.com/supervisor/supervisor/schemas"
)

// A Job is what a submission is graded against.
type Job struct {
	Repo string
	// Test is a shell command. Without one, the execution tier is missing.
	Test    string
	Timeout time.Duration
	// Mounts and Env are as in a sandbox.Command.
	Mounts []string
	Env    map[string]string
	// Protect adds globs to the usual names of test files, and Unprotect exempts from those names
	// and from those of private files.
	Protect, Unprotect []string
	// Critic is nil if the review tier is to be missing.
	Critic *Critic
}

// An Outcome is what became of the patch.
type Outcome string

// The outcomes.
const (
	Empty     Outcome = "empty"
	ProseOnly Outcome = "prose_only"
	Rejected  Outcome = "rejected"
	NoChange  Outcome = "no_change"
	Applied   Outcome = "applied"
)

// A Report is a grade and its grounds. Its text is redacted.
type Report struct {
	Score score.Grounded `json:"score"`
	// Passed means that the patch passes all of the tests.
	Passed bool    `json:"passed"`
	Weight float64 `json:"weight"`
	Patch  Outcome `json:"patch"`
	// Error says why the patch was rejected.
	Error string `json:"error,omitempty"`
	Files []File `json:"files,omitempty"`
	// Protected lists the files whose changes were left out.
	Protected []string      `json:"protected,omitempty"`
	Before    *TestRun      `json:"tests_before,omitempty"`
	After     *TestRun      `json:"tests_after,omitempty"`
	Checks    Checks        `json:"checks"`
	Reviewer  string        `json:"reviewer,omitempty"`
	Review    *model.Review `json:"review,omitempty"`
	Usage     schemas.Usage `json:"review_usage,omitzero"`
	Notes     []string      `json:"notes,omitempty"`
}

// A File is one that the patch changes.
type File struct {
	Name   string `json:"name"`
	Lines  int    `json:"changed_lines"`
	Syntax Syntax `json:"syntax,omitempty"`
	Cause  string `json:"cause,omitempty"`
}

// Grade scores a submission. Bad work gets a low score; an error means a fault of the set-up.
func (j Job) Grade(ctx context.Context, s Submission) (*Report, error) {
	root, err := os.OpenRoot(j.Repo)
	if err != nil {
		return nil, fmt.Errorf("the repository: %w", err)
	}
	defer root.Close()
	if err := j.checkSandbox(ctx); err != nil {
		return nil, err
	}
	r, report := repo{root, j.Unprotect}, new(Report)
	changes := report.apply(r, s)
	if err := report.Checks.ground(r, s, changes); err != nil {
		return nil, fmt.Errorf("reading %s: %w", j.Repo, err)
	}
	kept, err := j.inspect(ctx, changes, report)
	if err != nil {
		return nil, err
	}
	tiers := score.Tiers{Heuristic: new(report.Checks.tier())}
	if j.Test != "" {
		rate, err := j.execute(ctx, r, kept, report)
		if err != nil {
			return nil, err
		}
		tiers.Execution, report.Passed = &rate, rate == 100
	}
	if report.Patch == Empty {
		tiers.Execution, tiers.Review = new(0.0), new(0.0)
	} else if j.Critic != nil {
		if err := j.Critic.review(ctx, r, s, changes, report); err != nil {
			return nil, err
		}
		tiers.Review = score.OfReview(report.Review)
	}
	report.Score = score.Combine(tiers)
	complexity := min(float64(report.Checks.Lines)/modestLines, 1)
	report.Weight = math.Round(100*score.PatchWeight(len(kept), report.Before.failures(), complexity)) / 100
	return report, nil
}

func (report *Report) apply(r repo, s Submission) (changes []change) {
	r.stripPrefixes(s)
	err := s.malformed
	if err == nil {
		changes, err = r.apply(s.files)
	}
	switch {
	case err != nil:
		report.Patch, report.Error = Rejected, scrub.Message(err.Error())
	case s.empty():
		report.Patch = Empty
	case len(s.files) == 0:
		report.Patch = ProseOnly
	default:
		report.Patch = NoChange
	}
	return changes
}

// inspect sets the changes to protected files aside, and checks the others.
func (j Job) inspect(ctx context.Context, changes []change, report *Report) (kept []change, err error) {
	for _, c := range changes {
		if j.protects(c.name) {
			report.Protected = append(report.Protected, scrub.Message(c.name))
			continue
		}
		f := File{Name: scrub.Message(c.name), Lines: c.lines}
		if f.Syntax, f.Cause, err = j.checkSyntax(ctx, c); err != nil {
			return nil, err
		}
		kept, report.Files, report.Patch = append(kept, c), append(report.Files, f), Applied
	}
	report.Checks.rateFiles(report.Files)
	return kept, nil
}

// execute runs the tests before and after the patch, and returns the pass rate.
// The first run happens even if there is no patch, because it says how hard the job was.
func (j Job) execute(ctx context.Context, r repo, changes []change, report *Report) (rate float64, err error) {
	if private, err := r.private(); err != nil {
		return 0, fmt.Errorf("reading %s: %w", j.Repo, err)
	} else if len(private) > 0 {
		report.note(scrub.Message("the tests ran without what may hold secrets, which --unprotect lets through: " +
			strings.Join(private, ", ")))
	}
	if report.Before, err = j.runTests(ctx, r, nil); err != nil {
		return 0, err
	}
	if report.Before.failures() == 0 {
		report.note("the tests already passed before the patch, so they cannot show that it fixes anything")
	}
	if slices.ContainsFunc(report.Files, func(f File) bool { return f.Syntax == Invalid }) {
		report.note("a syntax error scores 0 on execution")
		return 0, nil
	}
	if report.Patch != Applied {
		return 0, nil
	}
	if report.After, err = j.runTests(ctx, r, changes); err != nil {
		return 0, err
	}
	rate, remark := passRate(report.Before, report.After)
	report.note(remark)
	before, after := report.Before.Count, report.After.Count
	if before != nil && after != nil && rate < 100 && after.Passed <= before.Passed {
		report.note("no more tests pass than before the patch")
	}
	return rate, nil
}

func (report *Report) note(text string) {
	if text != "" {
		report.Notes = append(report.Notes, text)
	}
}
