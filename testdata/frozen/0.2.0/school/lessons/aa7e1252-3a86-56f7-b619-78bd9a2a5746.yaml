school_ref: tasks
invariant_id: goal_met
time: 2026-12-26T13:00:00Z
lessons:
    - 1 of 1 attempts met their conditions.
