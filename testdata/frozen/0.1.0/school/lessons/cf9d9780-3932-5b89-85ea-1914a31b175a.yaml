school_ref: pantry
invariant_id: replay_fidelity
time: 2026-12-25T12:00:00Z
lessons:
    - 2 of 2 attempts met their conditions.
