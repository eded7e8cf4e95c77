package teach_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/simulator"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/clock"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/builtin"
	"github.com/supervisor/supervisor/internal/teach"
	"github.com/supervisor/supervisor/internal/teach/budget"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// baseCharter has 18 cells, and room for them all.
const baseCharter = `{
	"charter_id": "test", "spec_version": "0.1", "model": "builtin",
	"invariant_ref": {"table_uri": "urn:test", "invariant_id": "replay_fidelity", "family": "embodiment",
		"formal_definition": "Observations match their hashes."},
	"manifestation_space": [
		{"dimension": "turn_count", "values": ["single", "short", "long"]},
		{"dimension": "redaction_profile", "values": ["none", "transcript_pii", "full"]},
		{"dimension": "state_mutation", "values": ["pure", "side_effecting"]}],
	"budget": {"max_skills": 40}, "rubric": {"min_passing_gates": 6}}`

var allRoles = []teach.Role{teach.RoleGoal, teach.RoleLead, teach.RoleAdvocate}

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

// charterWith replaces the base charter's members with those given.
func charterWith(t fataler, members string) *charter.Charter {
	t.Helper()
	base, _ := jsondoc.Parse([]byte(baseCharter))
	given, err := jsondoc.Parse([]byte("{" + members + "}"))
	if err != nil {
		t.Fatalf("%v", err)
	}
	changes := jsondoc.Changes{}
	for key, value := range given.Members() {
		changes[key.Text()] = value.Raw()
	}
	source, _ := jsondoc.Parse(changes.ApplyTo(base))
	c, err := charter.Load("charter", docfile.Document{Value: source})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return c
}

// scripted is the built-in teacher with some of its roles replaced.
type scripted struct {
	builtin.Model
	beforeGoal func(context.Context, model.GoalRequest, model.Account) error
	lead       func(context.Context, model.LeadRequest, model.Conversation) error
	review     func(model.ReviewRequest) (model.Review, error)
}

func (s scripted) Goal(ctx context.Context, request model.GoalRequest, account model.Account) (model.Goal, error) {
	if s.beforeGoal != nil {
		if err := s.beforeGoal(ctx, request, account); err != nil {
			return model.Goal{}, err
		}
	}
	return s.Model.Goal(ctx, request, account)
}

func (s scripted) Lead(
	ctx context.Context, request model.LeadRequest, conversation model.Conversation, account model.Account,
) error {
	if s.lead != nil {
		return s.lead(ctx, request, conversation)
	}
	return s.Model.Lead(ctx, request, conversation, account)
}

func (s scripted) Review(
	ctx context.Context, request model.ReviewRequest, account model.Account,
) (model.Review, error) {
	if s.review != nil {
		return s.review(request)
	}
	return s.Model.Review(ctx, request, account)
}

// paying makes one call for each goal, which may cost worst and does cost usage.
func paying(worst budget.Cost, usage schemas.Usage) scripted {
	return scripted{beforeGoal: func(ctx context.Context, _ model.GoalRequest, account model.Account) error {
		_, err := account.Spend(ctx, nil, worst, func(context.Context) (model.Reply, error) {
			return model.Reply{Usage: usage}, nil
		})
		return err
	}}
}

type result struct {
	stream     []byte
	curriculum schemas.Curriculum
	subject    *verify.Subject
	log        string
}

func environmentWith(m model.Model) teach.Environment {
	return teach.Environment{
		Model:  func(string, schemas.Budget) (model.Model, error) { return m, nil },
		Bodies: map[schemas.Body]body.Body{schemas.BodySimulator: simulator.Body{}},
		Clock:  clock.Fixed(time.Unix(1780000000, 0)),
	}
}

