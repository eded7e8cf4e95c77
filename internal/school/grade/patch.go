package grade

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// A change is what a patch does to one file.
type change struct {
	name          string
	before, after *file
	lines         int
	// spans are the lines of after that the hunks wrote.
	spans []span
}

type span struct{ first, last int }

// stripPrefixes makes the file names of a plain diff relative to the repository. The parser drops a/ and b/ only from
// git's diffs, so this drops them, or the names of the two directories compared, from the others.
func (r repo) stripPrefixes(s Submission) {
	var gitHeaders strings.Builder
	prefixes, previous := map[string]bool{"a": true, "b": true}, ""
	for line := range strings.Lines(s.text) {
		if strings.HasPrefix(line, "diff --git ") {
			gitHeaders.WriteString(line)
		}
		// Read the two top directories from the headers: the parser keeps only one of the two names,
		// and a new file cannot be looked up in the repository.
		if strings.HasPrefix(previous, "--- ") && strings.HasPrefix(line, "+++ ") {
			oldTop, oldRest := splitHeader(previous)
			if newTop, newRest := splitHeader(line); oldTop != newTop && oldRest == newRest && oldRest != "" {
				prefixes[oldTop], prefixes[newTop] = true, true
			}
		}
		previous = line
	}
	plain := slices.DeleteFunc(slices.Clone(s.files), func(f *gitdiff.File) bool {
		return strings.Contains(gitHeaders.String(), " b/"+cmp.Or(f.NewName, f.OldName)+"\n")
	})
	for _, f := range plain {
		if first, rest, _ := strings.Cut(f.OldName, "/"); fs.ValidPath(first) && !r.has(first) && r.has(rest) {
			prefixes[first] = true
		}
	}
	for _, f := range plain {
		for _, name := range []*string{&f.OldName, &f.NewName} {
			if first, rest, found := strings.Cut(*name, "/"); found && prefixes[first] && (r.has(rest) || !r.has(*name)) {
				*name = rest
			}
		}
	}
	for _, f := range s.files {
		for _, name := range []*string{&f.OldName, &f.NewName} {
			if *name != "" {
				*name = path.Clean(*name)
			}
		}
	}
}

// splitHeader returns the first directory of the name in a --- or +++ line, and the rest of that name.
func splitHeader(line string) (top, rest string) {
	name, _, _ := strings.Cut(line[len("--- "):], "\t")
	top, rest, _ = strings.Cut(strings.Trim(name, "\"\n"), "/")
	return top, rest
}

// A draft is the files that a patch has touched so far, held in memory.
type draft struct {
	repo
	touched map[string]*change
}

