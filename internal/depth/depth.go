// Package depth says how much a server's recorded calls show. It reads only evidence, and no verdict rests on it.
//
// A call that worked is telling if a read shows its effect, or its answer depends on the state or the arguments.
// Any other is hollow.
package depth

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

// A Status sums up a tool's calls.
type Status string

// A tool is telling if any call is, hollow if its calls work and none is, and untested if none works.
const (
	Telling  Status = "telling"
	Hollow   Status = "hollow"
	Untested Status = "untested"
)

// A Share is a count out of a total.
type Share struct {
	Count int `json:"count"`
	Of    int `json:"of"`
}

func (s *Share) add(count, of int) { s.Count, s.Of = s.Count+count, s.Of+of }

// A Report is the depth of the tools that a charter allows.
type Report struct {
	TellingTools Share `json:"telling_tools"`
	// TellingCalls are out of the calls that worked, without the awkward probes.
	TellingCalls      Share  `json:"telling_calls"`
	OptionalArguments Share  `json:"optional_arguments"`
	EnumValues        Share  `json:"enum_values"`
	Tools             []Tool `json:"tools"`
}

// A Tool is the depth of one tool. A nested argument is named as in "items[].size".
type Tool struct {
	Name         string `json:"name"`
	Status       Status `json:"status"`
	TellingCalls Share  `json:"telling_calls"`
	// AnswersUnknownAlike marks a hollow tool whose answers may be errors: a call about something unknown gets them too.
	AnswersUnknownAlike bool `json:"answers_unknown_alike,omitempty"`
	// UnsentArguments are the optional ones that never had an ordinary value.
	UnsentArguments []string `json:"unsent_arguments"`
	// UnsentValues are the enum values that were never sent, each as ARGUMENT=JSON.
	UnsentValues []string `json:"unsent_values"`
}

// A Gauge takes in skills one at a time, and keeps none of them.
type Gauge struct {
	charter *charter.Charter
	tools   map[string]*toolRecord
}

// A toolRecord is what all skills so far show of one tool.
type toolRecord struct {
	readOnly, destructive bool
	inputs                *inputs
	answers               answers
	// shown counts the calls that their own session shows to be telling. The others wait in doubtful, by their gist.
	shown    int
	doubtful map[gist]int
}

// NewGauge returns a gauge for a charter's skills. Its report is nil unless the charter targets a server.
func NewGauge(c *charter.Charter) *Gauge { return &Gauge{c, map[string]*toolRecord{}} }

// Of measures a verified curriculum. It gives nil for any other subject, and for a curriculum without a server.
func Of(s *verify.Subject) (*Report, error) {
	if s.Kind != schemas.KindCurriculum || !s.Status.IsHonest() || s.Document.Charter == nil ||
		s.Document.Charter.Target == nil {
		return nil, nil
	}
	curriculum, err := s.Document.Load()
	if err != nil {
		return nil, err
	}
	g := NewGauge(s.Document.Charter)
	for _, listed := range s.Skills {
		skill, err := listed.Document.Load()
		if err != nil {
			return nil, err
		}
		g.Add(skill)
	}
	return g.Report(curriculum), nil
}

func (g *Gauge) list(tools jsondoc.Value) {
	for _, listed := range tools.Items() {
		if tool := (contract.Tool{Value: listed}); g.tools[tool.Name()] == nil {
			g.tools[tool.Name()] = &toolRecord{
				readOnly: tool.ReadOnly(), destructive: tool.Destructive(),
				inputs: inputsOf(tool.Get("inputSchema")), doubtful: map[gist]int{},
				answers: answers{toUnknown: map[gist]bool{}, toOrdinary: map[gist]bool{}},
			}
		}
	}
}

// Add takes in a skill.
func (g *Gauge) Add(skill jsondoc.Value) {
	if g.charter.Target == nil {
		return
	}
	g.list(skill.Get("evidence", "mcp", "tools"))
	for _, c := range readSession(skill, g.tools, cmp.Or(g.charter.ErrorPattern, coverage.UsualErrors())) {
		switch {
		case c.Failed || c.tool == nil || !c.isOrdinary():
		case c.telling:
			c.tool.shown++
		default:
			c.tool.doubtful[c.gist]++
		}
	}
}

// Shown returns the tools with an ordinary call whose effect a read in the skill shows. Each of them is telling.
func Shown(skill jsondoc.Value, errorPattern *regexp.Regexp) map[string]bool {
	g, shown := NewGauge(nil), map[string]bool{}
	g.list(skill.Get("evidence", "mcp", "tools"))
	for _, c := range readSession(skill, g.tools, errorPattern) {
		if c.isShown && c.isOrdinary() {
			shown[c.Tool] = true
		}
	}
	return shown
}

// Report sums up the skills of a curriculum, which may list tools that none of them holds. It is nil if no tool is
// known.
func (g *Gauge) Report(curriculum jsondoc.Value) *Report {
	g.list(curriculum.Get("mcp_targets_resolved").Item(0).Get("tool_list", "tools"))
	r := &Report{}
	for _, name := range slices.Sorted(maps.Keys(g.tools)) {
		if !g.charter.Allows(name) {
			continue
		}
		record := g.tools[name]
		tool := Tool{Name: name, Status: Untested, TellingCalls: record.tellingCalls()}
		tool.UnsentArguments, tool.UnsentValues = record.inputs.unsent(&r.OptionalArguments, &r.EnumValues)
		if tool.TellingCalls.Count > 0 {
			tool.Status = Telling
		} else if tool.TellingCalls.Of > 0 {
			tool.Status, tool.AnswersUnknownAlike = Hollow, !record.hasWorked()
		}
		r.TellingTools.add(min(tool.TellingCalls.Count, 1), 1)
		r.TellingCalls.add(tool.TellingCalls.Count, tool.TellingCalls.Of)
		r.Tools = append(r.Tools, tool)
	}
	if r.Tools == nil {
		return nil
	}
	return r
}

// hasWorked reports whether an ordinary call got an answer that is empty, or that no call about something unknown got.
// A tool that is seen to refuse such a call says its errors in another way.
func (t *toolRecord) hasWorked() bool {
	for answer := range t.answers.toOrdinary {
		if t.answers.refusesUnknown || answer == (gist{}) || !t.answers.toUnknown[answer] {
			return true
		}
	}
	return false
}

func (t *toolRecord) tellingCalls() Share {
	share := Share{t.shown, t.shown}
	for answer, calls := range t.doubtful {
		if share.Of += calls; t.answers.vary && !t.answers.toUnknown[answer] {
			share.Count += calls
		}
	}
	return share
}