// run teaches a charter, and fails the test if what was sealed is unverifiable.
func run(ctx context.Context, t fataler, c *charter.Charter, m model.Model, jobs int) result {
	t.Helper()
	teacher, err := teach.New(c, environmentWith(m), allRoles...)
	if err != nil {
		t.Fatalf("%v", err)
	}
	var stream, log bytes.Buffer
	options := teach.Options{Output: &stream, Observer: &teach.Progress{Output: &log}, Jobs: jobs}
	if _, err := teacher.Run(ctx, options); err != nil {
		t.Fatalf("%v", err)
	}
	report := verify.Bytes("run.jsonl", stream.Bytes())
	if len(report.Subjects) != 1 || report.Status == verify.Unverifiable {
		t.Fatalf("the run does not verify: %v", report.Subjects[len(report.Subjects)-1].Findings)
	}
	r := result{stream: stream.Bytes(), subject: report.Subjects[0], log: log.String()}
	parsed, _ := r.subject.Document.Load()
	document := parsed.Raw()
	if err := json.Unmarshal(document, &r.curriculum); err != nil {
		t.Fatalf("%v", err)
	}
	return r
}

func TestTheLoopCoversEveryCell(t *testing.T) {
	r := run(t.Context(), t, charterWith(t, ""), builtin.Model{}, 1)
	if got := r.subject.Coverage; got.CellsCovered != 18 || len(r.subject.Skills) != 18 || len(got.Asserted) != 0 {
		t.Errorf("coverage %+v by %d skills, want 18 witnessed cells by 18", got, len(r.subject.Skills))
	}
}

func TestHaltsBeforeExceedingALimit(t *testing.T) {
	cost := budget.Cost{Tokens: 100, Dollars: 0.25}
	known := schemas.Usage{Tokens: &cost.Tokens, Dollars: &cost.Dollars}
	failing := scripted{beforeGoal: func(context.Context, model.GoalRequest, model.Account) error {
		return errors.New("down")
	}}
	for name, test := range map[string]struct {
		charter string
		model   model.Model
		skills  int
		halt    schemas.HaltReason
	}{
		"skills": {`"budget": {"max_skills": 5}`, builtin.Model{}, 5, schemas.HaltMaxSkills},
		"dollars reached": {
			`"budget": {"max_skills": 40, "max_dollars": 1}`, paying(cost, known), 4, schemas.HaltMaxDollars,
		},
		"dollars too few": {
			`"budget": {"max_skills": 40, "max_dollars": 0.9}`, paying(cost, known), 3, schemas.HaltMaxDollars,
		},
		"no dollars at all": {
			`"budget": {"max_skills": 40, "max_dollars": 0}`, builtin.Model{}, 0, schemas.HaltMaxDollars,
		},
		"tokens": {
			`"budget": {"max_skills": 40, "max_tokens": 250}`, paying(cost, known), 2, schemas.HaltMaxTokens,
		},
		"unreported usage": {
			`"budget": {"max_skills": 40, "max_tokens": 250}`, paying(cost, schemas.Usage{}), 2, schemas.HaltMaxTokens,
		},
		"target": {
			`"rubric": {"min_passing_gates": 6, "coverage_target": 0.3}`, builtin.Model{}, 10, schemas.HaltCoverageTarget,
		},
		"frontier": {``, builtin.Model{}, 18, schemas.HaltFrontierEmpty},
		"errors":   {``, failing, 0, schemas.HaltConsecutiveFailures},
	} {
		for _, jobs := range []int{1, 4} {
			t.Run(fmt.Sprint(name, " with ", jobs, " jobs"), func(t *testing.T) {
				r := run(t.Context(), t, charterWith(t, test.charter), test.model, jobs)
				got := r.curriculum.BudgetConsumed
				if len(r.subject.Skills) != test.skills || got.HaltReason != test.halt || r.subject.Status != verify.Verified {
					t.Errorf("%s with %d skills and %s, want verified with %d and %s",
						r.subject.Status, len(r.subject.Skills), got.HaltReason, test.skills, test.halt)
				}
			})
		}
	}
}

func TestTheDeadlineCancelsAnAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // time is simulated, so nothing really waits
		slow := scripted{beforeGoal: func(ctx context.Context, _ model.GoalRequest, _ model.Account) error {
			select {
			case <-time.After(4 * time.Second):
			case <-ctx.Done():
			}
			return ctx.Err()
		}}
		r := run(t.Context(), t, charterWith(t, `"budget": {"max_skills": 40, "max_seconds": 10}`), slow, 1)
		if halt := r.curriculum.BudgetConsumed.HaltReason; len(r.subject.Skills) != 2 || halt != schemas.HaltMaxSeconds {
			t.Errorf("%d skills and %s, want 2 and max_seconds_reached", len(r.subject.Skills), halt)
		}
	})
}

