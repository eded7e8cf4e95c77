package input

import (
	"bytes"
	"path"
	"strings"

	"github.com/supervisor/supervisor/internal/check/layout"
)

// claimSuites adds the folders of `supervisor test`. Any other form comes first, since it allows fewer files.
func claimSuites(forms map[string]layout.Form, files []File) {
	for _, f := range files {
		for _, sign := range []string{layout.SuiteToolsFile, layout.SuiteScenariosFile} {
			if dir, isSuite := cutTail(f.Path, sign); isSuite && forms[dir] == (layout.Form{}) {
				forms[dir] = layout.TestSuite
			}
		}
	}
}

// isForHosts reports whether a file of a suite is a skill's page or an index, or is where hosts look for skills.
func isForHosts(file string) bool {
	return layout.IsSkillFile(path.Base(file)) || layout.IsIndexFile(path.Base(file)) ||
		strings.HasPrefix(file, "skills/") || strings.HasPrefix(file, ".") && strings.Contains(file, "/skills/")
}

// isUsersOwn reports whether a file of a suite is neither evidence nor in the place of a page.
func isUsersOwn(f File) bool {
	if strings.HasPrefix(f.Path, layout.SuiteEvidenceDir) {
		return f.IsFindersOwn()
	}
	// If a link stands in for a page, that page is missing.
	return strings.Contains(f.Path, "/") || !hasSuffix(f.Path, ".md") || f.Path == layout.SuiteNotesFile ||
		f.IsIrregular()
}

func isSuitePage(f File) bool {
	if !hasSuffix(f.Path, ".md") {
		return false
	}
	start, _ := f.ReadStart(int64(len(layout.SuitePageMarker))) // what cannot be read claims nothing
	return bytes.Equal(start, []byte(layout.SuitePageMarker))
}
