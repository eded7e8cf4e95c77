// Package process starts the programs that the user names, and makes sure that they end.
package process

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/google/shlex"

	"github.com/supervisor/supervisor/internal/redact"
)

// Split breaks a command line into words as a shell would, but expands nothing.
func Split(line string) ([]string, error) {
	words, err := shlex.Split(line)
	if err != nil || len(words) == 0 {
		return nil, fmt.Errorf("%q is no command: it is empty, or a quote is not closed", line)
	}
	return words, nil
}

// Command is like [exec.CommandContext], but cancelling it also kills whatever the program started.
// Call [KillGroup] after Wait, for what a program that ended by itself left behind.
func Command(ctx context.Context, words ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	isolate(cmd)
	cmd.Cancel = func() error { return KillGroup(cmd) }
	cmd.WaitDelay = 2 * time.Second // a grandchild may hold the pipes open
	return cmd
}

// MinimalEnv returns the environment variables that a program needs in order to start. None is a credential.
func MinimalEnv() []string {
	env := []string{}
	names := []string{
		"PATH", "HOME", "LANG", "TMPDIR", "SYSTEMROOT", "PATHEXT", "APPDATA", "LOCALAPPDATA", "USERPROFILE", "TEMP",
	}
	for _, name := range names {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// A Tail keeps the end of what a program wrote to stderr. It is safe for concurrent use.
type Tail struct {
	mu    sync.Mutex
	kept  []byte
	isCut bool
}

func (t *Tail) Write(p []byte) (int, error) {
	const size = 4096
	t.mu.Lock()
	defer t.mu.Unlock()
	t.isCut = t.isCut || len(t.kept)+len(p) > size
	t.kept = append(t.kept, p[max(len(p)-size, 0):]...)
	t.kept = t.kept[max(len(t.kept)-size, 0):]
	return len(p), nil
}

// Explain adds the end of the program's stderr, redacted, to an error.
func (t *Tail) Explain(err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	said := string(t.kept)
	if t.isCut { // the first word may be the end of a secret, which redaction would not know for one
		said = strings.TrimLeftFunc(said, func(r rune) bool { return r > ' ' && r <= '~' && r != '"' })
	}
	if said = strings.TrimSpace(said); said != "" {
		return fmt.Errorf("%w; its stderr ends:\n%s", err, redact.Text(said))
	}
	return err
}

// Attached is like [exec.Command], but on Linux the program is killed if this one is.
// It stays in this process group, so a signal to the group reaches it.
func Attached(words ...string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.SysProcAttr = new(syscall.SysProcAttr)
	dieWithParent(cmd.SysProcAttr)
	return cmd
}
