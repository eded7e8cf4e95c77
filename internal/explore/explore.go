// Package explore finds out how to call a server's tools, knowing only what they say of themselves.
//
// [Server] does so once for a run, in sessions that are not recorded. It tries the tools that make things first
// and those that remove them last, draws arguments from a pool of earlier values, and corrects them by the errors.
// It then rehearses each working call in a fresh session, to find the least that the call needs, the reads that show
// its effect, and what the server makes of awkward values. In the same session it fills the store, and sends each
// argument with ordinary values. The result is a [Recipe] for each tool, which a [Player] follows in a recorded
// session. Nothing here is random, so the same server gives the same recipes.
//
// From a known state it also hunts for bugs: each rehearsal ends with calls that no recipe keeps, every session's log
// goes to the judge, and what that finds is shrunk to a [Reproduction].
package explore

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// A Request describes the tools to be called.
type Request struct {
	// Tools are the only ones that may be called.
	Tools []body.Tool
	Seeds []string
	// Errors matches the text of a failed call. Nil stands for the default pattern.
	Errors *regexp.Regexp
	// KnownState is nil if the server may hold the user's own data.
	KnownState *schemas.KnownState
	// Seed sets the tags that keep invented names apart from those of other runs.
	Seed int64
	// BugsOnly skips what only recipes need, and leaves them out of the survey.
	BugsOnly bool
	// Efforts says how far to go with each tool. One that it lacks gets a recipe.
	Efforts map[string]Effort
}

// An Effort says how far a tool is explored. With any, it may be called to set up or read back another's work.
type Effort int

// The efforts, from the most to the least.
const (
	// ForRecipe rehearses the tool, and hunts for its bugs.
	ForRecipe Effort = iota
	// ForBugs skips what only its recipe needs.
	ForBugs
	// ForOthers only finds a call that works.
	ForOthers
)

// A setting is what all sessions with one server share.
type setting struct {
	tools  []*tool
	seeds  seeds
	errors *regexp.Regexp
	seed   int64
	// hasKnownState allows any call, because each session starts from a known state.
	hasKnownState, hasScratch bool
	// listed has the tools as an MCP server listed them. No bugs are looked for without it.
	listed   map[string]contract.Tool
	bugsOnly bool
	efforts  map[string]Effort
}

func newSetting(r Request) *setting {
	return &setting{
		tools: newTools(r.Tools), seeds: parseSeeds(r.Seeds), errors: cmp.Or(r.Errors, contract.DefaultErrors()),
		seed: r.Seed, hasScratch: r.KnownState != nil && r.KnownState.By != "reset", bugsOnly: r.BugsOnly,
		efforts: r.Efforts,
	}
}

// tagFor returns a session's tag: a letter and four digits, which fit in most kinds of name.
func (c *setting) tagFor(session string) string {
	if c.hasKnownState {
		return ""
	}
	n := crc32.ChecksumIEEE(fmt.Append(nil, c.seed, " ", session))
	return fmt.Sprintf("%c%04d", 'a'+n%26, n/26%10000)
}

// An explorer holds what has been learnt of one server.
type explorer struct {
	*setting
	openSession func(context.Context) (body.Session, error)
	// history is the calls that worked, in order.
	history []*step
	// best holds each tool's working call, or else its most promising failure.
	// untouched holds the reads that worked before any write.
	best, untouched map[*tool]finding
	// crashes counts the sessions that each tool has ended.
	crashes  map[*tool]int
	sessions int
	// shufflers are the reads whose order differs between sessions. If there are any, others are trusted only if steady.
	shufflers, steady []*tool
	docket            docket
}

// Server explores a server. It fails only if ctx ends: what goes wrong with a tool is part of the survey.
func Server(ctx context.Context, server body.Body, r Request) (*Survey, error) {
	e := &explorer{setting: newSetting(r), openSession: server.Open, docket: docket{suspects: map[cause]suspect{}}}
	e.hasKnownState = r.KnownState != nil
	if described, err := server.Describe(ctx); err == nil && described.Contract != nil {
		list, _ := jsondoc.From(described.Contract.Tools) // describing has parsed it, and checked it
		e.listed, _ = contract.Tools(list)
	}
	survey := &Survey{Recipes: map[string]Recipe{}, KnownState: e.hasKnownState, Warnings: e.seeds.unusable(e.tools)}
	e.explore(ctx)
	if survey.Makers = e.findMakers(ctx); survey.Makers != nil {
		e.takeForMakers(survey.Makers)
		e.explore(ctx)
	}
	if !r.BugsOnly {
		e.shufflers, e.steady = e.findShufflers(ctx)
	}
	rehearsals := e.rehearseAll(ctx, survey)
	survey.Bugs = e.reproductions(ctx)
	for _, each := range rehearsals {
		each.avoid(survey.Bugs)
		survey.Recipes[each.main.tool.Name] = each.recipe()
	}
	if r.BugsOnly {
		clear(survey.Recipes)
	}
	return survey, context.Cause(ctx)
}

// open starts a session whose log is judged when it ends.
func (e *explorer) open(ctx context.Context, name string) (*trial, func()) {
	t, end := e.start(ctx, name)
	return t, func() { end(); e.judge(name, t.log) }
}

// start starts a session. One that cannot be started is broken from the beginning.
func (e *explorer) start(ctx context.Context, name string) (t *trial, end func()) {
	session, err := e.openSession(ctx)
	t = e.newTrial(func(ctx context.Context, call body.Call) (body.Result, error) {
		return session.Call(ctx, call.Tool, call.Arguments)
	}, e.tagFor(name))
	if t.broken = err; err != nil {
		return t, func() {}
	}
	return t, func() { _ = session.Close() } // nothing of this session is evidence
}

// toolsWithEffects lists the tools with one of the effects, in that order, and those that need the least first.
func (c *setting) toolsWithEffects(effects ...Effect) []*tool {
	tools := slices.DeleteFunc(slices.Clone(c.tools), func(t *tool) bool { return !slices.Contains(effects, t.effect) })
	slices.SortStableFunc(tools, func(a, b *tool) int {
		return cmp.Or(slices.Index(effects, a.effect)-slices.Index(effects, b.effect),
			a.schema.Get("required").Len()-b.schema.Get("required").Len())
	})
	return tools
}
