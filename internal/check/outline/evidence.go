package outline

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/slug"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// Evidence is what verified documents say of one MCP server.
type Evidence struct {
	Server, ServerVersion string
	// Tools are those that the server listed. It is empty if the evidence is only transcripts.
	Tools map[string]contract.Tool
	// Skills are sorted by origin, then by what they were about.
	Skills []*Skill
	// Warnings are for the author.
	Warnings []string

	fingerprint string
	// listed is the fingerprint that a curriculum states for the server's whole list of tools.
	listed string
	// isCutShort is set if a taught skill came with no curriculum, which a run writes last.
	isCutShort bool
	byHash     map[string]*Skill
}

// Read takes the skills of a set that pass, and those of its bugs. It leaves out a curriculum's ancestors, which
// describe the server before it was repaired. The set is in the order in which a guide stores it.
func Read(set *evidence.Set) (*Evidence, error) {
	e := &Evidence{Tools: map[string]contract.Tool{}, byHash: map[string]*Skill{}}
	for _, c := range set.Curricula {
		if err := e.addCurriculum(c); err != nil {
			return nil, err
		}
	}
	// Those with a contract come first, since a transcript's server is recognised by its tools.
	for _, hasContract := range []bool{true, false} {
		for _, s := range set.Skills {
			if (s.Skill.Server != nil) != hasContract {
				continue
			}
			if err := e.addLone(s); err != nil {
				return nil, err
			}
		}
	}
	if e.Server == "" {
		return nil, finding.Refusef(finding.NoArtifact, set.File, "a guide is for an MCP server, and nothing here calls one")
	}
	if e.isCutShort {
		e.warnf("some taught skills have no curriculum, so the guide says that their run may have been cut short")
	}
	// Hashes change with every teaching, so they only break ties.
	about := map[*Skill]string{}
	for _, s := range e.Skills {
		about[s] = string(s.Document.Get("evidence", "manifestation").Compact())
	}
	slices.SortFunc(e.Skills, func(a, b *Skill) int {
		return cmp.Or(cmp.Compare(a.Origin, b.Origin), strings.Compare(about[a], about[b]), strings.Compare(a.Hash, b.Hash))
	})
	return e, limits.Err()
}

func (e *Evidence) addCurriculum(c *evidence.Curriculum) error {
	document, err := c.Load()
	if err != nil {
		return err
	}
	target, resolved := document.Get("charter", "mcp_targets").Item(0), document.Get("mcp_targets_resolved").Item(0)
	if !target.Exists() {
		return finding.Refusef(finding.NoArtifact, c.File, "a guide is for an MCP server, and this curriculum teaches none")
	}
	if c.Charter.HasSeveralServers() {
		return finding.Refusef(finding.NoArtifact, c.File, "a guide is for one server, and this curriculum has several")
	}
	if err := e.identify(c.File, target.Get("server_id").Text(), resolved); err != nil {
		return err
	}
	e.addTools(resolved.Get("tool_list"))
	e.listed = e.fingerprint
	pattern, err := contract.CompileErrorPattern(cmp.Or(target.Get("error_pattern").Text(), contract.DefaultErrorPattern))
	if err != nil {
		return finding.Wrap(finding.ErrorPattern, c.File, err)
	}
	challenges := map[string]bool{}
	for _, search := range document.Get("counterexample_searches").Items() {
		for _, hash := range search.Get("skills").Texts() {
			challenges[hash] = true
		}
	}
	for _, s := range c.Skills {
		origin := Taught
		if challenges[s.Hash] {
			origin = Challenge
		} else if c.Charter.HasScenarios() {
			origin = Scenario
		}
		// A scenario's run has passed only if it covers: it may meet the checks, and break a rule.
		if s.Verdict == schemas.Pass && (s.Covers || !c.Charter.HasScenarios()) {
			err = cmp.Or(err, e.add(s.Document, origin, e.Server, pattern))
		}
	}
	for _, bug := range c.Bugs {
		err = cmp.Or(err, e.add(bug, OfBug, e.Server, pattern))
	}
	return err
}

