package skillmd_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/needs"
	"github.com/supervisor/supervisor/pack"
	"github.com/supervisor/supervisor/verify"
)

// published maps a directory of each layout to the skill directories in it.
func published(t *testing.T) map[string][]string {
	layouts := map[string][]string{}
	curriculum := pack.Verify(nil, "../testdata/corpus/curricula/half-covered")
	for _, report := range []*verify.Report{verify.Bytes("samples", bytes.Join(samples(t), nil)), curriculum} {
		dir := filepath.Join(t.TempDir(), "out")
		skills, _, err := pack.WriteSkills(t.Context(), report, dir, pack.PublishOwnData())
		if err != nil {
			t.Fatal(err)
		}
		layouts[dir] = skills
	}
	dir := must(must(pack.Compile(curriculum)).WriteDir(t.Context(), t.TempDir()))
	layouts[dir] = must(filepath.Glob(filepath.Join(dir, "skills", "*")))
	for dir, skills := range layouts {
		if len(skills) < 2 {
			t.Fatalf("%s has %d skills", dir, len(skills))
		}
	}
	return layouts
}

func TestOfficialValidator(t *testing.T) {
	validator := needs.Program(t, "agentskills", "skills-ref")
	t.Parallel()
	for _, skills := range published(t) {
		for _, skill := range skills {
			if output, err := exec.Command(validator, "validate", skill).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		}
	}
}

func TestInstallerFindsEverySkill(t *testing.T) {
	installer := needs.Program(t, "skills")
	t.Parallel()
	for dir, skills := range published(t) {
		list := exec.Command(installer, "add", dir, "--list")
		list.Dir = t.TempDir()
		list.Env = []string{"DISABLE_TELEMETRY=1", "HOME=" + list.Dir, "PATH=" + os.Getenv("PATH")}
		output, err := list.CombinedOutput()
		for _, skill := range skills {
			if err != nil || !strings.Contains(string(output), filepath.Base(skill)) {
				t.Fatalf("%s is not listed (%v):\n%s", filepath.Base(skill), err, output)
			}
		}
	}
}
