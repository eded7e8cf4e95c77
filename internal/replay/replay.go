// Package replay makes a verified skill's calls again, on an MCP server or the simulator, and says how the answers
// and the contract have changed.
package replay

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/replay/compare"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// Options say where to replay, and how strictly.
type Options struct {
	// Server may be nil unless [NeedsServer].
	Server *mcp.Server
	// Tools are those that the user allows, if any were named.
	Tools []string
	// Strict compares values even for skills that wrote to a state that is not known.
	Strict bool
	Ignore []compare.Ignore
	// OnlyBreaking lets compatible changes pass.
	OnlyBreaking bool
	// DistrustMasks ignores what the evidence says varies, for evidence from a stranger. If the server has a known
	// state, what varies is learnt from the server instead.
	DistrustMasks bool
	// SkipBugs leaves out the skills of bugs.
	SkipBugs bool
	// Jobs limits how many skills are replayed side by side. Zero means one for each processor.
	Jobs int
	// Progress, if set, is called after each skill, from any goroutine.
	Progress func(done, all int)
}

// NeedsServer reports whether the evidence has a skill that was taught on an MCP server.
func NeedsServer(evidence *verify.Report) bool {
	isOfServer := func(skill *verify.ListedSkill) bool { return skill.Document.Skill.Server != nil }
	return slices.ContainsFunc(evidence.Subjects, func(s *verify.Subject) bool {
		return s.Kind == schemas.KindSkill && s.Document.Skill.Server != nil || len(s.Bugs) > 0 ||
			slices.ContainsFunc(s.Skills, isOfServer)
	})
}

// Run replays each skill of a report that is not unverifiable, in a session of its own. It returns an error only if
// a skill cannot be read, the server cannot be started or keeps its state, or ctx is cancelled.
func Run(ctx context.Context, evidence *verify.Report, options Options) (*Report, error) {
	jobs, err := jobsOf(evidence, &options)
	if err != nil {
		return nil, err
	}
	bugs, err := bugJobsOf(evidence, &options)
	if err != nil {
		return nil, err
	}
	if len(jobs)+len(bugs) == 0 {
		return nil, finding.Refusef(finding.Empty, evidence.Subjects[0].File, "there is no skill to replay")
	}
	all, callsServer := len(jobs), slices.ContainsFunc(jobs, (*job).isOfServer)
	if callsServer {
		jobs = slices.DeleteFunc(jobs, (*job).isRecordedUse)
	}
	undisturbed := !slices.ContainsFunc(jobs, func(j *job) bool {
		return j.isOfServer() && j.knownState == nil && !j.onlyReads()
	})
	sawShuffles := slices.ContainsFunc(jobs, func(j *job) bool {
		return j.secondRun != nil && slices.ContainsFunc(j.secondRun.Varies, compare.IsOfOrder)
	})
	var liveIDs sync.Map
	for _, j := range jobs {
		// A replay that was aimed at a server must not pass without calling it.
		j.onSimulator = j.isOfSimulator() && (options.Server == nil || callsServer)
		j.undisturbed, j.sawShuffles, j.liveIDs = undisturbed && !j.isOfHost(), sawShuffles, &liveIDs
	}
	callers := slices.Clone(jobs)
	for _, b := range bugs {
		callers = append(callers, b.job)
	}
	for _, j := range callers {
		if err := j.checkServers(); err != nil {
			return nil, err
		}
	}
	if err := options.confirmState(ctx, callers); err != nil {
		return nil, err
	}
	if err := options.runAll(ctx, jobs); err != nil {
		return nil, err
	}
	if err := options.forgiveShuffles(ctx, jobs); err != nil {
		return nil, err
	}
	report := &Report{Passed: true, Skills: []Skill{}, OnlyBreaking: options.OnlyBreaking}
	for _, j := range jobs {
		report.Skills = append(report.Skills, j.Skill)
		report.Passed = report.Passed && report.Passes(j.Skill)
	}
	for _, j := range bugs {
		outcome, err := j.replay(ctx)
		if err != nil {
			return nil, err
		}
		report.Bugs = append(report.Bugs, outcome)
	}
	report.Notes = notes(jobs, report)
	if len(jobs) == 0 { // nothing was replayed, unless a bug was
		report.Passed = slices.ContainsFunc(report.Bugs, func(b Bug) bool { return b.Status != NotReplayable })
	}
	if all > len(jobs) {
		report.Notes = append(report.Notes,
			fmt.Sprintf("%d recorded skill(s) of a guide have no contract, and were not replayed", all-len(jobs)))
	}
	return report, nil
}

// confirmState tests the known state with the tools that the skills may call, before any of their calls is made.
func (o Options) confirmState(ctx context.Context, jobs []*job) error {
	if o.Server == nil || o.Server.KnownState() == nil || !slices.ContainsFunc(jobs, (*job).isOfServer) {
		return nil
	}
	listing, err := o.Server.List(ctx)
	if err != nil {
		return err
	}
	request := explore.Request{Errors: jobs[0].errorPattern("")}
	for _, name := range contract.Names(listing.Tools) {
		isAllowed := func(j *job) bool { return j.isOfServer() && j.allows(name, schemas.PurposeExaminerSetup) }
		if tool := listing.Tools[name]; o.Server.Withholding(name, tool) == "" && slices.ContainsFunc(jobs, isAllowed) {
			request.Tools = append(request.Tools, mcp.BodyTool(listing.ServerID(), tool))
		}
	}
	return o.Server.ConfirmState(ctx, request)
}

// width says how many skills may run at once. They must not share state.
func (o Options) width(jobs []*job) int {
	isShared := func(j *job) bool { return j.isOfServer() && j.knownState == nil }
	if o.Server != nil && (o.Server.KnownState() == nil || o.Server.TakesTurns() || slices.ContainsFunc(jobs, isShared)) {
		return 1
	}
	return min(cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)), len(jobs))
}

// runAll runs the jobs side by side. After an error it runs what is left one at a time, since a server may hold a port
// or a lock that only one process can have.
func (o Options) runAll(ctx context.Context, jobs []*job) error {
	var started, finished atomic.Int64
	isDone := make([]bool, len(jobs))
	run := func(n int) error {
		err := jobs[n].run(ctx)
		if isDone[n] = err == nil; isDone[n] && o.Progress != nil {
			o.Progress(int(finished.Add(1)), len(jobs))
		}
		return err
	}
	if width := o.width(jobs); width > 1 {
		var workers sync.WaitGroup
		for range width {
			workers.Go(func() {
				for n := int(started.Add(1)) - 1; n < len(jobs); n = int(started.Add(1)) - 1 {
					if run(n) != nil {
						started.Store(int64(len(jobs)))
					}
				}
			})
		}
		workers.Wait()
	}
	for n := range jobs {
		if isDone[n] {
			continue
		}
		if err := run(n); err != nil {
			return err
		}
	}
	return nil
}
