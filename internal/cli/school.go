package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/school"
	"github.com/supervisor/supervisor/internal/view/render"
)

func schoolFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "school", Sources: cli.EnvVars("SUPERVISOR_SCHOOL"), TakesFile: true,
		Usage: "the school, a record of attempts across runs, is kept in `DIR`",
	}
}

func currentServersFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "invariant-pack", TakesFile: true,
		Usage: "take servers' current fingerprints from `FILE`, a pack or charter as discover writes it",
	}
}

func schoolCommand() *cli.Command {
	return &cli.Command{
		Name: "school", Category: "Learn",
		Usage: "report on many runs: what is open, who teaches well, and what to teach next",
		Description: "A school is the directory that teach --school and grade --school add to. See docs/long-runs.md.\n\n" +
			examples("supervisor school invariants --school my-school"),
		Commands: []*cli.Command{
			schoolView("invariants", "the bound over time, the cells never covered, and dissent", invariants),
			schoolView("teachers",
				"each model's pass rate, cost, specialties and escalation rate, and each reviewer's agreement", teachers),
			schoolView("alumni", "verify the stored skills again, and find those whose server has changed", alumni,
				currentServersFlag()),
			schoolView("propose", "write the next charter: the cells never covered, the stale and the falsified", propose,
				currentServersFlag()),
			schoolView("growth", "each model's difficulty-weighted score, against the window before", growth,
				&cli.DurationFlag{
					Name: "window", Value: 7 * 24 * time.Hour, Validator: positive[time.Duration],
					Usage: "compare windows of `DURATION`",
				}),
		},
	}
}

// A viewAction prints one view of a school's rows.
type viewAction func(*cli.Command, school.School, []school.Row) error

func schoolView(name, usage string, show viewAction, flags ...cli.Flag) *cli.Command {
	return &cli.Command{
		Name: name, Usage: usage, ArgsUsage: "[DIR]",
		Description: examples("supervisor school " + name + " --school my-school"),
		Flags: append(flags,
			schoolFlag(),
			&cli.StringFlag{Name: "school-ref", Usage: "count only the attempts whose charter has the school_ref `ID`"},
			formatFlag("json"),
		),
		Action: func(_ context.Context, c *cli.Command) error {
			s := school.School{Dir: cmp.Or(c.Args().First(), c.String("school"))}
			if s.Dir == "" || c.Args().Len() > 1 {
				return usageError(c, "name one school's directory, as the argument or with --school DIR")
			}
			if _, err := os.Stat(s.Dir); err != nil {
				return fmt.Errorf("there is no school: %w", err)
			}
			rows, err := s.Rows()
			if err != nil {
				return err
			}
			all := len(rows)
			if c.IsSet("school-ref") {
				rows = slices.DeleteFunc(rows, func(row school.Row) bool { return row.SchoolRef != c.String("school-ref") })
			}
			if all == 0 {
				warnf("%s has no attempts on record", s.Dir)
			} else if len(rows) == 0 {
				warnf("none of the %d attempts in %s has the school_ref %q", all, s.Dir, c.String("school-ref"))
			}
			return show(c, s, rows)
		},
	}
}

func printView[View interface{ WriteText(io.Writer) }](c *cli.Command, view View) error {
	if c.String("format") == "json" {
		return render.JSON(os.Stdout, view)
	}
	out := bufio.NewWriter(os.Stdout)
	view.WriteText(out)
	return out.Flush()
}

func invariants(c *cli.Command, s school.School, rows []school.Row) error {
	view, err := s.Invariants(rows)
	if err != nil {
		return err
	}
	return printView(c, view)
}

func teachers(c *cli.Command, _ school.School, rows []school.Row) error {
	return printView(c, school.ReportCards(rows))
}

func currentServers(c *cli.Command, rows []school.Row) (school.Fingerprints, error) {
	current, err := school.ReadFingerprints(input.Documents(os.Stdin, c.StringSlice("invariant-pack")...))
	for _, id := range current.UnknownTo(rows) {
		warnf("--invariant-pack shows nothing of %s, since no skill on record is of a server with that id; "+
			"for several servers, give it what `discover --charter` writes of them all", id)
	}
	return current, err
}

func alumni(c *cli.Command, s school.School, rows []school.Row) error {
	current, err := currentServers(c, rows)
	if err != nil {
		return err
	}
	view := s.Alumni(rows, current)
	if err := printView(c, view); err != nil {
		return err
	}
	return exitFor(view.Status())
}

func propose(c *cli.Command, s school.School, rows []school.Row) error {
	current, err := currentServers(c, rows)
	if err != nil {
		return err
	}
	proposal, err := s.Propose(rows, current)
	if err != nil {
		return err
	}
	if proposal == nil {
		warnf("nothing is left to teach, so no charter is written")
		return nil
	}
	for _, reason := range proposal.Reasons {
		warnf("%s", reason)
	}
	_, err = os.Stdout.Write(proposal.Charter)
	return err
}

func growth(c *cli.Command, _ school.School, rows []school.Row) error {
	now, err := clock.FromEnv()
	if err != nil {
		return err
	}
	return printView(c, school.GrowthOf(rows, now.Now(), c.Duration("window")))
}
