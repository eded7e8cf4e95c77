package teach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func isBug(skill jsondoc.Value) bool {
	return isArtifact(skill) && skill.Get("evidence", "bug").Kind() == jsondoc.Object
}

// bugs returns those of the survey's bugs that show again on a fresh server.
func (t *Teacher) bugs(ctx context.Context, jobs int) (bugs []*verify.Bug, err error) {
	if t.survey == nil || len(t.survey.Bugs) == 0 {
		return nil, nil
	}
	if t.Charter.HasSeveralServers() {
		t.warn("some calls looked like bugs, which are recorded for one server at a time; run `supervisor test` on each")
		return nil, nil
	}
	skills, err := t.journal.Dir.Bugs(func() [][]byte { return t.reproduceAll(ctx, jobs) })
	if err != nil {
		return nil, err
	}
	for _, skill := range skills {
		b, err := seal.BugOf(skill)
		if err != nil {
			t.warn("a bug is left out, since " + err.Error())
			continue
		}
		bugs = append(bugs, b)
	}
	return bugs, nil
}

// reproduceAll returns a skill for each of the survey's bugs that can be reproduced, or nil if the run was stopped.
func (t *Teacher) reproduceAll(ctx context.Context, jobs int) [][]byte {
	skills, failures := make([][]byte, len(t.survey.Bugs)), make([]error, len(t.survey.Bugs))
	var workers errgroup.Group
	workers.SetLimit(max(jobs, 1))
	for n := range t.survey.Bugs {
		workers.Go(func() error {
			skills[n], failures[n] = t.reproduce(ctx, n)
			return nil
		})
	}
	_ = workers.Wait() // the workers return no error
	if ctx.Err() != nil {
		return nil
	}
	for n, err := range failures {
		if err != nil {
			t.warn(fmt.Sprintf("a suspected bug in %s is not reported, since %v", t.survey.Bugs[n].Tool, err))
		}
	}
	return slices.DeleteFunc(skills, func(skill []byte) bool { return skill == nil })
}

// reproduce plays one of the survey's bugs in a fresh session, and seals it if the edges still show it once redacted.
func (t *Teacher) reproduce(ctx context.Context, n int) ([]byte, error) {
	suspect := t.survey.Bugs[n]
	edges, err := t.recordBug(ctx, suspect)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("Bug in %s: %s", suspect.Tool, strings.ReplaceAll(string(suspect.Kind), "_", " "))
	// It holds all the tools, so that it can be judged and passed on without its curriculum.
	draft := seal.Draft{
		Name: name, Body: t.defaultBody(), Profile: t.profileOf(nil), Rules: t.rulesFor(nil, edges), Edges: edges,
		Evidence: schemas.Evidence{
			CharterRef: t.Charter.Ref, MCP: t.served.Contract, KnownState: t.served.KnownState,
			ErrorPattern: t.ownErrorPattern(),
		},
		Origin: fmt.Sprint(t.Charter.Ref, " bug ", n), At: t.env.Clock.Stamp(),
	}
	unstated, err := seal.ExaminedSkill(draft)
	if err != nil {
		return nil, err
	}
	if misfit := coverage.BugMisfit(t.Charter, unstated.Gates); misfit != "" {
		return nil, errors.New(misfit)
	}
	shown, err := bug.Shown(unstated.Document)
	at := slices.IndexFunc(shown, func(b bug.Bug) bool { return b.Kind == suspect.Kind && b.Tool == suspect.Tool })
	if at < 0 {
		return nil, cmp.Or(err, errors.New("its recorded calls to a fresh server do not show it"))
	}
	draft.Evidence.Bug = &schemas.StatedBug{
		Kind: string(suspect.Kind), Tool: suspect.Tool, Edges: append([]int{}, shown[at].Edges...),
	}
	// It covers no cell, but programs that read a run's skills expect each to have this.
	draft.Evidence.Manifestation = schemas.Cell{coverage.DimensionTool: suspect.Tool}
	return seal.Skill(draft)
}

func (t *Teacher) recordBug(ctx context.Context, r explore.Reproduction) ([]schemas.Edge, error) {
	session, err := t.server.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	recorder := body.NewBugRecorder(t.Charter, t.served, session, t.env.Clock)
	player := explore.NewPlayer(explore.Request{
		Tools: body.Allowed(t.Charter, t.served), Seeds: t.Charter.FixtureSeeds, Errors: t.errorPattern(),
		Seed: t.Charter.RNGSeed,
	}, t.survey, recorder.Call)
	failure := player.Reproduce(ctx, r)
	edges, err := recorder.Edges()
	if len(edges) > 0 && edges[len(edges)-1].Outcome == trace.Breakdown { // no call can follow that
		failure = nil
	}
	return edges, cmp.Or(failure, err)
}

// writeBugs is the lead stage's way to report bugs. Later stages pass their skills on, and the seal stage lists them.
func (t *Teacher) writeBugs(ctx context.Context, output io.Writer) error {
	bugs, err := t.bugs(ctx, 1)
	if err != nil {
		return err
	}
	lines, err := seal.NewCurriculum(t.Charter).ListBugs(bugs)
	if err == nil {
		_, err = output.Write(lines)
	}
	return err
}
