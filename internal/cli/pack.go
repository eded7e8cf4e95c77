package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/pack"
	"github.com/supervisor/supervisor/verify"
)

func packCommand() *cli.Command {
	return &cli.Command{
		Name: "pack", Category: "Publish", ArgsUsage: inputsUsage,
		Usage: "turn a curriculum and its skills into an installable pack that carries its own proof",
		Description: "Without --output, the pack goes to stdout as a reproducible .tar.gz archive.\n\n" +
			examples("supervisor pack -o dist run.jsonl", "supervisor pack curriculum.json skills/ > pack.tar.gz"),
		Flags:  []cli.Flag{outputDirFlag("create the pack's directory inside `DIR`, and print its path")},
		Action: runPack,
	}
}

func runPack(_ context.Context, c *cli.Command) error {
	if !c.IsSet("output") && terminal.Is(os.Stdout) {
		return usageError(c, "will not write an archive to a terminal; pass -o DIR, or redirect stdout to a .tar.gz file")
	}
	report, err := honestArguments(c)
	if err != nil {
		return err
	}
	compiled, err := pack.Compile(report)
	if err != nil {
		return err
	}
	warnLeftOut(compiled.LeftOut)
	if c.IsSet("output") {
		var dir string
		if dir, err = compiled.WriteDir(c.String("output")); err == nil {
			_, err = fmt.Println(dir)
		}
	} else {
		err = compiled.WriteArchive(os.Stdout)
	}
	if err != nil {
		return err
	}
	for _, note := range compiled.Notes {
		warnf("%s", note)
	}
	return exitFor(report.Status)
}

func outputDirFlag(usage string) cli.Flag {
	return &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: usage, TakesFile: true, Validator: namesDir}
}

// namesDir refuses an empty name, which is what an unset shell variable gives, and a name that was meant for a file.
func namesDir(dir string) error {
	fileEndings := []string{".gz", ".tgz", ".tar", ".zip", ".md"}
	if dir == "" || dir == "-" || slices.Contains(fileEndings, strings.ToLower(filepath.Ext(dir))) {
		return errors.New("it must name a directory; leave the flag out to write to stdout")
	}
	return nil
}

func warnLeftOut(subjects []*verify.Subject) {
	for _, s := range subjects {
		warnf("left out the %s %s (%s), which the output has no place for", s.Kind, s.Name, s.File)
	}
}
