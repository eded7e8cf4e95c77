package chat

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/simulator"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

type completer func(Request) Message

func (c completer) Complete(_ context.Context, r Request) (Message, Usage, error) {
	return c(r), Usage{}, nil
}

type unlimited struct{}

func (unlimited) Spend(
	ctx context.Context, _ []byte, _ budget.Cost, call func(context.Context) (model.Reply, error),
) ([]byte, error) {
	reply, err := call(ctx)
	return reply.Body, err
}

func saying(text string) *Model {
	return New("m", completer(func(Request) Message { return Message{Content: text} }), Tariff{})
}

func TestEachRoleSeesOnlyItsOwnContext(t *testing.T) {
	c, err := teach.ReadCharter("example", input.Documents(os.Stdin, "../../../examples/replay.charter.json"))
	if err != nil {
		t.Fatal(err)
	}
	var requests []Request
	m := New("m", completer(func(r Request) Message {
		requests = append(requests, r)
		switch {
		case r.Role == "goal":
			return Message{Content: fmt.Sprintf(`{"summary":"GOAL-NOTE","text":"THE-TASK %d"}`, r.Seed)}
		case r.Role == "advocate":
			return Message{Content: `{"verdict":"dissent","rationale":"THE-DOUBT"}`}
		case r.Messages[len(r.Messages)-1].Role == "user":
			return Message{ToolCalls: []ToolCall{{Name: simulator.List, Arguments: `{"prefix":"pantry/"}`}}}
		}
		return Message{Content: "THE-ANSWER"}
	}), Tariff{})
	teacher, err := teach.New(c, teach.Environment{
		Model:  func(string, schemas.Budget) (model.Model, error) { return m, nil },
		Bodies: map[schemas.Body]body.Body{schemas.BodySimulator: simulator.Body{}},
	}, teach.RoleGoal, teach.RoleLead, teach.RoleAdvocate)
	if err != nil {
		t.Fatal(err)
	}
	options := teach.Options{Output: io.Discard, Observer: &teach.Progress{Output: io.Discard}}
	if _, err := teacher.Run(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	invariant := c.InvariantRef.FormalDefinition
	sees := map[string][]string{
		"goal":     {"curriculum designer", invariant, "turn_count"},
		"lead":     {"carries out", "THE-TASK"},
		"advocate": {"devil's advocate", invariant, "turn_count", "user_message"},
	}
	blind := map[string][]string{
		"goal":     {"carries out", "devil's advocate", "THE-TASK", "THE-ANSWER"},
		"lead":     {"curriculum designer", "devil's advocate", invariant, "turn_count"},
		"advocate": {"curriculum designer", "carries out"},
	}
	roles := map[string]bool{}
	for _, r := range requests {
		roles[r.Role] = true
		encoded, _ := json.Marshal(r)
		prompt := string(encoded)
		hiddenFromAll := []string{"gate.", "replay_fidelity", "min_passing", "predicate", "GOAL-NOTE", "THE-DOUBT"}
		for _, text := range append(blind[r.Role], hiddenFromAll...) {
			if strings.Contains(prompt, text) {
				t.Errorf("the %s sees %q", r.Role, text)
			}
		}
		for _, text := range sees[r.Role] {
			if !strings.Contains(prompt, text) {
				t.Errorf("the %s does not see %q", r.Role, text)
			}
		}
		if strings.Count(prompt, "THE-TASK") > 1 {
			t.Errorf("the %s sees another attempt", r.Role)
		}
	}
	if len(roles) != 3 {
		t.Errorf("only %v were asked", roles)
	}
}

func TestOnlyAClearVerdictIsOne(t *testing.T) {
	for answer, want := range map[string]schemas.Opinion{
		"```json\n{\"verdict\":\"Consent\"}\n```":                    schemas.OpinionConsent,
		`<think>{"verdict":"consent"}</think> {"verdict":"dissent"}`: schemas.OpinionDissent,
		`<think>{"verdict":"consent"}`:                               schemas.OpinionInconclusive,
		`{"verdict":"consent"} {"verdict":"dissent"}`:                schemas.OpinionInconclusive,
		`{"verdict":"dissent","verdict":"consent"}`:                  schemas.OpinionInconclusive,
		`{"verdict":"consent or dissent"}`:                           schemas.OpinionInconclusive,
		`{"verdict":"consent"`:                                       schemas.OpinionInconclusive,
		"consent":                                                    schemas.OpinionInconclusive,
		"":                                                           schemas.OpinionInconclusive,
	} {
		review, err := saying(answer).Review(t.Context(), model.ReviewRequest{}, unlimited{})
		if err != nil || review.Opinion != want {
			t.Errorf("%q gives %+v, %v", answer, review, err)
		}
	}
}

func TestAGoalInProseIsTheGoal(t *testing.T) {
	goal, err := saying(" Read {this}. ").Goal(t.Context(), model.GoalRequest{}, unlimited{})
	if err != nil || goal.Text != "Read {this}." {
		t.Errorf("got %+v, %v", goal, err)
	}
}

func TestHalfAGoalIsNoGoal(t *testing.T) {
	for _, answer := range []string{`{"title": "Check`, "Here:\n```json\n{\n \"text\": \"Read {this} and"} {
		if goal, err := saying(answer).Goal(t.Context(), model.GoalRequest{}, unlimited{}); err == nil {
			t.Errorf("%q gives %+v", answer, goal)
		}
	}
}

func TestACutNamesTheBudgetThatLoweredTheCap(t *testing.T) {
	said := saying("").whyCut(DefaultReplyTokens/4, Usage{}).Error()
	if !strings.Contains(said, "1024 tokens") || !strings.Contains(said, "budget") || strings.Contains(said, "--reply") {
		t.Error(said)
	}
}

// A resumed run finds its receipts by the hash of the history, so a message that 0.1.0 stored must encode as it did.
func TestAStoredMessageKeepsItsBytes(t *testing.T) {
	stored := `{"role":"assistant","content":"","tool_calls":[{"id":"a","name":"f","arguments":"{}"}],` +
		`"reasoning_details":[{"data":"x"}]}`
	var message Message
	err := json.Unmarshal([]byte(stored), &message)
	if again, _ := json.Marshal(message); err != nil || string(again) != stored {
		t.Errorf("got %s, %v", again, err)
	}
}

func TestACommandsOddUsageIsNoErrorButAMisspeltKeyIs(t *testing.T) {
	var used Usage
	err := json.Unmarshal([]byte(`{"input_tokens":100.0,"output_tokens":[],"dollars":"0.5"}`), &used)
	if err != nil || *used.Input != 100 || used.Output != nil || *used.Dollars != 0.5 {
		t.Errorf("got %+v, %v", used, err)
	}
	if json.Unmarshal([]byte(`{"input":1}`), &used) == nil {
		t.Error("an unknown key was taken")
	}
}

// flood is a conversation whose tools answer at length.
type flood struct{ called []string }

func (f *flood) BeginMessage()        {}
func (f *flood) Next() (string, bool) { return "go", len(f.called) == 0 }
func (f *flood) Say(string)           {}
func (f *flood) Call(_ context.Context, call body.Call) (body.Result, error) {
	f.called = append(f.called, call.Tool)
	return body.Answer(strings.Repeat("茶", 1<<16), nil)
}

func TestToolNamesMapBack(t *testing.T) {
	names := []string{
		"a.b", "a_b", "a/b", alias("a.b", MaxToolName), "茶", strings.Repeat("x", 70), strings.Repeat("x", 71),
	}
	var tools []body.Tool
	for _, name := range names {
		tools = append(tools, body.Tool{Name: name})
	}
	box, talk, valid := NewToolbox(tools, MaxToolName), &flood{}, regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	for n, tool := range box.Tools {
		_, err := box.Call(t.Context(), talk, tool.Name, "")
		if err != nil || talk.called[n] != names[n] || !valid.MatchString(tool.Name) {
			t.Errorf("%q is offered as %q, and called as %q: %v", names[n], tool.Name, talk.called[n], err)
		}
	}
}

func TestARunawayLeadIsStoppedAndItsResultsAreCut(t *testing.T) {
	talk := &flood{}
	err := New("m", completer(func(r Request) Message {
		if size := len(r.Messages[len(r.Messages)-1].Content); size > resultBytes+100 {
			t.Errorf("a result of %d bytes is quoted", size)
		}
		return Message{ToolCalls: []ToolCall{{Name: "again"}}}
	}), Tariff{}).Lead(t.Context(), model.LeadRequest{}, talk, unlimited{})
	if err == nil || len(talk.called) != MaxSteps {
		t.Errorf("%d calls gave %v", len(talk.called), err)
	}
}

func TestSettle(t *testing.T) {
	priced, million := Tariff{&settings.Price{Input: 1, Output: 5}}, new(int64(1e6))
	for want, got := range map[string]schemas.Usage{
		`{"tokens":2000000,"dollars":6}`: priced.Settle(Usage{Input: million, Output: million}),
		`{"tokens":2000000,"dollars":2}`: priced.Settle(Usage{Input: million, Output: million, Dollars: new(2.0)}),
		`{"tokens":2000000}`:             Tariff{}.Settle(Usage{Input: million, Output: million}),
		`{}`:                             priced.Settle(Usage{Input: million, Dollars: new(-1.0)}),
	} {
		if encoded, _ := json.Marshal(got); string(encoded) != want {
			t.Errorf("got %s, want %s", encoded, want)
		}
	}
}
