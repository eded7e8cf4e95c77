package verify

import (
	"cmp"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/schemas"
)

// A Finding is one thing that is wrong. It never quotes a secret. Its fields are:
//
//	Code    string // stable from release to release
//	File    string
//	Line    int    // from 1, or 0 if the finding is about the whole file
//	Pointer string // an RFC 6901 pointer into the document
//	Message string // for people, and may change
//
// docs/reference.md lists the codes. None changes its meaning or goes away in a later release.
type Finding = finding.Finding

// A RefusalError is what every function of this module's public packages returns when it refuses its input.
// Reach it with [errors.As]. Its Findings field holds at least one [Finding].
// An error that is no refusal comes from reading or writing a file.
type RefusalError = finding.Error

// A Report is the outcome of a verification.
//
// Its JSON form holds the results but not the evidence. A report that was decoded from JSON can be read,
// but whatever needs the evidence refuses it with the code refused.report.
type Report struct {
	// Status is the worst of the subjects'.
	Status   Status     `json:"status"`
	Subjects []*Subject `json:"subjects"`
	Skipped  []Skipped  `json:"skipped,omitempty"`
}

// Add appends subjects, which may make the report's status worse.
func (r *Report) Add(subjects ...*Subject) {
	for _, s := range subjects {
		r.Subjects, r.Status = append(r.Subjects, s), cmp.Or(r.Status, Verified).Worse(s.Status)
	}
}

// Skipped is a file that was found by searching, and is not an artifact.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// KindInput is the kind of a subject that could not be read as any artifact.
const KindInput schemas.Kind = "input"

// A Subject is one artifact that was verified. A skill that a curriculum lists is part of that curriculum's subject.
type Subject struct {
	Kind schemas.Kind `json:"kind"`
	File string       `json:"file"`
	Line int          `json:"line,omitempty"`
	// Name is the artifact's slug or id, as stated.
	Name string `json:"name,omitempty"`
	// ContentHash is recomputed.
	ContentHash string    `json:"content_hash,omitempty"`
	Status      Status    `json:"status"`
	Findings    []Finding `json:"findings"`
	// Notes say what was and was not checked, and do not affect the status.
	Notes []string `json:"notes,omitempty"`

	// Verdict and Gates are recomputed for a skill.
	Verdict schemas.Verdict `json:"verdict,omitempty"`
	Gates   []schemas.Gate  `json:"gates,omitempty"`
	// Coverage is recomputed for a curriculum or charter, if its grid is sound.
	Coverage *Coverage `json:"coverage,omitempty"`
	// PassK has pass^1 to pass^N under trials: the mean over cells of the chance that k of a cell's trials all passed.
	PassK []float64 `json:"pass_k,omitempty"`
	// Rules has a result for each rule of a curriculum's charter.
	Rules []RuleResult `json:"rules,omitempty"`
	// Bugs are those that a curriculum lists, worst first, or the one that a lone skill shows.
	Bugs []*Bug `json:"bugs,omitempty"`
	// Skills are those of a curriculum that are present and not unverifiable, in its order.
	Skills []*ListedSkill `json:"skills,omitempty"`
	// Parent is the falsified curriculum that this one repairs, and Repair is how the two differ.
	// Both are nil unless the whole lineage is sound. An ancestor is then no subject of the report.
	Parent *Subject `json:"parent,omitempty"`
	Repair *Repair  `json:"repair,omitempty"`

	// Signatures are the envelopes that came with it, checked or not.
	Signatures []*Signature `json:"signatures,omitempty"`
	// Directory is nil unless it was found in a guide or a signed directory.
	Directory *Directory `json:"directory,omitempty"`
	// SignedBy has the SSH fingerprints of the trusted keys that signed it. Only [Policy.Apply] sets it.
	SignedBy []string `json:"signed_by,omitempty"`

	// Document is what the commands that build on a report keep of it. It is nil in a report decoded from JSON.
	Document *evidence.Document `json:"-"`

	// published says that it was found in a pack, a guide or a compiled skill.
	published bool
	// foundAsYAML marks a document of a YAML file that a search turned up.
	foundAsYAML bool
	// skill is nil unless the subject is a skill.
	skill *skillSummary
	// located is a curriculum's parsed document, which gives later findings their line numbers.
	located docfile.Document
	// invariantPacks are the hashes of the invariant packs that the subject's skills name.
	invariantPacks []string
	// unhashed is what a trusted key has to say of text outside the hash, in the subject or its listed skills.
	unhashed  []Finding
	installed []installed
}

// A ListedSkill is a skill in its place in a curriculum.
type ListedSkill struct {
	File        string          `json:"file"`
	Name        string          `json:"name"`
	ContentHash string          `json:"content_hash"`
	Cell        schemas.Cell    `json:"cell"`
	Verdict     schemas.Verdict `json:"verdict"`
	Gates       []schemas.Gate  `json:"gates"`
	// CharterGates are the verdicts of the charter's own gates, which have no part in Verdict.
	CharterGates []schemas.Gate `json:"charter_gates,omitempty"`
	Covers       bool           `json:"covers"`
	// Reasons says why the skill does not cover its cell.
	Reasons []string `json:"reasons,omitempty"`
	// FailedChecks says why it does not pass gate.goal_met.
	FailedChecks []FailedCheck `json:"failed_checks,omitempty"`
	// BrokenRules and UndecidedRules have the ids of the charter's rules that it does not keep.
	BrokenRules    []string `json:"broken_rules,omitempty"`
	UndecidedRules []string `json:"undecided_rules,omitempty"`
	// Advocate is the opinion that the curriculum records. It has no bearing on anything above.
	Advocate schemas.Opinion `json:"advocate,omitempty"`
	// TraceHash covers each edge's kind, capability, call and observation, but no id, so a re-sealed copy has the same.
	TraceHash string `json:"trace_hash"`
	// Profile is the one that the skill declares.
	Profile schemas.Profile `json:"redaction_profile"`
	// Document is like that of a [Subject].
	Document *evidence.Document `json:"-"`

	position int // in skill_bundles
	summary  *skillSummary
	tabled   int // how many of Reasons are a reward or a rule
}

// IsAccountedFor reports whether the skill covers its cell, or fails to only by its reward or by rules, which
// [Trials] and [Subject.Rules] sum up.
func (s *ListedSkill) IsAccountedFor() bool {
	return s.Covers || s.tabled > 0 && s.tabled == len(s.Reasons)
}
