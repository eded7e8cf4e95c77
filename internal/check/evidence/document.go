// Package evidence holds what verification has learnt of honest documents, for whatever builds on them.
// The facts that a later stage needs are taken when a document is read. [Document.Load] is the only way back to it.
package evidence

import (
	"errors"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/scenario"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// A Document is one that was verified.
type Document struct {
	File string
	// Hash is the recomputed content hash.
	Hash string
	// Skill is set for a skill, and Charter for a charter or curriculum whose charter is sound.
	Skill   *SkillFacts
	Charter *charter.Charter

	load func() (jsondoc.Value, error)
}

// Held returns a document that stays in memory, as all but skills do.
func Held(file, hash string, parsed jsondoc.Value) *Document {
	return Stored(file, hash, func() (jsondoc.Value, error) { return parsed, nil })
}

// Stored returns a document that is fetched when it is needed, so that memory does not grow with the skills.
func Stored(file, hash string, load func() (jsondoc.Value, error)) *Document {
	return &Document{File: file, Hash: hash, load: load}
}

// Load returns the whole document, which the caller must not change. It fails if a skill's file has changed since it
// was verified, and for a nil document, such as that of a report which was decoded from JSON.
func (d *Document) Load() (jsondoc.Value, error) {
	if d == nil {
		return jsondoc.Value{}, finding.Wrap(finding.RefusedReport, "", errors.New("the subject has no document"))
	}
	if limits.Reached() {
		return jsondoc.Value{}, limits.ErrReached
	}
	return d.load()
}

// SkillFacts are what a skill states of its own making.
type SkillFacts struct {
	Model string
	// Given is the installed skill that its lead was given, if any.
	Given *schemas.GivenSkill
	// Server is nil unless it records the contract of an MCP server.
	Server *Server
	// KnownState is zero if the server was not put into one.
	KnownState schemas.KnownState
	// IsScenario marks the run of a scenario, which only its curriculum can judge.
	IsScenario bool
	// OwnData says where its results came from, if they may be the user's own data.
	OwnData string
}

// A Server identifies an MCP server, and the invariant pack that was written for it.
type Server struct{ ID, Version, Fingerprint, InvariantPackRef string }

// FactsOf reads the facts of a skill. They share no memory with it.
func FactsOf(skill jsondoc.Value) *SkillFacts {
	stated := skill.Get("evidence")
	facts := &SkillFacts{
		Model: stated.Get("model").Text(), OwnData: trace.OwnData(skill),
		KnownState: schemas.KnownState{
			By: stated.Get("known_state", "by").Text(), FixtureHash: stated.Get("known_state", "fixture_hash").Text(),
		},
		IsScenario: stated.Get("manifestation", scenario.Dimension).Exists(),
	}
	if given := stated.Get("skill"); given.Exists() {
		facts.Given = &schemas.GivenSkill{Name: given.Get("name").Text(), Hash: given.Get("hash").Text()}
	}
	if contract := stated.Get("mcp"); contract.Exists() {
		facts.Server = new(ServerOf(contract))
	}
	return facts
}

// ServerOf reads a server's identity from a contract, a charter's target or a resolved target.
func ServerOf(stated jsondoc.Value) Server {
	return Server{
		stated.Get("server_id").Text(), stated.Get("server_version").Text(),
		stated.Get("server_fingerprint").Text(), stated.Get("invariant_pack_ref").Text(),
	}
}
