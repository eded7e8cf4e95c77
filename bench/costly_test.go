package bench

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/supervisor/supervisor/internal/check/cost"
	"github.com/supervisor/supervisor/internal/needs"
	"github.com/supervisor/supervisor/pack"
	"github.com/supervisor/supervisor/verify"
)

const megabyte = 1_000_000

func isOverAllowance(s *verify.Subject) bool {
	return len(s.Findings) == 1 && s.Findings[0].Code == verify.CodeInputLimit &&
		strings.Contains(s.Findings[0].Message, "limit of work")
}

// largest returns about the largest n at which the submission is under a megabyte, and is not refused.
func (c costly) largest() int {
	used := func(n int) (share float64) { // of the megabyte or the allowance, and 0 if no subject tells
		submission := c.make(n)
		report := pack.Verify(strings.NewReader(submission), "-")
		if len(submission) >= megabyte || slices.ContainsFunc(report.Subjects, isOverAllowance) {
			return 1
		} else if report.Rest() == nil {
			return 0
		}
		return max(float64(len(submission))/megabyte, 1-float64(report.Rest().Limit())/float64(cost.New(0).Limit()))
	}
	fits, n := 1, c.unit
	for share := used(n); share < 1; share = used(n) {
		if fits = n; share > 0.88 {
			return n
		}
		n = 1 + int(float64(n)*min(0.94/cmp.Or(share, 0.7), 16))
	}
	for n = n * 5 / 6; n > fits && used(n) == 1; {
		n = n * 5 / 6
	}
	return max(n, fits)
}

// BenchmarkCostly runs commands on submissions under a megabyte, each made to cause one kind of work. A command is
// at its slowest when the allowance is just enough for it, so each is tried at several shares of that, and the worst
// is reported.
func BenchmarkCostly(b *testing.B) {
	supervisor, timer := build(b), needs.Program(b, "gtime", "time")
	public := must(x509.MarshalPKIXPublicKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)).Public()))
	key := write(b, b.TempDir(), "key.pub", pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}))
	for _, c := range costlyKinds {
		largest := sync.OnceValue(c.largest)
		for _, command := range []struct {
			name, args string
			shares     []float64
		}{
			{"verify", "verify --format json", []float64{1, 2}},
			{"policy", "verify --require-all-pass --require-witnessed", []float64{1}},
			{"key", "verify --format json --key " + key, []float64{1}},
			{"markdown", "verify --format markdown", []float64{1}},
			{"junit", "verify --format junit", []float64{1}},
			{"rank", "rank --require-all-pass", []float64{1}},
			{"coverage", "coverage --format json", []float64{0.1, 1}},
			{"report", "report", []float64{0.47, 1}},
			{"pack", "pack", []float64{0.47}},
			{"guide", "pack --guide", []float64{0.25, 0.47, 1}},
			{"merge", "merge", []float64{0.31}},
		} {
			b.Run(c.name+"/"+command.name, func(b *testing.B) {
				dir := b.TempDir()
				var inputs []string
				for _, share := range command.shares {
					submission := c.make(max(1, int(share*float64(largest()))))
					if len(submission) < megabyte {
						inputs = append(inputs, write(b, dir, fmt.Sprint(share), []byte(submission)))
					}
				}
				var worst usage
				for b.Loop() {
					for _, input := range inputs {
						worst = worst.max(supervisor.use(b, timer, append(strings.Fields(command.args), input)))
					}
				}
				b.ReportMetric(worst.seconds, "cpu-s")
				b.ReportMetric(worst.peakKiB/1024, "peak-MiB")
				b.ReportMetric(worst.printed/megabyte, "printed-MB")
			})
		}
	}
}

type usage struct{ seconds, peakKiB, printed float64 }

func (u usage) max(v usage) usage {
	return usage{max(u.seconds, v.seconds), max(u.peakKiB, v.peakKiB), max(u.printed, v.printed)}
}

// Write counts what a command prints.
func (u *usage) Write(text []byte) (int, error) {
	u.printed += float64(len(text))
	return len(text), nil
}

// use runs a command that may refuse its input, but must not crash.
func (p program) use(b *testing.B, timer string, args []string) (u usage) {
	peakFile := filepath.Join(b.TempDir(), "peak")
	cmd := exec.Command(timer, append([]string{"-q", "-f", "%M", "-o", peakFile, string(p)}, args...)...)
	cmd.Stdout, cmd.Stderr = &u, &u
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() > 3 {
		b.Fatal(err)
	}
	u.seconds = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	must(fmt.Sscan(string(must(os.ReadFile(peakFile))), &u.peakKiB))
	return u
}
