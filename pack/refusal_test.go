package pack

import (
	"crypto"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/skillmd"
	"github.com/supervisor/supervisor/verify"
)

const frozen = "../testdata/frozen/0.1.0/"

func decoded(report *verify.Report) (again *verify.Report) {
	if err := json.Unmarshal(must(json.Marshal(report)), &again); err != nil {
		panic(err)
	}
	return again
}

func second[A any](_ A, err error) error { return err }

func third[A, B any](_ A, _ B, err error) error { return err }

func TestEveryRefusalHasACodeThatErrorsAsReaches(t *testing.T) {
	tooHigh, occupied := 2.0, t.TempDir()
	if err := os.WriteFile(filepath.Join(occupied, "notes.txt"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	keys := []crypto.PublicKey{ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public()}
	stored := decoded(pantry())
	for code, errs := range map[string][]error{
		finding.Syntax:         {second(hash.Value([]byte("{"))), third(skillmd.Compile([]byte(`{"a":`)))},
		finding.DuplicateKey:   {second(hash.Content([]byte(`{"a":1,"a":2}`)))},
		finding.NoArtifact:     {third(schemas.Validate([]byte("{}")))},
		finding.PackCompiler:   {third(skillmd.Recompile(nil, []byte("\n  compiler: \"0\"")))},
		finding.RefusedReplace: {third(WriteSkills(t.Context(), pantry(), occupied, PublishOwnData()))},
		finding.RefusedAmbiguous: {
			second(Compile(Verify(nil, "testdata/pantry.jsonl", "testdata/overrun.json"))),
		},
		finding.RefusedPolicy: {
			verify.Policy{MinCoverage: &tooHigh}.Apply(stored),
			verify.Policy{Keys: []crypto.PublicKey{"no key"}}.Apply(stored),
		},
		finding.RefusedReport: {
			verify.Policy{RequireAllPass: true}.Apply(stored),
			verify.Policy{RequireWitnessed: true}.Apply(stored),
			verify.Policy{Keys: keys}.Apply(decoded(Verify(nil, frozen+"signed-stream.jsonl"))),
			verify.Policy{}.Apply(nil),
			verify.Policy{}.Apply(&verify.Report{Subjects: []*verify.Subject{{Status: verify.Unverifiable}}}),
			verify.Policy{}.Apply(&verify.Report{Subjects: []*verify.Subject{nil}}),
			stored.Subjects[0].Coverage.Err(),
			second(stored.Subjects[0].Document.Load()),
			second(stored.Subjects[0].Skills[0].Document.Load()),
			second(new(verify.Signature).Document.Load()),
			second(Compile(stored)),
			second(Compile(&verify.Report{Subjects: []*verify.Subject{{}}})),
			third(WriteSkills(t.Context(), nil, t.TempDir())),
			new(Pack).WriteArchive(io.Discard),
			second(new(Pack).WriteDir(t.Context(), t.TempDir())),
		},
	} {
		for n, err := range errs {
			if refusal := new(verify.RefusalError); !errors.As(err, &refusal) || refusal.Findings[0].Code != code {
				t.Errorf("%s, case %d: got %#v", code, n, err)
			}
		}
	}
}

func TestADecodedReportAnswersWhatItsFieldsHold(t *testing.T) {
	none, all := 0.0, 1.0
	for n, c := range []struct {
		policy verify.Policy
		want   verify.Status
	}{
		{verify.Policy{MinCoverage: &none}, verify.Verified},
		{verify.Policy{MinCoverage: &all}, verify.Failed},
		{verify.Policy{Charter: must(os.ReadFile(frozen + "charter.yaml"))}, verify.Failed},
	} {
		report := decoded(pantry())
		if err := c.policy.Apply(report); err != nil || report.Status != c.want {
			t.Errorf("case %d: got %s and %v, want %s", n, report.Status, err, c.want)
		}
	}
	for _, c := range []*verify.Coverage{{}, decoded(pantry()).Subjects[0].Coverage} {
		if c.Err() == nil || c.Dimensions() != nil || slices.Collect(c.Frontier()) != nil {
			t.Error("a coverage without its grid gives cells, or no refusal")
		}
	}
}

func TestASubjectWithoutAKnownStatusIsNotVerified(t *testing.T) {
	for _, s := range []*verify.Subject{{}, {Status: "fine"}} {
		var report verify.Report
		if report.Add(s); report.Status != verify.Unverifiable {
			t.Errorf("%v gives %s", s, report.Status)
		}
	}
}
