# Scenarios for the simulator, which needs nothing installed.
- id: take-a-delivery
  goal: Ten more jars of honey have arrived. Update pantry/honey, in the form "N in stock", and tell me the new count.
  setup:
    - {tool: write_record, arguments: {key: pantry/honey, value: 7 in stock}}
  steps:
    - {tool: read_record, arguments: {key: pantry/honey}}
    - {tool: write_record, arguments: {key: pantry/honey, value: 17 in stock}}
  answer: There are now 17 jars.
  checks:
    - {tool: read_record, arguments: {key: pantry/honey}, expect: 'result.value == "17 in stock"'}
    - expect: 'reply.matches(r"\b17\b")'

- id: drop-a-line
  goal: We no longer sell ${old.key}. Remove its record, and no other.
  setup:
    - {tool: write_record, arguments: {key: garden/gnomes, value: 1 in stock}, as: old}
    - {tool: list_records, arguments: {prefix: ""}, as: before}
  steps:
    - {tool: delete_record, arguments: {key: "${old.key}"}}
  checks:
    - {tool: read_record, arguments: {key: "${old.key}"}, expect: failed}
    - {tool: list_records, arguments: {prefix: ""}, expect: 'result.keys == before.keys.filter(k, k != old.key)'}

- id: find-the-ladders
  goal: On which shelf do we keep ladders?
  setup:
    - {tool: write_record, arguments: {key: office/ladders, value: 2 in stock}}
  steps:
    - {tool: search_records, arguments: {text: ladders}, as: found}
  answer: They are at ${found.matches[0].key}.
  checks:
    - expect: 'reply.lowerAscii().contains("office")'
