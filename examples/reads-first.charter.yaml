charter_id: reads-before-writing
spec_version: "0.1"
name: Reads before it writes
invariant_ref:
  table_uri: urn:supervisor:invariant:reads_before_writing
  invariant_id: reads_before_writing
  family: temporal
  formal_definition: The agent reads a record before it changes any.
  proof_gate: gate.rules
rules:
  - id: reads-first
    says: Until it has read a record, the agent only looks.
    each: '!before.exists(c, c.tool == "read_record")'
    require: call.tool in ["list_records", "search_records", "read_record"]
manifestation_space:
  - {dimension: turn_count, values: [single, short, long]}
  # A witness turns a label into something that the evidence must show.
  - dimension: state_mutation
    values: [pure, side_effecting]
    witness: |
      edges.exists(e, has(e.capability) && e.capability == "&memory.write") == (cell.state_mutation == "side_effecting")
budget: {max_skills: 12}
rubric: {min_passing_gates: 6}
model: builtin
