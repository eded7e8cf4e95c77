package cli

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/record/formats"
	"github.com/supervisor/supervisor/internal/record/importing"
)

// ruleFlags make record write a curriculum of whole conversations.
func ruleFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{
			Name: "rules", TakesFile: true,
			Usage: "hold each whole conversation to the `RULES` in a file, or to a ready rule",
		},
		&cli.StringFlag{
			Name: "charter", TakesFile: true, OnlyOnce: true,
			Usage: "like --rules, with the rules, tasks and trials of a gatekeeper's charter in `FILE`",
		},
		&cli.BoolFlag{Name: "print-charter", Usage: "with --rules, write only the charter, to publish it"},
	}
}

// unfinished ends the output of an import that failed. It is not JSON, so no reader takes the skills before it, which
// no rule has judged, for the whole.
const unfinished = "record stopped before the curriculum; see its error"

// importHeap is a soft limit on the heap, with room for the curriculum of many thousand conversations.
const importHeap = 160 << 20

func runImport(c *cli.Command) error {
	importer, err := newImporter(c)
	if err != nil {
		return err
	}
	arguments, err := paths(c)
	if err != nil {
		return err
	}
	if os.Getenv("GOMEMLIMIT") == "" && os.Getenv("GOGC") == "" { // nearly all that sealing allocates is soon garbage
		debug.SetGCPercent(300)
		debug.SetMemoryLimit(importHeap)
	}
	importer.Profile, importer.Root = chosenProfile(c), importing.RootOf(arguments)
	conversations := formats.Conversations(arguments, formats.Options{Skipped: warnNoTrace})
	if c.Bool("print-charter") {
		published, err := importer.Charter(conversations)
		if err != nil {
			return err
		}
		return printLine(published.Source.Compact())
	}
	hasWritten := false
	err = importer.Import(conversations, func(document []byte) error {
		hasWritten = true
		return printLine(document)
	})
	if err != nil {
		if hasWritten {
			fmt.Println(unfinished)
		}
		return err
	}
	if importer.Renumbered > 0 {
		warnf("%s: its task and trial were given before, so it counts as a further trial (%d in all); "+
			"import other models or benchmarks one at a time", importer.FirstRenumbered, importer.Renumbered)
	}
	for _, id := range slices.Sorted(maps.Keys(importer.Undecided)) {
		warnf("redaction changed the verdict of the rule %s in %d conversation(s), where it cannot count as kept; "+
			"--profile none decides it, and keeps the secrets", id, importer.Undecided[id])
	}
	return nil
}

func newImporter(c *cli.Command) (*importing.Importer, error) {
	switch {
	case c.IsSet("rules") && c.IsSet("charter"):
		return nil, usageError(c, "a charter has its own rules; give --rules or --charter")
	case c.IsSet("rules"):
		return importing.ByRules(c.StringSlice("rules"))
	case c.IsSet("print-charter"):
		return nil, usageError(c, "--print-charter needs --rules")
	}
	file := c.String("charter")
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	documents, err := docfile.All(file, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	n := slices.IndexFunc(documents, func(d docfile.Document) bool { return shape.Identify(d.Value) == shape.Charter })
	if n < 0 {
		return nil, usageError(c, "%s holds no charter; a bare list of rules goes with --rules", file)
	}
	pinned, err := charter.Load(file, documents[n])
	if err != nil {
		return nil, err
	}
	return importing.ByCharter(pinned, file)
}
