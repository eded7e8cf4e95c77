package chat

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/model"
)

// A Question is a single prompt, which needs no tools and no earlier conversation.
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

// Goal asks the model to write a task. An answer in prose becomes the task, but one in broken JSON does not.
func (p Panel) Goal(ctx context.Context, request model.GoalRequest, account model.Account) (model.Goal, error) {
	answer, err := p.Ask(ctx, goalQuestion(request), account)
	if err != nil {
		return model.Goal{}, err
	}
	goal := object(answer)
	if !goal.Exists() && goalOpening().MatchString(withoutThoughts(answer)) {
		return model.Goal{}, errors.New("the goal is broken JSON; if the reply was cut short, raise --reply-tokens")
	}
	if strings.TrimSpace(goal.Get("text").Text()) == "" {
		return model.Goal{Text: withoutThoughts(answer)}, nil
	}
	var followUps []string
	for _, message := range goal.Get("follow_ups").Items() {
		if text := strings.TrimSpace(message.Text()); text != "" && len(followUps) < request.Turns-1 {
			followUps = append(followUps, text)
		}
	}
	return model.Goal{
		Title:     goal.Get("title").Text(),
		Summary:   goal.Get("summary").Text(),
		Text:      goal.Get("text").Text(),
		FollowUps: followUps,
	}, nil
}

var goalOpening = lazy.Regexp(`\{\s*"(title|summary|text|follow_ups)"\s*:`)

// Confidence asks the model to rate itself from 1 to 10. Any answer but a bare number, or one such as 7/10, gives 0.
func (p Panel) Confidence(ctx context.Context, request model.ConfidenceRequest, account model.Account) (int, error) {
	answer, err := p.Ask(ctx, confidenceQuestion(request), account)
	number := strings.TrimSuffix(strings.Trim(withoutThoughts(answer), "*.` "), "/10")
	if rating, parseErr := strconv.ParseFloat(number, 64); parseErr == nil && 1 <= rating && rating <= 10 {
		return int(rating), err
	}
	return 0, err
}

// object finds the JSON object in an answer, which models like to wrap in a fence or in prose.
// It returns the zero Value unless there is exactly one.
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
