package schemas

import "encoding/json"

// A Skill is one recorded piece of work, with the verdicts of the gates on it.
type Skill struct {
	BundleVersion    string   `json:"bundle_version"`
	BundleID         string   `json:"bundle_id"`
	SkillID          string   `json:"skill_id"`
	SkillVersion     int64    `json:"skill_version"`
	CreatedAt        string   `json:"created_at"`
	WorkbenchVersion string   `json:"workbench_version"`
	Manifest         Manifest `json:"manifest"`
	InteractionTrace Trace    `json:"interaction_trace"`
	Proof            Proof    `json:"proof"`
	Evidence         Evidence `json:"evidence"`
	ContentHash      string   `json:"content_hash"`
}

// A Manifest describes a skill and declares what it may use.
type Manifest struct {
	Schema               string      `json:"schema"`
	SkillID              string      `json:"skill_id"`
	Name                 string      `json:"name"`
	Slug                 string      `json:"slug"`
	Description          string      `json:"description"`
	Version              int64       `json:"version"`
	DerivedFromTraceID   string      `json:"derived_from_trace_id"`
	BodyChoice           Body        `json:"body_choice"`
	Inputs               []Parameter `json:"inputs"`
	Outputs              []Parameter `json:"outputs"`
	Preconditions        []string    `json:"preconditions"`
	Binding              string      `json:"binding"`
	CapabilitiesRequired []string    `json:"capabilities_required"`
	CreatedAt            string      `json:"created_at"`
	UpdatedAt            string      `json:"updated_at"`
}

// A Parameter is an input or output of a skill. Outputs have only a name and a type.
type Parameter struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Required    *bool  `json:"required,omitempty"`
	Description string `json:"description,omitempty"`
}

// A Trace is what happened, in order.
type Trace struct {
	TraceID string `json:"trace_id"`
	Edges   []Edge `json:"edges"`
}

// An Edge is one event of a trace. Kinds are an open set.
type Edge struct {
	Index       int             `json:"index"`
	TS          string          `json:"ts,omitempty"` // empty if the time is not known
	Kind        string          `json:"kind"`
	Capability  string          `json:"capability,omitempty"`
	ToolCall    *ToolCall       `json:"tool_call,omitempty"`
	Observation json.RawMessage `json:"observation,omitempty"`
	StateHash   string          `json:"state_hash,omitempty"`

	// These belong to a call to an MCP server, of kind tool_call.
	ToolID        string `json:"tool_id,omitempty"`
	ServerVersion string `json:"server_version,omitempty"`
	ArgsHash      string `json:"args_hash,omitempty"`
	ResultHash    string `json:"result_hash,omitempty"`
	// Outcome is ok, tool_error or protocol_error. It also stands on an observe edge that reports an error.
	Outcome string `json:"outcome,omitempty"`
	// Stray is a line that the server wrote to stdout, and that was no message of the protocol.
	Stray string `json:"stray,omitempty"`
	// Purpose says why a call was made, if its teacher said so. Probe says what is awkward about a probe.
	Purpose Purpose `json:"purpose,omitempty"`
	Probe   string  `json:"probe,omitempty"`
	// Reads marks a call that was made as a read, though its tool does not hint that it only reads.
	Reads bool `json:"reads,omitempty"`

	// CallID, if a trace has it, is the same on a call and on the edge that answers or refuses it.
	CallID string `json:"call_id,omitempty"`
	// Message counts from 1, and is the same on the text and the calls that came in one message of the agent.
	Message int `json:"message,omitempty"`

	// These belong to an authorize edge, whose Decision is allow or deny.
	Decision          string `json:"decision,omitempty"`
	AllowedCapability string `json:"allowed_capability,omitempty"`
	DeniedCapability  string `json:"denied_capability,omitempty"`
}

// A Purpose is the part that a call plays in its skill.
type Purpose string

