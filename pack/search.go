package pack

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/supervisor/supervisor/internal/check/input"
)

// A root is a directory in which every file must follow from the evidence: a pack, or one skill.
type root struct {
	// path is the root's place in its argument, and is empty or ends in a slash.
	path string
	// name is what messages call the directory, with its separator.
	name string
	// form is nil for a skill.
	form *form
	// files have their paths from the root.
	files []input.File
	// bystanders are the files that are not compared.
	bystanders []input.File
}

// A search holds the files of one argument: those inside a pack or skill directory, and the loose ones.
type search struct {
	roots []*root
	loose []input.File
}

func isSkillFile(name string) bool { return strings.EqualFold(name, skillFile) }

func isIndexFile(name string) bool { return name == indexFile || name == mcpIndexFile }

// sortOut gives each file to the outermost root that it is under.
func sortOut(argument string, files []input.File) (s search) {
	forms, roots := findRoots(files), map[string]*root{}
	for _, f := range files {
		dir, found := outermost(forms, f.Path)
		if !found {
			s.loose = append(s.loose, f)
			continue
		}
		f.Path = f.Path[len(dir):]
		if roots[dir] == nil {
			roots[dir] = &root{
				path: dir,
				name: cmp.Or(f.Name[:max(0, len(f.Name)-len(f.Path))], argument+string(filepath.Separator)), form: forms[dir],
			}
			s.roots = append(s.roots, roots[dir])
		}
		roots[dir].files = append(roots[dir].files, f)
	}
	for _, r := range s.roots {
		r.setBystandersAside()
	}
	return s
}

func outermost(forms map[string]*form, file string) (dir string, found bool) {
	for n := 0; len(forms) > 0 && n < len(file); n++ {
		if n == 0 || file[n-1] == '/' {
			if _, found := forms[file[:n]]; found {
				return file[:n], true
			}
		}
	}
	return "", false
}

// findRoots maps each directory that has its evidence to its form, or to nil for a skill.
// Any one sign of a pack is enough, so that deleting an index does not switch the check off.
func findRoots(files []input.File) map[string]*form {
	present := map[string]bool{}
	for _, f := range files {
		present[f.Path] = true
	}
	forms := map[string]*form{}
	claim := func(dir string, f *form) {
		if present[dir+f.curriculumFile] && forms[dir] != &nested {
			forms[dir] = f
		}
	}
	for _, f := range files {
		dir, name := path.Split(f.Path)
		if guideDir, isGuide := cutTail(f.Path, guideEvidenceFile); isGuide {
			forms[guideDir] = &guideForm
		}
		if isIndexFile(name) {
			claim(dir, &nested)
			claim(dir, &flat)
		}
		if skillDir, isBundle := cutTail(f.Path, bundleFile); isBundle {
			if _, taken := forms[skillDir]; !taken {
				forms[skillDir] = nil
			}
			dir = skillDir
		} else if !isSkillFile(name) {
			continue
		}
		if dir == "" {
			continue
		}
		parent, _ := path.Split(strings.TrimSuffix(dir, "/"))
		claim(parent, &flat)
		if packDir, inSkills := cutTail(parent, nested.skillsDir); inSkills && !present[parent+flat.curriculumFile] {
			claim(packDir, &nested)
		}
	}
	return forms
}

// cutTail is [strings.CutSuffix] for whole elements of a path.
func cutTail(file, tail string) (dir string, found bool) {
	dir, found = strings.CutSuffix(file, tail)
	return dir, found && (dir == "" || strings.HasSuffix(dir, "/"))
}

func (r *root) find(match func(path string) bool) (input.File, bool) {
	for _, f := range r.files {
		if match(f.Path) {
			return f, true
		}
	}
	return input.File{}, false
}

func (r *root) file(path string) (input.File, bool) {
	return r.find(func(p string) bool { return p == path })
}

// nameOf returns what messages call a file of the root, whether or not it is there.
func (r *root) nameOf(path string) string {
	if strings.HasSuffix(r.name, "/") {
		return r.name + path
	}
	return r.name + filepath.FromSlash(path)
}
