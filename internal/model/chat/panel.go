package chat

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/supervisor/supervisor/internal/jsondoc"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/schemas"
)

// A Question needs no tools and no memory.
type Question struct {
	Role, Instructions, Text string
	Seed                     int64
}

// An Asker answers one question in a fresh context. Every provider is one.
type Asker interface {
	Ask(ctx context.Context, question Question, account model.Account) (string, error)
}

// A Panel plays the roles that take a single question.
type Panel struct{ Asker }

// Goal takes an answer that is not the JSON asked for as the goal itself.
func (p Panel) Goal(ctx context.Context, request model.GoalRequest, account model.Account) (model.Goal, error) {
	answer, err := p.Ask(ctx, goalQuestion(request), account)
	if err != nil {
		return model.Goal{}, err
	}
	goal := object(answer)
	if strings.TrimSpace(goal.Get("text").Text()) == "" {
		return model.Goal{Text: withoutThoughts(answer)}, nil
	}
	var followUps []string
	for _, message := range goal.Get("follow_ups").Items() {
		if text := strings.TrimSpace(message.Text()); text != "" && len(followUps) < request.Turns-1 {
			followUps = append(followUps, text)
		}
	}
	return model.Goal{Title: goal.Get("title").Text(), Summary: goal.Get("summary").Text(), Text: goal.Get("text").Text(), FollowUps: followUps}, nil
}

// Review takes anything but a clear verdict as inconclusive.
func (p Panel) Review(ctx context.Context, request model.ReviewRequest, account model.Account) (model.Review, error) {
	answer, err := p.Ask(ctx, reviewQuestion(request), account)
	if err != nil {
		return model.Review{}, err
	}
	parsed := object(answer)
	review := model.Review{
		Opinion:   schemas.Opinion(strings.ToLower(strings.TrimSpace(parsed.Get("verdict").Text()))),
		Rationale: cut(parsed.Get("rationale").Text(), resultBytes),
	}
	if review.Opinion != schemas.OpinionConsent && review.Opinion != schemas.OpinionDissent {
		return model.Review{Opinion: schemas.OpinionInconclusive, Rationale: "the review cannot be parsed: " + cut(answer, descriptionBytes)}, nil
	}
	if example := parsed.Get("counter_example"); review.Opinion == schemas.OpinionDissent && example.Kind() == jsondoc.Object {
		review.CounterExample = json.RawMessage(example.Compact())
	}
	return review, nil
}

// object finds the one JSON object in an answer, which models like to wrap in a fence or in prose.
// An answer that holds two has none.
func object(answer string) jsondoc.Value {
	answer = withoutThoughts(answer)
	start, end := strings.Index(answer, "{"), strings.LastIndex(answer, "}")
	if start < 0 || end < start {
		return jsondoc.Value{}
	}
	value, err := jsondoc.Parse([]byte(answer[start : end+1]))
	if err != nil {
		return jsondoc.Value{}
	}
	return value
}

// withoutThoughts drops the reasoning with which some local models begin.
func withoutThoughts(answer string) string {
	if answer = strings.TrimSpace(answer); strings.HasPrefix(answer, "<think>") {
		_, answer, _ = strings.Cut(answer, "</think>")
	}
	return strings.TrimSpace(answer)
}
