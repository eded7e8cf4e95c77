package guide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/result"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A server is all that the evidence says of one MCP server.
type server struct {
	id, version, fingerprint, instructions string

	tools    map[string]*tool
	sessions []*session
	warnings []string
	// listed is set if the evidence holds the server's list of tools, and not only calls.
	listed bool
}

// A tool is one of the server's tools, with what is known of its use.
type tool struct {
	name         string
	words        []string
	definition   jsondoc.Value // absent if the tool is known only from calls
	example      *call         // nil if no call worked
	failures     []*call
	readOnlyHint jsondoc.Value
	setUps       int // how many sessions needed it for another tool's sake
	// namedAsRead is what its name suggests.
	namedAsRead bool
}

// reads reports whether the tool seems to change nothing. Without the server's hint, that is a guess from its name.
func (t *tool) reads() bool {
	if t.readOnlyHint.Exists() {
		return t.readOnlyHint.IsTrue()
	}
	return t.namedAsRead
}

func (s *server) tool(name string) *tool {
	if s.tools[name] == nil {
		t := &tool{name: name, words: words(name)}
		t.namedAsRead = readVerbs.isIn(t.words) && !makeVerbs.isIn(t.words) && !removeVerbs.isIn(t.words)
		s.tools[name] = t
	}
	return s.tools[name]
}

func (s *server) sortedTools() []*tool {
	return slices.SortedFunc(maps.Values(s.tools), func(a, b *tool) int { return strings.Compare(a.name, b.name) })
}

func (s *server) untested() (names []string) {
	for _, t := range s.sortedTools() {
		if t.example == nil {
			names = append(names, t.name)
		}
	}
	return names
}

func readServer(evidence Evidence) (*server, error) {
	s := &server{tools: map[string]*tool{}}
	curricula := slices.SortedFunc(slices.Values(evidence.Curricula),
		func(a, b Curriculum) int { return strings.Compare(a.Hash, b.Hash) })
	loose := slices.SortedFunc(slices.Values(evidence.Recorded),
		func(a, b Skill) int { return strings.Compare(a.Hash, b.Hash) })
	read := map[string]bool{}
	for _, curriculum := range curricula {
		if err := s.addCurriculum(curriculum, read); err != nil {
			return nil, err
		}
	}
	for _, skill := range loose {
		if err := s.addContract(skill.File, skill.Document.Get("evidence", "mcp")); err != nil {
			return nil, err
		}
	}
	for _, skill := range loose {
		if read[skill.Hash] {
			continue
		}
		read[skill.Hash] = true
		name, err := s.nameIn(skill)
		if err != nil {
			return nil, err
		}
		if kindOf(skill.Document) == scripted {
			s.warnings = append(s.warnings, fmt.Sprintf("the run of the scenario %q is left out, since only its "+
				"curriculum shows whether it passed", skill.Document.Get("manifest", "slug").Text()))
		}
		s.sessions = append(s.sessions, s.readSession(skill, name, result.ReadsAsError))
	}
	if len(curricula)+len(loose) == 0 {
		return nil, finding.Refusef(finding.NoArtifact, "", "a guide needs a curriculum or a recorded skill")
	}
	// Hashes change with every teaching, so they only break ties.
	slices.SortFunc(s.sessions, func(a, b *session) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), strings.Compare(a.sortKey, b.sortKey), strings.Compare(a.hash, b.hash))
	})
	s.indexCalls()
	return s, nil
}

func (s *server) addCurriculum(c Curriculum, read map[string]bool) error {
	target := c.Document.Get("charter", "mcp_targets").Item(0)
	resolved := c.Document.Get("mcp_targets_resolved").Item(0)
	if !target.Exists() {
		return finding.Refusef(finding.NoArtifact, c.File, "a guide is for an MCP server, and this curriculum teaches none")
	}
	id := target.Get("server_id").Text()
	if err := s.identify(c.File, id, resolved); err != nil {
		return err
	}
	s.addTools(resolved.Get("tool_list"))
	readsAsError, err := result.ErrorsBy(target.Get("error_pattern").Text())
	if err != nil {
		return finding.Wrap(finding.ErrorPattern, c.File, err)
	}
	challenges := map[string]bool{}
	for _, search := range c.Document.Get("counterexample_searches").Items() {
		for _, hash := range search.Get("skills").Texts() {
			challenges[hash] = true
		}
	}
	for _, skill := range c.Skills {
		if read[skill.Hash] {
			continue
		}
		read[skill.Hash] = true
		s.addTools(skill.Document.Get("evidence", "mcp"))
		session := s.readSession(skill, id, readsAsError)
		if challenges[skill.Hash] {
			session.kind = challenged
		}
		s.sessions = append(s.sessions, session)
	}
	return nil
}

