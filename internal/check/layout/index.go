package layout

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/internal/check/frozen/markdown"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/schemas"
)

// indexMarker starts the first line of an index page. The compiler version and a space follow it.
const indexMarker = "<!-- supervisor compiler "

// IndexCompiler returns the version that an index page names, or the current one if it names none.
func IndexCompiler(index []byte) string {
	rest, named := bytes.CutPrefix(index, []byte(indexMarker))
	if !named {
		return compiler.Current
	}
	version, _, _ := bytes.Cut(rest, []byte(" "))
	return string(version)
}

// An indexPage is CURRICULUM.md or SKILL_PACK.md while it is being written. Every compiler version so far has the
// same pages. Published packs are checked against them, so another rendering needs a new version.
type indexPage struct {
	bytes.Buffer
	*evidence.Curriculum
}

func newPage(c *evidence.Curriculum, version, title string) *indexPage {
	p := &indexPage{Curriculum: c}
	p.linef("%s%s -->\n# %s", indexMarker, version, title)
	return p
}

func (p *indexPage) linef(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// factf writes a list item that quotes text from the curriculum, escaped. It writes nothing if the text is empty.
func (p *indexPage) factf(format, text string) {
	if text != "" {
		p.linef("- "+format, markdown.Text(text))
	}
}

// indexPages returns CURRICULUM.md, and SKILL_PACK.md too for the pack of an MCP server.
func indexPages(c *evidence.Curriculum, version string, f Form, skills []Skill) []File {
	pages := []File{{Path: IndexFile, Bytes: curriculumPage(c, version, f, skills)}}
	if f == Nested && c.Server != nil {
		pages = append(pages, File{Path: ServerFile, Bytes: serverPage(c, version, skills)})
	}
	return pages
}

func curriculumPage(c *evidence.Curriculum, version string, f Form, skills []Skill) []byte {
	p := newPage(c, version, markdown.Text(cmp.Or(c.Charter.Name, c.Charter.CharterID)))
	p.linef("\nAgent skills that were taught under one charter, with the evidence to check them offline.\n")
	p.factf("Charter: %s", c.Charter.CharterID)
	p.factf("Purpose: %s", c.Charter.Description)
	p.factf("Model, as the charter states it: %s", c.Charter.Model)
	p.linef("- Charter hash: `%s`", c.Charter.Ref)
	p.linef("- Curriculum: [%[1]s](%[1]s), `%s`", f.EvidenceFile, c.Hash)
	p.coverage()
	p.skills(f, skills)
	p.others(f)
	p.usage(f)
	return p.Bytes()
}

func serverPage(c *evidence.Curriculum, version string, skills []Skill) []byte {
	p := newPage(c, version, "Skills for the MCP server "+markdown.Text(c.Server.ID))
	p.linef("\nConnect the server before you use these skills. "+
		"[%[1]s](%[1]s) describes the curriculum that they come from.\n", IndexFile)
	p.factf("Server: %s", c.Server.ID)
	p.factf("Version: %s", c.Server.Version)
	p.factf("Fingerprint of its tools: %s", c.Server.Fingerprint)
	p.factf("Tools that the charter allows: %s", strings.Join(c.Charter.MCPTargets[0].ToolSubset, ", "))
	p.factf("Invariant pack: ["+InvariantsFile+"]("+InvariantsFile+"), %s", c.InvariantsRef())
	p.coverage()
	p.skills(Nested, skills)
	p.usage(Nested)
	return p.Bytes()
}

func (p *indexPage) coverage() {
	p.linef("\n## Coverage\n")
	p.factf("Invariant: %s", p.Charter.InvariantRef.InvariantID)
	p.factf("Definition: %s", p.Charter.InvariantRef.FormalDefinition)
	p.factf("Decided by: %s", p.Charter.GateOfRecord)
	p.linef("- Cells: %d covered and %d visited, of %d", p.CellsCovered, p.CellsVisited, p.CellsTotal)
	p.linef("- Wilson lower bound: %.3f", p.Bound)
	if t := p.Trials; t != nil {
		p.linef("- Trials: %d of %d passed; Wilson lower bound %.3f", t.Passed, t.Total, t.Bound)
		if t.IsImported {
			p.linef("- The trials are imported. One that passed kept every rule; any reward is the submitter's word.")
		}
	}
	p.factf("Dimensions whose labels are asserted, and not checked: %s", strings.Join(p.Asserted, ", "))
	if len(p.Counterexamples) > 0 {
		p.linef("- **The claim is falsified: %d listed skill(s) fail the gate that decides it.**", len(p.Counterexamples))
	}
	if p.Parent != nil {
		p.linef("- It repairs the falsified curriculum `%s`, and gave up %d of its %d cells",
			p.Parent.Hash, p.CellsGivenUp, p.Parent.CellsTotal)
		p.factf("Rationale for the repair: %s", p.Rationale)
	}
	if p.OverBudget {
		p.linef("- **The run went over its budget, so this curriculum's status is failed.**")
	}
}

func (p *indexPage) cell(cell schemas.Cell) string {
	var pairs []string
	for _, dimension := range p.Charter.ManifestationSpace {
		pairs = append(pairs, dimension.Dimension+"="+cell[dimension.Dimension])
	}
	return markdown.Text(strings.Join(pairs, ", "))
}

// skills writes the table of installable skills, which must be given in the curriculum's order.
func (p *indexPage) skills(f Form, skills []Skill) {
	p.linef("\n## Skills\n")
	if len(skills) == 0 {
		p.linef("No skill both passes its gates and covers a cell, so there is nothing to install.")
		return
	}
	p.linef("Each passes all its gates and covers its cell.\n\n| Skill | Cell |\n|---|---|")
	for _, listed := range p.Skills {
		if listed.IsInstallable() {
			p.linef("| [%s](%s%[1]s/%[3]s) | %s |", skills[0].Name, f.SkillsDir, SkillFile, p.cell(listed.Cell))
			skills = skills[1:]
		}
	}
}

func (p *indexPage) others(f Form) {
	others := slices.DeleteFunc(slices.Clone(p.Skills), evidence.Skill.IsInstallable)
	if len(others) == 0 {
		return
	}
	p.linef("\n## Evidence only\n\nThese skills do not pass, or do not cover their cell. They are not for installing.\n")
	p.linef("| Skill | Cell | Verdict | Covers |\n|---|---|---|---|")
	counterexamples := gate.NewSet(p.Counterexamples)
	for _, listed := range others {
		place, covers := evidencePath(listed.Hash), "no"
		if f == Flat {
			place = f.EvidenceFile
		}
		if listed.Covers {
			covers = "yes"
		} else if counterexamples[listed.Hash] {
			covers = "no: a counterexample"
		}
		p.linef("| [%.17s](%s) | %s | %s | %s |", listed.Hash, place, p.cell(listed.Cell), listed.Verdict, covers)
	}
}

func (p *indexPage) usage(f Form) {
	p.linef("\n## Check and install\n\nFrom your own project, with the path of this directory for `DIR`:\n\n" +
		"```sh\nsupervisor verify DIR\nnpx skills add DIR\n```")
	p.linef("\nOr copy any `%s*/` directory to where your agent keeps its skills. Each carries its own evidence.",
		f.SkillsDir)
	p.linef("\nVerification shows that these claims follow from the evidence. " +
		"It does not show that the runs really happened, " +
		"or that a skill is useful or safe. The bound is a conservative score: the cells are not a random sample.")
}
