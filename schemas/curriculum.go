package schemas

import (
	"encoding/json"
	"strconv"
	"strings"
)

// A Curriculum is a charter, the skills taught for it by hash, and the claims made about them.
type Curriculum struct {
	CurriculumID string `json:"curriculum_id"`
	SpecVersion  string `json:"spec_version"`
	CharterRef   string `json:"charter_ref"`
	// Charter stays as it was written, because CharterRef is its hash.
	Charter            json.RawMessage    `json:"charter"`
	SkillBundles       []Listing          `json:"skill_bundles"`
	InvariantClaims    []Claim            `json:"invariant_claims"`
	Coverage           Coverage           `json:"coverage"`
	MCPTargetsResolved []ResolvedTarget   `json:"mcp_targets_resolved,omitempty"`
	Searches           []Search           `json:"counterexample_searches,omitempty"`
	Breakdowns         []Breakdown        `json:"breakdowns,omitempty"`
	Bugs               []string           `json:"bugs,omitempty"` // the hashes of skills that show a fault of the server
	PanelSummary       *PanelSummary      `json:"panel_summary,omitempty"`
	BudgetConsumed     BudgetConsumed     `json:"budget_consumed"`
	PrismScores        map[string]float64 `json:"prism_scores,omitempty"`
	SealedAt           string             `json:"sealed_at"`
	SupervisorVersion  string             `json:"supervisor_version,omitempty"`
	ContentHash        string             `json:"content_hash"`
	// DigitsHash covers the digits that ContentHash rounds away. It is absent if there are none.
	DigitsHash string `json:"digits_hash,omitempty"`
}

// A Breakdown is an attempt that made no skill because the server died, hung or broke the protocol, or because
// a scenario's set-up failed.
type Breakdown struct {
	Manifestation Cell `json:"manifestation"`
	// Tool is the one that was being called, if any.
	Tool string `json:"tool,omitempty"`
	// Setup says how the set-up failed. It is empty if the server broke down.
	Setup string `json:"setup,omitempty"`
}

// EstimatedCostSuffix ends the id of a curriculum whose spending is not exact, because some calls reported no cost.
// The mark is in the id because verifiers refuse a member of budget_consumed that they do not know.
const EstimatedCostSuffix = "-estimated-cost"

// HasEstimatedCost reports whether the dollars or tokens of BudgetConsumed are an estimate.
func (c *Curriculum) HasEstimatedCost() bool {
	return strings.HasSuffix(c.CurriculumID, EstimatedCostSuffix)
}

// EditionMark stands before the number of the edition, at the end of SupervisorVersion.
// The edition is no member of its own because verifiers refuse one that they do not know.
const EditionMark = "+edition."

// Edition returns the edition of the rules that sealed the curriculum: 1 if it names none, and 0 if that is no number.
func (c *Curriculum) Edition() int {
	_, stated, marked := strings.Cut(c.SupervisorVersion, EditionMark)
	if !marked {
		return 1
	}
	edition, _ := strconv.Atoi(stated)
	return edition
}

// A Listing files a skill under a cell.
type Listing struct {
	ContentHash   string  `json:"content_hash"`
	Manifestation Cell    `json:"manifestation"`
	SkillSlug     *string `json:"skill_slug,omitempty"`
	Verdict       Verdict `json:"verdict,omitempty"`
}

// A Claim states the verdict of one gate on one skill.
type Claim struct {
	SkillContentHash string          `json:"skill_content_hash"`
	InvariantID      string          `json:"invariant_id"`
	Gate             string          `json:"gate"`
	Passed           bool            `json:"passed"`
	EvidenceRef      string          `json:"evidence_ref"`
	CriticDissent    *bool           `json:"critic_dissent,omitempty"`
	CounterExample   json.RawMessage `json:"counter_example,omitempty"`
	PanelVerdict     PanelVerdict    `json:"panel_verdict,omitzero"`
}

// A PanelVerdict is what each role said about a claim. Only the examiner's word counts.
type PanelVerdict struct {
	Lead     string  `json:"lead,omitempty"`
	Advocate Opinion `json:"advocate,omitempty"`
	Examiner Verdict `json:"examiner,omitempty"`
}