func (s *server) addContract(file string, held jsondoc.Value) error {
	if !held.Get("server_id").Exists() {
		return nil
	}
	s.addTools(held)
	// The tools that a server lists depend on the host that asks, so a recording's list may differ from the others.
	if s.fingerprint != "" && held.Get("server_id").Is(s.id) && held.Get("server_version").Is(s.version) {
		return nil
	}
	return s.identify(file, held.Get("server_id").Text(), held)
}

// identify refuses a second server, and the same one with other tools: the older calls might no longer work.
func (s *server) identify(file, id string, described jsondoc.Value) error {
	fingerprint := described.Get("server_fingerprint").Text()
	if s.id != "" && s.id != id {
		return s.refuseOther(file, []string{id})
	}
	if s.fingerprint != "" && fingerprint != "" && s.fingerprint != fingerprint {
		return finding.Refusef(finding.RefusedAmbiguous, file,
			"the evidence has two different lists of tools for the server %q; leave out the older teaching", id)
	}
	s.id, s.fingerprint = id, cmp.Or(s.fingerprint, fingerprint)
	s.version = max(s.version, described.Get("server_version").Text())
	return nil
}

func (s *server) refuseOther(file string, others []string) error {
	return finding.Refusef(finding.RefusedAmbiguous, file,
		"a guide is for one server, but this is evidence of %q and the rest is of %q", strings.Join(others, ", "), s.id)
}

func (s *server) addTools(list jsondoc.Value) {
	s.instructions = cmp.Or(s.instructions, list.Get("instructions").Text())
	for _, definition := range list.Get("tools").Items() {
		if t := s.tool(definition.Get("name").Text()); !t.definition.Exists() {
			t.definition, t.readOnlyHint, s.listed = definition, definition.Get("annotations", "readOnlyHint"), true
		}
	}
}

// nameIn returns the name by which a recorded skill knows the server. A host's user chooses that name freely.
func (s *server) nameIn(skill Skill) (string, error) {
	onlyKnownTools := map[string]bool{}
	for _, e := range skill.Document.Get("interaction_trace", "edges").Items() {
		if name := e.Get("tool_call", "server").Text(); name != "" && isMCPCall(e) {
			t := s.tools[e.Get("tool_call", "name").Text()]
			soFar, seen := onlyKnownTools[name]
			onlyKnownTools[name] = (soFar || !seen) && t != nil && t.definition.Exists()
		}
	}
	names := slices.Sorted(maps.Keys(onlyKnownTools))
	switch {
	case len(names) == 0:
		return "", finding.Refusef(finding.NoArtifact, skill.File, "the skill %q calls no MCP server; leave it out",
			skill.Document.Get("manifest", "slug").Text())
	case !s.listed && len(names) > 1:
		return "", finding.Refusef(finding.RefusedAmbiguous, skill.File,
			"a guide is for one server, but this skill calls %q; add a curriculum of the one that is meant", names)
	}
	s.id = cmp.Or(s.id, names[0])
	own := slugOf(s.id, maxName)
	for _, name := range names {
		if name == s.id || own != "" && slugOf(name, maxName) == own {
			return name, nil
		}
	}
	alike := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !onlyKnownTools[name] })
	if len(alike) != 1 {
		return "", s.refuseOther(skill.File, names)
	}
	warning := fmt.Sprintf("recorded calls to %q are taken as calls to %q, which has the same tools", alike[0], s.id)
	if !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
	return alike[0], nil
}

func kindOf(skill jsondoc.Value) sessionKind {
	switch evidence := skill.Get("evidence"); {
	case evidence.Get("manifestation", "scenario").Exists():
		return scripted
	case evidence.Get("mcp").Exists() && evidence.Get("manifestation").Exists():
		return taught
	}
	return recorded
}

// indexCalls gives each tool its best working call, and its failures.
func (s *server) indexCalls() {
	for _, session := range s.sessions {
		for _, c := range session.calls {
			t := c.tool
			switch {
			case c.isExaminers:
			case c.failed && (session.kind != challenged || c.probe == probeOtherValue):
				t.failures = append(t.failures, c)
			case c.isStep() && session.sound && session.kind != challenged:
				if t.example == nil || c.merit() > t.example.merit() {
					t.example = c
				}
				if c.purpose == purposeSetup {
					t.setUps++
				}
			}
		}
	}
}
