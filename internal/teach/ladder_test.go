package teach_test

import (
	"bytes"
	"context"
	"io"
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/schemas"
)

// rated is as confident as its name says, and never answers if that is no number.
type rated struct {
	builtin.Model
	name string
}

func (r rated) Confidence(ctx context.Context, _ model.ConfidenceRequest, _ model.Account) (int, error) {
	if n, err := strconv.Atoi(r.name); err == nil {
		return n, nil
	}
	<-ctx.Done()
	return 0, ctx.Err()
}

func TestU8TheFirstModelThatIsSureEnoughLeads(t *testing.T) {
	// A cell with no history is of medium difficulty, whose threshold is 5.
	for ladder, want := range map[string]string{`"5", "9"`: "5", `"4", "8", "9"`: "8", `"1", "2", "3"`: "3", `"silent", "6", "9"`: "6"} {
		synctest.Test(t, func(t *testing.T) {
			env := environmentWith(nil)
			env.Model = func(name string, _ schemas.Budget) (model.Model, error) { return rated{name: name}, nil }
			teacher, err := teach.New(charterWith(t, `"budget": {"max_skills": 1}, "ladder": [`+ladder+`]`), env, teach.RoleGoal, teach.RoleLead, teach.RoleAdvocate)
			if err != nil {
				t.Fatal(err)
			}
			var stream bytes.Buffer
			if _, err = teacher.Run(t.Context(), teach.Options{Output: &stream, Observer: &teach.Progress{Output: io.Discard}}); err != nil {
				t.Fatal(err)
			}
			if !bytes.Contains(stream.Bytes(), []byte(`"model":"`+want+`","producer"`)) {
				t.Errorf("of %s, %s did not lead", ladder, want)
			}
		})
	}
}