// The purposes, in the order in which their calls are made.
const (
	// PurposeSetup makes or finds what the main call needs.
	PurposeSetup Purpose = "setup"
	// PurposeMain is the call that the skill is about.
	PurposeMain Purpose = "main"
	// PurposeReadBack shows the effect of the main call.
	PurposeReadBack Purpose = "read_back"
	// PurposeProbe has awkward arguments, to record what the server does with them. It is no step of the task.
	PurposeProbe Purpose = "probe"
)

// What is awkward about a probe. The last two are made only in a search for counterexamples.
const (
	ProbeRepeat     = "repeat"
	ProbeUnknown    = "unknown_id"
	ProbeEmpty      = "empty"
	ProbeZero       = "zero"
	ProbeNegative   = "negative"
	ProbeTooLarge   = "too_large"
	ProbeOutOfOrder = "out_of_order"
	ProbeOtherValue = "other_value"
)

// The purposes of the calls that a [Scenario] has the examiner make. Every edge of such a call has one.
const (
	// PurposeExaminerSetup prepares the state, before the lead hears the goal.
	PurposeExaminerSetup Purpose = "examiner_setup"
	// PurposeExaminerCheck looks at the state, after the lead has finished.
	PurposeExaminerCheck Purpose = "examiner_check"
)

// IsExaminers reports whether the purpose marks a call of the examiner's, which is no work of the lead's.
func (p Purpose) IsExaminers() bool { return p == PurposeExaminerSetup || p == PurposeExaminerCheck }

