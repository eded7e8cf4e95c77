charter_id: pantry
spec_version: "0.1"
school_ref: pantry
invariant_ref: {table_uri: "urn:example", invariant_id: replay_fidelity, family: embodiment, formal_definition: Observations match their hashes.}
manifestation_space:
  - {dimension: redaction_profile, values: [none, full]}
model: "exec:mine"
budget: {max_skills: 4, max_dollars: 10}
rubric: {min_passing_gates: 6}
