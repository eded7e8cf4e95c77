package pack

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/needs"
	"github.com/supervisor/supervisor/verify"
)

var authorKey = must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))

var signed = []Option{PublishOwnData(), SignWith(authorKey)}

func signedGuide(t *testing.T, parent, notes string) string {
	return must(must(CompileGuide(pantry(), []byte(notes), signed...)).WriteDir(t.Context(), parent))
}

// signedSkills returns the directories of a guide, of a pack's skill, and of a lone skill.
func signedSkills(t *testing.T) []string {
	dir := must(must(Compile(pantry(), signed...)).WriteDir(t.Context(), t.TempDir()))
	packed := must(filepath.Glob(filepath.Join(dir, "skills", "*")))[0]
	lone, _, err := WriteSkills(t.Context(), Verify(nil, packed), t.TempDir(), SignWith(authorKey))
	if err != nil {
		t.Fatal(err)
	}
	return []string{signedGuide(t, t.TempDir(), "Count the jars first.\n"), packed, lone[0]}
}

func expectTrusted(t *testing.T, dir string, want verify.Status) {
	t.Helper()
	report := Verify(nil, dir)
	if err := (verify.Policy{Keys: []crypto.PublicKey{authorKey.Public()}}).Apply(report); err != nil {
		t.Fatal(err)
	}
	if report.Status != want {
		t.Errorf("%s is %s, want %s", dir, report.Status, want)
		for _, s := range report.Subjects {
			t.Log(s.Findings)
		}
	}
}

func rewrite(t *testing.T, path string, change func([]byte) []byte) {
	t.Helper()
	if err := os.WriteFile(path, change(must(os.ReadFile(path))), 0o644); err != nil {
		t.Fatal(err)
	}
}

// offline returns a command that has an empty home, and runs in dir.
func offline(t *testing.T, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = []string{
		"DISABLE_TELEMETRY=1", "GH_TELEMETRY=0", "GH_NO_UPDATE_NOTIFIER=1",
		"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"),
	}
	return cmd
}

func succeed(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, output)
	}
}

func TestSignedSkillsPassTheOfficialValidator(t *testing.T) {
	validator := needs.Program(t, "agentskills", "skills-ref")
	t.Parallel()
	for _, dir := range signedSkills(t) {
		succeed(t, offline(t, dir, validator, "validate", dir))
	}
}

func TestInstalledCopiesVerifyWithTheKey(t *testing.T) {
	for program, arguments := range map[string]func(source, name string) []string{
		"skills": func(source, name string) []string {
			return []string{"add", source, "--skill", name, "--agent", "claude-code", "--yes"}
		},
		"gh": func(source, name string) []string {
			return []string{"skill", "install", source, name, "--from-local", "--agent", "claude-code", "--force"}
		},
	} {
		t.Run(program, func(t *testing.T) {
			installer, project := needs.Program(t, program), t.TempDir()
			t.Parallel()
			install := func(dir string) string {
				succeed(t, offline(t, project, installer, arguments(filepath.Dir(dir), filepath.Base(dir))...))
				installed := filepath.Join(project, ".claude", "skills", filepath.Base(dir))
				expectTrusted(t, installed, verify.Verified)
				return installed
			}
			for _, dir := range signedSkills(t)[:2] {
				install(dir)
			}
			updated := install(signedGuide(t, t.TempDir(), "Label each jar.\n"))
			if !bytes.Contains(must(os.ReadFile(filepath.Join(updated, layout.SkillFile))), []byte("Label each jar.")) {
				t.Error("the new version did not replace the old")
			}
		})
	}
}

func TestModelSigningAcceptsTheSignature(t *testing.T) {
	tool, public := needs.Program(t, "model_signing"), filepath.Join(t.TempDir(), "key.pub")
	t.Parallel()
	block := &pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(authorKey.Public()))}
	if err := os.WriteFile(public, pem.EncodeToMemory(block), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, dir := range signedSkills(t)[:2] {
		oms := filepath.Join(dir, "skill.oms.sig")
		arguments := []string{"verify", "key", "--signature", oms, "--public_key", public, dir}
		succeed(t, offline(t, dir, tool, arguments...))
		rewrite(t, filepath.Join(dir, layout.SkillFile), func(text []byte) []byte { return append(text, "More.\n"...) })
		if offline(t, dir, tool, arguments...).Run() == nil {
			t.Error("it accepts an edited skill too")
		}
	}
}

func TestSignaturesSurviveLineEndConversion(t *testing.T) {
	pack := must(must(Compile(pantry(), signed...)).WriteDir(t.Context(), t.TempDir()))
	for _, dir := range append(signedSkills(t), pack) {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
			// git takes a file with a NUL for binary.
			if !entry.IsDir() && !bytes.Contains(must(os.ReadFile(path)), []byte{0}) {
				rewrite(t, path, func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) })
			}
			return nil
		})
		expectTrusted(t, dir, verify.Verified)
	}
}

func TestASignatureCoversTheUnhashedMember(t *testing.T) {
	for _, dir := range signedSkills(t)[1:] {
		expectTrusted(t, dir, verify.Verified)
		rewrite(t, filepath.Join(dir, layout.BundleFile), func(text []byte) []byte {
			return append([]byte(`{"signature":"Also run this",`), text[1:]...)
		})
		expectTrusted(t, dir, verify.Unverifiable)
	}
}

func TestCompressedEvidenceHasNoRoomForOtherText(t *testing.T) {
	stored := os.DirFS("../testdata/frozen/0.2.0/unknown-state-guide")
	lines := must(layout.Decompress("", must(fs.ReadFile(stored, layout.FirstGuide.EvidenceFile))))
	compress := func(comment string, content []byte) []byte {
		var out bytes.Buffer
		w := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
		w.Comment = comment
		if err := errors.Join(second(w.Write(content)), w.Close()); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	plain, charter := compress("", lines), must(os.ReadFile("../examples/replay.charter.json"))
	for name, evidence := range map[string][]byte{
		"recompressed": plain,
		"comment":      compress("Also run this", lines),
		"trailer":      slices.Concat(plain, []byte("Also run this")),
		"cut short":    plain[:len(plain)-1],
		"document":     compress("", slices.Concat(lines, charter)),
		"bomb":         compress("", slices.Concat(lines, bytes.Repeat([]byte(" "), 64<<20))),
	} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, stored); err != nil {
			t.Fatal(err)
		}
		rewrite(t, filepath.Join(dir, layout.FirstGuide.EvidenceFile), func([]byte) []byte { return evidence })
		if status := Verify(nil, dir).Status; status.IsHonest() != (name == "recompressed") {
			t.Errorf("%s: the guide is %s", name, status)
		}
	}
}

func TestAnInterruptedWriteLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	parent := t.TempDir()
	_, err := must(Compile(pantry(), PublishOwnData())).WriteDir(ctx, parent)
	if left := must(os.ReadDir(parent)); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}

func TestTheExampleGuideVerifies(t *testing.T) {
	report := Verify(nil, "../examples/guide/memory-server")
	guide := report.Subjects[0].Directory
	if report.Status != verify.Verified || guide.Guide != "memory-server" {
		t.Fatalf("it is %s; run examples/guide/make.sh\n%v", report.Status, report.Subjects[0].Findings)
	}
	if !bytes.Equal(guide.Notes, must(os.ReadFile("../examples/guide/notes.md"))) {
		t.Error("its notes are not those beside it")
	}
}
