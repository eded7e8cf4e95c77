// Package skillmd compiles a skill into a SKILL.md file for agentskills.io hosts.
//
// The file is a function of the skill and nothing else, so anyone
// can check it by compiling again. It names its compiler version, and each
// version's rendering is kept for good. Text from the skill stays text: it cannot
// break the YAML or the Markdown, nor form anything that a host runs, substitutes
// or attaches. It can still be bad advice.
//
// Start with [Compile]. Package pack writes the file beside its evidence.
package skillmd

import (
	"errors"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/verify"
)

// ErrUnknownCompiler is wrapped by the error for a file that names a compiler version which this release lacks.
var ErrUnknownCompiler = compiler.ErrUnknown

// Compile verifies one skill and renders it. The name, which must also be that of the
// file's directory, is the skill's slug and a digest: of its server and cell if it was taught for one
// and passes, and otherwise of its content.
//
// An unverifiable skill gives a [verify.RefusalError].
// An honest skill that does not pass compiles, and the file says so.
func Compile(bundle []byte) (name string, markdown []byte, err error) {
	return compile(bundle, nil)
}

// Recompile is like [Compile], but uses the compiler version that an earlier SKILL.md names, if it names one.
// That file is unedited exactly when it equals the result, unless it has a references/review.json
// from its curriculum beside it. [verify.Paths] checks those too.
func Recompile(bundle, earlier []byte) (name string, markdown []byte, err error) {
	return compile(bundle, earlier)
}

func compile(bundle, earlier []byte) (name string, markdown []byte, err error) {
	const file = "bundle.json"
	if err := compiler.Check(compiler.NamedBy(earlier)); err != nil {
		return "", nil, err
	}
	report := verify.Bytes(file, bundle)
	set, err := report.Evidence()
	if err != nil {
		return "", nil, err
	}
	if len(report.Subjects) > 1 || len(set.Skills) == 0 {
		return "", nil, finding.Wrap(finding.NoArtifact, file,
			errors.New("the bundle must hold exactly one skill, and no other document"))
	}
	skill, err := layout.SkillLike(set.Skills[0], earlier)
	return skill.Name, skill.Page, err
}
