package cli

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/record"
	"github.com/supervisor/supervisor/internal/record/claudecode"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/schemas"
)

func recordCommand() *cli.Command {
	return &cli.Command{
		Name: "record", Category: "Produce", ArgsUsage: "[TRANSCRIPT|-]...",
		Usage: "make skills of a Claude Code transcript",
		Description: "Writes each user turn to stdout as a skill, and counts on stderr what it leaves out.\n\n" +
			examples("supervisor record --list session.jsonl", "supervisor record --turn 2,4-5 session.jsonl > skills.jsonl"),
		Flags: []cli.Flag{
			profileFlag(string(schemas.ProfileNone)),
			&cli.BoolFlag{Name: "list", Usage: "list the turns, and write no skill"},
			&cli.StringSliceFlag{
				Name:  "turn",
				Usage: "take only the `TURNS` N or N-M of each transcript, counting from 1, with commas between",
			},
			formatFlag("json"),
		},
		Action: runRecord,
	}
}

// recordHeap is a soft limit on the heap. Without it, the garbage collector lets the copies of a huge turn pile up.
const recordHeap = 80 << 20

func runRecord(_ context.Context, c *cli.Command) error {
	selection, err := record.Select(c.StringSlice("turn"))
	if err != nil {
		return usageError(c, "--turn: %v", err)
	}
	if c.IsSet("format") && !c.Bool("list") {
		return usageError(c, "--format applies to --list; skills are always JSON")
	}
	arguments, err := paths(c)
	if err != nil {
		return err
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(recordHeap)
	}
	for _, argument := range arguments {
		if err := recordTranscript(c, argument, selection); err != nil {
			return err
		}
	}
	return nil
}

// A turnList is what --list shows of one transcript.
type turnList struct {
	File  string           `json:"file"`
	Turns []record.Summary `json:"turns"`
	claudecode.Tally
}

func recordTranscript(c *cli.Command, argument string, selection record.Selection) (err error) {
	src := os.Stdin
	if argument != "-" {
		if src, err = os.Open(argument); err != nil {
			return err
		}
		defer src.Close()
	}
	list := turnList{File: input.Name(argument)}
	transcript := claudecode.NewReader(list.File, src)
	defer transcript.Close()
	if chosenProfile(c) != schemas.ProfileNone {
		home, _ := os.UserHomeDir() // with none, the transcript may still show its own
		transcript.HideHomes(home)
	}
	for turn, err := range record.Turns(transcript) {
		switch {
		case err != nil:
			return err
		case !selection.Has(turn.Number):
		case c.Bool("list"):
			list.Turns = append(list.Turns, turn.Summary())
		default:
			if c.String("profile") == string(schemas.ProfilePII) && turn.HoldsLookAlike() {
				warnDamaged(fmt.Sprintf("%s: turn %d", list.File, turn.Number))
			}
			skill, err := turn.Seal(chosenProfile(c))
			if err != nil {
				return fmt.Errorf("%s: turn %d: %w", list.File, turn.Number, err)
			}
			if err := printLine(skill); err != nil {
				return err
			}
		}
	}
	list.Tally = transcript.Tally
	warnf("%s: turns: %d, records: %d; %s", list.File, list.Tally.Turns, list.Records, list.LeftOut())
	if list.UnreadableTimes > 0 {
		warnf("%s:%d: cannot read the time, which is not like 2026-03-01T10:00:00Z; records given a nearby time: %d",
			list.File, list.FirstUnreadableTime, list.UnreadableTimes)
	}
	if err := selection.Within(list.Tally.Turns); err != nil {
		return fmt.Errorf("%s: %w", list.File, err)
	}
	switch {
	case !c.Bool("list"):
		return nil
	case c.String("format") == "json":
		return render.JSON(os.Stdout, list)
	}
	return printTurns(list.Turns)
}

func printTurns(turns []record.Summary) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "TURN\tTIME\tEDGES\tCAPABILITIES\tFIRST WORDS")
	for _, t := range turns {
		_, _ = fmt.Fprintf(table, "%d\t%s\t%d\t%s\t%s\n",
			t.Turn, t.Time, t.Edges, strings.Join(t.Capabilities, ","), terminal.Safe(t.FirstWords))
	}
	return table.Flush()
}

// printLine writes a document and a line break to stdout, separately, since appending might copy a huge document.
func printLine(document []byte) error {
	if _, err := os.Stdout.Write(document); err != nil {
		return err
	}
	_, err := fmt.Println()
	return err
}