// A ToolCall is a request to a body or server.
type ToolCall struct {
	Server    string          `json:"server"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// A Verdict is the outcome of a gate, or of all of a skill's gates.
type Verdict string

// The verdicts. Partial is only ever an overall verdict.
const (
	Pass         Verdict = "pass"
	Partial      Verdict = "partial"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
)

// A Proof is the producer's record of the verdicts. A verifier trusts none of it.
type Proof struct {
	Schema           string            `json:"schema"`
	VerifierVersion  string            `json:"verifier_version"`
	ComputedAt       string            `json:"computed_at"`
	OverallVerdict   Verdict           `json:"overall_verdict"`
	ProofGates       []Gate            `json:"proof_gates"`
	InvariantResults []json.RawMessage `json:"invariant_results"`
	AuthorityResult  struct {
		Decision string `json:"decision"`
	} `json:"authority_result"`
	RedactionResult struct {
		Profile Profile `json:"profile"`
	} `json:"redaction_result"`
	ReplayResult struct {
		Status        string `json:"status"`
		FidelityLevel string `json:"fidelity_level"`
	} `json:"replay_result"`
	ConformanceCheck struct {
		SpecVersion string `json:"spec_version"`
	} `json:"conformance_check"`
}

// A Gate is the verdict of one check on one skill.
type Gate struct {
	ID      string  `json:"id"`
	Verdict Verdict `json:"verdict"`
	Level   string  `json:"level,omitempty"`
	Reason  string  `json:"reason,omitempty"`
}

// Edition numbers today's rules. A skill's stored verdicts are checked under the edition that sealed it.
const Edition = 2

// Evidence is what supervisor keeps beside a trace. Other producers may put any object here.
type Evidence struct {
	// Edition is the [Edition] that sealed the skill. A skill that states none is of edition 1.
	Edition int `json:"edition,omitempty"`
	// DigitsHash covers the digits that the content hash rounds away. It is absent if there are none.
	DigitsHash    string    `json:"digits_hash,omitempty"`
	Producer      string    `json:"producer,omitempty"`
	Model         string    `json:"model,omitempty"`
	Usage         Usage     `json:"usage,omitzero"`
	Manifestation Cell      `json:"manifestation,omitempty"`
	CharterRef    string    `json:"charter_ref,omitempty"`
	MCP           *Contract `json:"mcp,omitempty"`
	// ErrorPattern is the charter's error_pattern, unless that is the default one.
	ErrorPattern string `json:"error_pattern,omitempty"`
	// KnownState is nil if the session began with whatever the server held.
	KnownState *KnownState `json:"known_state,omitempty"`
	// SecondRun is set if the calls were made again from that state, to see what varies in their results.
	SecondRun *SecondRun `json:"second_run,omitempty"`
	// Proxy is set if the calls are a host's own, recorded on their way to the server.
	Proxy *Proxy `json:"proxy,omitempty"`
	// Trial counts from 1, under a charter with trials.
	Trial int `json:"trial,omitempty"`
	// Reward is what an imported conversation's file says that it scored. Nothing checks it.
	Reward *float64 `json:"reward,omitempty"`
	// Untimed says that some edges have no time, because their source gave none.
	Untimed bool `json:"untimed,omitempty"`
	// UndecidedRules has the ids of the rules whose verdict redaction changed.
	UndecidedRules []string `json:"undecided_rules,omitempty"`
	// Skill is the installed skill that the lead was given, if any.
	Skill *GivenSkill `json:"skill,omitempty"`
	// HandedOn lists the models of a ladder that had the cell before Model did.
	HandedOn []Handover `json:"handed_on,omitempty"`
	// Bug is set if the skill is the fewest calls that show a fault of the server. It then belongs to no cell.
	Bug *StatedBug `json:"bug,omitempty"`
}

// A StatedBug is the producer's word for what a skill's edges show. A verifier finds it again, or refuses the skill.
type StatedBug struct {
	Kind  string `json:"kind"`
	Tool  string `json:"tool"`
	Edges []int  `json:"edges"`
}

// A Handover says why a model of a ladder passed a cell to the next.
type Handover struct {
	Model  string         `json:"model"`
	Reason HandoverReason `json:"reason"`
}

// A HandoverReason is one of the constants below.
type HandoverReason string

// The model rated its confidence too low, its provider did not answer, its work made no skill, or its skill did not
// cover the cell.
const (
	HandoverUnsure      HandoverReason = "unsure"
	HandoverUnavailable HandoverReason = "unavailable"
	HandoverNoSkill     HandoverReason = "no_skill"
	HandoverNotCovered  HandoverReason = "not_covered"
)

// A GivenSkill identifies a directory with a SKILL.md.
type GivenSkill struct {
	Name string `json:"name"`
	// Hash covers the path and the bytes of each of its files.
	Hash string `json:"hash"`
}

// A Proxy says how a host's calls were recorded.
type Proxy struct {
	// ListedTo says whose session the contract's tools are from: "host", or "plain_client" for a second session that
	// declared no capabilities.
	ListedTo string `json:"listed_to"`
}

// A KnownState says how a server was put into the same state before each session.
type KnownState struct {
	// By is scratch, fixture or reset, after the flag.
	By string `json:"by"`
	// FixtureHash identifies the files with which a fixture's directory was filled.
	FixtureHash string `json:"fixture_hash,omitempty"`
}

// Usage is what work cost. An unknown amount is nil, never zero.
type Usage struct {
	Tokens  *int64   `json:"tokens,omitempty"`
	Dollars *float64 `json:"dollars,omitempty"`
}

// A Contract is the MCP server that a skill was taught against.
type Contract struct {
	ServerID          string `json:"server_id"`
	ServerVersion     string `json:"server_version"`
	ServerFingerprint string `json:"server_fingerprint"`
	// ExcerptFingerprint is set if Tools and IdempotentTools have only the tools that the skill calls.
	// It is the hash of those Tools.
	ExcerptFingerprint string `json:"excerpt_fingerprint,omitempty"`
	// Tools are the tool objects as the server listed them, though their "required" lists may have been sorted.
	Tools            []json.RawMessage `json:"tools"`
	IdempotentTools  []string          `json:"idempotent_tools"`
	InvariantPackRef string            `json:"invariant_pack_ref,omitempty"`
	// Instructions are what the server tells every model that uses it.
	Instructions string `json:"instructions,omitempty"`
	// Servers is set if the contract joins those of several servers. Its tools are then named SERVER/TOOL.
	Servers []ServerIdentity `json:"servers,omitempty"`
}

// A ServerIdentity is one server of a joint [Contract]. The fingerprint is of its own tools, under their own names.
type ServerIdentity struct {
	ServerID          string `json:"server_id"`
	ServerVersion     string `json:"server_version"`
	ServerFingerprint string `json:"server_fingerprint"`
}
