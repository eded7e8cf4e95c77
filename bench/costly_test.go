package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/supervisor/supervisor/internal/needs"
	"github.com/supervisor/supervisor/verify"
)

// capped runs its arguments, and has the system end them at 4 GiB of data or ten minutes of CPU time.
const capped = `ulimit -d 4194304 && ulimit -t 600 && exec "$@"`

var backstop = regexp.MustCompile(`of (work|memory) for its size`)

// BenchmarkCostly verifies submissions that are each made to cause one kind of work. The verifier may accept or
// refuse one, but must end by itself.
func BenchmarkCostly(b *testing.B) {
	supervisor, timer := build(b), needs.Program(b, "gtime", "time")
	for _, c := range costlyKinds {
		b.Run(c.name, func(b *testing.B) {
			dir := b.TempDir()
			submission, usage := c.make(c.n), filepath.Join(dir, "usage")
			if len(submission) >= 1e6 {
				b.Fatalf("the submission has %d bytes", len(submission))
			}
			path := write(b, dir, "submission", []byte(submission))
			var printed, stderr bytes.Buffer
			for b.Loop() {
				printed.Reset()
				cmd := exec.Command("sh", "-c", capped, "sh",
					timer, "-q", "-f", "%U %S %M", "-o", usage, string(supervisor), "verify", "--format", "json", path)
				cmd.Stdout, cmd.Stderr = &printed, &stderr
				if err := cmd.Run(); printed.Len() == 0 || cmd.ProcessState.ExitCode() > 3 {
					b.Fatalf("%v: %.500s", err, &stderr)
				}
			}
			var user, system, peakKiB float64
			must(fmt.Sscan(string(must(os.ReadFile(usage))), &user, &system, &peakKiB))
			b.ReportMetric(user+system, "cpu-s")
			b.ReportMetric(peakKiB/1024, "peak-MiB")
			b.ReportMetric(float64(printed.Len())/1e6, "printed-MB")
			b.ReportMetric(float64(len(backstop.FindAll(printed.Bytes(), 1))), "at-backstop")
		})
	}
}

func TestEndlessWorkIsOneRefusalAndSparesTheNextSubmission(t *testing.T) {
	if testing.Short() {
		t.Skip("it works until the backstop")
	}
	skill := calling("{}", "", call("{}", repeat("a", 100_000)))
	pattern := repeat(`[a-z]{0,999}`, 2) + "!"
	report := verify.Bytes("costly", []byte(judgedBy(targeted(pattern), skill, 100)))
	if s := report.Subjects[0]; report.Status != verify.Unverifiable || len(report.Subjects) != 1 ||
		len(s.Findings) != 1 || s.Findings[0].Code != "input.limit" {
		t.Errorf("the costly submission is %s, with %v", report.Status, s.Findings)
	}
	if next := verify.Bytes("honest", []byte(skill+curriculumOf(smallCharter(), skill))); next.Status != verify.Verified {
		t.Errorf("the next is %s", next.Status)
	}
}
