package teach_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A confident model takes every cell, and then leads as its name says.
type confident struct {
	builtin.Model
	name   string
	onLead func(name string, request model.LeadRequest)
}

func (c confident) Confidence(context.Context, model.ConfidenceRequest, model.Account) (int, error) {
	if c.name == "unpaid" {
		return 0, &model.ProviderError{Err: errors.New("no credit"), Kind: model.Final}
	}
	return 10, nil
}

func (c confident) Lead(
	ctx context.Context, request model.LeadRequest, talk model.Conversation, account model.Account,
) error {
	switch c.onLead(c.name, request); c.name {
	case "down":
		return &model.ProviderError{Err: errors.New("status 503")}
	case "endless":
		return model.ErrOutOfSteps
	case "idle":
		talk.Next()
		talk.Say("I would rather not. Ask ann@example.test.")
		return nil
	}
	return c.Model.Lead(ctx, request, talk, account)
}

const fourWrites = `"manifestation_space": [{"dimension": "state_mutation", "values": ["side_effecting"]},
	{"dimension": "topic", "values": ["a", "b", "c", "d"]}], `

func runLadder(
	ctx context.Context, t *testing.T, members, dir string, onLead func(string, model.LeadRequest),
) (string, teach.Status) {
	t.Helper()
	env := environmentWith(nil)
	env.Model = func(name string, _ schemas.Budget) (model.Model, error) {
		return confident{name: name, onLead: onLead}, nil
	}
	teacher, err := teach.New(charterWith(t, fourWrites+members), env, allRoles...)
	if err != nil {
		t.Fatal(err)
	}
	var stream bytes.Buffer
	status, err := teacher.Run(ctx, teach.Options{
		Output: &stream, Observer: &teach.Progress{Output: io.Discard}, RunDir: dir,
	})
	if err != nil || verify.Bytes("run", stream.Bytes()).Status == verify.Unverifiable {
		t.Fatalf("the run does not verify: %v", err)
	}
	return stream.String(), status
}

func TestAModelThatFailsHandsTheCellOn(t *testing.T) {
	for first, want := range map[string]struct {
		reason string
		skills int
	}{"unpaid": {"unavailable", 4}, "down": {"unavailable", 4}, "endless": {"no_skill", 4}, "idle": {"not_covered", 8}} {
		for _, dir := range []string{"", t.TempDir()} {
			stream, status := runLadder(t.Context(), t, `"ladder": ["`+first+`", "able"]`, dir,
				func(name string, request model.LeadRequest) {
					shown := string(request.FailedTrace)
					if strings.Contains(shown, "rather not") != (first == "idle" && name == "able") ||
						strings.Contains(shown, "ann@") {
						t.Errorf("after %s, %s is shown %s", first, name, shown)
					}
				})
			handovers := strings.Count(stream, `"handed_on":[{"model":"`+first+`","reason":"`+want.reason+`"}]`)
			if status.CellsCovered != 4 || status.Skills != want.skills || handovers != 4 {
				t.Errorf("%s: %s, with %d handovers", first, status, handovers)
			}
		}
	}
}

func TestALadderOfFailuresEnds(t *testing.T) {
	_, status := runLadder(t.Context(), t, `"ladder": ["idle", "endless"]`, "", func(string, model.LeadRequest) {})
	if status.Skills != 4 || status.HaltReason != schemas.HaltConsecutiveFailures {
		t.Errorf("%s, %s", status, status.HaltReason)
	}
}

func TestHandoversSurviveAResume(t *testing.T) {
	const ladder = `"ladder": ["down", "idle", "endless", "able"]`
	want, _ := runLadder(t.Context(), t, ladder, "", func(string, model.LeadRequest) {})
	for stop := 1; stop <= 16; stop += 3 {
		ctx, interrupt := context.WithCancel(t.Context())
		dir, leads := t.TempDir(), 0
		runLadder(ctx, t, ladder, dir, func(string, model.LeadRequest) {
			if leads++; leads == stop {
				interrupt()
			}
		})
		interrupt()
		got, _ := runLadder(t.Context(), t, ladder, dir, func(name string, request model.LeadRequest) {
			if name == "able" && request.FailedTrace == nil {
				t.Errorf("after lead %d, the failed trace is lost", stop)
			}
		})
		if got != want {
			t.Errorf("an interrupt at lead %d changed the result", stop)
		}
	}
}

func TestATrialIsNotHandedOnOnceItIsLed(t *testing.T) {
	for _, first := range []string{"idle", "endless"} {
		var leads []string
		runLadder(t.Context(), t, `"trials": 2, "ladder": ["`+first+`", "able"]`, "", func(name string, _ model.LeadRequest) {
			leads = append(leads, name)
		})
		if !slices.Equal(leads, slices.Repeat([]string{first}, 8)) {
			t.Errorf("the leads were %v", leads)
		}
	}
}
