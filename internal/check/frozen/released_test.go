package frozen

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/frozen/compiler"
	"github.com/supervisor/supervisor/internal/check/frozen/guide"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

// An inventor makes up skills from a fixed stream of choices. The digests below depend on it, so it may not change.
type inventor struct{ *rand.PCG }

func (i inventor) pick(choices ...string) string { return choices[i.Uint64()%uint64(len(choices))] }

func (i inventor) text() string {
	return string(jsondoc.Quote(i.pick("", "", "", "\n") + i.pick(
		"Done.", "Oops", "Error: no shelf", "Note not found: tea", "No notes found", "Failed to save", "User rejected",
		`{"id":"note-1234","ok":true}`, `{"success":false}`, `{"error":"full"}`, `[{"id":9007199254740993}]`,
		"Größe <b> !`id` $1 @a *b* ---", "On 2026-12-26T10:00:00Z in {scratch}", "tok-123456 password=hunter2 a@b.co",
		strings.Repeat("long ", 200))))
}

func (i inventor) answer() string {
	return fmt.Sprintf(i.pick(`%s`, `[{"type":"text","text":%s}]`, `{"content":%s}`, `{"code":-32602,"message":%s}`,
		`{"content":[{"type":"text","text":%s}]}`, `{"content":[{"type":"text","text":%s}]}`,
		`{"content":[{"text":""},{"text":%s}],"isError":true}`, `{"resultType":"input_required","content":[{"text":%s}]}`,
		`{"content":[],"structuredContent":{"z":1,"error":%s,"authority_token":"x"}}`), i.text())
}

func (i inventor) tool() string {
	return i.pick("add_note", "add_note", "getNoteByID", "delete-note", "list_Straßen!")
}

func (i inventor) edge() string {
	call := fmt.Sprintf(`"capability":"mcp.s","tool_call":{"server":"s","name":%q,"arguments":{"id":%s}}`,
		i.tool(), i.pick(`"note-1234"`, `"note-1234"`, `""`, `-1`, i.text()))
	purpose := i.pick("", `,"purpose":"setup"`, `,"purpose":"main"`, `,"purpose":"main"`, `,"purpose":"read_back"`,
		`,"purpose":"examiner_check"`, `,"purpose":"probe","probe":"repeat"`,
		fmt.Sprintf(`,"purpose":"probe","probe":%q`, i.pick("unknown_id", "empty", "zero", "out_of_order", "other_value")))
	outcome := i.pick("", `,"outcome":"ok"`, `,"outcome":"ok"`, `,"outcome":"tool_error"`, `,"outcome":"protocol_error"`)
	id := i.pick("", `,"call_id":"1"`, `,"call_id":"2"`)
	whole := `"kind":"tool_call",` + call + purpose + outcome + `,"observation":` + i.answer()
	return "{" + i.pick(whole, whole, whole, whole, `"kind":"mcp_call",`+call+id,
		`"kind":"observe","observation":`+i.answer()+outcome+id,
		i.pick(`"kind":"user_message","observation":{"content":`+i.text()+`}`,
			`"kind":"assistant_message","observation":{"remark":`+i.text()+`}`,
			`"kind":"authorize","decision":"deny","denied_capability":"mcp.s"`)) + "}"
}

func (i inventor) skill(pattern string) string {
	edges := make([]string, 1+i.Uint64()%12)
	for n := range edges {
		edges[n] = i.edge()
	}
	return fmt.Sprintf(`{"created_at":"2026-12-26T10:00:00Z","interaction_trace":{"edges":[%s]},
		"manifest":{"name":%s,"slug":"a","version":1,"inputs":[{"name":"n","type":"string","required":%s}]},
		"proof":{"authority_result":{"authorization_blocks":[{"authorization_token":"tok-123456"}]}},
		"evidence":{"error_pattern":%q,"mcp":{"server_id":"s"}%s%s}}`,
		strings.Join(edges, ","), i.text(), i.pick("true", "false"), pattern, i.pick("", `,"known_state":{}`),
		i.pick("", `,"manifestation":{"scenario":"tidyUp"}`, `,"manifestation":{"tool":"add_note"}`))
}

// The digests are of what the code of release 0.2.0 makes of these skills. Mend a failure in the code, never here.
func TestInventedSkillsCompileAsReleased(t *testing.T) {
	parse := func(text string) jsondoc.Value {
		v, err := jsondoc.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	i, outputs := inventor{rand.NewPCG(1, 2)}, map[string][]byte{}
	for range 1000 {
		pattern, contentHash := i.pick("", "", "^Oops"), "sha256:0123456789"
		document := parse(i.skill(pattern))
		for _, version := range []string{"1", "2"} {
			name, page, err := compiler.Render(version, compiler.Skill{
				Document: document, ContentHash: contentHash, Verdict: schemas.Verdict(i.pick("pass", "pass", "fail")),
			})
			outputs[version] = fmt.Appendf(outputs[version], "%s %s %v", name, page, err)
		}
		name, files, _, err := guide.Compile(guide.Evidence{Curricula: []guide.Curriculum{{
			Document: parse(fmt.Sprintf(`{"charter":{"mcp_targets":[{"server_id":"s","error_pattern":%q}]}}`, pattern)),
			Skills:   []guide.Skill{{Hash: contentHash, Document: document, Sound: true}},
		}}}, nil)
		outputs[guide.Version] = fmt.Appendf(outputs[guide.Version], "%s %s %v", name, files, err)
	}
	for version, want := range map[string]string{
		"1": "350a6330008e5e69", "2": "c623b824d983a550", "guide-1": "4273079598ff98be",
	} {
		if got := fmt.Sprintf("%.8x", sha256.Sum256(outputs[version])); got != want {
			t.Errorf("the output of compiler %s has the digest %s, not %s", version, got, want)
		}
	}
}
