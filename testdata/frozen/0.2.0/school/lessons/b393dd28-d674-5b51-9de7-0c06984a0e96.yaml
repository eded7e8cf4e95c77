school_ref: tasks
invariant_id: tool_contract_compliance
time: 2026-12-26T13:00:00Z
lessons:
    - 'A reviewer found: star_task accepted a reference to something that does not exist, so its success shows little.'
    - 'A reviewer found: No read shows the effect of star_task, so a server that only claimed success would pass as well.'
    - 'Not met: tool=a_voucher'
    - 4 of 5 attempts met their conditions.