func TestAnInterruptSealsWhatWasMade(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var goals atomic.Int32
	c := charterWith(t, "")
	r := run(ctx, t, c, scripted{beforeGoal: func(ctx context.Context, _ model.GoalRequest, _ model.Account) error {
		if goals.Add(1) == 4 {
			interrupt()
		}
		return ctx.Err()
	}}, 1)
	if halt := r.curriculum.BudgetConsumed.HaltReason; len(r.subject.Skills) != 3 || halt != schemas.HaltUserAborted {
		t.Errorf("%d skills and %s, want 3 and user_aborted", len(r.subject.Skills), halt)
	}
}

func TestUnknownUsageIsLeftOut(t *testing.T) {
	c := charterWith(t, `"budget": {"max_skills": 2}`)
	r := run(t.Context(), t, c, paying(budget.Cost{Tokens: 50}, schemas.Usage{Tokens: new(int64(7))}), 1)
	spent := r.curriculum.BudgetConsumed
	if spent.DollarsSpent != nil || *spent.TokensConsumed != 14 || bytes.Contains(r.stream, []byte(`"dollars`)) {
		t.Errorf("spent %+v, want 14 tokens and no dollars anywhere", spent)
	}
}

func TestAnOverrunIsAdmitted(t *testing.T) {
	c := charterWith(t, `"budget": {"max_skills": 1, "max_tokens": 100}`)
	r := run(t.Context(), t, c, paying(budget.Cost{Tokens: 50}, schemas.Usage{Tokens: new(int64(500))}), 1)
	if halt := r.curriculum.BudgetConsumed.HaltReason; r.subject.Status != verify.Failed || halt != schemas.HaltMaxTokens {
		t.Errorf("%s with %s, want failed with max_tokens_reached", r.subject.Status, halt)
	}
}

func TestAFailedCellIsRetriedAfterTheOthers(t *testing.T) {
	var cells []string
	c := charterWith(t, "")
	failFirst := func(_ context.Context, request model.GoalRequest, _ model.Account) error {
		if cells = append(cells, request.Cell.Key()); len(cells) == 1 {
			return errors.New("a passing fault")
		}
		return nil
	}
	r := run(t.Context(), t, c, scripted{beforeGoal: failFirst}, 1)
	if len(cells) != 19 || cells[18] != cells[0] || r.subject.Coverage.CellsCovered != 18 {
		t.Errorf("%d attempts covered %d cells, want the first cell again as the 19th, and 18",
			len(cells), r.subject.Coverage.CellsCovered)
	}
}

func TestJobsDoNotChangeTheResult(t *testing.T) {
	c := charterWith(t, `"budget": {"max_skills": 11}`)
	one, five := run(t.Context(), t, c, builtin.Model{}, 1), run(t.Context(), t, c, builtin.Model{}, 5)
	if !bytes.Equal(one.stream, five.stream) {
		t.Error("five jobs wrote something other than one job did")
	}
}

func TestDissentCannotChangeAVerdict(t *testing.T) {
	c := charterWith(t, "")
	agreed := run(t.Context(), t, c, scripted{review: func(model.ReviewRequest) (model.Review, error) {
		return model.Review{Opinion: schemas.OpinionConsent}, nil
	}}, 1)
	disputed := run(t.Context(), t, c, scripted{review: func(model.ReviewRequest) (model.Review, error) {
		example := json.RawMessage(`{"passed":false,"ask":"critic@example.test"}`)
		return model.Review{Opinion: schemas.OpinionDissent, CounterExample: example}, nil
	}}, 1)
	for n, claim := range disputed.curriculum.InvariantClaims {
		other := agreed.curriculum.InvariantClaims[n]
		if claim.Passed != other.Passed || claim.SkillContentHash != other.SkillContentHash {
			t.Errorf("claim %d differs under dissent", n)
		}
		if claim.Gate == gate.ReplayFidelity &&
			(!*claim.CriticDissent || string(claim.CounterExample) != `{"ask":"[REDACTED_EMAIL]","passed":false}`) {
			t.Errorf("claim %d has the counter-example %s, want the dissent recorded and redacted", n, claim.CounterExample)
		}
	}
	if disputed.subject.Coverage.CellsCovered != 18 || *disputed.curriculum.PanelSummary.AdvocateDissent != 18 {
		t.Errorf("%d cells covered, want 18 with 18 dissents", disputed.subject.Coverage.CellsCovered)
	}
}

