// Package skillmd compiles a skill into a SKILL.md file for agentskills.io hosts.
//
// The file is a function of the skill's hashed content and nothing else, so anyone
// can check it by compiling again. It names its compiler version, and each
// version's rendering is kept for good. Text from the skill stays text: it cannot
// break the YAML or the Markdown, nor form anything that a host runs, substitutes
// or attaches. It can still be bad advice.
//
// Start with [Compile]. Package pack writes the file beside its evidence, and checks it there.
package skillmd

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// ErrUnknownCompiler is wrapped by the error for a file that names a compiler version which this release lacks.
var ErrUnknownCompiler = errors.New("unknown compiler version")

// Compile verifies one skill and renders it. The name, which must also be that of the
// file's directory, is the skill's slug and the start of its content hash.
//
// An unverifiable skill is an error. An honest skill that does not pass compiles, and the file says so.
func Compile(bundle []byte) (name string, markdown []byte, err error) {
	report := verify.Bytes("bundle.json", bundle)
	if report.Status != verify.Verified && report.Status != verify.Failed {
		refusal := &finding.Error{}
		for _, subject := range report.Subjects {
			refusal.Findings = append(refusal.Findings, subject.Findings...)
		}
		return "", nil, refusal
	}
	subject := report.Subjects[0]
	if len(report.Subjects) > 1 || subject.Kind != schemas.KindSkill {
		return "", nil, errors.New("the bundle must hold exactly one skill, and no other document")
	}
	document, err := subject.Document()
	if err != nil {
		return "", nil, err
	}
	skill, err := jsondoc.Parse(document)
	if err != nil {
		return "", nil, err
	}
	name, markdown = renderV1(skill, subject)
	return name, markdown, nil
}

// Recompile is like [Compile], but uses the compiler version that an earlier SKILL.md names, if it names one.
// That file is unedited exactly when it equals the result.
func Recompile(bundle, earlier []byte) (name string, markdown []byte, err error) {
	_, rest, named := bytes.Cut(earlier, []byte("\n  compiler: \""))
	if version, _, _ := bytes.Cut(rest, []byte(`"`)); named && string(version) != "1" {
		return "", nil, fmt.Errorf("%w %.20q", ErrUnknownCompiler, version)
	}
	return Compile(bundle)
}
