package pack

import (
	"bytes"
	"io"
	"path"
	"slices"

	"github.com/supervisor/supervisor/internal/check/cost"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/verify"
)

// The prices of comparing files with their evidence, in the steps of package cost.
const (
	stepsPerFile         = 500
	stepsPerSkill        = 5000
	stepsPerSignature    = 15_000
	stepsPerByteSearched = 40 // by a pattern
	stepsPerByteQuoted   = 40 // in an index page, where its escape may take seven
)

// spendOnComparing charges for compiling the root's evidence again and reading its files, and reports whether to go on.
func (r *root) spendOnComparing(skills int) bool {
	steps := stepsPerSkill * skills
	for _, f := range r.files {
		if steps += stepsPerFile + 2*int(f.Size); path.Ext(f.Path) == ".sig" {
			steps += stepsPerSignature
		}
	}
	return r.allowance.Spend(steps)
}

// verifyWithin is [verify.Bytes] for a file that is part of a submission.
func verifyWithin(allowance *cost.Allowance, name string, data []byte) *verify.Report {
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	return verify.Inputs(verify.Input{
		Name: name, Files: []verify.File{{Name: name, Size: int64(len(data)), Open: open}}, Allowance: allowance,
	})
}

// refuseExhausted replaces all that a report says of an argument that ran out of its allowance with one refusal.
func (v *verifier) refuseExhausted(report *verify.Report) {
	dropped, refusals := map[string]bool{}, []*verify.Subject{}
	for n, in := range v.inputs {
		if !in.Allowance.Exhausted() {
			continue
		}
		dropped[in.Name] = true
		for _, r := range v.found[n].roots {
			dropped[r.name] = true
			for _, f := range r.files {
				dropped[f.Name] = true
			}
		}
		for _, f := range v.found[n].loose {
			dropped[f.Name] = true
		}
		refusals = append(refusals, refusal(finding.OverAllowance(in.Name, in.Allowance, "compared").Findings[0]))
	}
	report.Subjects = slices.DeleteFunc(report.Subjects, func(s *verify.Subject) bool { return dropped[s.File] })
	report.Skipped = slices.DeleteFunc(report.Skipped, func(s verify.Skipped) bool { return dropped[s.File] })
	report.Subjects = append(report.Subjects, refusals...)
}
