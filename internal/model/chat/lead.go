package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
)

// MaxSteps is how many completions a lead may take to answer one message.
const MaxSteps = 16

// Lead answers each message of the conversation, calling tools as the model asks.
func (m *Model) Lead(
	ctx context.Context, request model.LeadRequest, conversation model.Conversation, account model.Account,
) error {
	box := NewToolbox(request.Tools, MaxToolName)
	l := &lead{m, conversation, account, box, Request{
		Role: "lead", Tools: box.Tools, Seed: request.Seed,
		Messages: []Message{{Role: "system", Content: LeadInstructions(request)}},
	}}
	for message, ok := conversation.Next(); ok; message, ok = conversation.Next() {
		if err := l.turn(ctx, message); err != nil {
			return err
		}
	}
	return nil
}

type lead struct {
	model        *Model
	conversation model.Conversation
	account      model.Account
	box          Toolbox
	history      Request
}

func (l *lead) remember(messages ...Message) {
	l.history.Messages = append(l.history.Messages, messages...)
}

func (l *lead) turn(ctx context.Context, message string) error {
	l.remember(Message{Role: "user", Content: message})
	for range MaxSteps {
		answer, err := l.model.complete(ctx, l.history, l.account)
		if err != nil {
			return err
		}
		l.conversation.BeginMessage()
		if answer.Content = withoutThoughts(answer.Content); answer.Content != "" {
			l.conversation.Say(answer.Content)
		}
		if len(answer.ToolCalls) == 0 {
			answer.Content = cmp.Or(answer.Content, "(no answer)") // providers refuse an empty message
			l.remember(answer)
			return nil
		}
		if err := l.act(ctx, answer); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s was %w after %d steps of one turn", l.model.name, model.ErrOutOfSteps, MaxSteps)
}

// act makes an answer's tool calls, and adds them and their results to the history.
// It repairs malformed names, ids and arguments there, because a provider would refuse the next request.
func (l *lead) act(ctx context.Context, answer Message) error {
	var results []Message
	for n := range answer.ToolCalls {
		call := &answer.ToolCalls[n]
		result, err := l.box.Call(ctx, l.conversation, call.Name, call.Arguments)
		if err != nil {
			return err
		}
		call.Name = alias(call.Name, MaxToolName)
		if call.ID == "" || slices.ContainsFunc(results, func(m Message) bool { return m.ToolCallID == call.ID }) {
			call.ID = fmt.Sprintf("call%05d", len(l.history.Messages)+n)
		}
		if arguments, _ := jsondoc.Parse([]byte(call.Arguments)); arguments.Kind() != jsondoc.Object {
			call.Arguments = "{}"
		}
		results = append(results, Message{Role: "tool", ToolCallID: call.ID, Content: QuoteResult(result)})
	}
	l.remember(answer)
	l.remember(results...)
	return nil
}
