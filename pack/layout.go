package pack

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

const (
	indexFile      = "CURRICULUM.md"
	mcpIndexFile   = "SKILL_PACK.md"
	invariantsFile = "INVARIANT_PACK.json"
	skillFile      = "SKILL.md"
	bundleFile     = "references/bundle.json"
)

// A form is one of the two ways to lay out a curriculum.
type form struct{ curriculumFile, skillsDir string }

var (
	// nested is the form of a pack, with the directories skills/ and evidence/.
	nested = form{"curriculum.json", "skills/"}
	// flat is the form that WriteSkills uses. Each directory is a skill, so other evidence goes in the curriculum's file.
	flat = form{"curriculum.jsonl", ""}
)

// A file is Markdown or other fixed bytes, or else JSON documents.
// Those are read only when they are needed, since they may be huge.
type file struct {
	path      string
	markdown  []byte
	documents []document
	// whole is set for a document that is no artifact, and so may have nothing that its content hash leaves out.
	whole bool
	// source is the skill that a SKILL.md was compiled from.
	source *checkedSkill
}

type document struct {
	hash  string
	value func() (jsondoc.Value, error)
}

// verified returns a document of a report, given its Document method.
func verified(hash string, read func() ([]byte, error)) document {
	return document{hash, func() (jsondoc.Value, error) { return jsondoc.ParseFrom(read) }}
}

func appendDocument(content []byte, v jsondoc.Value) []byte {
	return append(append(content, v.Compact()...), '\n')
}

func (f file) content() ([]byte, error) {
	content := f.markdown
	for _, d := range f.documents {
		v, err := d.value()
		if err != nil {
			return nil, err
		}
		content = appendDocument(content, v)
	}
	return content, nil
}

// A curriculum is a subject whose status is Verified or Failed, with the facts that its files are rendered from.
type curriculum struct {
	*verify.Subject
	document document
	charter  schemas.Charter
	// server is nil unless the charter targets one.
	server        *schemas.ResolvedTarget
	invariantsRef string
	// invariants is nil if the skills name no invariant pack, or it was not in the input.
	invariants *document
	// signatures are those of the curriculum, its skills and its invariant pack.
	signatures []*verify.Signature
	// reread is set while a pack is checked, and gives the way to read one of its skills.
	reread func(*verify.ListedSkill) document
}

func readCurriculum(subject *verify.Subject, report *verify.Report, known contracts) (*curriculum, error) {
	if err := subject.Coverage.Err(); err != nil {
		return nil, err
	}
	c := &curriculum{Subject: subject, signatures: subject.Signatures}
	c.document = document{c.ContentHash, sync.OnceValues(verified(c.ContentHash, c.Document).value)}
	v, err := c.document.value()
	if err != nil {
		return nil, err
	}
	if err := jsondoc.Decode(v.Get("charter"), &c.charter); err != nil || len(c.charter.MCPTargets) == 0 {
		return c, err
	}
	contract, err := known.first(c.Skills)
	if err != nil {
		return nil, err
	}
	// Verification has shown that the charter, the resolved target and the contract agree on each field that they set.
	target, resolved := v.Get("charter", "mcp_targets").Item(0), v.Get("mcp_targets_resolved").Item(0)
	stated := func(key string) string {
		return cmp.Or(target.Get(key).Text(), resolved.Get(key).Text(), contract[key])
	}
	c.server = &schemas.ResolvedTarget{
		ServerID: stated("server_id"), ServerVersion: stated("server_version"),
		ServerFingerprint: stated("server_fingerprint"),
	}
	c.invariantsRef = contract["invariant_pack_ref"]
	for _, s := range report.Subjects {
		if s.Kind == schemas.KindInvariantPack && s.ContentHash == c.invariantsRef {
			c.invariants = new(verified(s.ContentHash, s.Document))
			c.signatures = slices.Concat(subject.Signatures, s.Signatures)
		}
	}
	return c, nil
}

// contracts has the texts in each skill's contract, by the skill's hash, since many curricula may list one skill.
type contracts map[string]map[string]string

func (known contracts) first(skills []*verify.ListedSkill) (map[string]string, error) {
	for _, skill := range skills {
		if known[skill.ContentHash] == nil {
			v, err := listedSkill(skill).value()
			if err != nil {
				return nil, err
			}
			known[skill.ContentHash] = map[string]string{}
			for key, member := range v.Get("evidence", "mcp").Members() {
				known[skill.ContentHash][key.Text()] = member.Text()
			}
		}
		if contract := known[skill.ContentHash]; len(contract) > 0 {
			return contract, nil
		}
	}
	return nil, nil
}

func isInstallable(skill *verify.ListedSkill) bool {
	return skill.Covers && skill.Verdict == schemas.Pass
}

// evidence returns the documents that travel with the curriculum, but have no place of their own.
func (c *curriculum) evidence() (documents []document) {
	for _, skill := range c.Skills {
		if !isInstallable(skill) {
			documents = append(documents, verified(skill.ContentHash, skill.Document))
		}
	}
	signatures := slices.Clone(c.signatures)
	for _, ancestor := range c.Ancestors() {
		for _, skill := range ancestor.Skills {
			documents = append(documents, verified(skill.ContentHash, skill.Document))
		}
		documents = append(documents, verified(ancestor.ContentHash, ancestor.Document))
		signatures = append(signatures, ancestor.Signatures...)
	}
	for _, signature := range signatures {
		documents = append(documents, verified(signature.ContentHash, signature.Document))
	}
	return documents
}

// layout returns every file as a compiler version renders it, sorted by path. The version must be in renderers.
func (c *curriculum) layout(version string, f form) ([]file, error) {
	installable, err := c.installableSkills(version)
	if err != nil {
		return nil, err
	}
	skills, err := compileSkills(version, installable)
	if err != nil {
		return nil, err
	}
	files := renderers[version](c, f, skills)
	for _, skill := range skills {
		files = append(files, skill.files(f.skillsDir+skill.name+"/")...)
	}
	if f == flat {
		documents := c.evidence()
		if c.invariants != nil {
			documents = append(documents, *c.invariants)
		}
		files = append(files, file{path: f.curriculumFile, documents: append(documents, c.document)})
	} else {
		files = append(files, c.packFiles()...)
	}
	sortFiles(files)
	return files, nil
}

func sortFiles(files []file) {
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.path, b.path) })
}

// packFiles returns the JSON files of the nested form, apart from those inside the skills' directories.
func (c *curriculum) packFiles() []file {
	files := []file{{path: nested.curriculumFile, documents: []document{c.document}}}
	for _, d := range c.evidence() {
		files = append(files, file{path: evidencePath(d.hash), documents: []document{d}})
	}
	if c.invariantsRef != "" { // a check expects the file even if it has not seen the document
		invariants := cmp.Or(c.invariants, &document{hash: c.invariantsRef})
		files = append(files, file{path: invariantsFile, documents: []document{*invariants}})
	}
	return files
}

func evidencePath(hash string) string {
	return "evidence/" + strings.TrimPrefix(hash, "sha256:") + ".json"
}
