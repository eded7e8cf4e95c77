package golden

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// TestRecordMemory keeps stdin open until it has read the peak, so it also shows that record streams.
func TestRecordMemory(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); testing.Short() ||
		slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("records 200 MB, and needs a build without the race detector")
	}
	const turns, turnSize, limitKiB = 10, 20_000_000, 150 << 10
	prompt := `{"type":"user","message":{"content":"go"}}` + "\n"
	text := strings.Repeat(`the quick brown fox jumps over the lazy dog\n`, 100) + `baker@example.test\n`
	result := func(output string) string {
		return `{"type":"user","message":{"content":[{"type":"tool_result","content":"` + output + `"}]}}` + "\n"
	}
	for shape, work := range map[string]string{
		"one line":   result(strings.Repeat(text, turnSize/len(text))),
		"many lines": strings.Repeat(result(text), turnSize/len(result(text))),
	} {
		cmd := exec.Command("supervisor", "record")
		stdin, _ := cmd.StdinPipe()
		stdout, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		go func() {
			for _, part := range append(slices.Repeat([]string{prompt, work}, turns), prompt) {
				_, _ = io.WriteString(stdin, part)
			}
		}()
		skills := bufio.NewReader(stdout)
		for range turns {
			if skill, err := skills.ReadBytes('\n'); err != nil || len(skill) < turnSize*9/10 {
				t.Fatalf("%s: a skill of %d bytes: %v", shape, len(skill), err)
			}
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, field, _ := strings.Cut(string(status), "VmHWM:")
		var peak int
		if _, err := fmt.Sscan(field, &peak); err != nil || peak >= limitKiB {
			t.Errorf("%s: the peak is %d KiB: %v", shape, peak, err)
		}
		stdin.Close()
		_, _ = io.Copy(io.Discard, skills)
		if err := cmd.Wait(); err != nil {
			t.Fatal(err)
		}
	}
}
