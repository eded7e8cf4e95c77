package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/pack"
	"github.com/supervisor/supervisor/verify"
)

func packCommand() *cli.Command {
	return &cli.Command{
		Name: "pack", Category: "Publish", ArgsUsage: inputsUsage,
		Usage: "turn a curriculum and its skills into an installable pack that carries its own proof",
		Description: "Without --output, the pack goes to stdout as a reproducible .tar.gz archive.\n" +
			"With --guide, the curricula and recorded skills of one MCP server become one skill.\n" +
			"With --key, each skill's directory is signed. See docs/guides.md.\n\n" +
			examples("supervisor pack -o dist run.jsonl", "supervisor pack curriculum.json skills/ > pack.tar.gz",
				"supervisor pack --guide --key key.pem -o guides examples/guide/memory-server"),
		Flags: []cli.Flag{
			outputDirFlag("create the pack's directory inside `DIR`, and print its path"),
			&cli.BoolFlag{Name: "guide", Usage: "write one skill for the whole server"},
			&cli.StringFlag{
				Name: "notes", TakesFile: true, OnlyOnce: true, Usage: "put your own Markdown from `FILE` in the guide",
			},
			signingKeyFlag(), ownDataFlag(),
		},
		Action: guarded(runPack),
	}
}

func runPack(ctx context.Context, c *cli.Command) error {
	if !c.IsSet("output") && terminal.Is(os.Stdout) {
		return usageError(c, "will not write an archive to a terminal; pass -o DIR, or redirect stdout to a .tar.gz file")
	}
	options, err := packOptions(c)
	if err != nil {
		return err
	}
	compile, err := packCompiler(c, options)
	if err != nil {
		return err
	}
	report, err := honestArguments(c)
	if err != nil {
		return err
	}
	compiled, err := compile(report)
	if err != nil {
		return err
	}
	warnLeftOut(compiled.LeftOut)
	if c.IsSet("output") {
		ctx, stop := interruptible(ctx)
		defer stop()
		var dir string
		if dir, err = compiled.WriteDir(ctx, c.String("output")); err == nil {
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

// packCompiler returns what makes a pack or a guide of a report, as the flags ask.
func packCompiler(c *cli.Command, options []pack.Option) (compile func(*verify.Report) (*pack.Pack, error), err error) {
	var notes []byte
	switch {
	case c.IsSet("notes") && !c.Bool("guide"):
		return nil, usageError(c, "only a guide has notes; add --guide")
	case !c.Bool("guide"):
		return func(report *verify.Report) (*pack.Pack, error) { return pack.Compile(report, options...) }, nil
	case c.IsSet("notes"):
		notes, err = readFlagFile("notes", c.String("notes"), func(text []byte) ([]byte, error) {
			return append([]byte{}, text...), nil // never nil, so that an empty file drops a guide's old notes
		})
	}
	return func(report *verify.Report) (*pack.Pack, error) {
		guide, err := pack.CompileGuide(report, notes, options...)
		if refusal := new(finding.Error); errors.As(err, &refusal) && refusal.Findings[0].File == "notes" {
			for n := range refusal.Findings { // the compiler has only the bytes, and calls them "notes"
				refusal.Findings[n].File = cmp.Or(c.String("notes"), "notes")
			}
		}
		return guide, err
	}, err
}

const ownDataName = "publish-own-data"

func ownDataFlag() cli.Flag {
	return &cli.BoolFlag{Name: ownDataName, Usage: "publish results that were not read from a known state"}
}

// packOptions reads --key and --publish-own-data.
func packOptions(c *cli.Command) ([]pack.Option, error) {
	key, err := signingKey(c)
	options := []pack.Option{pack.SignWith(key)}
	if c.Bool(ownDataName) {
		options = append(options, pack.PublishOwnData())
	}
	return options, err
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
