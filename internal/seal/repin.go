package seal

import (
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// Repin seals a skill again with the calls and answers that it has, under another charter and the server's present
// contract. The result says that this server gave those answers, so a replay must just have shown that it does.
// A skill that already has these pins comes back as it is.
func Repin(skill jsondoc.Value, c *charter.Charter, whole *schemas.Contract, at string) ([]byte, error) {
	var calls []schemas.Edge
	var edges [][]byte
	for _, edge := range skill.Get("interaction_trace", "edges").Items() {
		calls = append(calls, schemas.Edge{ToolCall: &schemas.ToolCall{Name: edge.Get("tool_call", "name").Text()}})
		if edge.Get("tool_id").Exists() {
			edges = append(edges, edge.With(encode(whole.ServerVersion), "server_version"))
		} else {
			edges = append(edges, edge.Raw())
		}
	}
	evidence := skill.Get("evidence")
	if !evidence.Get("bug").Exists() { // a bug holds all the tools
		whole = ContractFor(c, whole, calls)
	}
	contract, err := jsondoc.From(whole)
	if err != nil {
		return nil, err
	}
	if evidence.Get("charter_ref").Is(c.Ref) && evidence.Get("mcp").Equal(contract) {
		return skill.Compact(), nil
	}
	repinned, err := jsondoc.Parse(skill.With(Array(edges), "interaction_trace", "edges"))
	if err != nil {
		return nil, err
	}
	repinned, err = jsondoc.Parse(changes{
		"evidence": changes{"charter_ref": encode(c.Ref), "mcp": contract.Compact()}.ApplyTo(evidence),
	}.ApplyTo(repinned))
	if err != nil {
		return nil, err
	}
	return Reseal(repinned, schemas.Profile(skill.Get("proof", "redaction_result", "profile").Text()), at)
}
