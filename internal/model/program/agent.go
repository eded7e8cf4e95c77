package program

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

// allowedTokens and allowedDollars are reserved for one invocation, when the budget can afford them.
// They are fixed because a CLI writes its own prompts, so no bound can be computed.
const (
	allowedTokens  = 640_000
	allowedDollars = 2.0
)

// An Agent is the claude or codex CLI, under its own login.
type Agent struct {
	chat.Panel
	name, model string
	program     program
	tariff      chat.Tariff
	limits      schemas.Budget
	// capsDollars is set for a CLI that takes a limit in dollars and reports its cost.
	capsDollars bool
	newSession  func() session
}

// A session builds the command for one invocation of a CLI, and reads its output. Each CLI has its own implementation.
type session interface {
	command(ctx context.Context, job job) (invocation, error)
	// event reads one event of the CLI's output. It fails as soon as the attempt is void.
	event(event jsondoc.Value) error
	result() outcome
}

// An outcome is what a CLI's output says of one invocation.
type outcome struct {
	answer string
	used   chat.Usage
	// received holds the results that the CLI got for its calls to the bridge.
	received []toolResult
	// err is the failure that the CLI reported, and kind says what it means for later requests.
	err  error
	kind model.Failure
}

// A job is what one invocation is to do.
type job struct {
	program       program
	model, prompt string
	// dir is the CLI's empty working directory, and private holds its configuration. Both are removed afterwards.
	dir, private string
	// bridge is nil if there are no tools.
	bridge *bridge
	// allowance is what the invocation may spend. Its tokens or dollars are zero if they have no limit.
	allowance budget.Cost
}

// NewAgent returns a model that runs the CLI, "claude" or "codex", which must be on PATH.
func NewAgent(
	cli, modelName string, prices map[string]settings.Price, limits schemas.Budget, timeout time.Duration,
) (model.Model, error) {
	a := &Agent{
		name: cli + ":" + modelName, model: modelName, limits: limits, newSession: func() session { return &codex{} },
	}
	a.Panel = chat.Panel{Asker: a}
	if modelName == "" || strings.HasPrefix(modelName, "-") { // a charter must not be able to pass a flag
		return nil, fmt.Errorf("%q names no model; write %s:MODEL", a.name, cli)
	}
	if cli == "claude" {
		a.capsDollars, a.newSession = true, func() session { return newClaude() }
		limits.MaxDollars = nil // so it needs no price
	}
	var err error
	if a.program, err = find(a.name, []string{cli}, timeout); err != nil {
		return nil, err
	}
	a.tariff, err = chat.NewTariff(a.name, prices, limits)
	return a, err
}

// Ask puts one question in a fresh context. A CLI takes no seed.
func (a *Agent) Ask(ctx context.Context, q chat.Question, account model.Account) (string, error) {
	identity, err := json.Marshal(struct {
		Model string
		chat.Question
	}{a.name, q})
	if err != nil {
		return "", err
	}
	return a.invoke(ctx, account, identity, job{prompt: chat.Restate(q.Instructions, nil, q.Text)})
}

// Lead starts the CLI once for each message, and tells it what went before.
func (a *Agent) Lead(
	ctx context.Context, request model.LeadRequest, conversation model.Conversation, account model.Account,
) error {
	box := chat.NewToolbox(request.Tools, chat.MaxToolName-len(toolPrefix))
	var earlier []chat.Message
	for message, ok := conversation.Next(); ok; message, ok = conversation.Next() {
		turn, tools, err := openBridge(ctx, box, conversation)
		if err != nil {
			return err
		}
		prompt := chat.Restate(chat.LeadInstructions(request), earlier, message)
		answer, err := a.invoke(turn, account, nil, job{prompt: prompt, bridge: tools})
		calls, unusable := tools.close()
		if err := cmp.Or(err, unusable); err != nil {
			return err
		}
		if answer != "" {
			conversation.Say(answer)
		}
		earlier = slices.Concat(earlier,
			[]chat.Message{{Role: "user", Content: message}}, calls, []chat.Message{{Role: "assistant", Content: answer}})
	}
	return nil
}

