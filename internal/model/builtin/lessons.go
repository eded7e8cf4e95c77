package builtin

import (
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/simulator"
)

// preparedLessons each give a lesson with no steps, or with tools that the brief lacks, for another body.
var preparedLessons = []func(brief) lesson{stockLesson, browserLesson, hostLesson}

// ours finds the named tool if it belongs to a built-in body.
// The capability tells it apart from an MCP server's tool of the same name.
func (b brief) ours(name string) (body.Tool, bool) {
	for _, tool := range b.tools {
		if tool.Name == name && strings.HasPrefix(tool.Capability, "&") && !strings.HasPrefix(tool.Capability, "&mcp.") {
			return tool, true
		}
	}
	return body.Tool{}, false
}

func stockLesson(b brief) lesson {
	shelf := pick(b.rng, simulator.Shelves)
	order := b.rng.Perm(len(shelf.Items))
	item, other := shelf.Items[order[0]], shelf.Items[order[1]]
	read := func(purpose, name string) step {
		return step{purpose, simulator.Read, fmt.Sprintf(`{"key":"%s/%s"}`, shelf.Name, name)}
	}
	write := func(purpose, name, value string) step {
		return step{purpose, simulator.Write, fmt.Sprintf(`{"key":"%s/%s","value":%q}`, shelf.Name, name, value)}
	}
	list := step{"See what the " + shelf.Name + " holds", simulator.List, fmt.Sprintf(`{"prefix":"%s/"}`, shelf.Name)}
	search := step{"Look for " + other + " on every shelf", simulator.Search, fmt.Sprintf(`{"text":%q}`, other)}
	supplier := read("Find who supplies the "+shelf.Name, "supplier")
	count := read("Check the stock of "+item, item)

	switch {
	case !b.writes:
		return lesson{
			"Check the stock of " + item,
			fmt.Sprintf("Use when asked how much of an item is in stock, or who supplies it, without changing any record. "+
				"The worked example is %s in the %s.", item, shelf.Name),
			[]step{
				list, count, supplier, search, read("Check the stock of "+other, other), read("Confirm the first figure", item),
			},
		}
	case b.rng.IntN(3) == 0:
		return lesson{
			"Retire the record of " + item,
			fmt.Sprintf("Use when an item is no longer stocked: read its record, remove it, and confirm that it is gone. "+
				"The worked example is %s in the %s.", item, shelf.Name),
			[]step{
				count, {"Remove its record", simulator.Delete, count.arguments},
				{"Confirm that it is gone", list.tool, list.arguments},
				supplier, write("Leave a note for the next order", "note", "do not reorder "+item),
				read("Read the note back", "note"),
			},
		}
	}
	return lesson{
		"Update the stock of " + item,
		fmt.Sprintf("Use when a stock figure has changed: read the record, write the new figure, and read it back. "+
			"The worked example is %s in the %s.", item, shelf.Name),
		[]step{
			count, write("Record the new count", item, fmt.Sprintf("%d in stock", 21+b.rng.IntN(60))),
			read("Read it back", item),
			supplier, search, list,
		},
	}
}
