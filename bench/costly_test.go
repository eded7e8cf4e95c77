package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/needs"
)

// capped runs its arguments, and has the system end them at 4 GiB of data or ten minutes of CPU time.
const capped = `ulimit -d 4194304 && ulimit -t 600 && exec "$@"`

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
			b.ReportMetric(float64(strings.Count(printed.String(), " for its size")), "backstop")
		})
	}
}
