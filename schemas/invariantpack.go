package schemas

import "encoding/json"

// An InvariantPack lists an MCP server's tools, and the invariants that its author claims for them.
type InvariantPack struct {
	SpecVersion       string          `json:"spec_version"`
	ServerID          string          `json:"server_id"`
	ServerVersion     string          `json:"server_version"`
	ServerFingerprint string          `json:"server_fingerprint,omitempty"`
	Homepage          string          `json:"homepage,omitempty"`
	Tools             []PackTool      `json:"tools"`
	Invariants        []PackInvariant `json:"invariants"`
}

// A PackTool is what an invariant pack says about one tool.
type PackTool struct {
	Name          string          `json:"name"`
	Description   string          `json:"description,omitempty"`
	Idempotent    bool            `json:"idempotent"`
	SideEffecting *bool           `json:"side_effecting,omitempty"`
	InputSchema   json.RawMessage `json:"inputSchema,omitempty"`
	OutputSchema  json.RawMessage `json:"outputSchema,omitempty"`
}

// A PackInvariant is a template for a charter.
type PackInvariant struct {
	InvariantID                 string      `json:"invariant_id"`
	Family                      string      `json:"family"`
	FormalDefinition            string      `json:"formal_definition,omitempty"`
	ProofGate                   string      `json:"proof_gate"`
	AppliesToTools              []string    `json:"applies_to_tools"`
	SuggestedManifestationSpace []Dimension `json:"suggested_manifestation_space,omitempty"`
	SampleCharterURI            string      `json:"sample_charter_uri,omitempty"`
}
