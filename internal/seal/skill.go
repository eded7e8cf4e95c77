// Package seal writes skills and curricula. It records the verdicts of package gate, and decides none.
package seal

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/google/uuid"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/slug"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/check/version"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

// A Draft is recorded work that is not yet a skill.
type Draft struct {
	Name, Description string
	Body              schemas.Body
	Profile           schemas.Profile
	// Rules, if set, replace those of [DefaultProfile].
	Rules *redact.Rules
	// Declared capabilities join those that the edges use.
	Declared      []string
	Preconditions []string
	// Edges get their indexes and hashes here.
	Edges    []schemas.Edge
	Evidence schemas.Evidence
	// Origin names the attempt. The skill's ids derive from it and the time, so it must hold no secret.
	Origin string
	// At is empty if the time is not known. The members that must hold one then get [NoTime].
	At string
}

// NoTime stands where a schema demands a time and none is known.
const NoTime = "1970-01-01T00:00:00.000Z"

// ID returns the id that the draft's "bundle", "skill" or "trace" will have.
func (d Draft) ID(of string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("urn:supervisor:"+of+":"+d.At+":"+d.Origin)).String()
}

// The longest texts that Workbench's schema allows, in UTF-16 units.
const (
	maxName        = 120
	maxSlug        = 80
	maxDescription = 2000
)

// Skill seals a draft, and returns it as one line of JSON.
func Skill(d Draft) ([]byte, error) {
	return new(Trace).Seal(d)
}

// ExaminedSkill is like [Skill], but returns the skill parsed, and with the results of the gates that sealing ran.
func ExaminedSkill(d Draft) (Examined, error) {
	line, gates, err := new(Trace).seal(d)
	if err != nil {
		return Examined{}, err
	}
	document, err := jsondoc.Parse(line)
	if err != nil {
		return Examined{}, err
	}
	gates.Hash = document.Get("content_hash").Text()
	return Examined{document, gates}, nil
}

// Seal is like [Skill], with the draft's edges after the trace's own. It empties the trace.
func (t *Trace) Seal(d Draft) ([]byte, error) {
	line, _, err := t.seal(d)
	return line, err
}

func (t *Trace) seal(d Draft) ([]byte, *gate.Skill, error) {
	for n := range d.Edges {
		if err := t.Add(&d.Edges[n]); err != nil {
			return nil, nil, err
		}
	}
	profile, rules, redacted := t.redaction(d)
	// Redaction comes before shortening, which could leave a part of a secret that no pattern finds.
	if rules != nil {
		d.Name, d.Description = rules.Text(d.Name), rules.Text(d.Description)
	}
	name := cmp.Or(shorten(d.Name, maxName), "Untitled skill")
	d.Evidence.Producer, d.Evidence.Edition = version.Producer, schemas.Edition
	d.At, d.Evidence.Untimed = cmp.Or(d.At, NoTime), t.untimed
	skill := schemas.Skill{
		BundleVersion: "0.1.0", BundleID: d.ID("bundle"), SkillID: d.ID("skill"), SkillVersion: 1,
		CreatedAt: d.At, WorkbenchVersion: version.Producer,
		Manifest: schemas.Manifest{
			Schema:  "https://opensentience.org/spec/skill-manifest/v0.1",
			SkillID: d.ID("skill"), Version: 1, DerivedFromTraceID: d.ID("trace"),
			Name: name, Slug: slugOf(name), Description: cmp.Or(shorten(d.Description, maxDescription), name),
			Inputs:     []schemas.Parameter{{Name: "goal", Type: "string"}},
			Outputs:    []schemas.Parameter{{Name: "final_message", Type: "string"}},
			BodyChoice: d.Body, Binding: "substrate_only", Preconditions: append([]string{}, d.Preconditions...),
			CapabilitiesRequired: capabilities(append(t.Capabilities(), d.Declared...)), CreatedAt: d.At, UpdatedAt: d.At,
		},
		InteractionTrace: schemas.Trace{TraceID: d.ID("trace"), Edges: []schemas.Edge{}},
		Evidence:         d.Evidence,
	}
	skill.Proof.Schema = "https://opensentience.org/spec/proof-result/v0.1"
	skill.Proof.ConformanceCheck.SpecVersion = "0.1"
	skill.Proof.InvariantResults = []json.RawMessage{}
	skill.Proof.RedactionResult.Profile = profile
	frame, err := jsondoc.From(skill)
	if err == nil && rules != nil {
		frame, err = jsondoc.Parse(changes{"manifest": redactManifest(rules, frame.Get("manifest"))}.ApplyTo(frame))
	}
	if err != nil {
		return nil, nil, err
	}
	document, err := t.moveInto(frame, profile, rules, redacted)
	if err != nil {
		return nil, nil, err
	}
	return judge(document, d.At)
}

var declarable = lazy.Regexp(`^(ambient|&[a-z]+\.[a-z_]+|&?mcp\..+)$`)

// capabilities returns the names that a manifest may declare, sorted, or else just the ambient capability. Each MCP
// tool is listed by itself, since Workbench does not let a server's capability cover its tools.
func capabilities(names []string) []string {
	set := gate.NewSet(names)
	maps.DeleteFunc(set, func(name string, _ bool) bool { return !declarable().MatchString(name) })
	if len(set) == 0 {
		return []string{trace.Ambient}
	}
	return slices.Sorted(maps.Keys(set))
}

// shorten puts text on one line, and cuts it between characters to at most that many UTF-16 units.
func shorten(text string, units int) string {
	var short strings.Builder
	for word := range strings.FieldsSeq(text) {
		for _, r := range " " + word {
			if units -= utf16.RuneLen(r); units < -1 { // -1, because the leading space is trimmed
				return strings.TrimSpace(short.String())
			}
			short.WriteRune(r)
		}
	}
	return strings.TrimSpace(short.String())
}

// slugOf makes a slug from a name. It avoids one that redaction would take for an API key, such as
// task-list-for-the-weekly-shopping, which holds "sk-".
func slugOf(name string) string {
	made := slug.From(name, maxSlug)
	for _, candidate := range []string{made, strings.ReplaceAll(made, "sk-", "sk")} {
		if len(candidate) > 1 && redact.Text(candidate) == candidate {
			return candidate
		}
	}
	return "skill"
}
