package bench

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/needs"
	"github.com/supervisor/supervisor/internal/school"
	"github.com/supervisor/supervisor/schemas"
)

func teachOffline(args ...string) []string {
	return append([]string{"teach", "--quiet", "--base-url", "http://127.0.0.1:9"}, args...)
}

// run returns what a command that must succeed prints, and how long it took.
func (p program) run(b *testing.B, args ...string) (output []byte, took times) {
	var stderr bytes.Buffer
	cmd, start := exec.Command(string(p), args...), time.Now()
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		b.Fatalf("%v: %.500s%.500s", err, &stderr, output)
	}
	return output, times{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}

type times struct{ elapsed, cpu time.Duration }

// against runs two commands in turn, and reports how the first compares with the second.
// It takes the least of each time, which other work on the machine disturbs least.
func against(b *testing.B, measured, floor []string) {
	least := [2]times{{math.MaxInt64, math.MaxInt64}, {math.MaxInt64, math.MaxInt64}}
	for b.Loop() {
		for n, command := range [][]string{measured, floor} {
			_, took := program(command[0]).run(b, command[1:]...)
			least[n] = times{min(least[n].elapsed, took.elapsed), min(least[n].cpu, took.cpu)}
		}
	}
	b.ReportMetric(float64(least[0].elapsed), "ns/op")
	b.ReportMetric(least[0].elapsed.Seconds()/least[1].elapsed.Seconds(), "x-elapsed")
	b.ReportMetric(least[0].cpu.Seconds()/least[1].cpu.Seconds(), "x-cpu")
}

func BenchmarkBundleAgainstSHA256(b *testing.B) {
	path := write(b, b.TempDir(), "bundle.json", bundle(0, 1000, 21_000, schemas.ProfileNone))
	against(b, []string{string(build(b)), "verify", path}, []string{needs.Program(b, "openssl"), "dgst", "-sha256", path})
}

func BenchmarkPackAgainstStream(b *testing.B) {
	supervisor, dir := build(b), b.TempDir()
	compare := func(name, pack, stream string) {
		b.Run(name, func(b *testing.B) {
			against(b, []string{string(supervisor), "verify", pack}, []string{string(supervisor), "verify", stream})
		})
	}
	der := must(x509.MarshalPKCS8PrivateKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))))
	key := write(b, dir, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	for _, skills := range []int{10, 1000} {
		dir := b.TempDir()
		taught, _ := supervisor.run(b, teachOffline(write(b, dir, "charter.json", charter(skills, skills)))...)
		stream, plain, signed := write(b, dir, "run.jsonl", taught), b.TempDir(), b.TempDir()
		archive, _ := supervisor.run(b, "pack", stream)
		supervisor.run(b, "pack", "-o", plain, stream)
		supervisor.run(b, "pack", "-o", signed, "--key", key, stream)
		compare(fmt.Sprint(skills, "-skills"), plain, stream)
		compare(fmt.Sprint(skills, "-skills-archive"), write(b, dir, "pack.tar.gz", archive), stream)
		compare(fmt.Sprint(skills, "-skills-signed"), signed, stream)
	}
	const guide = "../examples/guide/memory-server"
	compare("guide", guide, guide+"/evidence/runs.jsonl")
}

// BenchmarkSchool teaches one skill in a school that has had many runs.
func BenchmarkSchool(b *testing.B) {
	supervisor := build(b)
	for _, c := range []struct{ runs, rows int }{{100, 10_000}, {1000, 100_000}, {10_000, 100_000}} {
		b.Run(fmt.Sprint(c.runs, "-runs-", c.rows, "-rows"), func(b *testing.B) {
			dir := b.TempDir()
			enrolled := append([]byte(`{"school_ref":"urn:bench",`), charter(1000, 1)[1:]...)
			teach := teachOffline("--school", dir, write(b, dir, "charter.json", enrolled))
			supervisor.run(b, teach...)
			growSchool(b, dir, c.runs, c.rows/c.runs)
			supervisor.measure(b, dir, teach...)
		})
	}
}

// growSchool replaces the ledger of a school that has had one attempt with many runs like it, each with its lessons.
// One run in four is of another invariant.
func growSchool(b *testing.B, dir string, runs, attempts int) {
	row := must(school.School{Dir: dir}.Rows())[0]
	lessons := must(os.ReadFile(must(filepath.Glob(filepath.Join(dir, "lessons", "*")))[0]))
	var ledger []byte
	for run := range runs {
		name := fmt.Sprintf("00000000-0000-4000-8000-%012d", run)
		row.Run, row.Invariant = "urn:uuid:"+name, "replay_fidelity"
		if run%4 == 0 {
			row.Invariant = "authority"
		}
		for attempt := range attempts {
			digits := fmt.Sprintf("%03d", (run*attempts+attempt)%1000)
			row.Cell = schemas.Cell{"d0": digits[:1], "d1": digits[1:2], "d2": digits[2:]}
			row.ID, row.Passed = row.Run+" "+row.Cell.Key()+"0", attempt%3 > 0
			ledger = append(append(ledger, must(json.Marshal(row))...), '\n')
		}
		write(b, dir, filepath.Join("lessons", name+".yaml"), lessons)
	}
	write(b, dir, "ledger.jsonl", ledger)
}
