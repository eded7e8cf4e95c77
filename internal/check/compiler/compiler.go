// Package compiler renders a verified skill as SKILL.md, in the way that a given compiler version does.
//
// A published file names its version and is checked by rendering it again, so a version's output never changes.
// To add a version, write its renderer in new files, list it in renderers here and in package pack,
// and change [Current].
package compiler

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// Current is the version with which new files are written.
const Current = "1"

var renderers = map[string]func(Skill) (name string, markdown []byte){"1": renderV1}

// ErrUnknown is wrapped by the error for a version that this release lacks.
var ErrUnknown = errors.New("unknown compiler version")

// A Skill is a parsed skill with what verification recomputed for it. It must not be unverifiable.
type Skill struct {
	Document    jsondoc.Value
	ContentHash string
	Verdict     schemas.Verdict
	Gates       []schemas.Gate
}

// Render returns a skill's SKILL.md and the name of its directory. It does not verify the skill.
func Render(version string, skill Skill) (name string, markdown []byte, err error) {
	if err := Check(version); err != nil {
		return "", nil, err
	}
	name, markdown = renderers[version](skill)
	return name, markdown, nil
}

// Check refuses a version that this release lacks.
func Check(version string) error {
	if renderers[version] == nil {
		return finding.Wrap(finding.PackCompiler, "", fmt.Errorf("%w %.20q", ErrUnknown, version))
	}
	return nil
}

// NamedBy returns the version that a SKILL.md names, or [Current] if it names none.
func NamedBy(markdown []byte) string {
	_, rest, named := bytes.Cut(markdown, []byte("\n  compiler: \""))
	if !named {
		return Current
	}
	version, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(version)
}
