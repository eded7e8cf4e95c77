# Scenarios for the memory server, @modelcontextprotocol/server-memory.
# A check reads the state back, and asks both that the change was made and that nothing else was touched.
- id: remember-a-team
  goal: Remember that Tooling is a team that maintains the parser, and that it works_on the project Atlas.
  setup:
    - tool: create_entities
      arguments: {entities: [{name: Atlas, entityType: project, observations: []}]}
  steps:
    - tool: create_entities
      arguments: {entities: [{name: Tooling, entityType: team, observations: [Maintains the parser]}]}
    - tool: create_relations
      arguments: {relations: [{from: Tooling, to: Atlas, relationType: works_on}]}
  checks:
    - tool: read_graph
      as: graph
      expect: 'result.entities.exists(e, e.name == "Tooling" && e.observations.exists(o, o.contains("parser")))'
    - expect: 'graph.relations.exists(r, r.from == "Tooling" && r.to == "Atlas" && r.relationType == "works_on")'

- id: forget-one-project
  goal: The project ${made.entities[0].name} was cancelled. Forget it, and keep everything else.
  setup:
    - tool: create_entities
      as: made
      arguments:
        entities:
          - {name: Atlas, entityType: project, observations: [Ships in May]}
          - {name: Beacon, entityType: project, observations: [Ships in June]}
  steps:
    - {tool: delete_entities, arguments: {entityNames: ["${made.entities[0].name}"]}}
  checks:
    - {tool: read_graph, expect: 'result.entities.map(e, e.name) == ["Beacon"]'}

- id: look-up-a-date
  goal: In which month does Beacon ship?
  setup:
    - tool: create_entities
      arguments:
        entities:
          - {name: Atlas, entityType: project, observations: [Ships in April]}
          - {name: Beacon, entityType: project, observations: [Ships in June]}
  steps:
    - {tool: search_nodes, arguments: {query: Beacon}, as: found}
  answer: "Beacon: ${found.entities[0].observations[0]}."
  checks:
    - expect: 'reply.contains("June") && !reply.contains("April")'
    - {tool: read_graph, expect: 'size(result.entities) == 2'}
