package pack

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/verify"
)

// Verify checks files, directories and .tar.gz or .zip archives. The path "-" stands for stdin, which may be nil
// otherwise.
//
// A directory or archive is searched for *.json and *.jsonl files, charters and invariant packs in YAML, packs and
// SKILL.md files. Each pack stands alone. It is compiled again, and what differs becomes a finding of its curriculum.
// Any other SKILL.md is checked in the same way against the references/bundle.json beside it. Links are never
// followed.
//
// Each path is one submission.
func Verify(stdin io.Reader, paths ...string) *verify.Report {
	if len(paths) == 0 {
		return verify.Inputs()
	}
	v := &verifier{
		lister: input.Lister{Stdin: stdin}, notEmpty: map[string]bool{}, argumentOf: map[*root]int{},
	}
	for _, argument := range paths {
		v.add(argument)
	}
	report := &verify.Report{}
	if len(v.inputs) > 0 {
		report = verify.Inputs(v.inputs...)
	}
	// An argument's loose JSON may all be skipped, beside a pack that is something to verify.
	subjects := slices.DeleteFunc(report.Subjects, func(s *verify.Subject) bool {
		return s.Kind == verify.KindInput && v.notEmpty[s.File] && len(s.Findings) == 1 && s.Findings[0].Code == finding.Empty
	})
	subjects = append(subjects, checkSkills(v.skills, subjects)...)
	beside := v.byArgument(subjects)
	for _, r := range v.packs {
		checked := r.checkPack()
		for _, s := range checked.Subjects {
			s.Weigh(beside[v.argumentOf[r]])
		}
		subjects, v.skipped = append(subjects, checked.Subjects...), append(v.skipped, checked.Skipped...)
	}
	report = &verify.Report{Subjects: append(subjects, v.refused...), Skipped: append(report.Skipped, v.skipped...)}
	report.Add()
	return report
}

// A verifier gathers what the arguments hold.
type verifier struct {
	lister        input.Lister
	inputs        []verify.Input
	found         []search // for each of inputs
	packs, skills []*root
	refused       []*verify.Subject
	skipped       []verify.Skipped
	// yamlFound counts the bytes of YAML that searching the present argument has turned up.
	yamlFound int64
	// notEmpty names the arguments that hold a subject besides their loose JSON.
	notEmpty map[string]bool
	// argumentOf has, for each pack, the position in inputs of what lay beside it.
	argumentOf map[*root]int
}

// byArgument sorts subjects by the input whose files they came from.
func (v *verifier) byArgument(subjects []*verify.Subject) [][]*verify.Subject {
	byFile, sorted := map[string][]*verify.Subject{}, make([][]*verify.Subject, len(v.inputs))
	for _, s := range subjects {
		byFile[s.File] = append(byFile[s.File], s)
	}
	for n, in := range v.inputs {
		for _, f := range in.Files {
			sorted[n] = append(sorted[n], byFile[f.Name]...)
		}
	}
	return sorted
}

func (v *verifier) add(argument string) {
	name := input.Name(argument)
	v.yamlFound = 0
	found, err := v.search(argument)
	if err != nil {
		v.refuse(input.Finding(name, err))
		return
	}
	in, refusedBefore := verify.Input{Name: name}, len(v.refused)
	for _, f := range found.loose {
		if v.admit(f) {
			in.Files = append(in.Files, toVerify(f, f.Path != ""))
		}
	}
	for _, r := range found.roots {
		if r.form != nil {
			v.packs, v.argumentOf[r] = append(v.packs, r), len(v.inputs)
			continue
		}
		v.skills = append(v.skills, r)
		if bundle, _ := r.file(bundleFile); bundle.Open != nil {
			in.Files = append(in.Files, toVerify(bundle, false))
		}
	}
	if len(found.roots) > 0 || len(v.refused) > refusedBefore {
		v.notEmpty[name] = true
	}
	v.inputs, v.found = append(v.inputs, in), append(v.found, found)
}

