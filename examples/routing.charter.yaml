# For an MCP server with a retrieve tool that reports how it routed the query:
#   supervisor teach --mcp COMMAND examples/routing.charter.yaml
charter_id: kappa-routing
spec_version: "0.1"
name: Deliberation needs a cycle
invariant_ref:
  table_uri: urn:supervisor:invariant:kappa_routing_correctness
  invariant_id: kappa_routing_correctness
  family: topological
  formal_definition: A retrieval of context is routed to deliberation only if its topology has a kappa above zero.
  proof_gate: gate.kappa_routing
gates:
  - id: gate.kappa_routing
    expr: |
      edges.filter(e, e.kind == "tool_call" && e.outcome == "ok" && e.tool_call.name == "retrieve" && e.tool_call.arguments.action == "context")
        .map(e, e.observation.structuredContent.topology)
        .all(topology, topology.routing != "deliberate" || topology.kappa > 0)
manifestation_space:
  # Without this witness, a trace that is never routed to deliberation would cover the whole grid.
  - dimension: routing
    values: [fast, deliberate]
    witness: |
      edges.exists(e, e.kind == "tool_call" && e.outcome == "ok" && e.tool_call.name == "retrieve" &&
        e.observation.structuredContent.topology.routing == cell.routing)
mcp_targets:
  - {server_id: graphonomous, tool_subset: [retrieve]}
fixture_seeds: ['retrieve {"action": "context"}']
budget: {max_skills: 6}
rubric: {min_passing_gates: 9}
model: builtin
