package verify_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/verify"
)

const corpus = "../testdata/corpus"

type corpusCase struct {
	Path, Kind, Class string
	Hash              string `json:"content_hash"`
	Mention           []string
}

func corpusCases(t testing.TB) (cases []corpusCase) {
	if err := json.Unmarshal(must(os.ReadFile(corpus+"/cases.json")), &cases); err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(cases, func(c corpusCase) bool { return c.Kind == "hash" })
}

// cat joins a case's files: a skill, or a curriculum and its skills.
func cat(path string) (data []byte) {
	path = filepath.Join(corpus, path)
	if strings.HasSuffix(path, ".json") {
		return must(os.ReadFile(path))
	}
	for _, file := range append(must(filepath.Glob(path+"/skills/*.json")), path+"/curriculum.json") {
		data = append(data, must(os.ReadFile(file))...)
	}
	return data
}

// firstFindings holds the first finding for each case that is not verified.
var firstFindings = map[string]string{
	"teach-undeclared-capability": "skill.not_passed " + edges + "/1/capability",
	"saved-transcript-pii":        "artifact.content_hash /content_hash",
	"saved-full":                  "artifact.content_hash /content_hash",

	"skill-01":      "artifact.content_hash /content_hash",
	"skill-02":      "skill.gate_verdict /interaction_trace/edges/1/state_hash",
	"skill-03":      "skill.gate_verdict /interaction_trace/edges/2/index",
	"skill-04":      "skill.gate_verdict /interaction_trace/edges/1/capability",
	"skill-05":      "skill.proof_gates /proof/proof_gates",
	"skill-06":      "skill.gate_verdict /interaction_trace/edges/0/observation",
	"skill-07":      "skill.gate_verdict /interaction_trace/edges/1/tool_call",
	"skill-08":      "skill.evidence_trace /evidence/trace/edges",
	"skill-09":      "skill.gate_verdict /manifest/description",
	"skill-10":      "skill.gate_verdict /interaction_trace/edges/0/observation",
	"skill-11":      "skill.evidence_trace /evidence/trace/edges",
	"skill-12":      "skill.gate_verdict /interaction_trace/edges/1/tool_call/arguments",
	"skill-13":      "skill.gate_verdict /interaction_trace/edges/0",
	"skill-14":      "skill.gate_verdict /interaction_trace/edges/5",
	"skill-15":      "skill.gate_verdict /interaction_trace/edges/5",
	"skill-16":      "artifact.schema /interaction_trace/edges",
	"skill-17":      "skill.evidence_trace /evidence/trace/edges",
	"skill-18":      "skill.evidence_trace /evidence/trace/edges",
	"skill-19":      "input.duplicate_key",
	"skill-20":      "skill.identity /manifest/skill_id",
	"skill-21":      "artifact.schema /proof/redaction_result/profile",
	"curriculum-01": "artifact.content_hash /content_hash",
	"curriculum-02": "curriculum.coverage /coverage/wilson_lower_bound",
	"curriculum-03": "curriculum.coverage /coverage/wilson_lower_bound",
	"curriculum-04": "curriculum.coverage /coverage/cells_covered",
	"curriculum-05": "curriculum.coverage /coverage/cells_total",
	"curriculum-06": "curriculum.coverage /coverage/cells_total",
	"curriculum-07": "curriculum.coverage /coverage/cells_visited",
	"curriculum-08": "curriculum.coverage /coverage/frontier_remaining",
	"curriculum-09": "curriculum.claim /invariant_claims/1/passed",
	"curriculum-10": "curriculum.listing /skill_bundles/1/verdict",
	"curriculum-11": "curriculum.charter_ref /charter_ref",
	"curriculum-12": "curriculum.duplicate_skill /skill_bundles/3",
	"curriculum-13": "curriculum.coverage /coverage/cells_covered",
	"curriculum-14": "curriculum.cell /skill_bundles/1/manifestation",
	"curriculum-15": "curriculum.coverage /coverage/cells_covered",
	"curriculum-16": "curriculum.coverage /coverage/cells_covered",
	"curriculum-17": "curriculum.coverage /coverage/cells_covered",
	"curriculum-18": "curriculum.coverage /coverage/cells_covered",
	"curriculum-19": "curriculum.claim /invariant_claims/2/skill_content_hash",
	"curriculum-20": "curriculum.claim /invariant_claims/1/gate",
	"curriculum-21": "curriculum.claim /invariant_claims/3",
	"curriculum-22": "curriculum.claim /skill_bundles/1",
	"curriculum-23": "curriculum.claim /invariant_claims/0/evidence_ref",
	"curriculum-24": "curriculum.missing_skill /skill_bundles/1",
	"curriculum-25": "curriculum.unverifiable_skill /skill_bundles/0",
	"curriculum-26": "curriculum.unverifiable_skill /skill_bundles/1",
	"curriculum-27": "curriculum.coverage /coverage/cells_covered",
	"curriculum-28": "curriculum.budget /skill_bundles",
	"curriculum-29": "curriculum.budget /budget_consumed/skills_produced",
	"curriculum-30": "curriculum.scores /prism_scores/gate.no_hidden_capability",
	"curriculum-31": "charter.repeat /charter/manifestation_space/0/values/2",
	"curriculum-32": "input.duplicate_key",
	"curriculum-33": "artifact.schema /coverage/Wilson_Lower_Bound",
}

