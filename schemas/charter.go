package schemas

import (
	"encoding/json"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A Charter says what to teach: an invariant, a grid of conditions and a budget.
type Charter struct {
	CharterID             string       `json:"charter_id"`
	SpecVersion           string       `json:"spec_version"`
	Name                  string       `json:"name,omitempty"`
	Description           string       `json:"description,omitempty"`
	InvariantRef          InvariantRef `json:"invariant_ref"`
	ManifestationSpace    []Dimension  `json:"manifestation_space"`
	ManifestationExcludes []Cell       `json:"manifestation_excludes,omitempty"`
	Gates                 []OwnGate    `json:"gates,omitempty"`
	Rules                 []Rule       `json:"rules,omitempty"`
	Scenarios             []Scenario   `json:"scenarios,omitempty"`
	Budget                Budget       `json:"budget"`
	Rubric                Rubric       `json:"rubric"`
	Body                  Body         `json:"body,omitempty"`
	Model                 string       `json:"model"`
	CriticModel           string       `json:"critic_model,omitempty"`
	Faculty               Faculty      `json:"faculty,omitzero"`
	Ladder                []string     `json:"ladder,omitempty"`
	Delegatic             *bool        `json:"delegatic,omitempty"`
	FixtureSeeds          []string     `json:"fixture_seeds,omitempty"`
	MCPTargets            []MCPTarget  `json:"mcp_targets,omitempty"`
	SchoolRef             string       `json:"school_ref,omitempty"`
	RNGSeed               int64        `json:"rng_seed,omitempty"`
	Repair                *Repair      `json:"repair,omitempty"`
	// Trials, unless 0, asks for exactly that many attempts at each cell.
	Trials int `json:"trials,omitempty"`
	// Imported is nil unless the trials are conversations from another harness.
	Imported *Imported `json:"imported,omitempty"`
}

// Imported says how a charter counts conversations that supervisor did not run.
type Imported struct {
	// Rewards makes a trial pass by the reward that its file states. Without it, only the rules are judged.
	Rewards bool `json:"rewards"`
	// UnevenTrials lets a task have fewer trials than the charter says, without the rest counting as failed.
	UnevenTrials bool `json:"uneven_trials,omitempty"`
}

// A Repair makes a charter the successor of a curriculum that falsified its claim. All but Rationale are hashes.
type Repair struct {
	ParentCurriculum string   `json:"parent_curriculum"`
	ParentCharter    string   `json:"parent_charter"`
	Counterexamples  []string `json:"counterexamples"`
	Rationale        string   `json:"rationale"`
}

// An InvariantRef names the property under test and the gate that decides it.
type InvariantRef struct {
	TableURI         string `json:"table_uri"`
	InvariantID      string `json:"invariant_id"`
	Family           string `json:"family"`
	FormalDefinition string `json:"formal_definition,omitempty"`
	ProofGate        string `json:"proof_gate,omitempty"`
}

// A Dimension is one axis of the grid.
type Dimension struct {
	Dimension string   `json:"dimension"`
	Values    []string `json:"values"`
	// Witness is a CEL expression that holds when a skill really meets its cell's value.
	Witness string `json:"witness,omitempty"`
}

// An OwnGate is a gate that a charter defines, as a CEL expression over the skill and its cell.
type OwnGate struct {
	ID   string `json:"id"`
	Expr string `json:"expr"`
}

// A Rule is a condition on each of an agent's calls. Each and Require are CEL expressions.
type Rule struct {
	ID   string `json:"id"`
	Says string `json:"says"`
	// Each picks the calls that the rule is about. If it is empty, that is all of them.
	Each    string `json:"each,omitempty"`
	Require string `json:"require"`
	// With is what the expressions see as params.
	With map[string]json.RawMessage `json:"with,omitempty"`
}

// A Cell maps each dimension's name to one of its values.
type Cell map[string]string

// Key returns the cell's canonical JSON form.
func (c Cell) Key() string {
	text := []byte{'{'}
	for name, value := range c {
		if len(text) > 1 {
			text = append(text, ',')
		}
		text = jsondoc.AppendString(append(jsondoc.AppendString(text, name), ':'), value)
	}
	text = append(text, '}')
	if v, err := jsondoc.Parse(text); err == nil {
		text = v.Canonical()
	}
	return string(text)
}

// MarshalJSON writes the key, which unlike encoding/json keeps a lone surrogate.
func (c Cell) MarshalJSON() ([]byte, error) { return []byte(c.Key()), nil }

// A Budget caps a run. A nil or zero limit is no limit, except that MaxDollars may point to 0.
type Budget struct {
	MaxSkills  int64    `json:"max_skills"`
	MaxDollars *float64 `json:"max_dollars,omitempty"`
	MaxSeconds int64    `json:"max_seconds,omitempty"`
	MaxTokens  int64    `json:"max_tokens,omitempty"`
}

// A Rubric says what a skill needs, beyond the gate of record, to cover its cell.
type Rubric struct {
	MinPassingGates       int      `json:"min_passing_gates"`
	RequiredCapabilities  []string `json:"required_capabilities,omitempty"`
	ForbiddenCapabilities []string `json:"forbidden_capabilities,omitempty"`
	RedactionProfile      Profile  `json:"redaction_profile,omitempty"`
	CoverageTarget        *float64 `json:"coverage_target,omitempty"`
	MinSkillNovelty       float64  `json:"min_skill_novelty,omitempty"`
}

// Faculty names a model for each role that should not use the charter's.
type Faculty struct {
	Lead     string `json:"lead,omitempty"`
	Advocate string `json:"advocate,omitempty"`
	GoalGen  string `json:"goal_gen,omitempty"`
}

// An MCPTarget names the server that skills are taught for, and may pin it.
type MCPTarget struct {
	ServerID          string   `json:"server_id"`
	ServerVersion     string   `json:"server_version,omitempty"`
	ServerFingerprint string   `json:"server_fingerprint,omitempty"`
	ToolSubset        []string `json:"tool_subset,omitempty"`
	Discovery         string   `json:"discovery,omitempty"`
	// ErrorPattern is an RE2 pattern. A call whose result's text matches it is unsuccessful.
	ErrorPattern string `json:"error_pattern,omitempty"`
	// ToolList is [ToolListOnce], or empty if each skill holds all of the server's tools.
	ToolList string `json:"tool_list,omitempty"`
}

// ToolListOnce has the curriculum hold the server's tools, and each skill only those that it calls.
const ToolListOnce = "once"

// A Body is what an agent acts through.
type Body string

// The bodies.
const (
	BodySimulator Body = "simulator"
	BodyBrowser   Body = "browser"
	BodyHost      Body = "host"
)

// A Profile says what redaction removed from a skill.
type Profile string

// The redaction profiles.
const (
	ProfileNone Profile = "none"
	ProfilePII  Profile = "transcript_pii"
	ProfileFull Profile = "full"
	// ProfileSecrets removes what ProfilePII does, but spares file names and SSH remotes that only look like it.
	ProfileSecrets Profile = "secrets"
)
