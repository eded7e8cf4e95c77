package seal_test

import (
	"bytes"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func TestResealReachesOtherProducersFields(t *testing.T) {
	skill := sealed(t, "Mail baker@example.test", schemas.ProfileNone)
	with := func(part, key, value string) []byte {
		return jsondoc.Changes{key: []byte(value)}.ApplyTo(skill.Get(part))
	}
	skill, _ = jsondoc.Parse(jsondoc.Changes{
		"workbench_version": []byte(`"baker@example.test"`),
		"manifest":          with("manifest", "inputs", `[{"name":"to","type":"string","description":"baker@example.test"}]`),
		"interaction_trace": with("interaction_trace", "operator", `"baker@example.test"`),
		"proof": with("proof", "authority_result",
			`{"decision":"allow","policy_id":"workbench/mail-baker-example-test"}`),
		"evidence": []byte(`{"baker@example.test":{"authorization_token":"baker"},` +
			`"manifestation":{"to":"kept@example.test"}}`),
	}.ApplyTo(skill))
	line, err := seal.Reseal(skill, schemas.ProfilePII, at)
	if err != nil || bytes.Contains(line, []byte("baker")) || !bytes.Contains(line, []byte("kept@")) ||
		verify.Bytes("s.json", line).Status != verify.Verified {
		t.Errorf("%v\n%s", err, line)
	}
}
