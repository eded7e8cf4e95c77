// Package verify recomputes everything that a skill, curriculum, charter or
// invariant pack states, trusting nothing that its producer wrote down.
//
// It uses no network, process or model. What cannot be checked is never a pass. A verified artifact's claims follow
// from its evidence; whether that evidence was invented is beyond an offline check.
//
// Start with [Bytes] or [Paths]. A [Policy] then says what the caller accepts.
package verify

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/layout"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// Bytes verifies one file that is already in memory. It holds one JSON document or several in a row, or a charter or
// invariant pack in YAML.
func Bytes(name string, data []byte) *Report {
	return guarded([]string{name}, func(string) input.Found {
		return input.Found{Name: name, Files: []input.File{input.InMemory(name, data)}}
	})
}

// Paths verifies files, directories and .tar.gz or .zip archives. The path "-" stands for stdin, which may be nil
// otherwise. Skills are matched to curricula by their hash, in any order.
//
// A directory or archive is searched for *.json and *.jsonl files, charters and invariant packs in YAML, packs, guides
// and SKILL.md files. Links are never followed. Each pack and guide stands alone. It is compiled again, and what
// differs becomes a finding of its curriculum. Any other SKILL.md is checked in the same way against the
// references/bundle.json beside it. The folder of `supervisor test` stands alone too, and its pages are compared.
//
// A path that holds both a curriculum and skills can neither complete nor spoil another, though it may draw the
// ancestors of a repair from one. The other paths are pooled.
//
// All the paths of one call share a deadline and a memory cap, which grow with their size. Reaching either gives the
// finding input.limit. Make a call for each stranger's submission, one after another.
func Paths(stdin io.Reader, paths ...string) *Report {
	lister := input.Lister{Stdin: stdin}
	return guarded(paths, lister.Search)
}

// guarded verifies what is found under some names. If that reaches the deadline or the memory cap, some checks were cut
// short, so it keeps none of them and refuses every name.
func guarded(names []string, search func(string) input.Found) *Report {
	var report *Report
	var tooLong error
	stop := limits.Guard(func() {
		found := make([]input.Found, len(names))
		for n, name := range names {
			found[n] = search(name)
		}
		report = newReport(check(found))
		tooLong = checkRepeats(report)
	})
	err := cmp.Or(stop, tooLong)
	if err == nil {
		return report
	}
	var refusals []*entry
	for _, name := range names {
		refusals = append(refusals, refused(Finding{Code: finding.Limit, File: input.Name(name), Message: err.Error()}))
	}
	return newReport(refusals)
}

// checkRepeats refuses a report that is small in memory and huge in print. Subjects share their signatures, bugs
// and ancestors, and each prints them again.
func checkRepeats(report *Report) error {
	size := 0
	for _, s := range report.Subjects {
		if len(s.Signatures)+len(s.Bugs) == 0 && s.Parent == nil || limits.Reached() {
			continue
		}
		printed, _ := json.Marshal([]any{s.Signatures, s.Parent, s.Bugs}) // what cannot be encoded is not printed
		if size += len(printed); size > limits.DocumentBytes {
			return limits.Error("the signatures and ancestors in its report are over the limit of 512 MiB")
		}
	}
	return nil
}

// A submission is what one path holds.
type submission struct {
	input.Found
	// files are those outside any pack or guide.
	files         []*file
	skills, packs []*directory
}

func newSubmission(found input.Found) *submission {
	s := &submission{Found: found}
	for _, f := range found.Files {
		s.files = append(s.files, &file{File: f, searched: f.Path != ""})
	}
	for _, root := range found.Roots {
		if d := newDirectory(root); root.Form == layout.LoneSkill {
			s.skills, s.files = append(s.skills, d), append(s.files, d.documentFiles()...)
		} else {
			s.packs = append(s.packs, d)
		}
	}
	return s
}

// check takes what was found through the stages: each document is read and checked alone, then against the others,
// and then each directory is compared with what its evidence compiles to. A stage only adds findings and notes.
func check(found []input.Found) (entries []*entry) {
	if len(found) == 0 {
		return []*entry{nothingToVerify("", "")}
	}
	var (
		submissions []*submission
		files       []*file
		skills      []*directory
		groups      [][]*entry
	)
	for _, f := range found {
		s := newSubmission(f)
		submissions, files, skills = append(submissions, s), append(files, s.files...), append(skills, s.skills...)
	}
	read(files)
	for _, s := range submissions {
		groups = append(groups, entriesOf(s.files))
	}
	audit(groups, nil)
	for n, s := range submissions {
		if entries = append(entries, groups[n]...); len(s.Roots)+len(s.Refused) == 0 {
			entries = append(entries, unlessAnyArtifact(s.Name, groups[n])...)
		}
	}
	entries = append(entries, compareSkills(skills, entries)...)
	for _, s := range submissions {
		for _, passed := range s.Skipped {
			entries = append(entries, &entry{Subject: Subject{File: passed.File}, skipped: passed.Reason})
		}
	}
	for n, s := range submissions {
		beside := skillsByCharter(slices.DeleteFunc(groups[n], func(e *entry) bool { return e.absorbed }))
		for _, d := range s.packs {
			entries = append(entries, d.checkAlone(beside)...)
		}
	}
	for _, s := range submissions {
		for _, f := range s.Refused {
			entries = append(entries, refused(f))
		}
	}
	return entries
}

// unlessAnyArtifact returns a refusal if every entry was skipped, since finding nothing is no pass.
func unlessAnyArtifact(name string, entries []*entry) []*entry {
	if slices.ContainsFunc(entries, func(e *entry) bool { return e.skipped == "" }) {
		return nil
	}
	return []*entry{nothingToVerify(name, recordHint)}
}

func nothingToVerify(name, hint string) *entry {
	return refused(Finding{
		Code: finding.Empty, File: name,
		Message: "there is nothing to verify: no skill, curriculum, charter or invariant pack was found" + hint,
	})
}

// refused returns the entry of something that could not be read as any artifact.
func refused(f Finding) *entry {
	return &entry{Subject: Subject{Kind: KindInput, File: f.File, Findings: []Finding{f}}}
}
