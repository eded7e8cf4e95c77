package seal

import (
	"bytes"
	"slices"

	"github.com/supervisor/supervisor/internal/jsondoc"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/trace"
	"github.com/supervisor/supervisor/schemas"
)

// redactSkill returns the changes that a profile makes to a skill's manifest and trace.
func redactSkill(skill jsondoc.Value, profile schemas.Profile) changes {
	if profile == schemas.ProfileNone {
		return changes{}
	}
	edges := []byte{'['}
	for e := range trace.Of(skill) {
		edges = append(append(edges, redactEdge(e, profile)...), ',')
	}
	edges = append(bytes.TrimSuffix(edges, []byte(",")), ']')
	return changes{
		"manifest":          redactManifest(skill.Get("manifest")),
		"interaction_trace": changes{"edges": edges}.ApplyTo(skill.Get("interaction_trace")),
	}
}

func redactManifest(manifest jsondoc.Value) []byte {
	edits := redactMembers(manifest, "capabilities_required", "inputs", "outputs")
	if edits["name"] != nil || edits["slug"] != nil {
		// The old slug may spell out what was just removed from the name.
		edits["slug"] = encode(slugOf(redact.Text(manifest.Get("name").Text())))
	}
	return edits.ApplyTo(manifest)
}

func redactEdge(e *trace.Edge, profile schemas.Profile) []byte {
	// The gates match these against the manifest and the contract.
	spared := []string{"capability", "allowed_capability", "denied_capability", "tool_id", "server_version"}
	if profile == schemas.ProfileFull {
		edits := redactMembers(e.Whole, append(spared, "observation", "tool_call")...)
		edits["observation"], edits["state_hash"], edits["result_hash"], edits["args_hash"] = nil, nil, nil, nil
		if e.ToolCall.Kind() == jsondoc.Object {
			call := redactMembers(e.ToolCall, "arguments")
			call["arguments"] = []byte("{}")
			edits["tool_call"] = call.ApplyTo(e.ToolCall)
		}
		return edits.ApplyTo(e.Whole)
	}
	edits := redactMembers(e.Whole, spared...)
	if edits["observation"] != nil {
		edits["state_hash"], edits["result_hash"] = nil, nil
	}
	if edits["tool_call"] != nil && e.ArgsHash.Exists() {
		if _, changed := redact.JSON(e.Arguments()); changed {
			edits["args_hash"] = nil
		}
	}
	if len(edits) == 0 {
		return e.Whole.Raw()
	}
	return edits.ApplyTo(e.Whole)
}

// redactMembers returns the members of an object that redaction changes.
func redactMembers(object jsondoc.Value, spared ...string) changes {
	edits := changes{}
	for key, value := range object.Members() {
		if slices.Contains(spared, key.Text()) {
			continue
		}
		if redacted, changed := redact.JSON(value); changed {
			edits[key.Text()] = redacted
		}
	}
	return edits
}
