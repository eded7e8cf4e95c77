school_ref: todo
invariant_id: tool_contract_compliance
time: 2027-01-01T05:57:11.041443847Z
lessons:
    - 1 of 1 attempts met their conditions.
