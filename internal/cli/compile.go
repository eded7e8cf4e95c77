package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/spelling"
	"github.com/supervisor/supervisor/pack"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func compileCommand() *cli.Command {
	return &cli.Command{
		Name: "compile-skillmd", Category: "Publish", ArgsUsage: inputsUsage,
		Usage: "turn verified skills into SKILL.md files that agents can install",
		Description: "Without --output, the SKILL.md of one skill goes to stdout.\n" +
			"A curriculum gives the skills that pass and cover a cell, and CURRICULUM.md.\n" +
			"With --key, each skill's directory is signed.\n\n" +
			examples("supervisor compile-skillmd skill.json", "supervisor compile-skillmd -o compiled run.jsonl"),
		Flags: []cli.Flag{
			outputDirFlag("write a directory for each skill inside `DIR`, and print their paths"),
			signingKeyFlag(), ownDataFlag(),
		},
		Action: guarded(func(ctx context.Context, c *cli.Command) error {
			if c.IsSet("key") && !c.IsSet("output") {
				return usageError(c, "a signature needs a directory to travel in; pass -o DIR")
			}
			options, err := packOptions(c)
			if err != nil {
				return err
			}
			report, err := honestArguments(c)
			if err != nil {
				return err
			}
			if c.IsSet("output") {
				err = writeSkills(ctx, c, report, options)
			} else {
				err = printSkill(c, report)
			}
			if err != nil {
				return err
			}
			for _, s := range report.Subjects {
				if s.Kind == schemas.KindSkill && len(s.Signatures) > 0 {
					warnf("left out the signature of the skill %s (%s), which the output has no place for", s.Name, s.File)
				}
			}
			return exitFor(report.Status)
		}),
	}
}

func writeSkills(ctx context.Context, c *cli.Command, report *verify.Report, options []pack.Option) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	written, leftOut, err := pack.WriteSkills(ctx, report, c.String("output"), options...)
	warnLeftOut(leftOut)
	for _, path := range written {
		warnOfName(filepath.Base(path))
		if _, err := fmt.Println(path); err != nil {
			return err
		}
	}
	return err
}

func warnOfName(name string) {
	if warning := spelling.NameWarning(name); warning != "" {
		warnf("%s", warning)
	}
}

func printSkill(c *cli.Command, report *verify.Report) error {
	var skill *verify.Subject
	var leftOut []*verify.Subject
	for _, s := range report.Subjects {
		switch {
		case s.Kind == schemas.KindCurriculum:
			return usageError(c, "a curriculum compiles to several files; pass -o DIR")
		case s.Kind != schemas.KindSkill || len(s.Bugs) > 0:
			leftOut = append(leftOut, s)
		case skill != nil && skill.ContentHash != s.ContentHash:
			return usageError(c, "the input holds several skills, and stdout takes one; pass -o DIR")
		default:
			skill = s
		}
	}
	if skill == nil {
		return finding.Refusef(finding.Empty, report.Subjects[0].File, "there is no skill to compile")
	}
	warnLeftOut(leftOut)
	compiled, err := layout.SkillLike(
		evidence.Skill{Document: skill.Document, Verdict: skill.Verdict, Gates: skill.Gates}, nil)
	if err = cmp.Or(limits.Err(), err); err == nil {
		warnOfName(compiled.Name)
		_, err = os.Stdout.Write(compiled.Page)
	}
	return err
}