func TestAFailedReviewIsInconclusive(t *testing.T) {
	for _, failure := range []error{errors.New("unparseable"), nil} {
		c := charterWith(t, `"budget": {"max_skills": 1}`)
		r := run(t.Context(), t, c, scripted{review: func(model.ReviewRequest) (model.Review, error) {
			return model.Review{Opinion: "looks fine"}, failure
		}}, 1)
		if s := r.subject.Skills[0]; s.Advocate != schemas.OpinionInconclusive || !s.Covers {
			t.Errorf("the opinion is %q and covers is %t, want inconclusive and true", s.Advocate, s.Covers)
		}
	}
}

func TestAFinalRefusalOfTheAdvocateEndsTheRun(t *testing.T) {
	c := charterWith(t, "")
	r := run(t.Context(), t, c, scripted{review: func(model.ReviewRequest) (model.Review, error) {
		return model.Review{}, &model.ProviderError{Err: errors.New("the key is refused"), Kind: model.Final}
	}}, 1)
	if len(r.subject.Skills) != 1 || !r.subject.Skills[0].Covers {
		t.Errorf("%d skills, want only the one that was already made", len(r.subject.Skills))
	}
}

func TestEverySkillHasAClaimForEveryGate(t *testing.T) {
	// The invariant is named after another gate, whose claim must then not carry that name.
	c := charterWith(t, `"invariant_ref": {"table_uri": "urn:test", "invariant_id": "authority", "family": "security",
		"proof_gate": "gate.content_hash"}`)
	r := run(t.Context(), t, c, builtin.Model{}, 1)
	if len(r.curriculum.InvariantClaims) != 18*len(gate.General) {
		t.Fatalf("%d claims for 18 skills", len(r.curriculum.InvariantClaims))
	}
	for n, claim := range r.curriculum.InvariantClaims {
		if claim.Gate != gate.General[n%6] || claim.SkillContentHash != r.subject.Skills[n/6].ContentHash || !claim.Passed {
			t.Errorf("claim %d is %+v", n, claim)
		}
	}
}

func TestTheRecorderBlocksWhatTheCharterForbids(t *testing.T) {
	c := charterWith(t, `"manifestation_space": [{"dimension": "state_mutation", "values": ["pure"]}],
		"rubric": {"min_passing_gates": 6, "forbidden_capabilities": ["&memory.write"]}`)
	var answers []string
	lead := func(ctx context.Context, request model.LeadRequest, talk model.Conversation) error {
		for _, tool := range request.Tools {
			if !tool.ReadOnly {
				t.Errorf("the lead was offered %s", tool.Name)
			}
		}
		talk.Next()
		for _, call := range [][2]string{
			{simulator.Delete, `{"key":"pantry/flour"}`}, {"no_such_tool", `{}`}, {simulator.Read, `{"key":`},
			{simulator.Read, `{"key":7}`}, {simulator.Read, `{"key":"pantry/flour"}`},
		} {
			answer, err := talk.Call(ctx, body.Call{Tool: call[0], Arguments: json.RawMessage(call[1])})
			if err != nil {
				return err
			}
			answers = append(answers, answer.Outcome)
		}
		return nil
	}
	r := run(t.Context(), t, c, scripted{lead: lead}, 1)
	if got := strings.Join(answers, " "); got != "deny deny tool_error tool_error ok" {
		t.Errorf("the outcomes were %s", got)
	}
	if !bytes.Contains(r.stream, []byte(`"decision":"deny","denied_capability":"&memory.write"`)) ||
		bytes.Count(r.stream, []byte(`"kind":"act"`)) != 1 || !r.subject.Skills[0].Covers {
		t.Errorf("want a recorded denial, one call, and a skill that covers; got %s", r.stream)
	}
}

