package importing

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/record"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

// assign settles a conversation's task and trial.
func (im *Importer) assign(c *record.Conversation) error {
	if err := im.assignTask(c); err != nil {
		return fmt.Errorf("%s: %w", c.Place(), err)
	}
	if im.trials == nil {
		im.trials = map[string]map[int]string{}
	}
	if im.trials[c.Task] == nil {
		im.trials[c.Task] = map[int]string{}
	}
	taken, most := im.trials[c.Task], im.judge.Trials
	switch first, isTaken := taken[c.Trial]; {
	case isTaken && im.isPinned:
		return fmt.Errorf("%s: trial %d of the task %q is given twice; the first is %s", c.Place(), c.Trial, c.Task, first)
	case c.Trial > most && im.isPinned:
		return fmt.Errorf("%s: it is trial %d of the task %q, and the charter asks for %d", c.Place(), c.Trial, c.Task, most)
	case isTaken:
		if im.Renumbered++; im.Renumbered == 1 {
			im.FirstRenumbered = c.Place()
		}
		fallthrough
	case c.Trial < 1 || c.Trial > most:
		for c.Trial = 1; taken[c.Trial] != ""; {
			c.Trial++
		}
	}
	if c.Trial > most {
		return fmt.Errorf("%s: the task %q has more trials than the limit of %d", c.Place(), c.Task, most)
	}
	taken[c.Trial], im.hasRewards = c.Place(), im.hasRewards || c.Reward != nil
	return nil
}

// longestID keeps an id that is no name out of the charter.
const longestID = 100

// assignTask names a conversation that has no task by its id, if that is its own and no secret, or else after its file.
// Under a gatekeeper's charter, any ending of the file's path may be the name, so that each trial can have a directory.
func (im *Importer) assignTask(c *record.Conversation) error {
	names := []string{c.Task}
	if c.Task == "" {
		path := pathOf(c)
		names = []string{filepath.ToSlash(strings.TrimLeft(strings.TrimPrefix(path, im.Root), string(filepath.Separator)))}
		for rest, found := filepath.ToSlash(path), true; found; {
			_, rest, found = strings.Cut(rest, "/")
			names = append(names, rest)
		}
		isTaken := im.trials[c.ID] != nil && !im.isPinned
		if c.ID != "" && !isTaken && len(c.ID) <= longestID && redact.Text(c.ID) == c.ID {
			names = slices.Insert(names, 0, c.ID)
		}
	}
	for _, name := range names {
		if _, err := im.judge.Grid.Find(cellOf(name)); err == nil && im.isPinned {
			c.Task = name
			return nil
		}
		c.Task = im.publicName(name)
		if _, err := im.judge.Grid.Find(cellOf(c.Task)); err == nil || !im.isPinned {
			return nil
		}
	}
	return fmt.Errorf("the charter has no task %q", scrub.Message(names[0]))
}

// publicName returns a task's name, or a digest of one that holds a secret. A marker would make two tasks one.
func (im *Importer) publicName(task string) string {
	if im.Profile == schemas.ProfileNone || redact.Under(schemas.ProfileSecrets).Text(task) == task {
		return task
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(task)))
}

var traceEnding = lazy.Regexp(`(?i)(\.(jsonl?|ndjson|traj|eval|gz))+$`)

// pathOf returns a conversation's file, less its ending, and its place there if it has others.
func pathOf(c *record.Conversation) string {
	path := absolute(c.File)
	if short := traceEnding().ReplaceAllString(path, ""); !os.IsPathSeparator(short[len(short)-1]) {
		path = short
	}
	if c.IsOneOfSeveral {
		path += fmt.Sprintf("#%d", c.Number)
	}
	return path
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// RootOf returns the deepest directory that holds all the arguments, so that their place names no task.
func RootOf(arguments []string) (root string) {
	for n, argument := range arguments {
		dir := absolute(argument)
		if info, err := os.Stat(argument); err != nil || !info.IsDir() {
			dir = filepath.Dir(dir)
		}
		if n == 0 {
			root = dir
		}
		for root != filepath.Dir(root) && dir != root && !strings.HasPrefix(dir, root+string(filepath.Separator)) {
			root = filepath.Dir(root)
		}
	}
	return root
}
