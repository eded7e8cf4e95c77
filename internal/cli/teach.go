package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/school"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/internal/teach/journal"
	"github.com/supervisor/supervisor/internal/view/terminal"
)

func teachCommand() *cli.Command {
	return &cli.Command{
		Name: "teach", Category: "Produce", ArgsUsage: "[CHARTER|-] [INVARIANT_PACK] [ANCESTOR]...",
		Usage: "teach skills across a charter's grid, and seal them into a curriculum",
		Description: "Attempts the cells of a charter, which 'supervisor discover --charter' can write for you.\n" +
			"Writes each skill and then the curriculum to stdout, a line each. An interrupt seals what was made.\n" +
			"The ancestors are the runs that a repaired charter succeeds. See docs/teaching.md and docs/long-runs.md.\n\n" +
			examples("supervisor teach examples/replay.charter.json > run.jsonl"),
		Flags: append([]cli.Flag{
			modelFlag(), skillFlag(), quietFlag(), invariantFlag(),
			jobsFlag(1, "1"),
			&cli.IntFlag{
				Name: "challenge", HideDefault: true, Validator: positive[int],
				Usage: "then search for a counterexample among up to `N` harder goals",
			},
			&cli.StringFlag{Name: "shard", Usage: "teach only part `I/N` of the cells, with that part of the budget"},
			runDirFlag(),
			&cli.StringFlag{Name: "events", Usage: "add the run's CloudEvents to `FILE`", TakesFile: true, Validator: notStdout},
			schoolFlag(),
			choiceFlag("route", "take the cells in `ORDER`, of which the last two go by --school",
				school.Stratified, school.Frontier, school.UpperBound),
			&cli.StringSliceFlag{Name: "context", Usage: "add the text in `FILE` to the model's memory", TakesFile: true},
		}, environmentFlags()...),
		Action: runTeach,
	}
}

func notStdout(path string) error {
	if path == "-" {
		return errors.New("stdout carries the skills, so it must name a file")
	}
	return nil
}

func modelFlag() cli.Flag {
	return &cli.StringFlag{Name: "model", Usage: "teach with `MODEL`, and write it into the charter that is sealed"}
}

func jobsFlag(byDefault int, defaultText string) cli.Flag {
	return &cli.IntFlag{
		Name: "jobs", Aliases: []string{"j"}, Value: byDefault, DefaultText: defaultText, Validator: positive[int],
		Usage: "work on up to `N` skills side by side",
	}
}

func quietFlag() cli.Flag {
	return &cli.BoolFlag{Name: "quiet", Aliases: []string{"q"}, Usage: "report only warnings and attempts that fail"}
}

func runTeach(ctx context.Context, c *cli.Command) error {
	given, ancestors, err := assignmentAndAncestors(c)
	if err != nil {
		return err
	}
	env, err := environment(c, given.pack)
	if err != nil {
		return err
	}
	if env.Skill, err = installedSkill(c); err != nil {
		return err
	}
	if c.IsSet("shard") {
		if env.Shard, err = teach.ParseShard(c.String("shard")); err != nil {
			return usageError(c, "%v", err)
		}
	}
	teacher, err := teach.New(given.charter, env, teach.RoleGoal, teach.RoleLead, teach.RoleAdvocate)
	if err != nil {
		return err
	}
	progress := newProgress(c)
	options := teach.Options{
		Output: os.Stdout, Observer: progress, Jobs: c.Int("jobs"), Challenges: c.Int("challenge"),
		RunDir: c.String("run-dir"), School: school.School{Dir: c.String("school")},
		Order: c.String("route"), Notes: notes(c),
	}
	if c.IsSet("shard") && options.Order != school.Stratified {
		return usageError(c, "--shard cannot be used with --route %s, since shards must agree on the order", options.Order)
	}
	if c.IsSet("events") {
		events, err := journal.OpenListener(c.String("events"))
		if err != nil {
			return err
		}
		defer events.Close()
		options.Events = events
	}
	if _, err := os.Stdout.Write(ancestors); err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	status, err := teacher.Run(ctx, options)
	if err != nil {
		return err
	}
	return finish(progress, status)
}

// notes reads the --context files. The lead can work without them, so one that cannot be read is only a warning.
func notes(c *cli.Command) (texts []string) {
	for _, path := range c.StringSlice("context") {
		text, err := readText(path)
		if err != nil {
			warnf("the lead's memory goes without --context: %v", err)
			continue
		}
		texts = append(texts, strings.ToValidUTF8(string(text), "\uFFFD"))
	}
	return texts
}

// interruptible lets a command clean up after an interrupt or a hang-up, or after its reader has gone.
// A second interrupt kills it.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // the write then fails instead
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	if signal.Ignored(syscall.SIGHUP) { // as under nohup
		return ctx, stop
	}
	// A terminal that closes may hang up twice, so hang-ups are caught until the cleaning up is done.
	ctx, release := signal.NotifyContext(ctx, syscall.SIGHUP)
	return ctx, func() { release(); stop() }
}

func newProgress(c *cli.Command) *teach.Progress {
	progress := &teach.Progress{Output: os.Stderr, Quiet: c.Bool("quiet")}
	if terminal.Styled(os.Stderr) {
		progress.LiveWidth = terminal.Width(os.Stderr)
	}
	return progress
}

// finish prints the outcome of a run, and returns its exit code.
func finish(progress *teach.Progress, status teach.Status) error {
	progress.Done(status)
	if status.Refused != nil {
		return status.Refused
	}
	if status.Paused != "" {
		return exit(exitFailed)
	}
	if status.CutShort != "" {
		return cutShort(status.CutShort)
	}
	if status.Overrun() {
		warnf("the run spent more than its budget, so the curriculum verifies as failed")
		return exit(exitFailed)
	}
	return nil
}

func cutShort(cause string) error {
	warnf("%s, so the output is incomplete", cause)
	return exit(exitFailed)
}

// documents returns a name for the arguments, to use in messages, and the documents that they hold.
func documents(c *cli.Command) (string, teach.Documents, error) {
	arguments, err := paths(c)
	names := make([]string, len(arguments))
	for n, argument := range arguments {
		names[n] = input.Name(argument)
	}
	return strings.Join(names, ", "), input.Documents(os.Stdin, arguments...), err
}
