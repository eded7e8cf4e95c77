package teach_test

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
)

// rated is a model whose name is the confidence that it gives. If its name is no number, it never answers.
type rated struct {
	builtin.Model
	name string
}

func (r rated) Confidence(ctx context.Context, _ model.ConfidenceRequest, account model.Account) (int, error) {
	worst := budget.Cost{Tokens: 60}
	answer, err := account.Spend(ctx, []byte(r.name), worst, func(ctx context.Context) (model.Reply, error) {
		if _, err := strconv.Atoi(r.name); err != nil {
			<-ctx.Done()
		}
		return model.Reply{Body: []byte(r.name), Usage: schemas.Usage{Tokens: new(int64(1))}}, ctx.Err()
	})
	n, _ := strconv.Atoi(string(answer))
	return n, err
}

// slow is a lead that reserves 60 tokens for a minute, which is longer than a rating may take.
type slow struct{ rated }

func (s slow) Lead(
	ctx context.Context, request model.LeadRequest, conversation model.Conversation, account model.Account,
) error {
	_, err := account.Spend(ctx, nil, budget.Cost{Tokens: 60}, func(context.Context) (model.Reply, error) {
		time.Sleep(time.Minute)
		return model.Reply{Usage: schemas.Usage{Tokens: new(int64(1))}}, nil
	})
	return cmp.Or(err, s.rated.Lead(ctx, request, conversation, account))
}

func TestWaitingForTheBudgetDoesNotTimeARatingOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := charterWith(t, `"budget": {"max_skills": 4, "max_tokens": 100}, "ladder": ["9", "last"]`)
		r := run(t.Context(), t, c, slow{rated{name: "9"}}, 4)
		if led := bytes.Count(r.stream, []byte(`"model":"9","producer"`)); led != 4 {
			t.Errorf("the model that is sure led %d of 4 attempts", led)
		}
	})
}

func TestTheFirstModelThatIsSureEnoughLeads(t *testing.T) {
	// A cell with no history is of medium difficulty, whose threshold is 5.
	for ladder, want := range map[string]string{
		`"5", "9"`: "5", `"4", "8", "9"`: "8", `"1", "2", "3"`: "3", `"silent", "6", "9"`: "6",
	} {
		synctest.Test(t, func(t *testing.T) {
			env := environmentWith(nil)
			env.Model = func(name string, _ schemas.Budget) (model.Model, error) { return rated{name: name}, nil }
			teacher, err := teach.New(charterWith(t, `"budget": {"max_skills": 1}, "ladder": [`+ladder+`]`), env, allRoles...)
			if err != nil {
				t.Fatal(err)
			}
			var stream bytes.Buffer
			options := teach.Options{Output: &stream, Observer: &teach.Progress{Output: io.Discard}}
			if _, err = teacher.Run(t.Context(), options); err != nil {
				t.Fatal(err)
			}
			if !bytes.Contains(stream.Bytes(), []byte(`"model":"`+want+`","producer"`)) {
				t.Errorf("of %s, %s did not lead", ladder, want)
			}
		})
	}
}
