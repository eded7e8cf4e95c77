// Package bench measures the supervisor binary on inputs that it generates. See docs/performance.md.
package bench

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/check/grid"
	"github.com/supervisor/supervisor/internal/needs"
	"github.com/supervisor/supervisor/schemas"
)

// A program is the path of a supervisor binary.
type program string

var prebuilt = flag.String("binary", "", "measure the supervisor at this absolute `path`, and build none")

func build(b *testing.B) program {
	if *prebuilt != "" {
		return program(*prebuilt)
	}
	b.Setenv("CGO_ENABLED", "0")
	path := filepath.Join(b.TempDir(), "supervisor")
	if out, err := exec.Command("go", "build", "-o", path, "../cmd/supervisor").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return program(path)
}

// measure reports CPU time and peak memory, and returns the path of the command's output.
// GNU time reads the peak, because a child of this process would start from this process's own.
func (p program) measure(b *testing.B, dir string, args ...string) (output string) {
	timer, output, peakFile := needs.Program(b, "gtime", "time"), filepath.Join(dir, args[0]+".out"),
		filepath.Join(dir, "peak")
	var cpu time.Duration
	var peakKiB float64
	for b.Loop() {
		var stderr bytes.Buffer
		stdout := must(os.Create(output))
		cmd := exec.Command(timer, append([]string{"-f", "%M", "-o", peakFile, string(p)}, args...)...)
		cmd.Stdout, cmd.Stderr = stdout, &stderr
		err := cmd.Run()
		stdout.Close()
		if err != nil {
			b.Fatalf("%v: %.500s%.500s", err, &stderr, must(os.ReadFile(output)))
		}
		cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	must(fmt.Sscan(string(must(os.ReadFile(peakFile))), &peakKiB))
	b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
	b.ReportMetric(peakKiB/1024, "peak-MiB")
	return output
}

func write(b *testing.B, dir, name string, data []byte) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}

func BenchmarkVerify(b *testing.B) {
	supervisor := build(b)
	for _, c := range []struct {
		name               string
		files, edges, size int
		profile            schemas.Profile
	}{
		{"9KB", 1, 8, 750, schemas.ProfileNone},
		{"21MB", 1, 1000, 21_000, schemas.ProfileNone},
		{"210MB", 1, 10_000, 21_000, schemas.ProfileNone},
		{"pii-21MB", 1, 1000, 21_000, schemas.ProfilePII},
		{"pii-210MB", 1, 10_000, 21_000, schemas.ProfilePII},
		{"200-bundles", 200, 10, 4700, schemas.ProfileNone},
		{"2000-bundles", 2000, 10, 4700, schemas.ProfileNone},
		{"100000-edges", 1, 100_000, 0, schemas.ProfileNone},
		{"1000000-edges", 1, 1_000_000, 0, schemas.ProfileNone},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir, size := b.TempDir(), 0
			for n := range c.files {
				data := bundle(n, c.edges, c.size, c.profile)
				size += len(data)
				write(b, dir, fmt.Sprint(n, ".json"), data)
			}
			b.SetBytes(int64(size))
			supervisor.measure(b, b.TempDir(), "verify", dir)
		})
	}
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count, "-mcp-skills"), func(b *testing.B) {
			dir := b.TempDir()
			supervisor.measure(b, dir, "verify", write(b, dir, "skills.jsonl", mcpSkills(count)))
		})
	}
}

// BenchmarkSHA256 is the floor under the 21 MB bundle.
func BenchmarkSHA256(b *testing.B) {
	data := bundle(0, 1000, 21_000, schemas.ProfileNone)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		sha256.Sum256(data)
	}
}

func BenchmarkCurriculum(b *testing.B) {
	supervisor := build(b)
	for _, c := range []struct{ cells, skills int }{{1000, 1000}, {10_000, 10_000}, {100_000, 10}, {1_000_000, 10}} {
		b.Run(fmt.Sprintf("%d-cells-%d-skills", c.cells, c.skills), func(b *testing.B) {
			dir, run := b.TempDir(), ""
			path := write(b, dir, "charter.json", charter(c.cells, c.skills))
			b.Run("teach", func(b *testing.B) {
				run = supervisor.measure(b, dir, teachOffline(path)...)
			})
			for _, command := range []string{"verify", "pack"} {
				b.Run(command, func(b *testing.B) {
					if run == "" {
						b.Skip("needs the output of teach")
					}
					supervisor.measure(b, dir, command, run)
				})
			}
		})
	}
}

// BenchmarkPicker picks every cell of a grid.
func BenchmarkPicker(b *testing.B) {
	for _, sizes := range [][]int{{10, 10, 10, 10}, {10, 10, 10, 10, 10}, {100, 100}, {316, 316}, {10_000}, {100_000}} {
		b.Run(fmt.Sprintf("%d^%d", sizes[0], len(sizes)), func(b *testing.B) {
			axes := make([]grid.Axis, len(sizes))
			for a, size := range sizes {
				axes[a].Name = fmt.Sprint(a)
				for n := range size {
					axes[a].Values = append(axes[a].Values, fmt.Sprint(n))
				}
			}
			g := must(grid.New(axes))
			for b.Loop() {
				picker := g.NewPicker()
				picker.Open(slices.Collect(g.Cells()))
				for range g.Total() {
					if _, ok := picker.Pick(); !ok {
						b.Fatal("the picker ran out of cells")
					}
				}
			}
		})
	}
}
