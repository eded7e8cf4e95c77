// Package compiler renders a verified skill as SKILL.md, in the way that a given compiler version does.
//
// A published file names its version and is checked by rendering it again, so a version's output never changes.
package compiler

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/schemas"
)

// Current is the version with which new files are written.
const Current = "2"

var renderers = map[string]func(Skill) (name string, markdown []byte){"1": renderV1, "2": renderV2}

// ErrUnknown is wrapped by the error for a version that this release lacks.
var ErrUnknown = errors.New("unknown compiler version")

// A Skill is a parsed skill with what verification recomputed for it. It must not be unverifiable.
type Skill struct {
	Document    jsondoc.Value
	ContentHash string
	Verdict     schemas.Verdict
	Gates       []schemas.Gate
	// Review is empty for a skill that is compiled without its curriculum.
	Review Review
	// NamedByHash asks for a name that no other skill has, in place of one that is the same after each teaching.
	NamedByHash bool
}

// ShowsReview reports whether a version's output depends on [Skill.Review].
func ShowsReview(version string) bool { return version != "1" }

// IsNamedByHash reports whether a SKILL.md of the skill with this hash was rendered with [Skill.NamedByHash].
func IsNamedByHash(markdown []byte, contentHash string) bool {
	const digits = 10
	_, rest, _ := bytes.Cut(markdown, []byte("\nname:"))
	name, _, _ := bytes.Cut(rest, []byte("\n"))
	return bytes.HasSuffix(bytes.TrimRight(name, "\"' \r"), []byte(strings.TrimPrefix(contentHash, "sha256:")[:digits]))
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
	if named := versionLine().FindSubmatch(markdown); named != nil {
		return string(named[1])
	}
	return Current
}

// versionLine allows for an installer that indents and quotes the frontmatter in its own way.
var versionLine = lazy.Regexp(`\n +compiler: ["']?([^"'\r\n]*)`)