// search lists an argument's files. An argument that names a SKILL.md or an index page stands for its directory.
func (v *verifier) search(argument string) (search, error) {
	dir, name := filepath.Split(argument)
	if isSkillFile(name) || isIndexFile(name) {
		if info, err := os.Stat(argument); err == nil && !info.IsDir() {
			return v.searchAround(dir, input.File{Name: argument, Path: name})
		}
	}
	files, err := v.lister.List(argument)
	return sortOut(argument, files), err
}

func (v *verifier) searchAround(dir string, named input.File) (search, error) {
	evidence := []string{nested.curriculumFile, flat.curriculumFile}
	if isSkillFile(named.Path) {
		evidence = []string{bundleFile, guideEvidenceFile}
	}
	// Without evidence the directory may be anyone's, and huge, so it is not listed.
	if slices.ContainsFunc(evidence, func(file string) bool { _, err := os.Lstat(dir + file); return err == nil }) {
		if dir == "" {
			dir = "."
		}
		files, err := v.lister.List(dir)
		if found := sortOut(dir, files); err != nil || len(found.roots) == 1 && found.roots[0].path == "" {
			return found, err
		}
	}
	return search{loose: []input.File{named}}, nil
}

// admit reports whether a file outside any root is to be read. If it is not, it may be a finding.
func (v *verifier) admit(f input.File) bool {
	name := path.Base(f.Path)
	isClaim := isSkillFile(name) || isIndexFile(name)
	switch {
	case leadsToUncheckedSkill(f):
		v.refuse(finding.Finding{
			Code: finding.PackLink, File: f.Name,
			Message: "it is a link by which a host finds skills outside this directory; name it to check it",
		})
	case isFinderFile(f):
	case isCommentedConfiguration(f):
		v.skipped = append(v.skipped, verify.Skipped{File: f.Name, Reason: "it is not an artifact"})
	case f.Err == input.ErrLink && !isClaim && !f.HoldsDocuments() && leaves(f):
		v.skipped = append(v.skipped, verify.Skipped{File: f.Name, Reason: verify.ReasonLinkLeaves})
	case f.IsIrregular() && !isClaim && !f.HoldsDocuments():
		v.skipped = append(v.skipped, verify.Skipped{File: f.Name, Reason: f.Err.Error()})
	case f.Err != nil:
		v.refuse(input.Finding(f.Name, f.Err))
	case isSkillFile(name):
		v.refuse(finding.Finding{
			Code: finding.PackNoEvidence, File: f.Name,
			Message: "it cannot be checked: there is no " + bundleFile + " beside it, nor a guide's " + guideEvidenceFile,
		})
	case isIndexFile(name):
		v.refuse(finding.Finding{
			Code: finding.PackNoEvidence, File: f.Name,
			Message: "it cannot be checked: there is no curriculum.json or curriculum.jsonl beside it",
		})
	case wholeOf(f) != "":
		v.refuse(finding.Finding{
			Code: finding.NoArtifact, File: f.Name,
			Message: "it is one page of " + wholeOf(f) + ", which is checked as a whole; name that directory",
		})
	case f.HoldsDocuments():
		return true
	case isYAMLArtifact(f):
		if v.yamlFound += max(f.Size, leastYAMLFile); v.yamlFound <= maxYAMLFound {
			return true
		}
		v.skipped = append(v.skipped,
			verify.Skipped{File: f.Name, Reason: "so much YAML is checked only when it is named"})
	case agentSetting().MatchString(f.Path):
		v.skipped = append(v.skipped,
			verify.Skipped{File: f.Name, Reason: "it can instruct an agent, but lies outside every pack and skill"})
	case f.IsArchive():
		v.skipped = append(v.skipped, verify.Skipped{File: f.Name, Reason: "an archive is checked only when it is named"})
	}
	return false
}

func (v *verifier) refuse(f finding.Finding) { v.refused = append(v.refused, refusal(f)) }

func refusal(f finding.Finding) *verify.Subject {
	subject := &verify.Subject{Kind: verify.KindInput, File: f.File}
	subject.AddFindings(verify.Finding(f))
	return subject
}

func toVerify(f input.File, searched bool) verify.File {
	return verify.File{Name: f.Name, Size: f.Size, Open: f.Open, Searched: searched}
}
