package builtin

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/model"
)

// Lead makes the calls that each message asks for, and reports how they went.
func (Model) Lead(
	ctx context.Context, request model.LeadRequest, conversation model.Conversation, _ model.Account,
) error {
	player := explore.NewPlayer(explore.Request{
		Tools: request.Tools, Seeds: request.Examples, Errors: request.Errors, Seed: request.Seed,
	}, request.Survey, conversation.Call)
	toldNotToWrite := false
	for message, ok := conversation.Next(); ok; message, ok = conversation.Next() {
		toldNotToWrite = toldNotToWrite || strings.Contains(message, changeNothing)
		asked := wishes(message, request.Tools)
		// A message that names no tool gets a guess, and nothing is written for the sake of a guess.
		readOnly := toldNotToWrite || len(asked) == 0
		if tool, exists := closestReader(message, request.Tools); len(asked) == 0 && exists {
			asked = []wish{{tool: tool}}
		}
		var report []string
		for _, wish := range asked {
			outcome, err := player.Show(ctx, explore.Wish{
				Tool: wish.tool.Name, Arguments: wish.arguments, Manner: wish.manner, ReadOnly: readOnly,
			})
			if err != nil {
				return err
			}
			report = append(report, describe(wish.tool, outcome))
		}
		if len(report) == 0 {
			report = []string{"No tool that I have fits this request."}
		}
		conversation.Say(strings.Join(report, " "))
	}
	return nil
}

// Confidence returns 10 if the goal names a tool that the teacher has and can call, and otherwise 1,
// since the built-in teacher can do nothing else well.
func (Model) Confidence(_ context.Context, request model.ConfidenceRequest, _ model.Account) (int, error) {
	named := slices.ContainsFunc(request.Tools, func(tool body.Tool) bool {
		return strings.Contains(request.Goal.Text, tool.Name)
	})
	unable := slices.ContainsFunc(wishes(request.Goal.Text, request.Tools), func(w wish) bool {
		return w.arguments == nil && request.Survey.Obstacle(w.tool.Name) != ""
	})
	if named && !unable {
		return 10, nil
	}
	return 1, nil
}

// A wish is a call that a message asks for. Its arguments may be missing.
type wish struct {
	tool      body.Tool
	arguments json.RawMessage
	manner    explore.Manner
}

var useWord = lazy.Regexp(`\b[Uu]se \x60?`)

// wishes finds each "use TOOL" or "use TOOL with {…}".
func wishes(message string, tools []body.Tool) (found []wish) {
	for rest := message; ; {
		at := useWord().FindStringIndex(rest)
		if at == nil {
			break
		}
		rest = rest[at[1]:]
		tool, named := toolAtStart(rest, tools)
		if !named {
			continue
		}
		w := wish{tool: tool}
		rest = strings.TrimLeft(rest[len(tool.Name):], "`")
		if given, hasArguments := strings.CutPrefix(rest, " with "); hasArguments {
			if arguments, end, err := new(jsondoc.Parser).Next([]byte(given)); err == nil && arguments.Kind() == jsondoc.Object {
				w.arguments, rest = arguments.Raw(), given[end:]
			}
		}
		for _, manner := range explore.Manners {
			if strings.HasPrefix(rest, " "+string(manner)) {
				w.manner = manner
			}
		}
		found = append(found, w)
	}
	return found
}

func toolAtStart(text string, tools []body.Tool) (longest body.Tool, found bool) {
	for _, tool := range tools {
		rest, starts := strings.CutPrefix(text, tool.Name)
		if starts && (rest == "" || strings.ContainsAny(rest[:1], " .,;:`\n")) && len(tool.Name) > len(longest.Name) {
			longest, found = tool, true
		}
	}
	return longest, found
}

func closestReader(message string, tools []body.Tool) (closest body.Tool, found bool) {
	said, best := explore.Words(message), -1
	for _, tool := range tools {
		shared := 0
		for _, word := range explore.Words(tool.Name + " " + tool.Description) {
			if len(word) > 3 && slices.Contains(said, word) {
				shared++
			}
		}
		if tool.ReadOnly && shared > best {
			closest, best = tool, shared
		}
	}
	return closest, best >= 0
}

// describe reports a call's outcome in one sentence.
// A long result is left out, not cut, because half a secret would escape redaction.
func describe(tool body.Tool, result explore.Outcome) string {
	const longestQuote = 160
	verb := "returned"
	if result.Failed {
		verb = "failed with"
	}
	if len(result.Observation) > longestQuote {
		return fmt.Sprintf("%s %s an answer of %d bytes.", tool.Name, verb, len(result.Observation))
	}
	return fmt.Sprintf("%s %s %s.", tool.Name, verb, result.Observation)
}
