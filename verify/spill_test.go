package verify

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestASpillGivesBackEachSkillAndLeavesNoFile(t *testing.T) {
	for _, dir := range []string{t.TempDir(), "/no/such/directory"} {
		t.Setenv("TMPDIR", dir)
		var s spill
		skill := func(n int) string { return fmt.Sprintf(`[%d,"%s"]`, n, strings.Repeat("x", bytesHeld/3+n)) }
		var loads []func() (jsondoc.Value, error)
		for n := range 7 {
			loads = append(loads, s.keep([]byte(skill(n))))
		}
		for n, load := range loads {
			if v, err := load(); err != nil || string(v.Raw()) != skill(n) {
				t.Errorf("in %s, skill %d came back as %.10s: %v", dir, n, v.Raw(), err)
			}
		}
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%s was left behind", left[0].Name())
		}
	}
}
