package explore

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/schemas"
)

// A Survey is what exploring a server found. A run directory keeps it, so that a resumed run teaches alike.
type Survey struct {
	// Recipes has an entry for each tool.
	Recipes map[string]Recipe `json:"recipes"`
	// KnownState is set if each session began from one, so that any call could be made.
	KnownState bool `json:"known_state,omitempty"`
	// Makers are the tools that were seen to make records, though their names do not say so.
	Makers []string `json:"makers,omitempty"`
	// Warnings are about seeds that cannot be used.
	Warnings []string `json:"warnings,omitempty"`
	// Bugs has one entry for each cause, worst first.
	Bugs []Reproduction `json:"bugs,omitempty"`
}

// A Reproduction is the fewest calls that show a bug in a fresh session. Its links count as those of a recipe do.
type Reproduction struct {
	Kind  bug.Kind `json:"kind"`
	Tool  string   `json:"tool"`
	Steps []Step   `json:"steps"`
}

// Obstacle says why a tool has no working call. It is "" if it has one, or if there is no survey.
func (s *Survey) Obstacle(tool string) string {
	if s == nil {
		return ""
	}
	return s.Recipes[tool].Obstacle
}

// A Recipe is how to show one tool at work.
type Recipe struct {
	// Steps are the set-up, the main call, the reads that show its effect, and the probes.
	Steps []Step `json:"steps,omitempty"`
	// Sweep fills the store, and sends each argument with ordinary values. Its links count on from Steps.
	Sweep []Step `json:"sweep,omitempty"`
	// ReadOnly is a way to call a reading tool that needs no write, if there is one.
	ReadOnly []Step `json:"read_only,omitempty"`
	// Reads is set if the tool hints that it only reads.
	Reads bool `json:"reads,omitempty"`
	// Others are forms of the main call with other values. Their links count as those of Steps do.
	Others []Step `json:"others,omitempty"`
	// Obstacle says why no call worked, and what would help. Steps then lead to the most promising failure, if any.
	Obstacle string `json:"obstacle,omitempty"`
}

// A Step is one call of a recipe.
type Step struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Purpose   schemas.Purpose `json:"purpose"`
	Probe     string          `json:"probe,omitempty"`
	// Invented lists the texts that are new to the session. Tag is the part of them that each session replaces.
	Invented []string `json:"invented,omitempty"`
	Tag      string   `json:"tag,omitempty"`
	Links    []Link   `json:"links,omitempty"`
}

// A Link fills the argument at a path from the result of an earlier step.
type Link struct {
	Path []string `json:"path"`
	Step int      `json:"step"`
	Source
}

// A Source is a place in a result: the Nth value of that name, among those that the call made or among the others.
type Source struct {
	Name string `json:"name"`
	Ours bool   `json:"ours,omitempty"`
	Nth  int    `json:"nth,omitempty"`
}

func (r *rehearsal) recipe() Recipe {
	t := r.main.tool
	steps := export(r.setup, r.main, slices.Concat(r.afterward, r.swept))
	n := len(steps) - len(r.swept)
	recipe := Recipe{Steps: steps[:n:n], Reads: t.ReadOnly}
	for _, s := range steps[n:] {
		s.Purpose, s.Probe = schemas.PurposeProbe, schemas.ProbeOtherValue // so that no guide takes it for a step
		recipe.Sweep = append(recipe.Sweep, s)
	}
	if r.hasKnownState || t.ReadOnly {
		recipe.Others = export(r.setup, r.main, variantsOf(r.main))[len(r.setup)+1:]
	}
	if !r.worked {
		recipe.Obstacle = r.obstacle(t, finding{step: r.main, answer: r.failure})
	}
	if read := r.untouched[t]; read.worked() {
		recipe.ReadOnly = export(closure(read.step.needs()...), read.step, nil)
	}
	return recipe
}

func export(setup []*step, main *step, afterward []*step) (exported []Step) {
	steps := slices.Concat(setup, []*step{main}, afterward)
	for n, s := range steps {
		out := Step{Tool: s.tool.Name, Arguments: s.arguments, Purpose: s.purpose, Probe: s.probe, Tag: s.tag}
		if n < len(setup) {
			out.Purpose = schemas.PurposeSetup
		} else if s == main {
			out.Purpose = schemas.PurposeMain
		}
		out.Invented = s.inventions()
		for _, each := range s.slots {
			if each.source != nil {
				out.Links = append(out.Links, Link{each.path, slices.Index(steps, each.origin), *each.source})
			}
		}
		exported = append(exported, out)
	}
	return exported
}

// load turns stored steps back into ones that can be run. It fails if they name a tool that may not be called.
func (c *setting) load(stored []Step) (steps []*step, err error) {
	for _, each := range stored {
		arguments, err := jsondoc.Parse(each.Arguments)
		if err != nil || c.tool(each.Tool) == nil {
			return nil, fmt.Errorf("the recipe has no usable call to %q", each.Tool)
		}
		s := &step{
			tool: c.tool(each.Tool), arguments: each.Arguments, tag: each.Tag, invented: each.Invented,
			purpose: each.Purpose, probe: each.Probe,
		}
		for _, link := range each.Links {
			if link.Step < 0 || link.Step >= len(steps) {
				return nil, fmt.Errorf("the recipe's call to %q rests on a step that it does not have", each.Tool)
			}
			was := arguments.At(jsondoc.Pointer(link.Path...))
			from := value{text: textOf(was), origin: steps[link.Step], source: &link.Source}
			linked := slot{parameter: parameter{path: link.Path}, candidate: candidate{value: from, json: was.Raw()}}
			s.slots = append(s.slots, &linked)
		}
		steps = append(steps, s)
	}
	return steps, nil
}

func (c *setting) tool(name string) *tool {
	if at := slices.IndexFunc(c.tools, func(t *tool) bool { return t.Name == name }); at >= 0 {
		return c.tools[at]
	}
	return nil
}

// obstacle explains why a tool has no working call, and gives the form of the seed that would help.
func (e *explorer) obstacle(t *tool, failure finding) string {
	required, _ := flatten(t.schema, shape{t.schema}, func(int) int { return 0 }).members()
	var guessed []string
	if failure.step != nil {
		for _, s := range failure.step.slots {
			if s.origin == nil && !s.isSeed && !s.shape.get("enum").Exists() && !slices.Contains(guessed, s.path[0]) {
				guessed = append(guessed, s.path[0])
			}
		}
	}
	if len(guessed) == 0 {
		guessed = required
	}
	var members []string
	for _, name := range guessed {
		members = append(members, string(jsondoc.Quote(name))+": …")
	}
	seed := fmt.Sprintf("the seed '%s {%s}'", t.Name, strings.Join(members, ", "))
	switch {
	case failure.step == nil && !e.hasKnownState && !t.ReadOnly:
		return "it could change data that this run did not make. Start the server from a known state with --scratch, " +
			"--fixture or --reset, or ask for the call with " + seed + " in fixture_seeds"
	case failure.step == nil:
		return "no arguments were found for it. Give some as " + seed + " in fixture_seeds"
	}
	said := scrub.Excerpt(strings.Join(strings.Fields(proseOf(failure.answer.text)), " "))
	return fmt.Sprintf("no call worked; %s gave: %s. Give arguments that work as %s in fixture_seeds, or the data "+
		"that it needs with --fixture", scrub.Excerpt(string(failure.step.arguments)), strings.TrimSuffix(said, "."), seed)
}
