// Package chat holds every prompt, reads the answers, and runs the lead's tool loop.
// A provider supplies only the way to a model.
package chat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/teach/budget"
)

// MaxReplyBytes is the limit on one reply from a provider.
const MaxReplyBytes = 8 << 20

// DefaultReplyTokens is the usual cap on a completion.
const DefaultReplyTokens = 4096

// A Completer gets one assistant message from a model. It reports what usage it knows even when it fails.
type Completer interface {
	Complete(ctx context.Context, request Request) (Message, Usage, error)
}

// A Sizer is a Completer whose requests may be longer than their JSON form.
type Sizer interface {
	Size(request Request) int
}

// ErrCut is wrapped by the error of a Completer whose model ran out of tokens in the middle of its reply.
var ErrCut = errors.New("the reply was cut short")

var errNoMoreAfforded = errors.New("which is all that the budget could afford")

// A Request is all that a model is told for one completion. Its JSON form is the exec protocol's.
type Request struct {
	Role      string    `json:"role"`
	Messages  []Message `json:"messages"`
	Tools     []Tool    `json:"tools,omitempty"`
	Seed      int64     `json:"seed"`
	MaxTokens int64     `json:"max_tokens,omitempty"`
}

// A Message is from the system, the user, the assistant or a tool.
type Message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	// Reasoning is opaque. Some models refuse a history that lacks it.
	Reasoning json.RawMessage `json:"reasoning_details,omitempty"`
	Attached  Attached        `json:"attached,omitempty"`
}

// Attached holds the other members that a provider gave its own message or call, and may want back.
type Attached map[string]json.RawMessage

// A ToolCall is a model's request to call a tool.
type ToolCall struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Arguments Arguments `json:"arguments"`
	Attached  Attached  `json:"attached,omitempty"`
}

// Arguments are text that should be a JSON object.
type Arguments string

// UnmarshalJSON takes a string that holds the object, or the object itself.
func (a *Arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = Arguments(data)
	}
	return nil
}

// A Tool is what a model is offered.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
}

// A Model plays every role through a Completer.
type Model struct {
	Panel
	// ReplyTokens is the cap on a completion when the budget can afford it.
	ReplyTokens int64

	name      string
	completer Completer
	tariff    Tariff
}

// New returns the model of that name.
func New(name string, completer Completer, tariff Tariff) *Model {
	m := &Model{ReplyTokens: DefaultReplyTokens, name: name, completer: completer, tariff: tariff}
	m.Panel = Panel{m}
	return m
}

// Ask puts one question in a fresh context.
func (m *Model) Ask(ctx context.Context, q Question, account model.Account) (string, error) {
	answer, err := m.complete(ctx, Request{Role: q.Role, Seed: q.Seed, Messages: []Message{
		{Role: "system", Content: q.Instructions}, {Role: "user", Content: q.Text},
	}}, account)
	return answer.Content, err
}

// complete gets one assistant message, and charges it to the account.
func (m *Model) complete(ctx context.Context, request Request, account model.Account) (answer Message, err error) {
	// identity lets a resumed run find this call. It omits MaxTokens, which depends on what other attempts have spent.
	identity, err := json.Marshal(struct {
		Model string `json:"model"`
		Request
	}{m.name, request})
	if err != nil {
		return answer, err
	}
	size := len(identity)
	if sizer, ok := m.completer.(Sizer); ok {
		size = max(size, sizer.Size(request))
	}
	worst := func(divisor int64) budget.Cost {
		return m.tariff.Worst(promptBound(request, size), max(m.ReplyTokens/divisor, 1))
	}
	reply, err := Afford(ctx, account, identity, worst, func(ctx context.Context, divisor int64) (model.Reply, error) {
		request.MaxTokens = max(m.ReplyTokens/divisor, 1)
		message, used, err := m.completer.Complete(ctx, request)
		reply := model.Reply{Usage: m.tariff.Settle(used)}
		if err == nil {
			reply.Body, err = json.Marshal(message)
		} else if errors.Is(err, ErrCut) {
			err = &model.ProviderError{Err: m.whyCut(request.MaxTokens, used), Kind: model.Refused}
		}
		return reply, err
	})
	if err == nil {
		err = json.Unmarshal(reply, &answer)
	}
	if err != nil {
		return Message{}, fmt.Errorf("%s: %w", m.name, err)
	}
	answer.Role = "assistant"
	return answer, nil
}

// whyCut names the limit that a reply met.
func (m *Model) whyCut(limit int64, used Usage) error {
	switch written := used.reconciled().Output; {
	case written != nil && *written < limit/2:
		return fmt.Errorf("%w at %d tokens, well under --reply-tokens; the model's context is probably full",
			ErrCut, *written)
	case limit < m.ReplyTokens:
		return fmt.Errorf("%w at %d tokens, %w", ErrCut, limit, errNoMoreAfforded)
	}
	return fmt.Errorf("%w at %d tokens; raise --reply-tokens", ErrCut, limit)
}

// Afford makes one paid call. If the budget cannot reserve the call's worst cost,
// it tries again with the allowance divided by 2, 4 and so on up to 32.
func Afford(ctx context.Context, account model.Account, request []byte, worst func(divisor int64) budget.Cost,
	call func(ctx context.Context, divisor int64) (model.Reply, error),
) ([]byte, error) {
	var shortage error
	for divisor := int64(1); ; divisor *= 2 {
		reply, err := account.Spend(ctx, request, worst(divisor), func(ctx context.Context) (model.Reply, error) {
			return call(ctx, divisor)
		})
		if errors.Is(err, errNoMoreAfforded) { // it is the budget that ends the run, and no refusal of the provider's
			return nil, fmt.Errorf("%s: %w", err.Error(), shortage)
		}
		if _, exhausted := errors.AsType[*budget.Exhausted](err); !exhausted || divisor == 32 {
			return reply, err
		}
		shortage = err
	}
}

// promptBound returns an upper bound on a prompt's tokens: one for each byte, plus room for the chat template.
func promptBound(request Request, bytes int) int64 {
	bound := bytes + 64 + 8*len(request.Messages)
	if len(request.Tools) > 0 {
		bound += 512
	}
	return int64(bound)
}
