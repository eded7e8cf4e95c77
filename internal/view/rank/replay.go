package rank

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/mcp"
	"github.com/supervisor/supervisor/internal/replay"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A Replayer makes a submission's calls again on the gatekeeper's own server.
type Replayer struct {
	// Server is nil for the simulator.
	Server *mcp.Server
	// Tools are those that the gatekeeper allows, if any were named.
	Tools []string
}

// Replayed is what came of replaying a submission.
type Replayed struct {
	Findings []verify.Finding
	Notes    []string
}

// Check gives a finding for each listed skill that does not reproduce. It makes no call for a submission that would be
// refused anyway. An error means that the server cannot be started or ctx was cancelled, and is no verdict.
func (r *Replayer) Check(ctx context.Context, report *verify.Report) (result Replayed, err error) {
	curricula := curriculaOf(report)
	if report.Status != verify.Verified || len(curricula) != 1 {
		return result, nil
	}
	s := curricula[0]
	reasons, notes, err := r.replay(ctx, s)
	if stop, isOverLimit := errors.AsType[limits.Error](err); isOverLimit {
		overLimit := verify.Finding{Code: finding.Limit, File: s.File, Message: stop.Error()}
		return Replayed{Findings: []verify.Finding{overLimit}}, context.Cause(ctx)
	}
	result.Notes = notes
	slices.Sort(reasons) // the trials of one cell often fail alike
	for _, reason := range slices.Compact(reasons) {
		result.Findings = append(result.Findings,
			verify.Finding{Code: finding.RankReplay, File: s.File, Message: scrub.Message(reason)})
	}
	return result, err
}

// replay returns the reasons to refuse a curriculum.
func (r *Replayer) replay(ctx context.Context, s *verify.Subject) (reasons, notes []string, err error) {
	if reason := r.misfit(s); reason != "" {
		return []string{reason}, nil, nil
	}
	// Strict, since it is the submitter who says whether the evidence is from a known state.
	result, err := replay.Run(ctx, &verify.Report{Subjects: []*verify.Subject{s}},
		replay.Options{Server: r.Server, Tools: r.Tools, Strict: true, DistrustMasks: true, SkipBugs: true})
	if err != nil {
		return nil, nil, err
	}
	for _, change := range result.ContractChanges() {
		reasons = append(reasons, "the server is not the one that the skills record: "+change.String())
	}
	// An honest failure may hold a call that cannot be made again, such as one to a tool that does not exist.
	earnsNothing := map[string]bool{}
	for _, skill := range s.Skills {
		earnsNothing[skill.ContentHash] = !skill.Covers && s.Coverage.Disposition != schemas.Supported
	}
	var excused []string
	for _, skill := range result.Skills {
		switch {
		case skill.Status == replay.Exact || skill.Status == replay.Structural:
		case skill.Status != replay.Inconclusive:
			reasons = append(reasons, fmt.Sprintf("%q does not reproduce: %s", skill.Name, whatDiffers(skill)))
		case earnsNothing[skill.ContentHash]:
			excused = append(excused, cannotReplay(skill))
		default:
			reasons = append(reasons, cannotReplay(skill))
		}
	}
	if len(excused) == len(result.Skills) {
		return append(reasons, excused...), nil, nil
	}
	if len(excused) > 0 {
		notes = append(notes, scrub.Messagef("%d skill(s) that earn nothing were not replayed; %s",
			len(excused), excused[0]))
	}
	return reasons, notes, nil
}

// misfit says why a curriculum cannot be replayed here at all, if it cannot.
// The charter decides where a skill must reproduce, or a forger would choose the simulator.
func (r *Replayer) misfit(s *verify.Subject) (reason string) {
	switch {
	case len(s.Skills) == 0:
		return "there is no skill to replay"
	case s.Document.Charter.Target == nil:
		return ""
	case r.Server == nil:
		return "it cannot be replayed: its charter is for an MCP server, and --mcp names none"
	}
	for _, skill := range s.Skills {
		if skill.Covers && skill.Document.Skill.Server == nil {
			return fmt.Sprintf("%q cannot be replayed: it records no contract of the charter's server", skill.Name)
		}
	}
	return ""
}

func cannotReplay(skill replay.Skill) string {
	return fmt.Sprintf("%q cannot be replayed: %s", skill.Name, skill.Reason)
}

func whatDiffers(skill replay.Skill) string {
	text, d := skill.Reason, skill.Difference
	if d == nil {
		return text
	}
	if n := slices.IndexFunc(skill.Gates, replay.LiveGate.Regressed); n >= 0 {
		text += fmt.Sprintf("; %s no longer passes", skill.Gates[n].ID)
	}
	return fmt.Sprintf("%s; edge %d (%s) %s", text, d.Edge, d.Tool, d.Mismatch)
}