func TestCorpus(t *testing.T) {
	refused := 0
	for _, c := range corpusCases(t) {
		finding, status := firstFindings[strings.TrimSuffix(filepath.Base(c.Path), ".json")], verify.Verified
		if strings.HasPrefix(finding, "skill.not_passed") {
			status = verify.Failed
		} else if c.Class != "honest" {
			status = verify.Unverifiable
		}
		if c.Class == "forged" {
			refused++
		}
		report := verify.Bytes("case.json", cat(c.Path))
		if got := append(found(report), ""); report.Status != status || got[0] != finding {
			t.Errorf("%s: got %s with %q, want %s with %q", c.Path, report.Status, got, status, finding)
		}
		if c.Class == "honest" && (len(report.Subjects) != 1 || report.Subjects[0].ContentHash != c.Hash) {
			t.Errorf("%s: got %s, want one subject with the hash %s", c.Path, encode(report), c.Hash)
		}
		var said string
		for _, s := range report.Subjects {
			said += strings.ToLower(string(encode(s.Findings)))
		}
		if c.Mention != nil &&
			!slices.ContainsFunc(c.Mention, func(word string) bool { return strings.Contains(said, word) }) {
			t.Errorf("%s: %s names none of %q", c.Path, said, c.Mention)
		}
	}
	if refused != 54 {
		t.Errorf("tried %d forgeries, want 54", refused)
	}
}

func TestHashSurvivesARoundTrip(t *testing.T) {
	original := must(os.ReadFile(corpus + "/curricula/replay-36-cells/curriculum.json"))
	stated := decode(string(original)).(object)
	rewritten := encode(stated)
	got := verify.Bytes("a.json", rewritten).Subjects[0].ContentHash
	if got != stated["content_hash"] || bytes.Equal(original, rewritten) {
		t.Errorf("got %s, want %s from other bytes", got, stated["content_hash"])
	}
}

func TestAStreamVerifiesFromItsJSONAlone(t *testing.T) {
	data := cat("curricula/replay-36-cells")
	t.Chdir(t.TempDir())
	report := verify.Bytes("run.jsonl", data)
	expectOne(t, report, "")
	if s := report.Subjects[0]; len(s.Skills) != 12 || s.Coverage.CellsCovered != 12 ||
		len(slices.Collect(s.Coverage.Frontier())) != 24 {
		t.Errorf("got %s", encode(s))
	}
}

// FuzzVerify seals whatever it is given, so that changes reach the rules behind the hash.
func FuzzVerify(f *testing.F) {
	for _, c := range corpusCases(f) {
		if c.Class == "honest" && c.Kind == "skill" {
			f.Add(encode(decode(string(cat(c.Path)))))
		}
	}
	listed := mcpSkill(says("hello"), count(1), add())
	run := curriculum(charter(targetsNotes, `/manifestation_excludes=[{"topic":"d"}]`), 1, listed)
	for _, seed := range []object{listed, run, charter()} {
		f.Add(encode(seed))
	}
	f.Add([]byte("charter_id: a\nbudget: &b {max_skills: 1}\nrubric: *b\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var document object
		if json.Unmarshal(data, &document) == nil && document != nil && document["charter_id"] == nil &&
			bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) < 1000 {
			document["signature"] = nil
			data = encode(seal(document))
		}
		report := verify.Bytes("input", append(append(data, '\n'), stream(listed)...))
		if len(report.Subjects) == 0 || (report.Status == verify.Verified) != (found(report) == nil) {
			t.Fatalf("the status does not follow from the findings: %s", encode(report))
		}
		for _, s := range report.Subjects {
			if s.Status != verify.Verified {
				continue
			}
			if c := s.Coverage; c != nil && (c.CellsCovered > c.CellsVisited || c.CellsVisited > len(s.Skills)) ||
				s.Kind == "skill" && s.Verdict != "pass" {
				t.Fatalf("verified %s", encode(s))
			}
		}
	})
}
