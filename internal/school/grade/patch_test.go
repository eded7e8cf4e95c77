package grade

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

const mail = "From 0123456789012345678901234567890123456789 Mon Sep 17 00:00:00 2001\n" +
	"From: A <a@example.cc>\nSubject: [PATCH] Change it\n\n---\n"

func TestPatchesAsGitAndDiffWriteThem(t *testing.T) {
	const (
		edit  = "diff --git a/src/a.sh b/src/a.sh\n--- a/src/a.sh\n+++ b/src/a.sh\n@@ -1 +1 @@\n-1\n+3\n"
		clone = "diff --git a/src/a.sh b/z.sh\nsimilarity index 100%\ncopy from src/a.sh\ncopy to z.sh\n"
		inner = "diff --git a/tool/m.sh b/tool/m.sh\nnew file mode 100644\n" +
			"--- /dev/null\n+++ b/tool/m.sh\n@@ -0,0 +1 @@\n+4\n"
		epoch = "\t1970-01-01 00:00:00.000000000 +0000\n"
		later = "\t2026-01-01 00:00:00.000000000 +0000\n"
	)
	for name, test := range map[string]struct{ patch, want string }{
		"a renamed directory": {
			mail + " {src => lib}/a.sh | 0\n 1 file changed, 0 insertions(+), 0 deletions(-)\n" +
				" rename {src => lib}/a.sh (100%)\n\n" +
				"diff --git a/src/a.sh b/lib/a.sh\nsimilarity index 100%\nrename from src/a.sh\nrename to lib/a.sh\n-- \n2.39.5\n",
			"lib/ lib/a.sh=1 tool=2",
		},
		"a name with a space": {
			mail + " x y.sh | 1 +\n create mode 100644 x y.sh\n\n" +
				"diff --git a/x y.sh b/x y.sh\nnew file mode 100644\n" +
				"--- /dev/null\n+++ b/x y.sh\t\n@@ -0,0 +1 @@\n+4\n",
			"src/ src/a.sh=1 tool=2 x y.sh=4",
		},
		"a copy of a file that also changes": {edit + clone, "src/ src/a.sh=3 tool=2 z.sh=1"},
		"a copy in a later commit":           {mail + edit + mail + clone, "src/ src/a.sh=3 tool=2 z.sh=3"},
		"no prefix": {
			strings.NewReplacer(" a/", " ", " b/", " ").Replace(edit), "src/ src/a.sh=3 tool=2",
		},
		"no prefix on a rename": {
			"diff --git tool src/b.sh\nsimilarity index 50%\nrename from tool\nrename to src/b.sh\n" +
				"--- tool\n+++ src/b.sh\n@@ -1 +1 @@\n-2\n+4\n",
			"src/ src/a.sh=1 src/b.sh=4",
		},
		"a new file between two directories": {
			"--- old/src/n.sh" + epoch + "+++ new/src/n.sh" + later + "@@ -0,0 +1 @@\n+4\n", "src/ src/a.sh=1 src/n.sh=4 tool=2",
		},
		"a directory for a file": {
			"diff --git a/tool b/tool\ndeleted file mode 100644\n--- a/tool\n+++ /dev/null\n@@ -1 +0,0 @@\n-2\n" + inner,
			"src/ src/a.sh=1 tool/ tool/m.sh=4",
		},
		"a directory beside a file": {inner, "tool: it would be both a file and a directory"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := patched(t, test.patch); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

// patched lists a small repository after the patch, or says why that was rejected.
func patched(t *testing.T, patch string) string {
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	check(os.CopyFS(dir, fstest.MapFS{"src/a.sh": {Data: []byte("1\n")}, "tool": {Data: []byte("2\n")}}))
	root, err := os.OpenRoot(dir)
	check(err)
	defer root.Close()
	s, err := Read("patch", strings.NewReader(patch))
	check(err)
	r, report := repo{root: root}, new(Report)
	changes := report.apply(r, s)
	if report.Patch == Rejected {
		return report.Error
	}
	if check(report.Checks.ground(r, s, changes)); report.Checks.Grounding != 100 {
		t.Errorf("the patch is said to cite %q", report.Checks.Unknown)
	}
	for _, c := range changes {
		check(c.writeTo(root))
	}
	var listing []string
	check(r.walk(func(name string, info fs.FileInfo) error {
		if info.IsDir() {
			listing = append(listing, name+"/")
			return nil
		}
		data, err := root.ReadFile(name)
		listing = append(listing, name+"="+strings.TrimSpace(string(data)))
		return err
	}))
	return strings.Join(listing, " ")
}
