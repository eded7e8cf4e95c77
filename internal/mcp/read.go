package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// Offers reports what the server declares beside its tools.
func (s *Session) Offers() (resources, prompts bool) {
	if s.members != nil {
		return false, false
	}
	declared := s.client.InitializeResult().Capabilities
	return declared != nil && declared.Resources != nil, declared != nil && declared.Prompts != nil
}

// Read is like [Session.Call], for a request about resources or prompts.
func (s *Session) Read(ctx context.Context, method string, params json.RawMessage) (result body.Result, err error) {
	if s.members != nil {
		return result, errors.New("resources and prompts are read from one server, and there are several")
	}
	if s.server.KnownState() == nil {
		return result, errors.New("without a known state, resources and prompts may be your own data")
	}
	given, err := jsondoc.Parse(params)
	if err == nil {
		given, err = s.expand.json(given)
	}
	if err != nil {
		return result, err
	}
	err = s.bounded(ctx, "failed", func(ctx context.Context) error {
		for _, name := range []string{"uri", "name", "arguments", "cursor"} {
			if value := given.Get(name); value.Exists() {
				s.tap.setParam(name, value.Raw())
			}
		}
		if err := s.ask(ctx, method); err != nil {
			return err
		}
		answer, _, err := s.answer()
		if err == nil {
			answer, err = s.server.secrets.json(answer)
		}
		if err == nil {
			result = body.Result{Observation: answer.Raw(), Outcome: contract.Outcome(answer)}
		}
		return err
	})
	return result, err
}

// ask has the SDK send a request, whose parameters the tap fills in.
func (s *Session) ask(ctx context.Context, method string) (err error) {
	switch method {
	case trace.ListResources:
		_, err = s.client.ListResources(ctx, new(sdk.ListResourcesParams))
	case trace.ListTemplates:
		_, err = s.client.ListResourceTemplates(ctx, new(sdk.ListResourceTemplatesParams))
	case trace.ReadResource:
		_, err = s.client.ReadResource(ctx, new(sdk.ReadResourceParams))
	case trace.ListPrompts:
		_, err = s.client.ListPrompts(ctx, new(sdk.ListPromptsParams))
	case trace.GetPrompt:
		_, err = s.client.GetPrompt(ctx, new(sdk.GetPromptParams))
	default:
		err = fmt.Errorf("%q is no request that only reads", method)
	}
	return err
}
