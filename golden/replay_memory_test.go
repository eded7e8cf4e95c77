package golden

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

// TestReplayCatchesBugsInTheRealMemoryServer seeds each bug in a copy of the server, by wrapping one of its methods.
func TestReplayCatchesBugsInTheRealMemoryServer(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts some hundred server processes")
	}
	program, err := filepath.EvalSymlinks(needs.Program(t, "mcp-server-memory"))
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(program)
	if err != nil {
		t.Fatal(err)
	}
	flagsFor := func(t *testing.T, method, body string) []string {
		dir, opening := t.TempDir(), "async "+method+"("
		if !bytes.Contains(source, []byte(opening)) {
			t.Fatalf("the server has no method %s", method)
		}
		seeded := strings.Replace(string(source), opening,
			fmt.Sprintf("async %s(given) { %s }\nasync real(", method, body), 1)
		// The program is node_modules/SCOPE/PACKAGE/dist/index.js, and may read its package.json.
		root := filepath.Dir(filepath.Dir(program))
		if err := os.CopyFS(filepath.Join(dir, "server"), os.DirFS(root)); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(filepath.Dir(filepath.Dir(root)), filepath.Join(dir, "node_modules")); err != nil {
			t.Fatal(err)
		}
		copied := filepath.Join(dir, "server", "dist", filepath.Base(program))
		if err := os.WriteFile(copied, []byte(seeded), 0o600); err != nil {
			t.Fatal(err)
		}
		return memoryFlags(fmt.Sprintf("node %q", copied))
	}
	sound := flagsFor(t, "readGraph", "return this.real();")
	stream := taughtMemory(t)
	output(t, stream, "supervisor", append([]string{"replay"}, sound...)...)

	const (
		unsaved = "const before = await this.loadGraph(), result = await this.real(given);" +
			"await this.saveGraph(before); return result;"
		wipes = "const result = await this.real(given); await this.saveGraph({entities: [], relations: []}); return result;"
	)
	for name, bug := range map[string][2]string{
		"a delete that does nothing":      {"deleteEntities", unsaved},
		"a delete that takes everything":  {"deleteEntities", wipes},
		"relations that are not saved":    {"createRelations", unsaved},
		"observations that are not saved": {"addObservations", unsaved},
		"a search that is always empty":   {"searchNodes", "return {entities: [], relations: []};"},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), "supervisor",
				append([]string{"replay", "--fail-on", "breaking"}, flagsFor(t, bug[0], bug[1])...)...)
			cmd.Stdin = bytes.NewReader(stream)
			said, _ := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != 3 || !bytes.Contains(said, []byte(") differs at /")) {
				t.Errorf("exit %d:\n%s", cmd.ProcessState.ExitCode(), said)
			}
		})
	}
}

// TestReplayCatchesTheBugThatTheManualShows uses two published releases. The later one broke its own outputSchema.
func TestReplayCatchesTheBugThatTheManualShows(t *testing.T) {
	modules, node := needs.Folder(t, "SUPERVISOR_MEMORY_RELEASES"), needs.Program(t, "node")
	flagsFor := func(release string) []string {
		command := fmt.Sprintf("%q %q", node, filepath.Join(modules, release, "dist", "index.js"))
		return append(memoryFlags(command), "--allow-tool", "create_entities", "--allow-tool", "read_graph")
	}
	stream := teachServer(t, starterCharter(t, flagsFor("sound")), flagsFor("sound"))
	cmd := exec.CommandContext(t.Context(), "supervisor",
		append([]string{"replay", "--fail-on", "breaking"}, flagsFor("broken")...)...)
	cmd.Stdin = bytes.NewReader(stream)
	said, _ := cmd.Output()
	_, shown, _ := strings.Cut(read(t, "../docs/stages.md"), "```text\n")
	if shown, _, _ = strings.Cut(shown, "```"); shown == "" || !bytes.Contains(said, []byte(shown)) {
		t.Errorf("the manual shows\n%s\nbut replay says\n%s", shown, said)
	}
}
