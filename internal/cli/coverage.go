package cli

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/depth"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/verify"
)

func coverageCommand() *cli.Command {
	return &cli.Command{
		Name: "coverage", Category: "Check", ArgsUsage: inputsUsage,
		Usage:       "show which cells a curriculum covers and which are open, or what a charter could reach",
		Description: examples("supervisor coverage run.jsonl", "supervisor coverage examples/replay.charter.json"),
		Flags:       []cli.Flag{formatFlag("json")},
		Action: guarded(func(_ context.Context, c *cli.Command) error {
			report, err := evidenceArguments(c)
			if err != nil {
				return err
			}
			hasGrid := func(s *verify.Subject) bool { return s.Coverage != nil }
			render.Problems(os.Stderr, &verify.Report{Subjects: slices.DeleteFunc(slices.Clone(report.Subjects), hasGrid)})
			if !slices.ContainsFunc(report.Subjects, hasGrid) && report.Status != verify.Unreadable {
				return finding.Refusef(finding.Empty, report.Subjects[0].File,
					"there is no sound curriculum or charter, so there is no coverage to show")
			}
			for _, s := range report.Subjects {
				if !hasGrid(s) {
					continue
				}
				deep, err := depth.Of(s)
				if err := cmp.Or(limits.Err(), err); err != nil {
					return err
				}
				if c.String("format") == "json" {
					err = render.CoverageJSON(os.Stdout, s, deep)
				} else {
					err = render.CoverageText(os.Stdout, s, deep, terminal.Styled(os.Stdout))
				}
				if err := cmp.Or(limits.Err(), err); err != nil {
					return err
				}
			}
			return exitFor(report.Status)
		}),
	}
}
