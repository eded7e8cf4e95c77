package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/supervisor/supervisor/internal/record"
	"github.com/supervisor/supervisor/internal/record/claudecode"
	"github.com/supervisor/supervisor/internal/record/formats"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/schemas"
)

func recordCommand() *cli.Command {
	return &cli.Command{
		Name: "record", ArgsUsage: "[TRACE|DIR|-]...",
		Usage: "make skills of agents' traces, or of a host's use of an MCP server",
		Description: "Writes a skill to stdout for each conversation, or for each user turn of a Claude Code transcript.\n" +
			"It knows a format by its content, and says on stderr what it leaves out.\n" +
			"With --mcp, a host starts this in place of the server, and its calls are added to --output.\n" +
			"See docs/traces.md and docs/stages.md.\n\n" +
			examples("supervisor record --rules examples/traces/rules.yaml examples/traces/*.json | supervisor verify",
				"supervisor record --list session.jsonl", "supervisor record --turn 2,4-5 session.jsonl > skills.jsonl",
				"supervisor record --mcp 'go run ./examples/todo' -o used.jsonl"),
		Flags:  slices.Concat([]cli.Flag{profileFlag(string(schemas.ProfileNone))}, turnFlags(), ruleFlags(), proxyFlags()),
		Action: runRecord,
	}
}

func turnFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "list", Usage: "list the conversations or turns, and write no skill"},
		&cli.StringSliceFlag{
			Name:  "turn",
			Usage: "take only the `TURNS` N or N-M of each transcript, counting from 1, with commas between",
		},
		formatFlag("json"),
	}
}

func runRecord(ctx context.Context, c *cli.Command) error {
	ofTurns, ofRules, ofProxy := firstSet(c, turnFlags()), firstSet(c, ruleFlags()), firstSet(c, proxyFlags())
	switch isProxy := c.IsSet("mcp") || c.IsSet("mcp-config"); {
	case isProxy && ofTurns+ofRules != "":
		return usageError(c, "--%s is for transcripts, not for --mcp", cmp.Or(ofTurns, ofRules))
	case isProxy:
		return runProxy(ctx, c)
	case ofProxy == "output":
		return usageError(c, "--output needs --mcp or --mcp-config; to save what is made of traces, use > FILE")
	case ofProxy != "":
		return usageError(c, "--%s needs --mcp or --mcp-config", ofProxy)
	case ofRules != "" && ofTurns != "":
		return usageError(c, "--%s is about turns, and rules are about whole conversations", ofTurns)
	case ofRules != "":
		return runImport(c)
	}
	return recordEach(c)
}

// recordHeap is a soft limit on the heap. Without it, the garbage collector lets the copies of a huge turn pile up.
const recordHeap = 80 << 20

// recordEach writes or lists each conversation, and each turn of a transcript. One that cannot be read is reported,
// and does not stop the others.
func recordEach(c *cli.Command) error {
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
	var listings []record.Listing
	status := 0
	options := formats.Options{Skipped: warnNoTrace, Transcript: func(file string, content io.Reader) error {
		return recordTranscript(c, file, content, selection)
	}}
	for conversation, err := range formats.Conversations(arguments, options) {
		switch {
		case errors.Is(err, syscall.EPIPE):
			return err
		case err != nil:
			status = max(status, exitCode(err))
		case len(selection) > 0:
			return usageError(c, "--turn applies to Claude Code transcripts, and %s holds %s",
				conversation.File, conversation.Format)
		case c.Bool("list"):
			listings = append(listings, conversation.Listing())
		default:
			if err := recordConversation(c, conversation); err != nil {
				return err
			}
		}
	}
	if err := printConversations(c, listings); err != nil || status == 0 {
		return err
	}
	return exit(status)
}

func warnNoTrace(file string) { warnf("%s: skipped, as it is in no known format", file) }

func recordConversation(c *cli.Command, conversation *record.Conversation) error {
	if len(conversation.Edges) == 0 {
		warnf("%s: skipped, as it is empty", conversation.Place())
		return nil
	}
	draft := conversation.Draft(chosenProfile(c))
	draft.Evidence.Reward = conversation.Reward
	skill, err := seal.Skill(draft)
	if err != nil {
		return fmt.Errorf("%s: %w", conversation.Place(), err)
	}
	return printLine(skill)
}

func printConversations(c *cli.Command, listings []record.Listing) error {
	if len(listings) == 0 {
		return nil
	} else if c.String("format") == "json" {
		return render.JSON(os.Stdout, map[string][]record.Listing{"conversations": listings})
	}
	table := render.Table{{"CONVERSATION", "FORMAT", "TASK", "TRIAL", "REWARD", "CALLS", "FIRST WORDS"}}
	for _, l := range listings {
		trial, reward := "-", "-"
		if l.Trial > 0 {
			trial = fmt.Sprint(l.Trial)
		}
		if l.Reward != nil {
			reward = fmt.Sprint(*l.Reward)
		}
		table = append(table,
			render.Row(fmt.Sprint(l.File, "#", l.Number), l.Format, cmp.Or(l.Task, "-"), trial, reward, l.Calls, l.FirstWords))
	}
	return table.Write(os.Stdout, "")
}

// A turnList is what --list shows of one transcript.
type turnList struct {
	File  string           `json:"file"`
	Turns []record.Summary `json:"turns"`
	claudecode.Tally
}

func recordTranscript(c *cli.Command, file string, src io.Reader, selection record.Selection) (withheld error) {
	list := turnList{File: file}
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
		case turn.Gap != nil:
			withheld = exit(exitCode(turn.Gap))
			warnf("%s: turn %d is not written", list.File, turn.Number)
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
		return withheld
	case c.String("format") == "json":
		return render.JSON(os.Stdout, list)
	}
	table := render.Table{{"TURN", "TIME", "EDGES", "CAPABILITIES", "FIRST WORDS"}}
	for _, t := range list.Turns {
		table = append(table, render.Row(t.Turn, t.Time, t.Edges, strings.Join(t.Capabilities, ","), t.FirstWords))
	}
	return table.Write(os.Stdout, "")
}

// printLine writes a document and a line break to stdout, separately, since appending might copy a huge document.
func printLine(document []byte) error {
	if _, err := os.Stdout.Write(document); err != nil {
		return err
	}
	_, err := fmt.Println()
	return err
}
