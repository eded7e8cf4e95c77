package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/internal/check/atomicfile"
	"github.com/supervisor/supervisor/internal/explore"
	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/schemas"
)

const (
	planFile       = "run.json"
	journalFile    = "journal.jsonl"
	skillsDir      = "skills"
	curriculumFile = "curriculum.json"
	surveyFile     = "survey.json"
	bugsFile       = "bugs.json"
	lockFile       = "lock"
	ignoreFile     = ".gitignore"
)

// A Request asks the owner of a run to stop. It is the name of an empty file.
type Request string

// A paused run can be resumed, and a cancelled one is sealed for good.
const (
	Pause  Request = "pause"
	Cancel Request = "cancel"
)

// A Dir is a run directory that this process owns.
type Dir struct {
	Plan Plan
	// History is what had happened before. It must not be read once a [Journal] has begun to record.
	History *History

	path    string
	lock    *flock.Flock
	journal *os.File
}

// Open takes a directory over. It freezes the plan in a new one, and refuses an old one whose plan differs.
func Open(path string, plan Plan) (d *Dir, err error) {
	if err := checkOurs(path); err != nil {
		return nil, err
	}
	// Replies and unredacted goals are kept here, so only the user may read it, and git is told to pass over it.
	if err := os.MkdirAll(filepath.Join(path, skillsDir), 0o700); err != nil {
		return nil, err
	}
	d = &Dir{path: path, lock: flock.New(filepath.Join(path, lockFile)), History: newHistory()}
	// `run status` holds the lock for an instant.
	patience, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if _, err := d.lock.TryLockContext(patience, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another process owns the run in %s; see `supervisor run status`", path)
	} else if err != nil {
		return nil, err
	}
	if err = d.freeze(plan); err == nil && !exists(path, ignoreFile) {
		err = atomicfile.Write(filepath.Join(path, ignoreFile), []byte("*\n"))
	}
	if err == nil {
		err = d.openJournal()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	_ = os.Remove(filepath.Join(path, string(Pause))) // resuming ends a pause, if there was one
	return d, nil
}

// HoldsRun reports whether a run has begun in a directory.
func HoldsRun(path string) bool { return exists(path, planFile) }

// checkOurs refuses a directory that holds anything but a run. It allows the files that a process may have left if
// it died before it wrote its plan.
func checkOurs(path string) error {
	if HoldsRun(path) {
		_, err := readPlan(path)
		return err
	}
	entries, _ := os.ReadDir(path) // whatever is wrong with it will surface when it is written to
	for _, entry := range entries {
		name := entry.Name()
		inside, _ := os.ReadDir(filepath.Join(path, name))
		isLeftOver := name == lockFile || strings.HasPrefix(name, "."+planFile) || name == skillsDir && len(inside) == 0
		if !isLeftOver && name != "lost+found" {
			return fmt.Errorf("%s holds %s but no run; --run-dir needs a new or empty directory", path, name)
		}
	}
	return nil
}

// freeze writes the plan of a new run, or checks that plan against the one that is stored.
func (d *Dir) freeze(plan Plan) (err error) {
	if d.Plan, err = readPlan(d.path); errors.Is(err, os.ErrNotExist) {
		plan.Version = planVersion
		d.Plan = plan
		frozen, err := json.Marshal(plan)
		if err != nil {
			return err
		}
		return atomicfile.WritePrivate(filepath.Join(d.path, planFile), append(frozen, '\n'))
	} else if err != nil {
		return err
	}
	if difference := d.Plan.difference(plan); difference != "" {
		return fmt.Errorf("the run in %s began with %s; repeat the first command to resume it, or choose another --run-dir",
			d.path, difference)
	}
	return nil
}

func (d *Dir) openJournal() (err error) {
	name := filepath.Join(d.path, journalFile)
	if d.journal, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return err
	}
	whole, err := d.History.read(name, d.journal)
	if err == nil {
		err = d.journal.Truncate(whole)
	}
	if err == nil {
		_, err = d.journal.Seek(whole, 0)
	}
	return err
}

