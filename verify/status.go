package verify

import (
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/schemas"
)

// A Status is the outcome for one subject, or for all of a report's. It follows from the findings alone.
type Status string

// The outcomes, from best to worst.
const (
	// Verified means that everything stated was recomputed and agrees.
	Verified Status = "verified"
	// Failed means honest but short: a lone skill does not pass, a budget was overrun, or a policy is not met.
	Failed Status = "failed"
	// Unverifiable means malformed, or that a statement is false or cannot be checked.
	Unverifiable Status = "unverifiable"
	// Unreadable means that a file could not be opened or read.
	Unreadable Status = "unreadable"
)

// ExitCode returns the status that the supervisor command exits with: 0, 3, 1 or 2, in the order above.
func (s Status) ExitCode() int {
	switch s {
	case Verified:
		return 0
	case Failed:
		return 3
	case Unreadable:
		return 2
	}
	return 1
}

// IsHonest reports whether every check ran and found nothing false. An unreadable file was not checked.
func (s Status) IsHonest() bool { return s == Verified || s == Failed }

// Worse returns the worse of two statuses. An unknown one counts as [Unverifiable].
func (s Status) Worse(other Status) Status {
	switch {
	case s == Unreadable || other == Unreadable:
		return Unreadable
	case !s.IsHonest() || !other.IsHonest():
		return Unverifiable
	case s == Failed:
		return Failed
	}
	return other
}

// StatusOf returns the status that findings call for, which is [Verified] if there are none.
func StatusOf(findings []Finding) Status {
	status := Verified
	for _, f := range findings {
		switch {
		case f.Code == finding.Unreadable:
			return Unreadable
		case finding.IsHonest(f.Code):
			status = status.Worse(Failed)
		default:
			status = Unverifiable
		}
	}
	return status
}

// status is that of the findings so far.
func (s *Subject) status() Status { return StatusOf(s.Findings) }

func (s *Subject) add(findings *finding.List) { s.Findings = append(s.Findings, findings.All()...) }

// hasFinding reports whether the subject has a finding of a code.
func (s *Subject) hasFinding(code string) bool {
	return slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Code == code })
}

// conclude derives what depends on all of a subject's findings.
func (s *Subject) conclude() {
	if s.Status = s.status(); s.Findings == nil {
		s.Findings = []Finding{}
	}
	if !s.Status.IsHonest() { // they may be of another server
		s.Bugs = nil
	}
	if !s.Status.IsHonest() && s.Coverage != nil && s.Coverage.Disposition == schemas.Supported {
		s.Coverage.withdrawSupport("its evidence is " + string(s.Status))
	}
}

// newReport is the last stage.
func newReport(entries []*entry) *Report {
	report := &Report{}
	for _, e := range entries {
		if e.conclude(); e.skipped != "" {
			report.Skipped = append(report.Skipped, Skipped{e.File, e.skipped})
		} else if !e.absorbed {
			report.Add(&e.Subject)
		}
	}
	return report
}

// subjectsOf returns the entries that a report will show.
func subjectsOf(entries []*entry) (subjects []*Subject) {
	for _, e := range entries {
		if e.skipped == "" && !e.absorbed {
			subjects = append(subjects, &e.Subject)
		}
	}
	return subjects
}
