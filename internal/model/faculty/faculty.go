// Package faculty holds the anchors, roles and review lenses from which prompts are composed.
package faculty

import (
	"bytes"
	"cmp"
	_ "embed" // for the registry
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/internal/school/score"
)

// A Domain is a kind of task.
type Domain string

// The domains of tasks, and that of the anchors which guide a review.
const (
	Code      Domain = "code"
	Planning  Domain = "planning"
	Analysis  Domain = "analysis"
	reviewing Domain = "review"
)

// A Registry is the embedded entries, with the user's added or put in their place.
type Registry struct {
	Anchors []Anchor `json:"anchors"`
	Roles   []Role   `json:"roles"`
	Lenses  []Lens   `json:"lenses"`
	Ladder  Ladder   `json:"ladder"`
}

// An Anchor is a named way of working.
type Anchor struct {
	Name   string `json:"name"`
	Tier   string `json:"tier"`
	Domain Domain `json:"domain"`
	// Difficulty is the least at which the anchor is used.
	Difficulty score.Difficulty `json:"difficulty"`
	Do         string           `json:"do"`
}

// A Role is the rules for a model of some standing.
type Role struct {
	Name    score.Band          `json:"name"`
	Version string              `json:"version"`
	Rules   []string            `json:"rules"`
	Domains map[Domain][]string `json:"domains"`
}

// A Lens is one thing that a review looks for.
type Lens struct {
	Name    string   `json:"name"`
	Domains []Domain `json:"domains"`
	Focus   string   `json:"focus"`
}

// A Ladder says how sure a model must be, and how soon, to keep a cell.
type Ladder struct {
	Thresholds     map[score.Difficulty]int `json:"thresholds"`
	TimeoutSeconds float64                  `json:"timeout_seconds"`
}

// Timeout is how long a model may take to rate itself.
func (l Ladder) Timeout() time.Duration {
	return time.Duration(l.TimeoutSeconds * float64(time.Second))
}

//go:embed registry.yaml
var embedded []byte

// Default returns the embedded registry, which must not be changed.
var Default = sync.OnceValue(func() *Registry {
	r := new(Registry)
	if err := settings.Decode("registry.yaml", bytes.NewReader(embedded), shape.Registry, r); err != nil {
		panic(err)
	}
	return r
})

// Load overrides the embedded registry with a file's entries, by name. With no path it changes nothing.
func Load(path string) (*Registry, error) {
	var own Registry
	if err := settings.DecodeFile(path, shape.Registry, &own); err != nil {
		return nil, err
	}
	base := Default()
	thresholds := maps.Clone(base.Ladder.Thresholds)
	maps.Copy(thresholds, own.Ladder.Thresholds)
	return &Registry{
		Anchors: override(base.Anchors, own.Anchors, func(a Anchor) string { return a.Name }),
		Roles:   override(base.Roles, own.Roles, func(r Role) string { return string(r.Name) }),
		Lenses:  override(base.Lenses, own.Lenses, func(l Lens) string { return l.Name }),
		Ladder:  Ladder{thresholds, cmp.Or(own.Ladder.TimeoutSeconds, base.Ladder.TimeoutSeconds)},
	}, nil
}

func override[T any](base, own []T, name func(T) string) []T {
	merged := slices.Clone(base)
	for _, entry := range own {
		if at := slices.IndexFunc(merged, func(other T) bool { return name(other) == name(entry) }); at >= 0 {
			merged[at] = entry
		} else {
			merged = append(merged, entry)
		}
	}
	return merged
}

var difficulties = []score.Difficulty{score.Easy, score.Medium, score.Hard, score.Diploma}

func (r *Registry) anchors(domain Domain, difficulty score.Difficulty) (lines []string) {
	for _, a := range r.Anchors {
		if a.Domain == domain && slices.Index(difficulties, a.Difficulty) <= slices.Index(difficulties, difficulty) {
			lines = append(lines, fmt.Sprintf("[%s, a %s] %s", a.Name, a.Tier, a.Do))
		}
	}
	return lines
}

// ForLead composes a lead's role and anchors.
func (r *Registry) ForLead(band score.Band, domain Domain, difficulty score.Difficulty) string {
	// Every band has a role, because an override can replace one but never remove it.
	role := r.Roles[slices.IndexFunc(r.Roles, func(role Role) bool { return role.Name == band })]
	heading := fmt.Sprintf("Your role is %s (version %s).", role.Name, role.Version)
	lines := slices.Concat([]string{heading}, role.Rules, role.Domains[domain], r.anchors(domain, difficulty))
	return strings.Join(lines, "\n")
}

// ForReview composes a reviewer's brief.
// The lenses of other domains become its spare lenses, which a second opinion adds.
func (r *Registry) ForReview(domain Domain, difficulty score.Difficulty) model.Brief {
	brief := model.Brief{Guidance: strings.Join(r.anchors(reviewing, difficulty), "\n")}
	for _, lens := range r.Lenses {
		if slices.Contains(lens.Domains, domain) {
			brief.Lenses = append(brief.Lenses, model.Lens{Name: lens.Name, Focus: lens.Focus})
		} else {
			brief.SpareLenses = append(brief.SpareLenses, model.Lens{Name: lens.Name, Focus: lens.Focus})
		}
	}
	return brief
}