func (e *Evidence) addLone(s evidence.Skill) error {
	document, err := s.Load()
	if err != nil || e.byHash[s.Hash] != nil {
		return err
	}
	title, held := document.Get("manifest", "slug").Text(), document.Get("evidence", "mcp")
	name, origin := held.Get("server_id").Text(), Recorded
	switch {
	case held.Get("servers").Exists():
		return finding.Refusef(finding.NoArtifact, s.File, "a guide is for one server, and this skill has several")
	case !held.Exists():
		name, err = e.nameIn(s.File, document)
	// The tools that a server lists depend on the host that asks, so a recording's list may differ from the others.
	case name != e.Server || !held.Get("server_version").Is(e.ServerVersion):
		err = e.identify(s.File, name, held)
	}
	if held.Exists() && document.Get("evidence", "manifestation").Exists() {
		origin, e.isCutShort = Taught, true
	}
	switch e.addTools(held); {
	case err != nil:
		return err
	case name == "":
		e.warnf("the skill %q is left out, since it calls no MCP server", title)
	case s.Skill.IsScenario:
		e.warnf("the run of the scenario %q is left out, since only its curriculum shows whether it passed", title)
	case s.Verdict == schemas.Pass:
		return e.add(s.Document, origin, name, contract.DefaultErrors())
	}
	return nil
}

func (e *Evidence) add(stored *evidence.Document, origin Origin, server string, errors *regexp.Regexp) error {
	document, err := stored.Load()
	if err != nil || e.byHash[stored.Hash] != nil {
		return err
	}
	e.addTools(document.Get("evidence", "mcp"))
	if origin == Taught && document.Get("evidence", "proxy").Exists() { // a curriculum may list real use
		origin = Recorded
	}
	s := &Skill{Hash: stored.Hash, Origin: origin, Document: document, Errors: errors}
	s.read(server, e.Tools)
	e.Skills, e.byHash[s.Hash] = append(e.Skills, s), s
	return nil
}

func (e *Evidence) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(e.Warnings, warning) {
		e.Warnings = append(e.Warnings, warning)
	}
}

// identify refuses a second server, and the same one with other tools: the older calls might no longer work.
func (e *Evidence) identify(file, id string, described jsondoc.Value) error {
	fingerprint := described.Get("server_fingerprint").Text()
	if e.Server != "" && e.Server != id {
		return e.refuseOther(file, id)
	}
	if e.fingerprint != "" && fingerprint != "" && e.fingerprint != fingerprint {
		return finding.Refusef(finding.RefusedAmbiguous, file,
			"the evidence has two different lists of tools for the server %q; leave out the older teaching", id)
	}
	e.Server, e.fingerprint = id, cmp.Or(e.fingerprint, fingerprint)
	e.ServerVersion = max(e.ServerVersion, described.Get("server_version").Text())
	return nil
}

func (e *Evidence) refuseOther(file string, others ...string) error {
	return finding.Refusef(finding.RefusedAmbiguous, file,
		"a guide is for one server, but this is evidence of %q and the rest is of %q", strings.Join(others, ", "), e.Server)
}

func (e *Evidence) addTools(list jsondoc.Value) {
	for _, definition := range list.Get("tools").Items() {
		if tool := (contract.Tool{Value: definition}); !e.Tools[tool.Name()].Exists() {
			e.Tools[tool.Name()] = tool
		}
	}
}

// nameIn returns the name by which a transcript knows the server, which a host's user chooses freely. It is "" if the
// transcript calls no server.
func (e *Evidence) nameIn(file string, skill jsondoc.Value) (string, error) {
	callsOthers := map[string]bool{} // than the listed tools
	for edge := range trace.Of(skill) {
		if name := edge.ToolCall.Get("server").Text(); name != "" && edge.Kind.Is(trace.MCPCall) {
			callsOthers[name] = callsOthers[name] || !e.Tools[edge.ToolCall.Get("name").Text()].Exists()
		}
	}
	names := slices.Sorted(maps.Keys(callsOthers))
	switch {
	case len(names) == 0:
		return "", nil
	case len(e.Tools) == 0 && len(names) > 1:
		return "", finding.Refusef(finding.RefusedAmbiguous, file,
			"a guide is for one server, but this skill calls %q; add a curriculum of the one that is meant", names)
	}
	e.Server = cmp.Or(e.Server, names[0])
	own := slug.From(e.Server, maxName)
	for _, name := range names {
		if name == e.Server || own != "" && slug.From(name, maxName) == own {
			return name, nil
		}
	}
	alike := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return callsOthers[name] })
	if len(alike) != 1 {
		return "", e.refuseOther(file, names...)
	}
	e.warnf("recorded calls to %q are taken as calls to %q, which has the same tools", alike[0], e.Server)
	return alike[0], nil
}
