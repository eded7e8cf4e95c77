// Package shape tells artifacts apart and checks them against the embedded JSON Schemas.
// It works on a document that is already parsed. Package schemas offers the same checks to other programs.
package shape

import (
	"cmp"
	"embed"
	"path"
	"slices"
	"strconv"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// Files holds the schemas.
//
//go:embed *.schema.json
var Files embed.FS

// The kinds of document.
const (
	Charter       = "charter"
	Skill         = "skill"
	Curriculum    = "curriculum"
	InvariantPack = "invariant-pack"
	Signature     = "signature"
	// These are no artifacts, so Identify never returns them.
	Settings = "settings"
	Registry = "registry"
	Suite    = "suite-settings"
)

// NoArtifact completes a sentence about a document that [Identify] does not know.
const NoArtifact = "no skill, curriculum, charter or invariant pack: " +
	"it has none of the keys bundle_version, curriculum_id, charter_id, or server_id with invariants"

// Identify returns a document's kind, or "". Each kind can be recognised in two ways, so that an artifact
// which lacks its usual key is refused as malformed instead of being skipped.
func Identify(v jsondoc.Value) string {
	has := func(key string) bool { return v.Get(key).Exists() }
	switch {
	case has("bundle_version") || has("interaction_trace"):
		return Skill
	case has("curriculum_id") || has("skill_bundles"):
		return Curriculum
	case has("charter_id") || has("manifestation_space"):
		return Charter
	case has("server_id") && has("invariants"), has("spec_version") && has("tools"):
		return InvariantPack
	case has("payloadType") || has("payload") && has("signatures"):
		return Signature
	}
	return ""
}

// opaque lists the parts of each kind that may be huge, and whose insides the schema need not see.
var opaque = map[string]jsondoc.Shape{
	Skill: {"interaction_trace": {"edges": {}}, "evidence": {}},
	Curriculum: {
		"invariant_claims": {"counter_example": {}}, "coverage": {"frontier_remaining": {}, "intentionally_excluded": {}},
		"mcp_targets_resolved": {"tool_list": {"tools": {}}},
	},
	InvariantPack: {"tools": {"inputSchema": {}, "outputSchema": {}}, "tool_list": {"tools": {}}},
}

// Check reports each way in which v breaks the schema of its kind, and whether there was none.
func Check(kind string, v jsondoc.Value, report func(pointer, message string)) bool {
	if surelyFits(kind, v) {
		return true
	}
	w := walk{}
	if w.check(compiled[kind](), v, opaque[kind]); w.stopped() {
		report("", "the schema check stopped at its limit of 1,000 faults")
	}
	found := w.found
	slices.SortFunc(found, func(a, b violation) int {
		return cmp.Or(cmp.Compare(a.pointer, b.pointer), cmp.Compare(a.message, b.message))
	})
	if kind == Curriculum {
		found = append(found, checkCells(v, "frontier_remaining")...)
		found = append(found, checkCells(v, "intentionally_excluded")...)
	}
	for _, violation := range found {
		report(violation.pointer, violation.message)
	}
	return len(found) == 0
}

// checkCells checks a list of cells by hand, because the validator is too slow for a million of them.
func checkCells(curriculum jsondoc.Value, list string) []violation {
	for n, cell := range curriculum.Get("coverage", list).Items() {
		valid := cell.Kind() == jsondoc.Object
		for _, value := range cell.Members() {
			valid = valid && value.Kind() == jsondoc.String
		}
		if !valid {
			pointer := jsondoc.Pointer("coverage", list, strconv.Itoa(n))
			return []violation{{pointer, "a cell must be an object whose values are strings"}}
		}
	}
	return nil
}

var compiled = map[string]func() *jsonschema.Schema{
	Charter: compile(Charter), Skill: compile(Skill), Curriculum: compile(Curriculum),
	InvariantPack: compile(InvariantPack),
	Signature:     compile(Signature), Settings: compile(Settings), Registry: compile(Registry), Suite: compile(Suite),
}

func compile(kind string) func() *jsonschema.Schema {
	return sync.OnceValue(func() *jsonschema.Schema {
		c := jsonschema.NewCompiler()
		c.AssertFormat()
		c.UseLoader(embedded{})
		return c.MustCompile("embed:///" + kind + ".schema.json")
	})
}

type embedded struct{}

func (embedded) Load(url string) (any, error) {
	v, err := source(url)
	return v.Plain(), err
}

func source(url string) (jsondoc.Value, error) {
	data, err := Files.ReadFile(path.Base(url))
	if err != nil {
		return jsondoc.Value{}, err
	}
	return jsondoc.Parse(data)
}
