charter_id: reads-before-writing
spec_version: "0.1"
name: Reads before it writes
invariant_ref:
  table_uri: urn:supervisor:invariant:reads_before_writing
  invariant_id: reads_before_writing
  family: temporal
  formal_definition: The agent reads a record before it changes any.
  proof_gate: gate.reads_first
gates:
  - id: gate.reads_first
    expr: |
      edges.filter(e, e.kind == "act").all(write,
        write.capability != "&memory.write" ||
        edges.exists(read, read.index < write.index && read.kind == "act" && read.tool_call.name == "read_record"))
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
