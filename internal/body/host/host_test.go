package host

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/needs"
)

type call struct{ tool, argument, outcome, want string }

func play(t *testing.T, timeout time.Duration, calls ...call) {
	t.Helper()
	needs.Program(t, "bwrap")
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	s, err := Body{timeout}.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range calls {
		arguments, _ := json.Marshal(map[string]string{"command": c.argument, "path": c.argument, "content": "new"})
		got, err := s.Call(t.Context(), c.tool, arguments)
		seen := string(got.Observation)
		if err != nil || got.Outcome != c.outcome || !strings.Contains(seen, c.want) || strings.Contains(seen, temp) {
			t.Errorf("%s %q: got %s %.300s, %v; want %s with %s", c.tool, c.argument, got.Outcome, seen, err, c.outcome, c.want)
		}
	}
	err = s.Close()
	if left, _ := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("Close gave %v, and left %v", err, left)
	}
}

func TestShellAndFileToolsShareOnlyTheScratchDirectory(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside.txt")
	if err := os.WriteFile(outside, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TEST_MARKER", "set")
	play(t, time.Minute,
		call{Write, "/scratch/a/b.txt", trace.OK, `"bytes":3`},
		call{Run, `cat a/b.txt; echo " $PWD [$TEST_MARKER] $(ulimit -c)"`, trace.OK, `new /scratch [] 0`},
		call{Run, "cat " + outside, trace.ToolError, "No such file"},
		call{Run, "test -w /usr || test -w / || test -e /etc/passwd", trace.ToolError, `"exit_code":1`},
		call{Run, "ln -s " + outside + " link && mkfifo pipe && yes | head -c 99999 | tee big", trace.OK, `"truncated":true`},
		call{Read, "big", trace.OK, `"truncated":true`},
		call{Read, "link", trace.ToolError, "escapes"},
		call{Write, "link", trace.ToolError, "escapes"},
		call{Read, outside, trace.ToolError, "escapes"},
		call{List, "..", trace.ToolError, "escapes"},
		call{Read, "pipe", trace.ToolError, "not a regular file"},
		call{List, "pipe", trace.ToolError, "not a directory"},
		call{Write, "pipe", trace.ToolError, "pipe"},
		call{Write, "pipe/a/b", trace.ToolError, "pipe"},
		call{List, "/scratch", trace.OK, `["README.txt","a/","big","config/","link","logs/","pipe"]`},
		call{Run, "a\x00b", trace.ToolError, "NUL"},
		call{Run, "sleep 999 & chmod 0 a .", trace.OK, `"exit_code":0`},
	)
}

func TestCommandRunsOutOfTime(t *testing.T) {
	play(t, 200*time.Millisecond, call{Run, "sleep 999", trace.ToolError, `"timed_out":true`})
}

func TestCommandHasNoNetwork(t *testing.T) {
	needs.Program(t, "bash")
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	address := strings.Replace(server.Listener.Addr().String(), ":", "/", 1)
	connect := fmt.Sprintf("bash -c ': </dev/tcp/%s'", address)
	play(t, time.Minute, call{Run, connect, trace.ToolError, "Connection refused"})
}

func TestMissingBubblewrapSaysHowToInstallIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := (Body{}).Describe(t.Context()); err == nil || !strings.Contains(err.Error(), "apt install bubblewrap") {
		t.Errorf("got %v", err)
	}
}
