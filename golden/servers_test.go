package golden

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/body/process"
	"github.com/supervisor/supervisor/internal/needs"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// output runs a program to its successful end.
func output(t *testing.T, stdin []byte, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", program, args, err, stdout, &stderr)
	}
	return stdout
}

// TestBuiltinCoversRealServers goes from a start command to a valid pack, as a server's author would.
func TestBuiltinCoversRealServers(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts some sixty server processes")
	}
	for name, start := range map[string]func(t *testing.T, dir string) (flags []string){
		"filesystem": func(t *testing.T, dir string) (flags []string) {
			return []string{"--mcp", fmt.Sprintf("%q %q", needs.Program(t, "mcp-server-filesystem"), dir)}
		},
		"everything": func(t *testing.T, _ string) (flags []string) {
			return []string{"--mcp", needs.Program(t, "mcp-server-everything")}
		},
		"everything over HTTP": func(t *testing.T, _ string) (flags []string) {
			return []string{"--mcp", "http://" + serveEverything(t) + "/mcp"}
		},
		"git": func(t *testing.T, dir string) (flags []string) {
			server, git := needs.Program(t, "mcp-server-git"), needs.Program(t, "git")
			if err := os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("notes\n"), 0o666); err != nil {
				t.Fatal(err)
			}
			for _, command := range []string{"init", "config user.name Tests", "config user.email tests@example.invalid",
				"commit --allow-empty -m Start"} {
				output(t, nil, git, append([]string{"-C", dir}, strings.Fields(command)...)...)
			}
			return []string{"--fixture", dir, "--mcp", server}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			flags := start(t, dir)
			reviewed := starterCharter(t, flags)
			var allowed schemas.Charter
			if err := json.Unmarshal(reviewed, &allowed); err != nil {
				t.Fatal(err)
			}
			for _, tool := range allowed.MCPTargets[0].ToolSubset { // three of the servers have no known state
				flags = append(flags, "--allow-tool", tool)
			}
			wantValidPackOfEveryTool(t, teachServer(t, reviewed, flags))
		})
	}
	t.Run("memory", func(t *testing.T) {
		t.Parallel()
		wantValidPackOfEveryTool(t, taughtMemory(t))
	})
}

func teachServer(t *testing.T, charter []byte, flags []string) (stream []byte) {
	t.Helper()
	return output(t, charter, "supervisor", append([]string{"teach", "--base-url", "http://127.0.0.1:1"}, flags...)...)
}

func wantValidPackOfEveryTool(t *testing.T, stream []byte) {
	validator := needs.Program(t, "agentskills", "skills-ref")
	printed := output(t, stream, "supervisor", "pack", "--publish-own-data", "-o", t.TempDir())
	packed := strings.TrimSpace(string(printed))
	var report verify.Report
	if err := json.Unmarshal(output(t, nil, "supervisor", "verify", "--format", "json", packed), &report); err != nil {
		t.Fatal(err)
	}
	c := report.Subjects[slices.IndexFunc(report.Subjects, func(s *verify.Subject) bool {
		return s.Coverage != nil
	})].Coverage
	skills, _ := filepath.Glob(filepath.Join(packed, "skills", "*"))
	if t.Logf("%d of %d tools", c.CellsCovered, c.CellsTotal); c.CellsCovered < c.CellsTotal ||
		len(skills) != c.CellsCovered {
		t.Errorf("%d skills do not cover every tool", len(skills))
	}
	for _, skill := range skills {
		output(t, nil, validator, "validate", skill)
	}
}

// starterCharter is discover's, reviewed: one tool prints the environment, and one fetches a URL.
func starterCharter(t *testing.T, flags []string) []byte {
	var c schemas.Charter
	err := json.Unmarshal(output(t, nil, "supervisor", append([]string{"discover", "--charter"}, flags...)...), &c)
	if err != nil {
		t.Fatal(err)
	}
	tools := slices.DeleteFunc(c.MCPTargets[0].ToolSubset, func(tool string) bool {
		return tool == "get-env" || tool == "gzip-file-as-resource"
	})
	c.MCPTargets[0].ToolSubset, c.ManifestationSpace[0].Values = tools, tools
	reviewed, err := json.Marshal(c)
	if err != nil {
		t.Fatal(err)
	}
	return reviewed
}

// serveEverything returns the loopback address of a server that lasts as long as the test.
func serveEverything(t *testing.T) string {
	program := needs.Program(t, "mcp-server-everything")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().(*net.TCPAddr)
	free.Close()
	server := process.Command(t.Context(), program, "streamableHttp")
	server.Env = append(process.MinimalEnv(), fmt.Sprint("PORT=", address.Port))
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for range 600 {
		if connection, err := net.Dial("tcp", address.String()); err == nil {
			connection.Close()
			return address.String()
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("the server never listened")
	return ""
}
