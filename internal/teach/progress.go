package teach

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/schemas"
)

// Progress is an Observer that writes a line for each attempt and warning.
type Progress struct {
	Output io.Writer
	// LiveWidth, if set, keeps a line of that width up to date with the phase. It is for a terminal.
	LiveWidth int
	// Quiet leaves out the attempts that went well.
	Quiet bool

	mu       sync.Mutex
	attempts int
	standing string
	live     bool
}

// Phase redraws the live line.
func (p *Progress) Phase(phase Phase, cell schemas.Cell) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	if p.LiveWidth > 0 && !p.Quiet {
		line := terminal.Safe(strings.TrimSpace(fmt.Sprintf("%-11s %s %s", phase, p.standing, render.CellLabel(cell))))
		// With wrapping off, a long line cannot spill onto a second one that erase would miss.
		_, _ = fmt.Fprintf(p.Output, "\x1b[?7l%.*s\x1b[?7h", p.LiveWidth-1, line)
		p.live = true
	}
}

func (p *Progress) erase() {
	if p.live {
		_, _ = io.WriteString(p.Output, "\r\x1b[K")
		p.live = false
	}
}

// Finished reports one attempt.
func (p *Progress) Finished(a *Attempt, status Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.attempts++
	p.standing = "[" + status.String() + "]"
	var result string
	switch {
	case a.Error != "":
		result = "no skill: " + a.Error
	case !a.Examination.Covers:
		result = "not covered: " + strings.Join(a.Examination.Reasons, "; ") + a.LastToolError()
	case p.Quiet:
		return
	default:
		result = "covered"
	}
	if a.Review != nil && a.Review.Opinion != schemas.OpinionConsent {
		result += fmt.Sprintf(" (advocate: %s)", a.Review.Opinion)
		if a.Review.Opinion != schemas.OpinionSkipped && a.Review.Rationale != "" {
			result += ": " + scrub.Excerpt(a.Review.Rationale)
		}
	}
	if trial := a.statedTrial(); status.Trials > 0 && trial > 0 {
		result = fmt.Sprintf("trial %d: %s", trial, result)
	}
	if a.Challenge > 0 {
		result = "challenge " + result
	}
	terminal.Linef(p.Output, "%3d  %s: %s", p.attempts, render.CellLabel(a.Cell), result)
}

// LastToolError describes the last tool call that failed, or is "". That is often the real reason why a skill does
// not cover its cell.
func (a *Attempt) LastToolError() (text string) {
	for e := range trace.Of(a.parsed.Document) {
		if !e.IsExaminers() && e.Outcome.Exists() && !e.Outcome.Is(trace.OK) && e.Observation.Exists() {
			message := e.Observation.Get("content").Item(0).Get("text")
			if !message.Exists() {
				message = e.Observation
			}
			text = "; the last tool error was " + scrub.Excerpt(string(message.Compact()))
		}
	}
	return text
}

// Warn reports something that the user may want to change.
func (p *Progress) Warn(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	terminal.Linef(p.Output, "supervisor: %s", scrub.Message(message))
}

// Done sums the run up. It ends with the bugs, which even a quiet one shows.
func (p *Progress) Done(status Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	if status.Paused != "" {
		terminal.Linef(p.Output, "paused at %s, because %s; repeat the command to resume", status, status.Paused)
	} else if !p.Quiet || status.HaltReason == schemas.HaltConsecutiveFailures {
		why := "no more could be tried"
		if status.Refused != nil {
			why = "the provider refused"
		}
		render.Depth(p.Output, status.Depth, "")
		terminal.Linef(p.Output, "sealed: %s (%s)", status, cmp.Or(string(status.HaltReason), why))
		if status.Disposition == schemas.Falsified || status.Disposition == schemas.Supported {
			terminal.Linef(p.Output, "the claim is %s", status.Disposition)
		}
	}
	render.Bugs(p.Output, status.Bugs, "")
}

func (s Status) String() string {
	text := fmt.Sprintf("%d of %d cells covered, bound %.3f, %d of %d skills",
		s.CellsCovered, s.CellsTotal, s.Bound, s.Skills, s.Budget.MaxSkills)
	if s.Trials > 0 {
		text = fmt.Sprintf("%d of %d trials passed, %s", s.TrialsPassed, s.Trials, text)
	}
	usage, _ := s.Spent.Stated(s.Budget)
	if usage.Tokens != nil && *usage.Tokens > 0 {
		text += fmt.Sprintf(", %d tokens", *usage.Tokens)
		if s.Spent.TokensUnknown {
			text += remarkOnEstimate(s.Spent.Reserved.Tokens > 0, fmt.Sprint(s.Spent.Reserved.Tokens))
		}
	}
	if usage.Dollars != nil && *usage.Dollars > 0 {
		text += fmt.Sprintf(", $%.4f", *usage.Dollars)
		if s.Spent.DollarsUnknown {
			text += remarkOnEstimate(s.Spent.Reserved.Dollars > 0, fmt.Sprintf("$%.4f", s.Spent.Reserved.Dollars))
		}
	}
	return text
}

func remarkOnEstimate(hasReservation bool, reserved string) string {
	if hasReservation {
		return " (" + reserved + " of that reserved for calls of unknown cost)"
	}
	return " or more"
}
