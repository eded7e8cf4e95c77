// Package report writes a verification as one HTML file that needs nothing else.
//
// The status and findings are plain HTML. The rest is drawn by the scripts in assets from
// the data in view.go. To add a tab, add a file to assets/tabs; they load in the order of their names.
// What tabs share is in assets/scripts, and address.js there describes the page's addresses.
package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/supervisor/supervisor/internal/check/atomicfile"
	"github.com/supervisor/supervisor/internal/check/version"
	"github.com/supervisor/supervisor/internal/view/terminal"
	"github.com/supervisor/supervisor/verify"
)

//go:embed assets
var assets embed.FS

// opening is the start of page.html. Discard recognises an earlier report by it.
const opening = `<!doctype html><html lang="en" data-generator="supervisor report">`

// openFindings is how many findings show before the rest are asked for.
const openFindings = 8

type page struct {
	Findings, MoreFindings               []linkedFinding
	Version, PolicyFlags, SecurityPolicy string
	Style                                template.CSS
	Script                               template.JS
	View                                 *view
	Headline                             *outcome
	Outcomes                             []*outcome
}

// HTML returns the report's page. It fails if a document has changed since it was verified.
func HTML(report *verify.Report, asked Invocation) ([]byte, error) {
	v, err := newView(report, asked)
	if err != nil {
		return nil, err
	}
	var findings []linkedFinding
	for _, s := range v.Subjects {
		findings = append(findings, s.findings...)
	}
	style := join("assets/style.css", "assets/styles/*.css")
	script := join("assets/scripts/*.js", "assets/tabs/*.js", "assets/main.js")
	open := min(len(findings), openFindings)
	p := page{
		Findings: findings[:open], MoreFindings: findings[open:], View: v,
		Version: version.Number, PolicyFlags: shellWords(asked.PolicyFlags),
		Style: template.CSS(style), Script: template.JS(script),
		SecurityPolicy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; "+
			"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
			allow(style), allow(script)),
	}
	p.Headline, p.Outcomes = v.banner()
	funcs := template.FuncMap{"visible": terminal.Safe}
	layout := template.Must(template.New("page.html").Funcs(funcs).ParseFS(assets, "assets/page.html"))
	var out bytes.Buffer
	err = layout.Execute(&out, p)
	return out.Bytes(), err
}

// join concatenates the matching assets and removes carriage returns.
// A browser does so too before it hashes them for the content security policy, and a checkout may have added some.
func join(patterns ...string) string {
	var joined []byte
	for _, pattern := range patterns {
		names, _ := fs.Glob(assets, pattern) // embedded files cannot fail to be read
		for _, name := range names {
			content, _ := assets.ReadFile(name)
			joined = append(joined, content...)
		}
	}
	return string(bytes.ReplaceAll(joined, []byte("\r"), nil))
}

func allow(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Discard removes an earlier report, so that a run which ends early cannot leave an old verdict in place.
// It refuses to remove anything else but an empty file.
func Discard(path string) error {
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular() || info.Size() > 0 && !isReport(path):
		return fmt.Errorf("will not replace %s, which is not a report that supervisor wrote", path)
	}
	return os.Remove(path)
}

// Save writes a page atomically. Call [Discard] first, since Save replaces whatever is there.
func Save(path string, html []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = atomicfile.Write(path, html)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func isReport(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start := make([]byte, len(opening))
	_, err = io.ReadFull(f, start)
	return err == nil && string(start) == opening
}
