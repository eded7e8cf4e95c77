package verify

import (
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/schemas"
)

// A Status is the outcome for one subject, or for all of a report's.
type Status string

// The outcomes, from best to worst.
const (
	// Verified means that everything stated was recomputed and agrees.
	Verified Status = "verified"
	// Failed means honest but short: a lone skill does not pass, a budget was overrun, or a policy is not met.
	Failed Status = "failed"
	// Unverifiable means malformed, or that a statement is false or cannot be checked.
	Unverifiable Status = "unverifiable"
	// Unreadable means that a file could not be opened or read.
	Unreadable Status = "unreadable"
)

// ExitCode returns the status that the supervisor command exits with: 0, 3, 1 or 2, in the order above.
func (s Status) ExitCode() int {
	switch s {
	case Verified:
		return 0
	case Failed:
		return 3
	case Unreadable:
		return 2
	}
	return 1
}

// isHonest reports whether every check ran and found nothing false. An unreadable file was not checked.
func (s Status) isHonest() bool { return s == Verified || s == Failed }

// worse returns the worse of two statuses. An empty one has no effect, and an unknown one counts as Unverifiable.
func worse(a, b Status) Status {
	isKnown := func(s Status) bool { return s == "" || s.isHonest() || s == Unverifiable || s == Unreadable }
	if !isKnown(a) {
		a = Unverifiable
	}
	if !isKnown(b) {
		b = Unverifiable
	}
	for _, status := range []Status{Unreadable, Unverifiable, Failed} {
		if a == status || b == status {
			return status
		}
	}
	return Verified
}

// A Finding is one thing that is wrong. It never quotes a secret. Its fields are:
//
//	Code    string // stable from release to release
//	File    string
//	Line    int    // from 1, or 0 if the finding is about the whole file
//	Pointer string // an RFC 6901 pointer into the document
//	Message string // for people, and may change
//
// The constants that start with Code list the codes.
type Finding finding.Finding

// String returns the line that the supervisor command prints.
func (f Finding) String() string { return finding.Finding(f).String() }

// A Report is the outcome of a verification.
//
// Its JSON form holds the results but not the evidence. A report that was decoded from JSON can be read,
// but whatever needs the evidence refuses it with the code [CodeRefusedReport].
type Report struct {
	// Status is the worst of the subjects'.
	Status   Status     `json:"status"`
	Subjects []*Subject `json:"subjects"`
	Skipped  []Skipped  `json:"skipped,omitempty"`
}

// Add appends subjects, or with none just brings Status up to date.
// A subject that is nil or has no status counts as [Unverifiable].
func (r *Report) Add(subjects ...*Subject) {
	r.Subjects = append(r.Subjects, subjects...)
	if len(subjects) == 0 {
		subjects = r.Subjects
	}
	for _, s := range subjects {
		status := Unverifiable
		if s != nil && s.Status != "" {
			status = s.Status
		}
		r.Status = worse(r.Status, status)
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
	// Packed says that it was found in a pack, a guide or a compiled skill.
	Packed bool `json:"-"`
	// SignedBy has the SSH fingerprints of the trusted keys that signed it. Only [Policy.Apply] sets it.
	SignedBy []string `json:"signed_by,omitempty"`

	source *source
	// foundAsYAML marks a document of a YAML file that a search turned up.
	foundAsYAML bool
	// summary is nil unless the subject is a skill.
	summary *skillSummary
	// located is a curriculum's parsed document, which gives later findings their line numbers.
	located docfile.Document
	// invariantPacks are the hashes of the invariant packs that the subject's skills name.
	invariantPacks []string
	// unhashed is what a trusted key has to say of text outside the hash, in the subject or its listed skills.
	unhashed  []Finding
	installed []installed
}

// AddFindings appends findings, and lowers the status to what they call for.
func (s *Subject) AddFindings(findings ...Finding) {
	s.Status = worse(s.Status, Verified)
	if s.Findings == nil {
		s.Findings = []Finding{}
	}
	for _, f := range findings {
		status := Unverifiable
		if f.Code == finding.Unreadable {
			status = Unreadable
		} else if finding.IsHonest(f.Code) {
			status = Failed
		}
		s.Findings, s.Status = append(s.Findings, f), worse(s.Status, status)
	}
	// A fault may come to light after the audit, in the lineage or the pack.
	if !s.Status.isHonest() && s.Coverage != nil && s.Coverage.Disposition == schemas.Supported {
		s.Coverage.withdrawSupport("its evidence is " + string(s.Status))
	}
}

// conclude adds the findings of a check to the subject. With none, a new subject becomes Verified.
func (s *Subject) conclude(findings *finding.List) {
	s.AddFindings()
	for _, f := range findings.All() {
		s.AddFindings(Finding(f))
	}
}

// Document returns the subject's JSON, reading it again if need be. It fails if the content has changed since,
// or if the subject was decoded from JSON.
func (s *Subject) Document() ([]byte, error) { return s.source.bytes() }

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
	// Advocate is the opinion that the curriculum records. It has no bearing on anything above.
	Advocate schemas.Opinion `json:"advocate,omitempty"`
	// TraceHash covers each edge's kind, capability, call and observation, but no id, so a re-sealed copy has the same.
	TraceHash string `json:"trace_hash"`
	// Profile is the one that the skill declares.
	Profile schemas.Profile `json:"redaction_profile"`

	source   *source
	position int // in skill_bundles
	summary  *skillSummary
}

// Document is like [Subject.Document].
func (s *ListedSkill) Document() ([]byte, error) { return s.source.bytes() }