// Close gives the directory up.
func (d *Dir) Close() {
	_ = d.journal.Close() // what mattered was synced
	_ = d.lock.Unlock()
}

func (d *Dir) skillPath(contentHash string) string {
	return filepath.Join(d.path, skillsDir, filepath.Base(strings.TrimPrefix(contentHash, "sha256:"))+".json")
}

// PutSkill stores a skill. It must come before the event that names the skill.
func (d *Dir) PutSkill(contentHash string, skill []byte) error {
	return atomicfile.Write(d.skillPath(contentHash), skill)
}

// Skill returns a stored skill, unless it has changed.
func (d *Dir) Skill(contentHash string) ([]byte, error) {
	skill, err := os.ReadFile(d.skillPath(contentHash))
	if got, _ := hash.Content(skill); err == nil && got != contentHash {
		err = fmt.Errorf("%s is damaged: it no longer has the hash that is its name", d.skillPath(contentHash))
	}
	return skill, err
}

// PutCurriculum stores the sealed curriculum, after which the run cannot be resumed.
func (d *Dir) PutCurriculum(curriculum []byte) error {
	return atomicfile.Write(filepath.Join(d.path, curriculumFile), curriculum)
}

// Curriculum returns the sealed curriculum, or nil if the run is not over.
func (d *Dir) Curriculum() ([]byte, error) {
	curriculum, err := os.ReadFile(filepath.Join(d.path, curriculumFile))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return curriculum, err
}

// Survey returns what exploring the server found, and explores only if the directory does not have that yet.
// Like [Dir.Bugs] and [Dir.Setting], it keeps no nil result, and works on a nil Dir, which keeps nothing.
func (d *Dir) Survey(find func() *explore.Survey) (*explore.Survey, error) {
	return once(d, surveyFile, func() (*explore.Survey, error) { return find(), nil })
}

// Setting returns what the goal generator is told of a body, as the run first saw it.
func (d *Dir) Setting(kind schemas.Body, look func() *model.Setting) (*model.Setting, error) {
	return once(d, "setting-"+string(kind)+".json", func() (*model.Setting, error) { return look(), nil })
}

// Bugs returns the skills that reproduce the survey's bugs, as the run first made them.
func (d *Dir) Bugs(reproduce func() [][]byte) (skills [][]byte, err error) {
	if d == nil {
		return reproduce(), nil
	}
	hashes, err := once(d, bugsFile, func() (*[]string, error) { return d.putSkills(reproduce()) })
	if err != nil || hashes == nil {
		return nil, err
	}
	for _, contentHash := range *hashes {
		skill, err := d.Skill(contentHash)
		if err != nil {
			return nil, err
		}
		skills = append(skills, skill)
	}
	return skills, nil
}

func (d *Dir) putSkills(skills [][]byte) (*[]string, error) {
	if skills == nil {
		return nil, nil
	}
	hashes := make([]string, len(skills))
	for n, skill := range skills {
		var err error
		if hashes[n], err = hash.Content(skill); err == nil {
			err = d.PutSkill(hashes[n], skill)
		}
		if err != nil {
			return nil, err
		}
	}
	return &hashes, nil
}

func once[T any](d *Dir, name string, produce func() (*T, error)) (value *T, err error) {
	if d == nil {
		return produce()
	}
	path := filepath.Join(d.path, name)
	encoded, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		if value, err = produce(); err != nil || value == nil {
			return nil, err
		}
		if encoded, err = json.Marshal(value); err != nil {
			return nil, err
		}
		return value, atomicfile.WritePrivate(path, encoded)
	}
	if err == nil {
		err = json.Unmarshal(encoded, &value)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return value, nil
}

// Asked reports whether a request has been made.
func (d *Dir) Asked(request Request) bool { return exists(d.path, string(request)) }

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
