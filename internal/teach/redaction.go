package teach

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/rules"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/internal/teach/installed"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/schemas"
)

func (t *Teacher) profileOf(cell schemas.Cell) schemas.Profile {
	named := schemas.Profile(cell[coverage.DimensionProfile])
	switch named {
	case schemas.ProfileNone, schemas.ProfilePII, schemas.ProfileSecrets, schemas.ProfileFull:
		return named
	}
	return cmp.Or(t.Charter.Rubric.RedactionProfile, seal.DefaultProfile)
}

// warnOfOverRedaction warns if the cell's redaction will take ordinary text out of the edges.
func (t *Teacher) warnOfOverRedaction(cell schemas.Cell, edges []schemas.Edge) {
	if t.profileOf(cell) != schemas.ProfilePII {
		return
	}
	if recorded, err := jsondoc.From(edges); err == nil && redact.HoldsLookAlike(recorded) {
		t.warn(render.CellLabel(cell) + ": " + redact.LookAlikeWarning + "; the redaction_profile secrets spares it")
	}
}

// rulesFor returns what is removed from a trace, or nil if nothing is.
func (t *Teacher) rulesFor(cell schemas.Cell, edges []schemas.Edge) *redact.Rules {
	switch profile := t.profileOf(cell); profile {
	case schemas.ProfileNone:
		return nil
	case seal.DefaultProfile:
		return t.sparingMadeUpSecrets(edges)
	default:
		return redact.Under(profile)
	}
}

// sparingMadeUpSecrets returns the default rules, without what only looks secret: a value that the goal or a call had
// before any result did, one that the charter holds and so publishes anyway, and an example address. Without those, a
// skill could not be replayed nor a scenario judged.
func (t *Teacher) sparingMadeUpSecrets(edges []schemas.Edge) *redact.Rules {
	usual := redact.Under(seal.DefaultProfile).Sparing(redact.IsExample)
	madeUp := map[string]bool{}
	// The lead may also copy a real secret from what the operator gave it to read.
	given, _ := jsondoc.From([]string{t.env.Instructions, cmp.Or(t.env.Skill, new(installed.Skill)).Text})
	heard, secrets := []jsondoc.Value{given}, usual.Find(given)
	for _, e := range edges {
		var said jsondoc.Value
		observation, _ := jsondoc.Parse(e.Observation) // the recorder has parsed both
		if e.ToolCall != nil {
			said, _ = jsondoc.Parse(e.ToolCall.Arguments)
		} else if e.Kind == trace.UserMessage {
			said, observation = observation, jsondoc.Value{}
		}
		candidates := usual.Find(said)
		said.AnyText(false, func(text []byte) bool { // a result may give one a telling name
			candidates = append(candidates, string(text))
			return false
		})
		for _, value := range candidates {
			gave := func(result jsondoc.Value) bool { return redact.Holds(result, value) }
			isPart := func(secret string) bool { return !madeUp[secret] && strings.Contains(value, secret) }
			madeUp[value] = madeUp[value] || !slices.ContainsFunc(heard, gave) && !slices.ContainsFunc(secrets, isPart)
		}
		if observation.Exists() {
			heard, secrets = append(heard, observation), append(secrets, usual.Find(observation)...)
		}
	}
	const shortest = 4
	scenarios, seeds := t.Charter.Source.Get("scenarios"), t.Charter.Source.Get("fixture_seeds")
	return usual.Sparing(func(secret string) bool {
		return madeUp[secret] || len(secret) >= shortest && (redact.Holds(scenarios, secret) || redact.Holds(seeds, secret))
	})
}

// seal gives the attempt its skill. The default profile must not make a pass, as it would under a gate that looks for
// leaks, so a skill that lost a secret is also judged as it was.
func (t *Teacher) seal(a *Attempt, draft seal.Draft) error {
	skill, err := seal.ExaminedSkill(draft)
	if err != nil {
		return err
	}
	if draft.Evidence.UndecidedRules, err = t.rulesThatDiffer(a.Cell, draft, skill); err != nil {
		return err
	} else if len(draft.Evidence.UndecidedRules) > 0 {
		if skill, err = seal.ExaminedSkill(draft); err != nil {
			return err
		}
	}
	if draft.Profile == seal.DefaultProfile && scrub.HoldsMarker(skill.Document.Get("interaction_trace")) {
		draft.Profile = schemas.ProfileNone
		whole, err := seal.ExaminedSkill(draft)
		if err != nil {
			return err
		}
		if skill.Gates.Profile == schemas.ProfileNone && t.gateThatDiffers(a.Cell, skill, whole) != "" {
			draft.Profile = schemas.ProfileSecrets // under which a gate is inconclusive about a marker, and does not fail it
			if skill, err = seal.ExaminedSkill(draft); err != nil {
				return err
			}
		}
		if id := t.gateThatDiffers(a.Cell, whole, skill); id != "" {
			return fmt.Errorf("%s would pass only once the secrets are removed from the trace; "+
				"to keep them as evidence, set the rubric's redaction_profile to none", id)
		}
	}
	a.parsed, a.Skill = skill, skill.Document.Raw()
	return nil
}

// rulesThatDiffer lists the charter's rules whose verdict on a draft is not the same once it is redacted.
func (t *Teacher) rulesThatDiffer(cell schemas.Cell, draft seal.Draft, redacted seal.Examined) ([]string, error) {
	if !t.Charter.HasRules() || !scrub.HoldsMarker(redacted.Document.Get("interaction_trace")) {
		return nil, nil
	}
	draft.Profile = schemas.ProfileNone
	whole, err := seal.ExaminedSkill(draft)
	if err != nil {
		return nil, err
	}
	at, _ := t.Charter.Grid.Find(cell) // the attempt's cell is one of the grid
	return rules.Changed(whole.Place(t.Charter, at).Placement.Rules, redacted.Place(t.Charter, at).Placement.Rules), nil
}

// gateThatDiffers names a gate that does not pass one form of a skill, but passes the other.
func (t *Teacher) gateThatDiffers(cell schemas.Cell, one, other seal.Examined) string {
	at, _ := t.Charter.Grid.Find(cell) // the attempt's cell is one of the grid
	before, after := one.Place(t.Charter, at).Placement, other.Place(t.Charter, at).Placement
	for _, g := range append(before.Skill.Verdicts(), before.OwnVerdicts()...) {
		if g.Verdict != schemas.Pass && after.Passes(g.ID) {
			return g.ID
		}
	}
	return ""
}

// withCleanInstructions removes secrets from a server's instructions, which every skill and the curriculum hold.
func (t *Teacher) withCleanInstructions(d *body.Description) *body.Description {
	if d == nil || d.Contract == nil || t.Charter.Rubric.RedactionProfile == schemas.ProfileNone {
		return d
	}
	clean, contract := *d, *d.Contract
	contract.Instructions = redact.Under(seal.DefaultProfile).Sparing(redact.IsExample).Text(contract.Instructions)
	clean.Contract = &contract
	return &clean
}
