// Package needs lets a test depend on a real outside program.
package needs

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of the first of the names that is on PATH. If none is, the test
// is skipped, or fails where SUPERVISOR_REQUIRE_TOOLS says that everything was installed.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if Required() {
		t.Fatalf("%s is not on PATH", names[0])
	}
	t.Skipf("%s is not on PATH", names[0])
	return ""
}

// Folder returns the folder that an environment variable names, for programs that must never be taken from PATH.
// If the variable is not set, the test is skipped or fails as for [Program].
func Folder(t testing.TB, variable string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if dir == "" && Required() {
		t.Fatalf("%s is not set", variable)
	} else if dir == "" {
		t.Skipf("%s is not set", variable)
	}
	return dir
}

// Required reports whether a missing program is a failure.
func Required() bool { return os.Getenv("SUPERVISOR_REQUIRE_TOOLS") != "" }
