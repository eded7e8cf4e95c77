package input

import (
	"bytes"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A bystander is a file that no agent is led to read and that nothing runs. It is left out of the comparison.

var (
	repositoryPage = lazy.Regexp(
		`(?i)^(?:readme|changelog|notice|copying|unlicense|licen[cs]e(?:-[a-z0-9]+(?:\.\d)?)*)(?:\.md|\.txt|\.rst)?$`)
	repositorySetting = lazy.Regexp(`^(?:\.git(?:attributes|ignore)|\.editorconfig|CODEOWNERS)$`)
	compilerSetting   = lazy.Regexp(`^[jt]sconfig\.json$`)
	lineEndRules      = lazy.Regexp(
		`^(?:\s*[\w*./]{1,32}(?:[ \t]+-?(?:text|text=auto|eol=lf|eol=crlf|binary|diff|linguist-generated))+)*\s*$`)
	gitCommand = lazy.Regexp(`(?im)(?:^|\])\s*(?:hookspath|sshcommand|pager|editor|askpass|textconv|external|` +
		`command|driver|clean|smudge|process)\s*=|fsmonitor\s*=\s*[^\stf]|fsmonitor\s*=\s*\S{6}|=\s*"?!`)
	artifactMember = lazy.Regexp(
		`"(?:content_hash|manifest|execution_trace|(?:skill|curriculum|charter|server)_id|payloadType)"`)
	agentSetting = lazy.Regexp(`(?i)(?:^|/)(?:(?:claude|claude\.local|agents|gemini|copilot-instructions)\.md|` +
		`\.cursorrules|\.claude/(?:commands|agents|hooks|rules)/.*)$`)
)

// smallContent returns the whole of a regular file, unless that is too large to be a bystander.
func smallContent(f File) (content []byte, ok bool) {
	const limit = 1 << 20
	if f.Err != nil || f.Size > limit {
		return nil, false
	}
	content, err := f.ReadStart(limit + 1)
	return content, err == nil && len(content) <= limit
}

func holds(f File, test func(content []byte) bool) bool {
	content, ok := smallContent(f)
	return ok && test(content)
}

// setBystandersAside moves a root's bystanders out of its files.
func (r *Root) setBystandersAside() {
	_, isSkill := r.Find(layout.IsSkillFile)
	r.Files = slices.DeleteFunc(r.Files, func(f File) bool {
		aside := r.isBystander(f, isSkill || r.Form == layout.LoneSkill)
		if aside {
			r.Bystanders = append(r.Bystanders, f)
		}
		return aside
	})
}

func (r *Root) isBystander(f File, rootIsSkill bool) bool {
	dir, name := path.Split(f.Path)
	switch {
	case r.Form == layout.TestSuite:
		return isUsersOwn(f)
	case f.Err != nil:
		return false
	case strings.HasPrefix(dir, ".git/"):
		return isInertGitFile(f)
	case f.IsFindersOwn():
		return true
	case rootIsSkill: // an agent may read any text in a skill's directory
		return f.Path == ".gitattributes" && holds(f, lineEndRules().Match)
	case dir != "" && dir != r.Form.SkillsDir:
		return false
	case repositoryPage().MatchString(name):
		// Some hosts take any page with frontmatter for a skill.
		return holds(f, func(page []byte) bool {
			return !bytes.HasPrefix(bytes.TrimLeft(page, "\ufeff \r\n"), []byte("---"))
		})
	case compilerSetting().MatchString(name):
		return holds(f, isConfiguration)
	}
	return repositorySetting().MatchString(name)
}

func isInertGitFile(f File) bool {
	switch name := strings.ToLower(f.Path); {
	case path.Ext(name) == ".md":
		return false
	case strings.Contains(name, "/hooks/") && !strings.Contains(name, "/refs/"):
		return path.Ext(name) == ".sample" || f.IsFindersOwn()
	case name == ".git/config":
		return holds(f, func(config []byte) bool { return !gitCommand().Match(config) })
	}
	return true
}

// isConfiguration reports whether content is one whole JSON value, comments allowed, with no trace of an artifact.
func isConfiguration(content []byte) bool {
	const maxNesting = 10_000 // the parser recurses without a limit of its own
	if artifactMember().Match(content) ||
		bytes.Count(content, []byte("["))+bytes.Count(content, []byte("{")) > maxNesting {
		return false
	}
	_, err := hujson.Parse(append(bytes.TrimPrefix(content, []byte("\ufeff")), '\n'))
	return err == nil
}

// isCommentedConfiguration picks out the configuration that the reader of artifacts would take for damaged JSON.
func isCommentedConfiguration(f File) bool {
	if f.Path == "" || !f.HoldsDocuments() {
		return false
	}
	content, ok := smallContent(f)
	return ok && !bytes.Contains(content, []byte(`"content_hash"`)) && !json.Valid(content) && holds(f, isConfiguration)
}

// BystanderNames lists the bystanders for a note, with all of .git as one, and so each directory of a suite.
func (r *Root) BystanderNames() string {
	const most = 8
	var names []string
	for _, f := range r.Bystanders {
		if strings.HasPrefix(f.Path, ".git/") {
			f.Path = ".git"
		} else if dir, _, isInside := strings.Cut(f.Path, "/"); isInside && r.Form == layout.TestSuite {
			f.Path = dir + "/"
		}
		names = append(names, f.Path)
	}
	if names = slices.Compact(names); len(names) > most {
		names = append(names[:most], "and more")
	}
	return strings.Join(names, ", ")
}

// leadsToUncheckedSkill reports whether a host would find skills through a link that leaves the searched directory.
func leadsToUncheckedSkill(link File) bool {
	if link.Err != ErrLink {
		return false
	}
	place, err := filepath.Abs(link.Name)
	if err != nil {
		return true
	}
	has := func(name string) bool { _, err := os.Stat(filepath.Join(link.Name, name)); return err == nil }
	if filepath.Base(filepath.Dir(place)) != "skills" && filepath.Base(place) != "skills" &&
		!has(layout.SkillFile) && (!has("skills") || !strings.HasPrefix(filepath.Base(place), ".")) {
		return false
	}
	return leaves(link)
}

// leaves reports whether a link leads out of the searched directory, or nowhere.
func leaves(link File) bool {
	place, err := filepath.Abs(link.Name)
	if err != nil {
		return true
	}
	searched, searchedErr := filepath.EvalSymlinks(place[:max(0, len(place)-len(link.Path))])
	target, targetErr := filepath.EvalSymlinks(place)
	inside, err := filepath.Rel(searched, target)
	return searchedErr != nil || targetErr != nil || err != nil || !filepath.IsLocal(inside)
}
