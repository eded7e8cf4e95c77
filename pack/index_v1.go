package pack

// This is version 1 of the two index pages. Published packs are checked against
// its output, so that output may never change: a new rendering is a new version.

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/frozen/markdown"
	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// An indexPage is CURRICULUM.md or SKILL_PACK.md while it is being written.
type indexPage struct {
	bytes.Buffer
	*curriculum
}

func (c *curriculum) newPage(title string) *indexPage {
	p := &indexPage{curriculum: c}
	p.linef("%s1 -->\n# %s", indexMarker, title)
	return p
}

func (p *indexPage) linef(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// quote escapes text from the curriculum.
func (c *curriculum) quote(text string) string {
	return markdown.Text(text)
}

// factf writes a list item that quotes text from the curriculum, escaped. It writes nothing if the text is empty.
func (p *indexPage) factf(format, text string) {
	if text != "" {
		p.linef("- "+format, p.quote(text))
	}
}

// pagesV1 returns CURRICULUM.md, and SKILL_PACK.md too for the pack of an MCP server.
func pagesV1(c *curriculum, f form, skills []compiled) []file {
	pages := []file{{path: indexFile, markdown: c.index(f, skills)}}
	if f == nested && c.server != nil {
		pages = append(pages, file{path: mcpIndexFile, markdown: c.mcpIndex(skills)})
	}
	return pages
}

func (c *curriculum) index(f form, skills []compiled) []byte {
	p := c.newPage(c.quote(cmp.Or(c.charter.Name, c.charter.CharterID)))
	p.linef("\nAgent skills that were taught under one charter, with the evidence to check them offline.\n")
	p.factf("Charter: %s", c.charter.CharterID)
	p.factf("Purpose: %s", c.charter.Description)
	p.factf("Model, as the charter states it: %s", c.charter.Model)
	p.linef("- Charter hash: `%s`", c.Coverage.CharterRef)
	p.linef("- Curriculum: [%[1]s](%[1]s), `%s`", f.curriculumFile, c.ContentHash)
	p.coverage()
	p.skills(f, skills)
	p.others(f)
	p.usage(f)
	return p.Bytes()
}

func (c *curriculum) mcpIndex(skills []compiled) []byte {
	p := c.newPage("Skills for the MCP server " + c.quote(c.server.ServerID))
	p.linef("\nConnect the server before you use these skills. "+
		"[%[1]s](%[1]s) describes the curriculum that they come from.\n", indexFile)
	p.factf("Server: %s", c.server.ServerID)
	p.factf("Version: %s", c.server.ServerVersion)
	p.factf("Fingerprint of its tools: %s", c.server.ServerFingerprint)
	p.factf("Tools that the charter allows: %s", strings.Join(c.charter.MCPTargets[0].ToolSubset, ", "))
	p.factf("Invariant pack: ["+invariantsFile+"]("+invariantsFile+"), %s", c.invariantsRef)
	p.coverage()
	p.skills(nested, skills)
	p.usage(nested)
	return p.Bytes()
}

func (p *indexPage) coverage() {
	c := p.Coverage
	p.linef("\n## Coverage\n")
	p.factf("Invariant: %s", p.charter.InvariantRef.InvariantID)
	p.factf("Definition: %s", p.charter.InvariantRef.FormalDefinition)
	p.factf("Decided by: %s", c.GateOfRecord)
	p.linef("- Cells: %d covered and %d visited, of %d", c.CellsCovered, c.CellsVisited, c.CellsTotal)
	p.linef("- Wilson lower bound: %.3f", c.WilsonLowerBound)
	if t := c.Trials; t != nil {
		p.linef("- Trials: %d of %d passed; Wilson lower bound %.3f", t.Passed, t.Total, t.WilsonLowerBound)
	}
	p.factf("Dimensions whose labels are asserted, and not checked: %s", strings.Join(c.Asserted, ", "))
	if len(c.Counterexamples) > 0 {
		p.linef("- **The claim is falsified: %d listed skill(s) fail the gate that decides it.**", len(c.Counterexamples))
	}
	if p.Parent != nil {
		p.linef("- It repairs the falsified curriculum `%s`, and gave up %d of its %d cells",
			p.Parent.ContentHash, p.Repair.CellsGivenUp, p.Parent.Coverage.CellsTotal)
		p.factf("Rationale for the repair: %s", p.Repair.Rationale)
	}
	if slices.ContainsFunc(p.Findings, func(f verify.Finding) bool { return f.Code == finding.Overrun }) {
		p.linef("- **The run went over its budget, so this curriculum's status is failed.**")
	}
}

func (p *indexPage) cell(cell schemas.Cell) string {
	var pairs []string
	for _, dimension := range p.charter.ManifestationSpace {
		pairs = append(pairs, dimension.Dimension+"="+cell[dimension.Dimension])
	}
	return p.quote(strings.Join(pairs, ", "))
}

// skills writes the table of installable skills, which must be given in the curriculum's order.
func (p *indexPage) skills(f form, skills []compiled) {
	p.linef("\n## Skills\n")
	if len(skills) == 0 {
		p.linef("No skill both passes its gates and covers a cell, so there is nothing to install.")
		return
	}
	p.linef("Each passes all its gates and covers its cell.\n\n| Skill | Cell |\n|---|---|")
	for _, listed := range p.Skills {
		if isInstallable(listed) {
			p.linef("| [%s](%s%[1]s/%[3]s) | %s |", skills[0].name, f.skillsDir, skillFile, p.cell(listed.Cell))
			skills = skills[1:]
		}
	}
}

func (p *indexPage) others(f form) {
	others := slices.DeleteFunc(slices.Clone(p.Skills), isInstallable)
	if len(others) == 0 {
		return
	}
	p.linef("\n## Evidence only\n\nThese skills do not pass, or do not cover their cell. They are not for installing.\n")
	p.linef("| Skill | Cell | Verdict | Covers |\n|---|---|---|---|")
	counterexamples := gate.NewSet(p.Coverage.Counterexamples)
	for _, listed := range others {
		place, covers := evidencePath(listed.ContentHash), "no"
		if f == flat {
			place = f.curriculumFile
		}
		if listed.Covers {
			covers = "yes"
		} else if counterexamples[listed.ContentHash] {
			covers = "no: a counterexample"
		}
		p.linef("| [%.17s](%s) | %s | %s | %s |", listed.ContentHash, place, p.cell(listed.Cell), listed.Verdict, covers)
	}
}

func (p *indexPage) usage(f form) {
	p.linef("\n## Check and install\n\nFrom your own project, with the path of this directory for `DIR`:\n\n" +
		"```sh\nsupervisor verify DIR\nnpx skills add DIR\n```")
	p.linef("\nOr copy any `%s*/` directory to where your agent keeps its skills. Each carries its own evidence.",
		f.skillsDir)
	p.linef("\nVerification shows that these claims follow from the evidence. " +
		"It does not show that the runs really happened, " +
		"or that a skill is useful or safe. The bound is a conservative score: the cells are not a random sample.")
}
