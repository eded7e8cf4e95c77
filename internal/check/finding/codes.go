package finding

// The codes of findings. Programs match on them, so none may change its meaning or go away.
const (
	Unreadable   = "input.unreadable"
	Syntax       = "input.syntax"
	DuplicateKey = "input.duplicate_key"
	Limit        = "input.limit"
	NoArtifact   = "input.no_artifact"
	Empty        = "input.empty"
	Archive      = "input.archive"

	Schema      = "artifact.schema"
	ContentHash = "artifact.content_hash"

	Repeat       = "charter.repeat"
	UnknownGate  = "charter.unknown_gate"
	Rubric       = "charter.rubric"
	Exclusion    = "charter.exclusion"
	UnknownTool  = "charter.unknown_tool"
	Expression   = "charter.expression"
	ErrorPattern = "charter.error_pattern"
	Scenario     = "charter.scenario"
	Trials       = "charter.trials"
	IdleBan      = "charter.idle_ban"

	GateVerdict    = "skill.gate_verdict"
	OverallVerdict = "skill.overall_verdict"
	ProofGates     = "skill.proof_gates"
	Identity       = "skill.identity"
	EvidenceTrace  = "skill.evidence_trace"
	Undecided      = "skill.undecided"
	Bug            = "skill.bug"
	NotPassed      = "skill.not_passed"

	CharterRef        = "curriculum.charter_ref"
	MissingSkill      = "curriculum.missing_skill"
	UnverifiableSkill = "curriculum.unverifiable_skill"
	DuplicateSkill    = "curriculum.duplicate_skill"
	Listing           = "curriculum.listing"
	Cell              = "curriculum.cell"
	Claim             = "curriculum.claim"
	Coverage          = "curriculum.coverage"
	Scores            = "curriculum.scores"
	Budget            = "curriculum.budget"
	Overrun           = "curriculum.overrun"
	HiddenSpending    = "curriculum.hidden_spending"
	Outdated          = "curriculum.outdated"
	LaterEdition      = "curriculum.edition"
	HaltReason        = "curriculum.halt_reason"
	Search            = "curriculum.search"
	Trial             = "curriculum.trial"
	Lineage           = "curriculum.lineage"
	BugListing        = "curriculum.bug"
	Contract          = "curriculum.contract"

	PackEdited     = "pack.edited"
	PackAdded      = "pack.added"
	PackMissing    = "pack.missing"
	PackLink       = "pack.link"
	PackNoEvidence = "pack.no_evidence"
	PackUnshown    = "pack.unshown"
	PackCompiler   = "pack.compiler"

	SignatureMalformed = "signature.malformed"
	SignatureStray     = "signature.stray"

	PolicyCharter      = "policy.charter"
	PolicyCoverage     = "policy.min_coverage"
	PolicyAllPass      = "policy.all_pass"
	PolicyBug          = "policy.bug"
	PolicyWitnessed    = "policy.witnessed"
	PolicySupported    = "policy.supported"
	PolicySignature    = "policy.signature"
	PolicyNoCurriculum = "policy.no_curriculum"
	PolicyUnlisted     = "policy.unlisted"

	// Only reports that an earlier release wrote have these.
	PolicySpending = "policy.spending"
	PolicyEvidence = "policy.evidence"

	RankCurricula = "rank.curricula"
	RankReplay    = "rank.replay"

	// These appear only in the errors of the Go packages, never in a report.
	RefusedPolicy    = "refused.policy"
	RefusedReport    = "refused.report"
	RefusedAmbiguous = "refused.ambiguous"
	RefusedOwnData   = "refused.own_data"
	RefusedReplace   = "refused.replace"
)

// IsHonest reports whether a code describes a truthful artifact that falls short, and not a false or malformed one.
func IsHonest(code string) bool {
	switch code {
	case NotPassed, Overrun, SignatureStray, RankReplay, PolicySupported, PolicySpending, PolicyEvidence, PolicyUnlisted,
		PolicyCharter, PolicyCoverage, PolicyAllPass, PolicyWitnessed, PolicySignature, PolicyNoCurriculum,
		PolicyBug, IdleBan, HiddenSpending, Outdated:
		return true
	}
	return false
}
