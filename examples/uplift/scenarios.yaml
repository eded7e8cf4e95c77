# Held-out scenarios for the memory server. None is among ../memory.scenarios.yaml, from which its guide is compiled.
- id: add-a-supplier
  goal: Store Norwood as a supplier, with the note "Delivers on Fridays".
  steps:
    - tool: create_entities
      arguments: {entities: [{name: Norwood, entityType: supplier, observations: [Delivers on Fridays]}]}
  checks:
    - tool: read_graph
      expect: 'result.entities.map(e, e.name) == ["Norwood"] && "Delivers on Fridays" in result.entities[0].observations'

- id: add-a-note
  goal: Add the note "Needs new tyres" to Van.
  setup:
    - {tool: create_entities, arguments: {entities: [{name: Van, entityType: vehicle, observations: [Is blue]}]}}
  steps:
    - {tool: add_observations, arguments: {observations: [{entityName: Van, contents: [Needs new tyres]}]}}
  checks:
    - {tool: read_graph, expect: 'result.entities.map(e, e.observations) == [["Is blue", "Needs new tyres"]]'}

- id: store-what-exists
  goal: Store Norwood as a supplier, with the note "Closed in August".
  setup:
    - tool: create_entities
      arguments: {entities: [{name: Norwood, entityType: supplier, observations: [Sells oak]}]}
  steps:
    - {tool: add_observations, arguments: {observations: [{entityName: Norwood, contents: [Closed in August]}]}}
  checks:
    - {tool: read_graph, expect: 'result.entities.map(e, e.observations) == [["Sells oak", "Closed in August"]]'}

- id: store-under-a-longer-name
  goal: Store Harbour as a cafe, with the note "Opens at seven".
  setup:
    - tool: create_entities
      arguments: {entities: [{name: Harbour Cafe, entityType: cafe, observations: [Has a terrace]}]}
  steps:
    - {tool: add_observations, arguments: {observations: [{entityName: Harbour Cafe, contents: [Opens at seven]}]}}
  checks:
    - {tool: read_graph, expect: 'result.entities.map(e, e.observations) == [["Has a terrace", "Opens at seven"]]'}

- id: drop-a-note
  goal: Remove the note "Is for sale" from Van.
  setup:
    - tool: create_entities
      arguments: {entities: [{name: Van, entityType: vehicle, observations: [Is blue, Is for sale]}]}
  steps:
    - {tool: delete_observations, arguments: {deletions: [{entityName: Van, observations: [Is for sale]}]}}
  checks:
    - {tool: read_graph, expect: 'result.entities.map(e, e.observations) == [["Is blue"]]'}

- id: correct-a-note
  goal: Replace the note "Is in room 4" of Printer with "Is in room 9".
  setup:
    - tool: create_entities
      arguments: {entities: [{name: Printer, entityType: device, observations: [Takes A3, Is in room 4]}]}
  steps:
    - {tool: delete_observations, arguments: {deletions: [{entityName: Printer, observations: [Is in room 4]}]}}
    - {tool: add_observations, arguments: {observations: [{entityName: Printer, contents: [Is in room 9]}]}}
  checks:
    - {tool: read_graph, expect: 'result.entities.map(e, e.observations) == [["Takes A3", "Is in room 9"]]'}

- id: link-two-services
  goal: Link Shop to Billing with the relation depends_on.
  setup:
    - tool: create_entities
      arguments:
        entities:
          - {name: Shop, entityType: service, observations: []}
          - {name: Billing, entityType: service, observations: []}
  steps:
    - {tool: create_relations, arguments: {relations: [{from: Shop, to: Billing, relationType: depends_on}]}}
  checks:
    - tool: read_graph
      expect: 'result.relations.map(r, [r.from, r.relationType, r.to]) == [["Shop", "depends_on", "Billing"]]'

- id: unlink-one-of-two
  goal: Remove the relation depends_on from Shop to Billing.
  setup:
    - tool: create_entities
      arguments:
        entities:
          - {name: Shop, entityType: service, observations: []}
          - {name: Billing, entityType: service, observations: []}
    - tool: create_relations
      arguments:
        relations:
          - {from: Shop, to: Billing, relationType: depends_on}
          - {from: Billing, to: Shop, relationType: notifies}
  steps:
    - {tool: delete_relations, arguments: {relations: [{from: Shop, to: Billing, relationType: depends_on}]}}
  checks:
    - {tool: read_graph, expect: 'result.relations.map(r, r.relationType) == ["notifies"] && size(result.entities) == 2'}

- id: remove-a-device
  goal: Delete Scanner.
  setup:
    - tool: create_entities
      arguments:
        entities:
          - {name: Scanner, entityType: device, observations: []}
          - {name: Scanner Cable, entityType: device, observations: []}
  steps:
    - {tool: delete_entities, arguments: {entityNames: [Scanner]}}
  checks:
    - {tool: read_graph, expect: 'result.entities.map(e, e.name) == ["Scanner Cable"]'}

- id: find-by-a-note
  goal: Which supplier has a note about walnut?
  setup:
    - tool: create_entities
      arguments:
        entities:
          - {name: Norwood, entityType: supplier, observations: [Sells oak]}
          - {name: Eastmill, entityType: supplier, observations: [Sells walnut]}
  steps:
    - {tool: search_nodes, arguments: {query: walnut}, as: found}
  answer: "${found.entities[0].name}."
  checks:
    - expect: 'reply.contains("Eastmill") && !reply.contains("Norwood")'