// apply applies a patch in memory, and returns the files that end up different, in order of name.
func (r repo) apply(files []*gitdiff.File) (changes []change, err error) {
	d := draft{r, map[string]*change{}}
	for _, f := range files {
		if err := d.patch(f); err != nil {
			return nil, fmt.Errorf("%s: %w", cmp.Or(f.NewName, f.OldName), err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.touched)) {
		c := d.touched[name]
		for dir := path.Dir(name); dir != "." && c.after != nil; dir = path.Dir(dir) {
			if d.isFile(dir) {
				return nil, fmt.Errorf("%s: it would be both a file and a directory", dir)
			}
		}
		if c.before != c.after && (c.before == nil || c.after == nil || *c.before != *c.after) {
			changes = append(changes, *c)
		}
	}
	return changes, nil
}

func (d draft) isFile(name string) bool {
	if c := d.touched[name]; c != nil {
		return c.after != nil
	}
	info, err := d.root.Lstat(name)
	return err == nil && !info.IsDir()
}

func (d draft) touch(name string) (*change, error) {
	if d.touched[name] == nil {
		original, err := d.read(name)
		if err != nil {
			return nil, err
		}
		d.touched[name] = &change{name: name, before: original, after: original}
	}
	return d.touched[name], nil
}

func (d draft) patch(f *gitdiff.File) error {
	const kind, regular = 0o170000, 0o100000 // of git's modes
	if f.NewMode != 0 && f.NewMode&kind != regular {
		return errors.New("a patch may not make a link or a submodule")
	}
	source, err := d.touch(cmp.Or(f.OldName, f.NewName))
	if err != nil {
		return err
	}
	target, err := d.touch(cmp.Or(f.NewName, f.OldName))
	if err != nil {
		return err
	}
	var result file
	switch {
	case target.after != nil && (f.IsNew || source != target):
		return errors.New("it already exists")
	case source.after != nil:
		result = *source.after
	case !f.IsNew:
		return errors.New("there is no such file")
	}
	if result.data, err = applyHunks(result.data, f); err != nil {
		return err
	}
	if f.NewMode != 0 {
		result.executable = f.NewMode&0o100 != 0
	}
	if !f.IsCopy {
		source.after = nil
	}
	if !f.IsDelete {
		target.after = &result
	}
	growth := 0
	for _, hunk := range f.TextFragments {
		target.lines += int(hunk.LinesAdded + hunk.LinesDeleted)
		first := int(hunk.OldPosition) + growth // applyHunks has moved it to where it matched
		target.spans = append(target.spans, span{first, first + int(hunk.NewLines)})
		growth += int(hunk.LinesAdded - hunk.LinesDeleted)
	}
	return nil
}

func applyHunks(data string, f *gitdiff.File) (string, error) {
	// A diff that has been through an editor or a chat has lost the CRLF of the file that it changes.
	lostCR := strings.Contains(data, "\r\n") && strings.Count(data, "\r\n") == strings.Count(data, "\n") &&
		!strings.Contains(f.String(), "\r\n") && !f.IsBinary
	if lostCR {
		data = strings.ReplaceAll(data, "\r\n", "\n")
	}
	lines, free := slices.Collect(strings.Lines(data)), 0
	for n, hunk := range f.TextFragments {
		at := locate(hunk, lines, free)
		if at < 0 {
			return "", fmt.Errorf("hunk %d, for line %d, matches nothing in the file", n+1, hunk.OldPosition)
		}
		free = at + int(hunk.OldLines)
		if len(lines) > 0 {
			hunk.OldPosition = int64(at + 1)
		}
		if !f.IsDelete {
			hunk.NewPosition = max(hunk.NewPosition, 1) // the library reads 0 as the deletion of the whole file
		}
	}
	var out strings.Builder
	if err := gitdiff.Apply(&out, strings.NewReader(data), f); err != nil {
		return "", err
	}
	if lostCR {
		return strings.ReplaceAll(out.String(), "\n", "\r\n"), nil
	}
	return out.String(), nil
}

// locate finds a hunk's exact old lines nearest to where it says they are, as git apply does, or returns -1.
func locate(hunk *gitdiff.TextFragment, lines []string, from int) int {
	var old []string
	for _, line := range hunk.Lines {
		if line.Old() {
			old = append(old, line.Line)
		}
	}
	stated, best := int(hunk.OldPosition)-min(len(old), 1), -1 // a pure insertion names the line before it
	for at := from; at+len(old) <= len(lines); at++ {
		if (best < 0 || at-stated < stated-best) && slices.Equal(lines[at:at+len(old)], old) {
			best = at
		}
	}
	return best
}

func (c change) writeTo(scratch *os.Root) error {
	if c.before != nil {
		if err := scratch.Remove(c.name); err != nil {
			return err
		}
	}
	if c.after == nil {
		// As with git, a directory goes with its last file.
		for dir := path.Dir(c.name); dir != "." && scratch.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
		return nil
	}
	mode := fs.FileMode(0o644)
	if c.after.executable {
		mode = 0o755
	}
	if err := scratch.MkdirAll(path.Dir(c.name), 0o755); err != nil {
		return err
	}
	return scratch.WriteFile(c.name, []byte(c.after.data), mode)
}

// testFiles lists globs for the usual names of test files.
// A patch's changes to them are left out, unless the user says otherwise.
const testFiles = `test tests __tests__ testdata spec test.* tests.* test_* *_test.* *_tests.* *.test.*
	*.spec.* *_spec.rb *.bats conftest.py pytest.ini`

// matches reports whether a file, or a directory above it, matches one of the globs.
// A glob with no slash is compared with base names, and any other with whole paths.
func matches(globs []string, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		for _, glob := range globs {
			subject := name
			if !strings.Contains(strings.TrimSuffix(glob, "/"), "/") {
				subject = path.Base(name)
			}
			if found, _ := path.Match(path.Clean(glob), subject); found {
				return true
			}
		}
	}
	return false
}

func (j Job) protects(name string) bool {
	return matches(j.Protect, name) || matches(strings.Fields(testFiles), name) && !matches(j.Unprotect, name)
}
