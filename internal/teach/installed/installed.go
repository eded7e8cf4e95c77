// Package installed reads a directory with a SKILL.md, so that a lead can be given it.
package installed

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

const (
	entryFile = "SKILL.md"
	maxFiles  = 10_000
	maxBytes  = 64 << 20
)

// A Skill is a copy in memory. A lead thus reads exactly what was hashed, and has no way to any other file.
type Skill struct {
	schemas.GivenSkill
	// Text is SKILL.md.
	Text  string
	files map[string][]byte
}

// Load reads the skill in a directory. It leaves out .git, and warns of each link or special file that it leaves out.
func Load(dir string, warn func(string)) (*Skill, error) {
	files, err := readFiles(dir, warn)
	if err != nil {
		return nil, fmt.Errorf("reading the skill in %s: %w", dir, err)
	}
	entry, exists := files[entryFile]
	if !exists {
		return nil, fmt.Errorf("%s has no %s; name the directory of one skill", dir, entryFile)
	}
	s := &Skill{files: files}
	if s.Text, err = decode(entry); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, entryFile), err)
	} else if strings.TrimSpace(s.Text) == "" {
		return nil, fmt.Errorf("%s is empty", filepath.Join(dir, entryFile))
	}
	if s.Name = statedName(s.Text); s.Name == "" {
		absolute, _ := filepath.Abs(dir) // the directory has just been read
		s.Name = filepath.Base(absolute)
	}
	sums := map[string]string{}
	for path, content := range files {
		sums[path] = fmt.Sprintf("sha256:%x", sha256.Sum256(content))
	}
	listing, err := jsondoc.From(sums)
	if err != nil {
		return nil, err
	}
	s.Hash = fmt.Sprintf("sha256:%x", sha256.Sum256(listing.Canonical()))
	return s, nil
}

func readFiles(dir string, warn func(string)) (map[string][]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files, size := map[string][]byte{}, int64(0)
	err = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		info, err := root.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			warn(filepath.Join(dir, path) + " is left out, since it is no file inside the skill's directory")
			return nil //nolint:nilerr // a link that leads elsewhere does not spoil the rest
		}
		if size += info.Size(); size > maxBytes || len(files) == maxFiles {
			return fmt.Errorf("it is over the limit of %d MiB or %d files", maxBytes>>20, maxFiles)
		}
		files[path], err = root.ReadFile(path)
		return err
	})
	return files, err
}

func decode(content []byte) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(content))
	if err != nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", errors.New("the file is not UTF-8 text")
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}

// statedName returns the name in the frontmatter, or "". Hosts also load skills whose frontmatter is no valid YAML.
func statedName(text string) string {
	rest, opened := strings.CutPrefix(text, "---\n")
	head, _, closed := strings.Cut(rest, "\n---")
	var frontmatter struct{ Name string }
	if !opened || !closed || yaml.Unmarshal([]byte(head), &frontmatter) != nil {
		return ""
	}
	return frontmatter.Name
}