func TestTheBuiltinAdvocateFindsCheapPasses(t *testing.T) {
	const oneCell = `"manifestation_space": [{"dimension": "topic", "values": ["any"]}], "rubric": {"min_passing_gates": 6`
	calling := func(arguments ...string) model.Model {
		return scripted{lead: func(ctx context.Context, _ model.LeadRequest, talk model.Conversation) (err error) {
			talk.Next()
			for _, given := range arguments {
				_, err = talk.Call(ctx, body.Call{Tool: simulator.Read, Arguments: json.RawMessage(given)})
			}
			talk.Say("Done.")
			return err
		}}
	}
	for check, test := range map[string]struct {
		rubric string
		model  model.Model
	}{
		"nothing_hashed":    {`, "redaction_profile": "full"}`, builtin.Model{}},
		"no_call":           {`}`, calling()},
		"no_success":        {`}`, calling(`{"key":"absent"}`)},
		"nothing_redacted":  {`, "redaction_profile": "transcript_pii"}`, calling(`{"key":"pantry/flour"}`)},
		"unused_capability": {`, "required_capabilities": ["&body.browser"]}`, builtin.Model{}},
		"":                  {`}`, builtin.Model{}},
	} {
		r := run(t.Context(), t, charterWith(t, oneCell+test.rubric), test.model, 1)
		example, _ := jsondoc.Parse(r.curriculum.InvariantClaims[5].CounterExample)
		if got := example.Get("check").Text(); got != check {
			t.Errorf("the advocate found %q, want %q", got, check)
		}
	}
}

func TestProgressShowsEveryPhase(t *testing.T) {
	teacher, err := teach.New(charterWith(t, `"budget": {"max_skills": 2}`), environmentWith(builtin.Model{}), allRoles...)
	if err != nil {
		t.Fatal(err)
	}
	var screen strings.Builder
	options := teach.Options{Output: io.Discard, Observer: &teach.Progress{Output: &screen, LiveWidth: 200}}
	if _, err := teacher.Run(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	var phases []string
	for _, line := range strings.Split(screen.String(), "\x1b[?7l")[1:] {
		phases = append(phases, strings.Fields(strings.ReplaceAll(line, "\x1b", " "))[0])
	}
	got := strings.Join(phases, " ")
	if got != "retrieve route act learn route act learn consolidate" ||
		!strings.Contains(screen.String(), "[1 of 18 cells covered") {
		t.Errorf("the live line showed %q:\n%q", got, screen.String())
	}
}

func TestNoRoleSeesAnExpression(t *testing.T) {
	var seen []byte
	note := func(request []byte, _ error) { seen = append(seen, request...) }
	run(t.Context(), t, charterWith(t, `"budget": {"max_skills": 1},
		"gates": [{"id": "gate.secret_rule", "expr": "size(edges) != 31337"}],
		"manifestation_space": [{"dimension": "topic", "values": ["tea"], "witness": "size(edges) != 31338"}]`), scripted{
		beforeGoal: func(_ context.Context, request model.GoalRequest, _ model.Account) error {
			note(json.Marshal(request))
			return nil
		},
		lead: func(ctx context.Context, request model.LeadRequest, talk model.Conversation) error {
			note(json.Marshal(request))
			return builtin.Model{}.Lead(ctx, request, talk, nil)
		},
		review: func(request model.ReviewRequest) (model.Review, error) {
			note(json.Marshal(request))
			return model.Review{}, nil
		},
	}, 1)
	if !bytes.Contains(seen, []byte("user_message")) ||
		bytes.Contains(seen, []byte("size(edges)")) || bytes.Contains(seen, []byte("secret_rule")) {
		t.Errorf("the roles saw %s", seen)
	}
}
