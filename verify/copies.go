package verify

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// An installed is a copy of a listed skill in a directory of its own, where an agent would find it.
type installed struct {
	file   string
	counts bool // it passes and covers its cell
}

// keepCopies keeps what a policy will need of the skills' copies.
func (a *auditor) keepCopies() {
	s := a.subject
	for _, skill := range s.Skills {
		c := a.pool.skills[skill.summary.statedHash]
		s.unhashed = append(s.unhashed, c.unhashed...)
		for _, file := range c.installed {
			s.installed = append(s.installed, installed{file, skill.isInstallable()})
		}
	}
}

func (s *ListedSkill) isInstallable() bool { return s.Covers && s.Verdict == schemas.Pass }

// notePlace records what a policy asks about each copy of a skill, up to as many as findings can show.
func (c *copies) notePlace(e *entry) {
	if len(c.unhashed) < finding.MaxPerCode {
		c.unhashed = append(c.unhashed, e.unhashed...)
	}
	isBundle := strings.HasSuffix("/"+filepath.ToSlash(e.File), "/references/bundle.json")
	if isBundle && len(c.installed) < finding.MaxPerCode {
		c.installed = append(c.installed, e.File)
	}
}

// findUnhashed records the members of an artifact that its hash leaves out, if they hold anything.
func (e *entry) findUnhashed(doc jsondoc.Value) {
	for _, member := range []string{"signature", "content_hash"} {
		if v := doc.Get(member); v.Exists() && v.Kind() != jsondoc.Null && !v.Is("") && !v.Is(e.ContentHash) {
			e.unhashed = append(e.unhashed, Finding{
				Code: finding.PolicySignature, File: e.File, Line: e.Line, Pointer: "/" + member,
				Message: "this member lies outside the hash, so no trusted key signed what it holds; " +
					"remove it, or sign the directory with `supervisor pack --key`",
			})
		}
	}
}

// refuseUncounted fails each skill that could be installed, or stands alone, and that no curriculum counts.
func refuseUncounted(subjects []*Subject) {
	const message = "the policy judges a skill by its curriculum, and none here lists this one as passing and covering"
	counted := map[string]bool{}
	for _, s := range subjects {
		for _, skill := range s.Skills {
			counted[skill.ContentHash] = counted[skill.ContentHash] || skill.isInstallable()
		}
	}
	for _, s := range subjects {
		findings := &finding.List{File: s.File}
		if s.Kind == schemas.KindSkill && !counted[s.ContentHash] {
			findings.Adopt(Finding{Code: finding.PolicyUnlisted, File: s.File, Line: s.Line, Message: message})
		}
		for holder := s; holder != nil; holder = holder.Parent {
			for _, skill := range holder.installed {
				if !skill.counts || holder != s {
					findings.Adopt(Finding{Code: finding.PolicyUnlisted, File: skill.file, Message: message})
				}
			}
		}
		s.add(findings)
	}
}

// refuseLinks turns each skipped link that leads out of the submission into a failed subject.
func refuseLinks(report *Report) {
	report.Skipped = slices.DeleteFunc(report.Skipped, func(skipped Skipped) bool {
		if skipped.Reason != input.LinkLeaves {
			return false
		}
		link := refused(Finding{
			Code: finding.PolicyUnlisted, File: skipped.File,
			Message: "it is a link that leads out of the submission, so the policy cannot judge what it brings in",
		})
		report.Subjects = append(report.Subjects, &link.Subject)
		return true
	})
}
