package input

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/supervisor/supervisor/internal/check/layout"
)

// A Root is a directory in which every file must follow from the evidence: a pack, a guide or one skill. A suite
// is one too, but for the files of the user's own.
type Root struct {
	// Name is what messages call the directory, with its separator.
	Name string
	// IsTop is set if it is the whole of its argument.
	IsTop bool
	Form  layout.Form
	// Files have their paths from the root.
	Files []File
	// Bystanders are the files that are not compared.
	Bystanders []File
}

// intoRoots gives each file to the outermost root that it is under.
func intoRoots(argument string, files []File) (roots []*Root, loose []File) {
	forms, byDir := findRoots(files), map[string]*Root{}
	for _, f := range files {
		dir, found := outermost(forms, f.Path)
		if !found {
			loose = append(loose, f)
			continue
		}
		f.Path = f.Path[len(dir):]
		if byDir[dir] == nil {
			name := cmp.Or(f.Name[:max(0, len(f.Name)-len(f.Path))], argument+string(filepath.Separator))
			byDir[dir] = &Root{Name: name, IsTop: dir == "", Form: forms[dir]}
			roots = append(roots, byDir[dir])
		}
		byDir[dir].Files = append(byDir[dir].Files, f)
	}
	for _, r := range roots {
		r.setBystandersAside()
	}
	return roots, loose
}

// outermost returns the root of a file. Outside its evidence, a suite gives way to any root within it, and keeps no
// file that a host would load: it leaves the user's files unchecked, and so could hide a skill that was tampered with.
func outermost(forms map[string]layout.Form, file string) (dir string, found bool) {
	for n := 0; len(forms) > 0 && n < len(file); n++ {
		if n > 0 && file[n-1] != '/' {
			continue
		}
		form, isRoot := forms[file[:n]]
		if form == layout.TestSuite && !strings.HasPrefix(file[n:], layout.SuiteEvidenceDir) {
			dir, found = file[:n], !isForHosts(file[n:])
		} else if isRoot {
			return file[:n], true
		}
	}
	return dir, found
}

// findRoots maps each directory that has its evidence to its form.
// Any one sign of a pack is enough, so that deleting an index does not switch the check off.
func findRoots(files []File) map[string]layout.Form {
	present := map[string]bool{}
	for _, f := range files {
		present[f.Path] = true
	}
	forms := map[string]layout.Form{}
	claim := func(dir string, f layout.Form) {
		if present[dir+f.EvidenceFile] && forms[dir] != layout.Nested {
			forms[dir] = f
		}
	}
	for _, f := range files {
		dir, name := path.Split(f.Path)
		if guideDir, isGuide := cutTail(f.Path, layout.FirstGuide.EvidenceFile); isGuide {
			forms[guideDir] = layout.FirstGuide
		}
		// Anyone might keep runs in a file of that name, so it takes a second sign to make a guide.
		if guideDir, isOutline := cutTail(f.Path, layout.GuideOutlineFile); isOutline {
			claim(guideDir, layout.Guide)
		} else if layout.IsSkillFile(name) {
			claim(dir, layout.Guide)
		}
		if layout.IsIndexFile(name) {
			claim(dir, layout.Nested)
			claim(dir, layout.Flat)
		}
		if skillDir, isBundle := cutTail(f.Path, layout.BundleFile); isBundle {
			if _, taken := forms[skillDir]; !taken {
				forms[skillDir] = layout.LoneSkill
			}
			dir = skillDir
		} else if !layout.IsSkillFile(name) {
			continue
		}
		if dir == "" {
			continue
		}
		parent, _ := path.Split(strings.TrimSuffix(dir, "/"))
		claim(parent, layout.Flat)
		packDir, inSkills := cutTail(parent, layout.Nested.SkillsDir)
		if inSkills && !present[parent+layout.Flat.EvidenceFile] {
			claim(packDir, layout.Nested)
		}
	}
	claimSuites(forms, files)
	return forms
}

// cutTail is [strings.CutSuffix] for whole elements of a path.
func cutTail(file, tail string) (dir string, found bool) {
	dir, found = strings.CutSuffix(file, tail)
	return dir, found && (dir == "" || strings.HasSuffix(dir, "/"))
}

// Find returns the first file whose path matches.
func (r *Root) Find(match func(path string) bool) (File, bool) {
	for _, f := range r.Files {
		if match(f.Path) {
			return f, true
		}
	}
	return File{}, false
}

// File returns the file at a path.
func (r *Root) File(path string) (File, bool) {
	return r.Find(func(p string) bool { return p == path })
}

// NameOf returns what messages call a file of the root, whether or not it is there.
func (r *Root) NameOf(path string) string {
	if strings.HasSuffix(r.Name, "/") {
		return r.Name + path
	}
	return r.Name + filepath.FromSlash(path)
}

// Read returns at most limit bytes of a file of the root, or nothing if there is no such file.
func (r *Root) Read(path string, limit int64) ([]byte, error) {
	f, found := r.File(path)
	if !found || f.Err != nil {
		return nil, f.Err
	}
	return f.ReadStart(limit)
}
