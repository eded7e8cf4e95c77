package claudecode

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// A Tally counts what a transcript holds, and what was left out of its turns.
type Tally struct {
	Turns int `json:"turns_total"`
	// Records counts the lines that are JSON objects.
	Records  int      `json:"records_total"`
	Excluded Excluded `json:"excluded"`
	// UnparsableAt has the numbers of the first unparsable lines.
	UnparsableAt []int `json:"unparsable_line_numbers"`
	// UnreadableTimes counts the messages that took a nearby time. The first is at FirstUnreadableTime.
	UnreadableTimes     int `json:"unreadable_times,omitempty"`
	FirstUnreadableTime int `json:"first_unreadable_time_line,omitempty"`

	// types names the kinds of record before the first turn, for the error about a file that has none.
	types []string
}

// Excluded counts what became no edge.
type Excluded struct {
	Unparsable       int `json:"unparsable_lines"`
	NonMessage       int `json:"non_message_records"`
	Sidechain        int `json:"sidechain_records"`
	Thinking         int `json:"thinking_blocks"`
	Preamble         int `json:"preamble_records"`
	Meta             int `json:"meta_records"`
	CompactSummaries int `json:"compact_summaries"`
	CommandNoise     int `json:"command_blocks"`
	Interruptions    int `json:"interruptions"`
	Empty            int `json:"empty_records"`
	OtherBlocks      int `json:"other_blocks"`
	Abandoned        int `json:"abandoned_records,omitempty"`
	Repeated         int `json:"repeated_records,omitempty"`
}

// mostNamed is how many line numbers or record types are kept.
const mostNamed = 100

func (t *Tally) unparsable(line int) {
	if t.Excluded.Unparsable++; len(t.UnparsableAt) < mostNamed {
		t.UnparsableAt = append(t.UnparsableAt, line)
	}
}

func (t *Tally) unreadableTime(line int) {
	if t.UnreadableTimes++; t.UnreadableTimes == 1 {
		t.FirstUnreadableTime = line
	}
}

func (t *Tally) record(kind jsondoc.Value) {
	t.Records++
	if t.Turns > 0 || len(t.types) == mostNamed {
		return
	}
	name := "(no type)"
	if kind.Kind() == jsondoc.String {
		name = strconv.Quote(scrub.Message(kind.Text()))
	}
	if !slices.Contains(t.types, name) {
		t.types = append(t.types, name)
	}
}

func (t *Tally) whyNoTurn() string {
	seen := "it holds no record"
	if t.Records > 0 {
		seen = "its record types are " + strings.Join(t.types, ", ")
	}
	return fmt.Sprintf("no user turn found; is it a Claude Code transcript? %s; %s", seen, t.LeftOut())
}

// LeftOut says in words what became no edge.
func (t *Tally) LeftOut() string {
	var parts []string
	count := func(n int, one, many string) {
		if n == 1 {
			parts = append(parts, "1 "+one)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %s", n, many))
		}
	}
	left, at := t.Excluded, strings.ReplaceAll(strings.Trim(fmt.Sprint(t.UnparsableAt), "[]"), " ", ", ")
	if left.Unparsable > len(t.UnparsableAt) {
		at += ", …"
	}
	count(left.Unparsable, "unparsable line (line "+at+")", "unparsable lines (lines "+at+")")
	count(left.NonMessage, "non-message record", "non-message records")
	count(left.Sidechain, "sidechain record", "sidechain records")
	count(left.Abandoned, "record of a rewound or abandoned branch", "records of rewound or abandoned branches")
	count(left.Repeated, "repeated record", "repeated records")
	count(left.Thinking, "thinking block", "thinking blocks")
	count(left.Preamble, "record before the first turn", "records before the first turn")
	count(left.Meta, "meta record", "meta records")
	count(left.CompactSummaries, "compact summary", "compact summaries")
	count(left.CommandNoise, "command block", "command blocks")
	count(left.Interruptions, "interruption", "interruptions")
	count(left.Empty, "empty record", "empty records")
	count(left.OtherBlocks, "image or other block", "images or other blocks")
	if parts == nil {
		return "left out nothing"
	}
	return "left out " + strings.Join(parts, ", ")
}
