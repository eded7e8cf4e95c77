package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/suite"
	"github.com/supervisor/supervisor/internal/suite/outcome"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

const firstTest = "supervisor test --scratch --mcp 'node server.js'"

func testCommand() *cli.Command {
	server := slices.DeleteFunc(mcpFlags(), func(f cli.Flag) bool {
		return slices.Contains([]string{"allow-tool", "invariant-pack"}, f.Names()[0])
	})
	server = append(server, inGroup("MCP server", &cli.StringSliceFlag{
		Name: "allow-tool", Usage: "also call the tool `NAME`, which says that it reaches the outside world",
	})...)
	return &cli.Command{
		Name: "test", ArgsUsage: "[TOOL|SCENARIO]...",
		Usage: "find an MCP server's bugs, record what it does, and fail when that changes",
		Description: "The first run explores the server and writes mcp-tests/. Later runs need no flags.\n" +
			"Exits 3 on a new bug, a breaking change, a failed scenario, or something that the suite lacks.\n" +
			"When CI is set, nothing is written. See docs/servers.md.\n\n" +
			examples("supervisor test --scratch --mcp 'go run ./examples/todo'  # exits 3: it has a bug",
				"supervisor test", "supervisor test --update"),
		Flags: append(server,
			&cli.BoolFlag{Name: "update", Aliases: []string{"u"}, Usage: "accept what the server does now"},
			&cli.StringFlag{Name: "dir", Value: "mcp-tests", TakesFile: true, Usage: "keep the suite in `DIR`"},
			jobsFlag(0, "one for each processor, if skills share no state"),
			formatFlag("json", "junit", "markdown"), toolTimeoutFlag()),
		Action: runTest,
	}
}

// A testRun is one use of the command.
type testRun struct {
	c        *cli.Command
	suite    *suite.Suite
	settings *suite.Settings
	// variables stand for the secrets of a server that the settings do not have yet.
	variables map[string]string
}

func runTest(ctx context.Context, c *cli.Command) error {
	dir := c.String("dir")
	if dir == "" {
		return usageError(c, "--dir is empty")
	}
	_, err := os.Stat(filepath.Join(dir, layout.SuiteEvidenceDir))
	isRecorded, inCI := err == nil, os.Getenv("CI") != ""
	above := suiteAbove(dir)
	switch {
	case !isRecorded && !errors.Is(err, fs.ErrNotExist):
		return err
	case above != "" && !c.IsSet("dir") && !serverFlags(c).NamesServer():
		return fmt.Errorf("there is no suite here, but there is one in %s; run supervisor test from %s",
			filepath.Join(above, dir), above)
	case inCI && !isRecorded:
		return fmt.Errorf("there is no recorded suite in %s, and none is written when CI is set; "+
			"run supervisor test on your own machine, and commit the folder", dir)
	case inCI && c.Bool("update"):
		return errors.New("nothing is written when CI is set; run --update on your own machine, and commit the folder")
	case !isRecorded && c.Args().Present():
		return usageError(c, "there is no recorded suite in %s, so %q cannot be run alone; run without a name first, "+
			"and quote the server's whole command after --mcp", dir, c.Args().First())
	}
	t, err := newTestRun(c, dir)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	var run *outcome.Run
	switch {
	case !isRecorded:
		run, err = t.accept(ctx, nil)
	case c.Bool("update"):
		run, err = t.update(ctx)
	default:
		run, err = t.check(ctx)
	}
	if err != nil {
		return err
	}
	if run.Accept != "" {
		run.Accept = t.updateCommand()
	}
	if err = writeTestRun(c.String("format"), run); err == nil && !run.Passed {
		return exit(exitFailed)
	}
	return err
}

// suiteAbove returns the way up to the nearest directory that has the suite, unless this one has it.
func suiteAbove(dir string) string {
	at, _ := os.Getwd()
	for up := ""; at != filepath.Dir(at); at, up = filepath.Dir(at), filepath.Join(up, "..") {
		if _, err := os.Stat(filepath.Join(at, dir)); err == nil {
			return up
		}
	}
	return ""
}

func newTestRun(c *cli.Command, dir string) (*testRun, error) {
	settings, err := suite.LoadSettings(dir)
	if err != nil {
		return nil, err
	}
	t := &testRun{c: c, settings: settings, suite: &suite.Suite{
		Dir: dir, Only: c.Args().Slice(), Jobs: cmp.Or(c.Int("jobs"), runtime.GOMAXPROCS(0)),
		Observer: suite.Warnings{Settings: settings.Path, Progress: &teach.Progress{Output: os.Stderr}},
	}}
	if err := settings.Apply(t.suite); err != nil {
		return nil, err
	}
	t.suite.Env.Model = func(string, schemas.Budget) (model.Model, error) { return builtin.Model{}, nil }
	if t.suite.Env.Clock, err = clock.FromEnv(); err != nil {
		return nil, err
	}
	return t, t.findServer()
}

