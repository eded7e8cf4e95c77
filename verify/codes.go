package verify

import "github.com/supervisor/supervisor/internal/check/finding"

// The values of a [Finding]'s Code. None changes its meaning or goes away in a later release.
// docs/reference.md gives the cause of each.
const (
	CodeInputUnreadable   = finding.Unreadable   // input.unreadable
	CodeInputSyntax       = finding.Syntax       // input.syntax
	CodeInputDuplicateKey = finding.DuplicateKey // input.duplicate_key
	CodeInputLimit        = finding.Limit        // input.limit
	CodeInputNoArtifact   = finding.NoArtifact   // input.no_artifact
	CodeInputEmpty        = finding.Empty        // input.empty
	CodeInputArchive      = finding.Archive      // input.archive

	CodeArtifactSchema      = finding.Schema      // artifact.schema
	CodeArtifactContentHash = finding.ContentHash // artifact.content_hash

	CodeCharterRepeat       = finding.Repeat       // charter.repeat
	CodeCharterUnknownGate  = finding.UnknownGate  // charter.unknown_gate
	CodeCharterRubric       = finding.Rubric       // charter.rubric
	CodeCharterExclusion    = finding.Exclusion    // charter.exclusion
	CodeCharterUnknownTool  = finding.UnknownTool  // charter.unknown_tool
	CodeCharterExpression   = finding.Expression   // charter.expression
	CodeCharterErrorPattern = finding.ErrorPattern // charter.error_pattern
	CodeCharterScenario     = finding.Scenario     // charter.scenario
	CodeCharterTrials       = finding.Trials       // charter.trials

	CodeSkillGateVerdict    = finding.GateVerdict    // skill.gate_verdict
	CodeSkillOverallVerdict = finding.OverallVerdict // skill.overall_verdict
	CodeSkillProofGates     = finding.ProofGates     // skill.proof_gates
	CodeSkillIdentity       = finding.Identity       // skill.identity
	CodeSkillEvidenceTrace  = finding.EvidenceTrace  // skill.evidence_trace
	CodeSkillUndecided      = finding.Undecided      // skill.undecided
	CodeSkillNotPassed      = finding.NotPassed      // skill.not_passed

	CodeCurriculumCharterRef        = finding.CharterRef        // curriculum.charter_ref
	CodeCurriculumMissingSkill      = finding.MissingSkill      // curriculum.missing_skill
	CodeCurriculumUnverifiableSkill = finding.UnverifiableSkill // curriculum.unverifiable_skill
	CodeCurriculumDuplicateSkill    = finding.DuplicateSkill    // curriculum.duplicate_skill
	CodeCurriculumListing           = finding.Listing           // curriculum.listing
	CodeCurriculumCell              = finding.Cell              // curriculum.cell
	CodeCurriculumClaim             = finding.Claim             // curriculum.claim
	CodeCurriculumCoverage          = finding.Coverage          // curriculum.coverage
	CodeCurriculumScores            = finding.Scores            // curriculum.scores
	CodeCurriculumBudget            = finding.Budget            // curriculum.budget
	CodeCurriculumOverrun           = finding.Overrun           // curriculum.overrun
	CodeCurriculumHaltReason        = finding.HaltReason        // curriculum.halt_reason
	CodeCurriculumSearch            = finding.Search            // curriculum.search
	CodeCurriculumTrial             = finding.Trial             // curriculum.trial
	CodeCurriculumLineage           = finding.Lineage           // curriculum.lineage
	CodeCurriculumContract          = finding.Contract          // curriculum.contract

	CodePackEdited     = finding.PackEdited     // pack.edited
	CodePackAdded      = finding.PackAdded      // pack.added
	CodePackMissing    = finding.PackMissing    // pack.missing
	CodePackLink       = finding.PackLink       // pack.link
	CodePackNoEvidence = finding.PackNoEvidence // pack.no_evidence
	CodePackCompiler   = finding.PackCompiler   // pack.compiler

	CodeSignatureMalformed = finding.SignatureMalformed // signature.malformed
	CodeSignatureStray     = finding.SignatureStray     // signature.stray

	CodePolicyCharter      = finding.PolicyCharter      // policy.charter
	CodePolicyMinCoverage  = finding.PolicyCoverage     // policy.min_coverage
	CodePolicyAllPass      = finding.PolicyAllPass      // policy.all_pass
	CodePolicyWitnessed    = finding.PolicyWitnessed    // policy.witnessed
	CodePolicySupported    = finding.PolicySupported    // policy.supported
	CodePolicySpending     = finding.PolicySpending     // policy.spending
	CodePolicySignature    = finding.PolicySignature    // policy.signature
	CodePolicyNoCurriculum = finding.PolicyNoCurriculum // policy.no_curriculum
	CodePolicyEvidence     = finding.PolicyEvidence     // policy.evidence
	CodePolicyUnlisted     = finding.PolicyUnlisted     // policy.unlisted

	CodeRankCurricula = finding.RankCurricula // rank.curricula
	CodeRankReplay    = finding.RankReplay    // rank.replay

	// These appear only in the errors of the Go packages, never in a report.
	CodeRefusedPolicy    = finding.RefusedPolicy    // refused.policy
	CodeRefusedReport    = finding.RefusedReport    // refused.report
	CodeRefusedAmbiguous = finding.RefusedAmbiguous // refused.ambiguous
	CodeRefusedReplace   = finding.RefusedReplace   // refused.replace
)

// A RefusalError is what every function of this module's public packages returns when it refuses its input.
// Reach it with [errors.As]. Its Findings field holds at least one finding, with the fields of [Finding].
// An error that is no refusal comes from reading or writing a file.
type RefusalError = finding.Error
