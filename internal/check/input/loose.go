package input

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/layout"
)

// maxYAMLFound bounds the YAML that one search reads, which costs far more than JSON. A small file counts as
// leastYAMLFile, since its aliases may grow it by more than its size would allow.
const maxYAMLFound, leastYAMLFile = 512 << 10, 4 << 10

// isYAMLArtifact picks charters and invariant packs out of a directory's YAML, most of which belongs to other
// programs. It goes by two unindented keys and not by parsing, so that a damaged charter is found and refused.
func isYAMLArtifact(f File) bool {
	if !docfile.HasYAMLName(f.Path) {
		return false
	}
	start, err := f.ReadStart(maxYAMLFound)
	if err == nil {
		start, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), start)
	}
	lines := append([]byte("\n"), start...)
	has := func(key string) bool {
		return bytes.Contains(lines, []byte("\n"+key+":")) || bytes.Contains(lines, []byte("\n\""+key+"\":"))
	}
	return err == nil && (has("charter_id") && (has("invariant_ref") || has("manifestation_space")) ||
		has("server_id") && has("invariants"))
}

// wholeOf names the guide, skill or suite of which a Markdown file that the user named is a page, or returns "".
func wholeOf(f File) string {
	if f.Path != "" || !strings.EqualFold(filepath.Ext(f.Name), ".md") {
		return ""
	}
	const deepest = 3
	dir := filepath.Dir(f.Name)
	for range deepest {
		has := func(file string) bool { _, err := os.Lstat(filepath.Join(dir, file)); return err == nil }
		switch {
		case layout.IsGuide(dir):
			return "the guide " + dir
		case has(layout.BundleFile):
			return "the skill " + dir
		case has(layout.SuiteToolsFile):
			return "the suite " + dir
		}
		dir = filepath.Join(dir, "..")
	}
	return ""
}