func (t *testRun) findServer() error {
	if hasSeveralServers(t.c) {
		return usageError(t.c, "a suite is for one server, and --mcp is repeated; for several, use teach and replay")
	}
	flags := serverFlags(t.c)
	if err := refuseEmptyServerFlags(t.c); err != nil {
		return err
	}
	if !t.c.IsSet("tool-timeout") {
		flags.Timeout = 0
	}
	if !flags.NamesServer() && !t.settings.NamesServer() {
		return fmt.Errorf("no server is named, here or in %s; type, with your own command: %s", t.settings.Path, firstTest)
	}
	config, err := t.settings.Server(flags)
	if err != nil {
		return err
	}
	if !config.Scratch && config.Fixture == "" && config.Reset == "" {
		if config.Command == nil {
			return errors.New("the server must start from a known state; add --reset COMMAND, which empties its data")
		}
		return errors.New("the server must start from a known state; add --scratch, and point its storage at {scratch}, " +
			"or add --fixture DIR or --reset COMMAND")
	}
	if !t.settings.NamesServer() {
		if t.variables, err = t.settings.Adopt(flags, config); err != nil {
			return err
		}
	}
	config.Timeout = cmp.Or(config.Timeout, t.c.Duration("tool-timeout"))
	t.suite.Server, err = mcp.New(*config)
	return err
}

func (t *testRun) update(ctx context.Context) (*outcome.Run, error) {
	// The pages are written from the evidence, so only the evidence needs to be sound.
	old := verify.Paths(nil, t.evidenceDir())
	if !old.Status.IsHonest() {
		return nil, t.refuse(old)
	}
	return t.accept(ctx, old)
}

// accept records what the server does now. The old evidence is nil on a first run, which is written even if it fails.
func (t *testRun) accept(ctx context.Context, old *verify.Report) (*outcome.Run, error) {
	made, err := t.suite.Update(ctx, old)
	if err != nil {
		return nil, err
	}
	run, err := t.suite.Summarize(made)
	if err != nil || old != nil && !run.Passed {
		return run, err
	}
	return run, t.write(ctx, made.Evidence, run)
}

func (t *testRun) evidenceDir() string { return filepath.Join(t.suite.Dir, layout.SuiteEvidenceDir) }

func (t *testRun) check(ctx context.Context) (*outcome.Run, error) {
	evidence := &verify.Report{}
	for _, subject := range verify.Paths(nil, t.suite.Dir).Subjects {
		// A guide or a skill in a folder of the user's own, such as a fixture, is no part of the suite.
		place, _ := filepath.Rel(t.suite.Dir, subject.File)
		if dir := filepath.Dir(place); dir == "." || strings.HasPrefix(filepath.ToSlash(place), layout.SuiteEvidenceDir) {
			evidence.Add(subject)
		}
	}
	if !evidence.Status.IsHonest() {
		return nil, t.refuse(evidence)
	}
	return t.suite.Check(ctx, evidence)
}

func (t *testRun) refuse(evidence *verify.Report) error {
	for _, subject := range evidence.Subjects {
		for _, f := range subject.Findings {
			warnf("%s", f)
		}
	}
	t.suite.Only = nil
	remedy := "write it again with"
	if !verify.Paths(nil, t.evidenceDir()).Status.IsHonest() {
		remedy = "remove " + t.evidenceDir() + " and record it again with"
	}
	warnf("%s is not as it was written; restore it, or %s: %s", t.suite.Dir, remedy, t.updateCommand())
	return exitFor(evidence.Status)
}

func (t *testRun) write(ctx context.Context, evidence *verify.Report, run *outcome.Run) (err error) {
	if run.Written, err = suite.Write(ctx, t.suite.Dir, evidence, run.Changes); err != nil {
		return err
	}
	for _, name := range run.Written {
		if _, err := os.Lstat(filepath.Join(t.suite.Dir, name)); err != nil {
			run.Removed = append(run.Removed, name)
		}
	}
	switch {
	case !t.settings.Exists:
		run.Written, err = append(run.Written, filepath.Base(t.settings.Path)), t.settings.Create()
	case t.variables != nil:
		var line string
		line, err = t.settings.ServerLine()
		run.Notes = append(run.Notes, fmt.Sprintf("%s names no server, so later runs need the same flags until you add `%s`",
			t.settings.Path, line))
	}
	if len(t.variables) > 0 {
		run.Notes = append(run.Notes, fmt.Sprintf("%s holds no value that may be a secret, so later runs need these in "+
			"the environment: %s", t.settings.Path, strings.Join(slices.Sorted(maps.Keys(t.variables)), ", ")))
	}
	return err
}

// updateCommand returns this run's command with --update. It repeats no server flag, since one may hold a secret.
func (t *testRun) updateCommand() string {
	words := []string{"supervisor", "test", "--update"}
	if t.c.IsSet("dir") {
		words = append(words, "--dir", t.suite.Dir)
	}
	line := mcp.CommandLine(append(words, t.suite.Only...)...)
	if slices.ContainsFunc(mcpFlags(), func(f cli.Flag) bool { return t.c.IsSet(f.Names()[0]) }) {
		line += "  # and this run's server flags"
	}
	return line
}

func writeTestRun(format string, run *outcome.Run) error {
	switch format {
	case "json":
		return render.JSON(os.Stdout, run)
	case "junit":
		return render.SuiteJUnit(os.Stdout, run)
	case "markdown":
		return render.SuiteMarkdown(os.Stdout, run)
	}
	return render.SuiteText(os.Stdout, run)
}
