package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/model/chat"
	"github.com/supervisor/supervisor/internal/model/faculty"
	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/internal/school"
	"github.com/supervisor/supervisor/internal/school/grade"
	"github.com/supervisor/supervisor/internal/school/score"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/schemas"
)

func gradeCommand() *cli.Command {
	return &cli.Command{
		Name: "grade", Category: "Learn", ArgsUsage: "[PATCH|-]",
		Usage: "score a patch by what it does to a copy of a repository",
		Description: "The patch is a unified diff, prose, or both. See docs/long-runs.md.\n\n" +
			examples("supervisor grade --repo examples/grade/repo --test 'sh test.sh' examples/grade/fix.md"),
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{
				Name: "repo", Required: true, TakesFile: true,
				Usage: "the repository's `DIR`, which is never changed",
			},
			&cli.StringFlag{Name: "test", Usage: "run the shell `COMMAND` in the sandbox, before the patch and after"},
			&cli.DurationFlag{
				Name: "test-timeout", Value: 5 * time.Minute, Validator: positive[time.Duration],
				Usage: "give up on the tests after `DURATION`",
			},
			&cli.StringSliceFlag{Name: "mount", Usage: "let the sandbox read `DIR`, such as a toolchain's", TakesFile: true},
			&cli.StringSliceFlag{Name: "env", Usage: "give the sandbox the variable `NAME[=VALUE]`"},
			&cli.StringSliceFlag{Name: "protect", Usage: "leave out the patch's changes to `GLOB`, as well as to test files"},
			&cli.StringSliceFlag{Name: "unprotect", Usage: "let `GLOB` through, although it looks like a test file or a secret"},
			&cli.StringFlag{Name: "critic-model", Usage: "have `MODEL` review the work"},
			&cli.StringFlag{Name: "task", Usage: "tell the reviewer in `TEXT` what the work was meant to do"},
			&cli.FloatFlag{Name: "min-score", Usage: "exit 3 if the score is below `N`, from 0 to 100", HideDefault: true},
			&cli.StringFlag{Name: "model", Usage: "put the score on the record of `MODEL`, in --school"},
			schoolFlag(), formatFlag("json"), settingsFlag(), registryFlag(),
		}, modelFlags()),
		Action: runGrade,
	}
}

func runGrade(ctx context.Context, c *cli.Command) error {
	if c.IsSet("model") && c.String("school") == "" {
		return usageError(c, "--model needs --school DIR")
	}
	work, err := submission(c)
	if err != nil {
		return err
	}
	job, err := gradeJob(c)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	report, err := job.Grade(ctx, work)
	if err != nil {
		return err
	}
	if err := recordGrade(c, report); err != nil {
		return err
	}
	if c.String("format") == "json" {
		err = render.JSON(os.Stdout, report)
	} else {
		err = report.Text(os.Stdout)
	}
	if err == nil && !(report.Score.Total >= c.Float("min-score")) {
		return exit(exitFailed)
	}
	return err
}

func submission(c *cli.Command) (grade.Submission, error) {
	arguments, err := paths(c)
	if err != nil {
		return grade.Submission{}, err
	}
	if len(arguments) > 1 {
		return grade.Submission{}, usageError(c, "grade takes one patch")
	}
	var source io.Reader = os.Stdin
	if arguments[0] != "-" {
		file, err := os.Open(arguments[0])
		if err != nil {
			return grade.Submission{}, err
		}
		defer file.Close()
		source = file
	}
	return grade.Read(input.Name(arguments[0]), source)
}

func gradeJob(c *cli.Command) (job grade.Job, err error) {
	job = grade.Job{
		Repo: c.String("repo"), Test: c.String("test"), Timeout: c.Duration("test-timeout"), Env: map[string]string{},
		Protect: c.StringSlice("protect"), Unprotect: c.StringSlice("unprotect"),
	}
	for _, dir := range c.StringSlice("mount") {
		if dir, err = filepath.Abs(dir); err != nil {
			return job, err
		}
		job.Mounts = append(job.Mounts, dir)
	}
	for _, variable := range c.StringSlice("env") {
		name, value, given := strings.Cut(variable, "=")
		if !given {
			value = os.Getenv(name)
		}
		job.Env[name] = value
	}
	if c.IsSet("critic-model") {
		job.Critic, err = critic(c)
	}
	return job, err
}

func critic(c *cli.Command) (*grade.Critic, error) {
	s, err := settings.Load(c.String("settings"))
	if err != nil {
		return nil, err
	}
	registry, err := faculty.Load(c.String("registry"))
	if err != nil {
		return nil, err
	}
	name := c.String("critic-model")
	reviewer, err := providers(c, s).Open(name, schemas.Budget{})
	if err != nil {
		return nil, err
	}
	asker, readsCode := reviewer.(chat.Asker)
	if !readsCode {
		return nil, usageError(c, "%s cannot review a patch; name a language model", name)
	}
	return &grade.Critic{
		Name: name, Asker: asker, Brief: registry.ForReview(faculty.Code, score.Medium),
		Task: cmp.Or(c.String("task"), "not stated"),
	}, nil
}

func recordGrade(c *cli.Command, report *grade.Report) error {
	if c.String("school") == "" {
		return nil
	}
	if c.String("model") == "" {
		warnf("without --model, the score is not recorded in the school")
		return nil
	}
	now, err := clock.FromEnv()
	if err != nil {
		return err
	}
	return school.School{Dir: c.String("school")}.Append(report.Row(c.String("model"), now.Now()))
}