func (a *Agent) worst(divisor int64) budget.Cost {
	tokens := allowedTokens / divisor
	worst := a.tariff.Worst(tokens-tokens/10, tokens/10)
	if a.capsDollars {
		worst.Dollars = allowedDollars / float64(divisor)
	}
	return worst
}

func (a *Agent) invoke(ctx context.Context, account model.Account, identity []byte, j job) (string, error) {
	j.program, j.model = a.program, a.model
	call := func(ctx context.Context, divisor int64) (model.Reply, error) {
		if a.limits.MaxTokens > 0 {
			j.allowance.Tokens = a.worst(divisor).Tokens
		}
		if a.limits.MaxDollars != nil {
			j.allowance.Dollars = a.worst(divisor).Dollars
		}
		answer, used, err := a.run(ctx, j)
		return model.Reply{Body: []byte(answer), Usage: a.tariff.Settle(used)}, err
	}
	answer, err := chat.Afford(ctx, account, identity, a.worst, call)
	if err != nil {
		return "", fmt.Errorf("%s: %w", a.name, err)
	}
	return string(answer), nil
}

func (a *Agent) run(ctx context.Context, j job) (string, chat.Usage, error) {
	var err error
	if j.private, err = os.MkdirTemp("", "supervisor-"); err != nil {
		return "", chat.Unbilled(), err
	}
	defer os.RemoveAll(j.private)
	if j.dir, err = os.MkdirTemp(j.private, "work-"); err != nil {
		return "", chat.Unbilled(), err
	}
	s := a.newSession()
	in, err := s.command(ctx, j)
	if err != nil {
		return "", chat.Unbilled(), err
	}
	var void error
	in.dir, in.line = j.dir, func(line []byte) error {
		// An event that cannot be read might be the one that shows a built-in tool.
		if event, err := jsondoc.Parse(line); err == nil {
			void = s.event(event)
		} else if strings.HasPrefix(string(line), "{") {
			void = fmt.Errorf("an event cannot be read, so the attempt is void: %w", err)
		}
		return void
	}
	failure := a.program.run(ctx, in)
	got := s.result()
	outOfSteps := errors.Is(got.err, model.ErrOutOfSteps) // the provider did answer
	if !outOfSteps && failure != nil && (got.err == nil || errors.Is(got.err, errNoResult)) {
		got.err, got.kind = failure, failureKind(failure.Error(), 0)
	}
	if void == nil && j.bridge != nil && (got.err == nil || outOfSteps) {
		void = checkDelivery(j.bridge.results(), got.received)
	}
	if void != nil || outOfSteps {
		return "", got.used, cmp.Or(void, got.err)
	}
	return strings.TrimSpace(got.answer), got.used, providerError(ctx, got.err, got.kind)
}

var errNoResult = errors.New("the program ended without a result")

func builtInTool(name string) error {
	return fmt.Errorf("the CLI used its own tool %q, which the recorder cannot see, so the attempt is void", name)
}

// contentText returns the text of a tool's result, which is a string or a list of blocks.
func contentText(content jsondoc.Value) string {
	var text strings.Builder
	text.WriteString(content.Text())
	for _, block := range content.Items() {
		text.WriteString(block.Get("text").Text())
	}
	return text.String()
}

// tokenUsage reads a CLI's counts of tokens. Its input is the sum of the given keys, of which the first is required.
// A CLI reports zeros when its provider gave no counts, so those are unknown.
func tokenUsage(usage jsondoc.Value, inputKeys ...string) chat.Usage {
	input, output := chat.Count(usage.Get(inputKeys[0]).Raw()), chat.Count(usage.Get("output_tokens").Raw())
	if input == nil || output == nil {
		return chat.Usage{}
	}
	for _, key := range inputKeys[1:] {
		if more := chat.Count(usage.Get(key).Raw()); more != nil {
			*input += *more
		}
	}
	if *input+*output == 0 {
		return chat.Usage{}
	}
	return chat.Usage{Input: input, Output: output}
}