// An Opinion is the advocate's view of a skill.
type Opinion string

// The advocate's opinions.
const (
	OpinionConsent      Opinion = "consent"
	OpinionDissent      Opinion = "dissent"
	OpinionSkipped      Opinion = "skipped"
	OpinionInconclusive Opinion = "inconclusive"
)

// Coverage is how much of the grid a curriculum says it covers.
type Coverage struct {
	CellsTotal       int64   `json:"cells_total"`
	CellsVisited     int64   `json:"cells_visited"`
	CellsCovered     int64   `json:"cells_covered"`
	WilsonLowerBound float64 `json:"wilson_lower_bound"`
	// These two are arrays of [Cell]. They stay encoded because each may hold a million.
	FrontierRemaining     json.RawMessage `json:"frontier_remaining"`
	IntentionallyExcluded json.RawMessage `json:"intentionally_excluded,omitempty"`
}

// A ResolvedTarget is the MCP server that a run really met.
type ResolvedTarget struct {
	ServerID          string   `json:"server_id"`
	ServerVersion     string   `json:"server_version"`
	ServerFingerprint string   `json:"server_fingerprint"`
	ToolsObserved     []string `json:"tools_observed,omitempty"`
	// ToolList is nil unless the charter has [ToolListOnce].
	ToolList *ToolList `json:"tool_list,omitempty"`
}

// A ToolList is the whole of what a [Contract] may hold an excerpt of.
type ToolList struct {
	Tools           []json.RawMessage `json:"tools"`
	IdempotentTools []string          `json:"idempotent_tools"`
	Instructions    string            `json:"instructions,omitempty"`
}

// A Search is one try of the advocate's at finding a counterexample. A merged curriculum has those of all its parts.
type Search struct {
	Strategy string `json:"strategy"`
	// Proposed counts the harder goals, and Skills holds the hashes of the listed skills that they led to.
	Proposed int64    `json:"proposed"`
	Skills   []string `json:"skills"`
}

// A Disposition is what a curriculum's evidence makes of its charter's claim. It is always recomputed, never stored.
type Disposition string

// The dispositions.
const (
	// Falsified means that a listed skill fails the gate of record.
	Falsified Disposition = "falsified"
	// Supported means that every cell is covered and challenged, and that a finished search found no counterexample.
	Supported Disposition = "supported"
	// Unresolved is everything else.
	Unresolved Disposition = "unresolved"
)

// A PanelSummary counts skills by what the panel said of them.
type PanelSummary struct {
	SkillsTotal             *int64            `json:"skills_total,omitempty"`
	ExaminerPass            *int64            `json:"examiner_pass,omitempty"`
	AdvocateConsent         *int64            `json:"advocate_consent,omitempty"`
	AdvocateDissent         *int64            `json:"advocate_dissent,omitempty"`
	AdvocateDissentExamples []json.RawMessage `json:"advocate_dissent_examples,omitempty"`
}

// BudgetConsumed is what a run spent and why it stopped. An unknown amount is nil.
// See also [Curriculum.HasEstimatedCost].
type BudgetConsumed struct {
	SkillsProduced   int64      `json:"skills_produced"`
	WallclockSeconds int64      `json:"wallclock_seconds"`
	DollarsSpent     *float64   `json:"dollars_spent,omitempty"`
	TokensConsumed   *int64     `json:"tokens_consumed,omitempty"`
	HaltReason       HaltReason `json:"halt_reason,omitempty"`
}

// A HaltReason says why a run stopped.
type HaltReason string

// The reasons to halt.
const (
	HaltMaxSkills           HaltReason = "max_skills_reached"
	HaltMaxDollars          HaltReason = "max_dollars_reached"
	HaltMaxTokens           HaltReason = "max_tokens_reached"
	HaltMaxSeconds          HaltReason = "max_seconds_reached"
	HaltCoverageTarget      HaltReason = "coverage_target_reached"
	HaltFrontierEmpty       HaltReason = "frontier_empty"
	HaltConsecutiveFailures HaltReason = "consecutive_failures"
	HaltUserAborted         HaltReason = "user_aborted"
)
