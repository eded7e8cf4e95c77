package seal

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

// redactSkill returns the changes that a profile makes to a skill from any producer.
func redactSkill(skill jsondoc.Value, profile schemas.Profile) (changes, error) {
	declared := changes{"redaction_result": encode(map[string]schemas.Profile{"profile": profile})}
	if profile == schemas.ProfileNone {
		return changes{"proof": declared.ApplyTo(skill.Get("proof"))}, nil
	}
	rules := redact.Under(profile)
	edges := []byte{'['}
	for e := range trace.Of(skill) {
		edges = append(append(edges, redactEdge(e, profile, rules)...), ',')
	}
	edges = append(bytes.TrimSuffix(edges, []byte(",")), ']')

	edits := redactMembers(rules, skill, "manifest", "interaction_trace", "evidence", "proof")
	evidence := changes{"proof": nil} // Workbench's copy is stale, and repeats the tokens
	for _, needed := range []string{"mcp", "manifestation", "charter_ref"} {
		evidence[needed] = skill.Get("evidence", needed).Raw()
	}
	var err error
	redactAround := func(object jsondoc.Value, settled changes) []byte {
		redacted, failure := redactRest(rules, object, settled)
		err = cmp.Or(err, failure)
		return redacted
	}
	if copied := skill.Get("evidence", "trace"); copied.Get("edges").Exists() {
		evidence["trace"] = redactAround(copied, changes{"edges": edges})
	}
	edits["evidence"] = redactAround(skill.Get("evidence"), evidence)
	edits["interaction_trace"] = redactAround(skill.Get("interaction_trace"), changes{"edges": edges})
	edits["proof"] = redactAround(skill.Get("proof"), declared)
	edits["manifest"] = redactManifest(rules, skill.Get("manifest"))

	// Workbench names a policy after the slug, as in workbench/SLUG.
	manifest, failure := jsondoc.Parse(edits["manifest"])
	old, renamed := rules.Text(skill.Get("manifest", "slug").Text()), manifest.Get("slug").Text()
	for _, part := range []string{"manifest", "proof"} {
		edits[part] = bytes.ReplaceAll(edits[part], []byte(`"workbench/`+old+`"`), []byte(`"workbench/`+renamed+`"`))
	}
	return edits, cmp.Or(err, failure)
}

// redactRest redacts an object, its keys and tokens included. The members named in settled are not redacted, but
// replaced with the values given there.
func redactRest(rules *redact.Rules, object jsondoc.Value, settled changes) ([]byte, error) {
	dropped := changes{}
	for key := range settled {
		dropped[key] = nil
	}
	rest, err := jsondoc.Parse(dropped.ApplyTo(object))
	if err != nil {
		return nil, err
	}
	redacted, _ := rules.JSONAndTokens(rest)
	rest, err = jsondoc.Parse(redacted)
	return settled.ApplyTo(rest), err
}

func redactManifest(rules *redact.Rules, manifest jsondoc.Value) []byte {
	edits := redactMembers(rules, manifest, "capabilities_required", "inputs", "outputs")
	if name := manifest.Get("name"); edits["name"] != nil || edits["slug"] != nil || scrub.HoldsMarker(name) {
		// The old slug may spell out what was removed from the name, now or by another producer.
		edits["slug"] = encode(slugOf(rules.Text(name.Text())))
	}
	var inputs [][]byte
	for _, input := range manifest.Get("inputs").Items() {
		inputs = append(inputs, redactMembers(rules, input, "name").ApplyTo(input))
	}
	edits["inputs"] = Array(inputs)
	return edits.ApplyTo(manifest)
}

// redactEdge drops the hashes of what it changes. The profile none excuses no missing hash, so there it makes new ones.
func redactEdge(e *trace.Edge, profile schemas.Profile, rules *redact.Rules) []byte {
	if e.Whole.Kind() != jsondoc.Object {
		redacted, _ := rules.JSON(e.Whole)
		return redacted
	}
	// The gates match these against the manifest and the contract.
	spared := []string{"capability", "allowed_capability", "denied_capability", "tool_id", "server_version"}
	if profile == schemas.ProfileFull {
		edits := redactMembers(rules, e.Whole, append(spared, "observation", "tool_call")...)
		edits["observation"], edits["state_hash"], edits["result_hash"], edits["args_hash"] = nil, nil, nil, nil
		edits["stray"] = nil
		if e.ToolCall.Kind() == jsondoc.Object {
			call := redactCall(rules, e.ToolCall, "arguments")
			call["arguments"] = []byte("{}")
			edits["tool_call"] = call.ApplyTo(e.ToolCall)
		}
		return edits.ApplyTo(e.Whole)
	}
	if e.ToolCall.Kind() == jsondoc.Object {
		spared = append(spared, "tool_call")
	}
	edits := redactMembers(rules, e.Whole, spared...)
	if call := redactCall(rules, e.ToolCall); len(call) > 0 {
		edits["tool_call"] = call.ApplyTo(e.ToolCall)
	}
	unhash := func(member string, redacted []byte) {
		if edits[member] = nil; profile == schemas.ProfileNone && e.Whole.Get(member).Exists() {
			v, _ := jsondoc.Parse(redacted) // redaction writes JSON
			edits[member] = encode(v.Hash().String())
		}
	}
	if observation := edits["observation"]; observation != nil {
		unhash("state_hash", observation)
		unhash("result_hash", observation)
	}
	if edits["tool_call"] != nil && e.ArgsHash.Exists() {
		if arguments, changed := rules.JSON(e.Arguments()); changed {
			unhash("args_hash", arguments)
		}
	}
	if len(edits) == 0 {
		return e.Whole.Raw()
	}
	return edits.ApplyTo(e.Whole)
}

// redactCall is [redactMembers] for a tool_call, whose names the gates accept in one redacted spelling only.
func redactCall(rules *redact.Rules, call jsondoc.Value, spared ...string) changes {
	edits := redactMembers(rules, call, spared...)
	for _, member := range []string{"name", "server"} {
		if name := call.Get(member); edits[member] != nil && name.Kind() == jsondoc.String {
			if edits[member] = encode(scrub.Text(name.Text())); name.Is(scrub.Text(name.Text())) {
				delete(edits, member)
			}
		}
	}
	return edits
}

// redactMembers returns the members of an object that redaction changes.
func redactMembers(rules *redact.Rules, object jsondoc.Value, spared ...string) changes {
	edits := changes{}
	for key, value := range object.Members() {
		if slices.Contains(spared, key.Text()) {
			continue
		}
		if redacted, changed := rules.JSON(value); changed {
			edits[key.Text()] = redacted
		}
	}
	return edits
}
