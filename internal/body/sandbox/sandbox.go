// Package sandbox runs a command in bubblewrap. It has no other way to run one.
//
// The command sees the system's directories read-only, and no network, capability, variable or other file. Its
// scratch directory outlasts it; /tmp, /dev/shm and its processes do not. Limits hold for each file and process,
// though Linux does not limit the number of root's. A command is stopped before the machine runs out of memory or disk.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/supervisor/supervisor/internal/body/process"
)

// Workdir is where a command finds its scratch directory, and starts.
const Workdir = "/scratch"

// MaxOutputBytes is how much is kept of stdout, and of stderr.
const MaxOutputBytes = 64 << 10

const installHint = "install bubblewrap 0.8 or later, which needs Linux with user namespaces " +
	"(apt install bubblewrap, or dnf install bubblewrap)"

// systemPaths hold programs and libraries, and nothing of the user's.
const systemPaths = "/usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/ld.so.cache"

// limits is a shell script that sets resource limits and then runs its arguments. It allows no core file, files of 1
// GiB (in blocks of 512 bytes), 4 GiB of data, 4,096 open files and 1,024 processes. Setting a limit fails only if it
// is already lower. The option for processes is -u in bash and -p in dash.
const limits = `{ ulimit -c 0; ulimit -f 2097152; ulimit -d 4194304; ulimit -n 4096; ` +
	`ulimit -u 1024 || ulimit -p 1024; } 2>/dev/null; exec "$@"`

// A Command is a shell command, and all that it may see.
type Command struct {
	Script string
	// Scratch is mounted at [Workdir]. Nothing else that the command writes outlives it.
	Scratch string
	// ReadOnly lists further absolute paths, each mounted under its own name.
	ReadOnly []string
	// Env adds to, or replaces, PATH, HOME and LANG.
	Env     map[string]string
	Timeout time.Duration
}

// A Result is how a command ended. ExitCode is -1 if it was killed.
type Result struct {
	ExitCode  int    `json:"exit_code"`
	Stdout    string `json:"stdout"`
	Stderr    string `json:"stderr,omitempty"`
	Truncated bool   `json:"truncated,omitempty"`
	TimedOut  bool   `json:"timed_out,omitempty"`
}

// Check fails if no sandbox can start on this machine, saying what would fix that.
func Check(ctx context.Context) error {
	scratch, err := NewScratch()
	if err != nil {
		return err
	}
	result, err := Run(ctx, Command{Script: "true", Scratch: scratch, Timeout: time.Minute})
	if err = errors.Join(err, RemoveScratch(scratch)); err == nil && result.ExitCode != 0 {
		return fmt.Errorf("bwrap cannot start a sandbox here (exit code %d: %s); %s",
			result.ExitCode, strings.TrimSpace(result.Stderr), installHint)
	}
	return err
}

// Run runs a command in a sandbox. A command that fails or runs out of time gives a Result, not an error.
// Call [Check] first, since a sandbox that cannot start looks like a command that fails.
func Run(ctx context.Context, c Command) (Result, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return Result{}, errors.New("bwrap is not on PATH; " + installHint)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	for _, s := range supplies(c.Scratch) {
		guard(ctx, stop, s)
	}
	bounded, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	var stdout, stderr head
	cmd := process.Command(bounded, append([]string{bwrap}, c.arguments()...)...)
	cmd.Env = []string{} // bwrap's own environment can be read from inside
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err = cmd.Run()
	if ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	}
	if cmd.ProcessState == nil {
		return Result{}, fmt.Errorf("starting bwrap: %w", err)
	}
	code := cmd.ProcessState.ExitCode()
	truncated, timedOut := stdout.cut || stderr.cut, code < 0 && bounded.Err() != nil
	return Result{code, string(stdout.kept), string(stderr.kept), truncated, timedOut}, nil
}

func (c Command) arguments() []string {
	words := strings.Fields(`--unshare-all --unshare-user --disable-userns --uid 1000 --gid 1000 --hostname sandbox
		--cap-drop ALL --new-session --die-with-parent --proc /proc --dev /dev
		--size 67108864 --tmpfs /dev/shm --size 1073741824 --tmpfs /tmp
		--clearenv --setenv PATH /usr/local/bin:/usr/bin:/bin --setenv HOME /tmp --setenv LANG C.UTF-8`)
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		words = append(words, "--setenv", name, c.Env[name])
	}
	for path := range strings.FieldsSeq(systemPaths) {
		words = append(words, "--ro-bind-try", path, path)
	}
	for _, path := range c.ReadOnly {
		words = append(words, "--ro-bind", path, path)
	}
	return append(words, "--bind", c.Scratch, Workdir, "--chdir", Workdir,
		"--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/",
		"--", "/bin/sh", "-c", limits, "sh", "/bin/sh", "-c", "--", c.Script)
}

// A head keeps the start of what is written to it.
type head struct {
	kept []byte
	cut  bool
}

func (h *head) Write(p []byte) (int, error) {
	room := MaxOutputBytes - len(h.kept)
	h.kept = append(h.kept, p[:min(len(p), room)]...)
	h.cut = h.cut || len(p) > room
	return len(p), nil
}

// NewScratch makes an empty directory that no other user can enter.
func NewScratch() (string, error) { return os.MkdirTemp("", "supervisor-scratch-") }

// RemoveScratch deletes a scratch directory, including any directories that a command made read-only.
func RemoveScratch(path string) error {
	_ = os.Chmod(path, 0o700) // here and below, RemoveAll reports whatever is still in the way
	if root, err := os.OpenRoot(path); err == nil {
		_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = root.Chmod(name, 0o700)
			}
			return nil
		})
		root.Close()
	}
	return os.RemoveAll(path)
}
