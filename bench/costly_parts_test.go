package bench

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/hash"
	charters "github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/signature"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

// files are an archive's members, by path.
type files map[string]string

func (f files) tarGz() string {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		must(0, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(f[name])), Mode: 0o644}))
		must(archive.Write([]byte(f[name])))
	}
	must(0, cmp.Or(archive.Close(), compressed.Close()))
	return out.String()
}

func archived(stream string) string { return files{"run.jsonl": stream}.tarGz() }

// members returns an archive of n files, in whose path # stands for the number.
func members(n int, path, content string) files {
	f := files{}
	for i := range n {
		f[strings.ReplaceAll(path, "#", fmt.Sprint(i))] = content
	}
	return f
}

// list joins n items with commas. In each, # stands for its number.
func list(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		if items[i] = item; strings.Contains(item, "#") {
			items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
		}
	}
	return strings.Join(items, ",")
}

func quoted(text string) string { return string(must(json.Marshal(text))) }

// changed sets members of a JSON object, given as names and values in turn.
func changed(object string, members ...string) string {
	changes := jsondoc.Changes{}
	for pair := range slices.Chunk(members, 2) {
		changes[pair[0]] = []byte(pair[1])
	}
	return string(changes.ApplyTo(must(jsondoc.Parse([]byte(strings.TrimSpace(object)))))) + "\n"
}

func smallCharter(members ...string) string { return changed(string(charter(10, 100_000)), members...) }

func gated(count int, expression string) string {
	return smallCharter("gates", "["+list(count, `{"id":"gate.g#","expr":`+quoted(expression)+`}`)+"]")
}

// scripted has one scenario with these checks.
func scripted(checks string) string {
	return smallCharter("scenarios", `[{"id":"s","goal":"go","checks":[`+checks+`]}]`,
		"manifestation_space", `[{"dimension":"scenario","values":["s"]}]`)
}

func targeted(errorPattern string) string {
	return smallCharter("mcp_targets",
		`[{"server_id":"notes","discovery":"tools/list","error_pattern":`+quoted(errorPattern)+`}]`)
}

func skillOf(evidence schemas.Evidence, edges ...schemas.Edge) string {
	return string(must(seal.Skill(seal.Draft{
		Name: "Work", Body: "host", Profile: schemas.ProfileNone, Origin: "1", At: at, Edges: edges, Evidence: evidence,
	}))) + "\n"
}

func edge(kind, observation string) schemas.Edge {
	return schemas.Edge{TS: at, Kind: kind, Observation: []byte(observation)}
}

func observing(observation string) string {
	return skillOf(schemas.Evidence{}, edge("observe", observation))
}

// sealedWith sets a value in an artifact, and corrects the hash that it states.
func sealedWith(artifact, value string, path ...string) string {
	v := must(jsondoc.Parse([]byte(strings.TrimSpace(artifact))))
	for n, key := range slices.Backward(path) {
		value = strings.TrimSpace(changed(string(v.Get(path[:n]...).Raw()), key, value))
	}
	if !v.Get("content_hash").Exists() {
		return value + "\n"
	}
	return changed(value, "content_hash", quoted(must(hash.Content([]byte(value)))))
}

func replying(text string) string {
	return skillOf(schemas.Evidence{},
		edge("user_message", `{"content":"go"}`), edge("assistant_message", `{"content":`+quoted(text)+`}`))
}

func call(arguments, text string) schemas.Edge {
	return schemas.Edge{
		TS: at, Kind: "tool_call", Capability: "mcp.notes.add", ToolID: "notes.add", ServerVersion: "1", Outcome: "ok",
		ToolCall:    &schemas.ToolCall{Server: "notes", Name: "add", Arguments: []byte(arguments)},
		Observation: []byte(`{"content":[{"type":"text","text":` + quoted(text) + `}]}`),
	}
}

// calling is a skill of a server with the tool add, and with further tools if they are given.
func calling(schema, moreTools string, calls ...schemas.Edge) string {
	tools := strings.TrimSuffix(`{"name":"add","inputSchema":`+schema+`},`+moreTools, ",")
	contract := &schemas.Contract{ServerID: "notes", ServerVersion: "1", IdempotentTools: []string{}}
	must(0, json.Unmarshal([]byte("["+tools+"]"), &contract.Tools))
	contract.ServerFingerprint = must(hash.Value([]byte(`{"tools":[` + tools + `]}`)))
	return skillOf(schemas.Evidence{MCP: contract}, calls...)
}

// withContract puts a schema and arguments into a skill without sealing it again, which would take as long as checking.
func withContract(schema, arguments string) string {
	skill := strings.Replace(calling(`{"title":"S"}`, "", call(`{"A":0}`, "")), `{"title":"S"}`, schema, 1)
	return strings.ReplaceAll(skill, `{"A":0}`, arguments)
}

// curriculumOf seals a curriculum that lists the skills in its first cell.
func curriculumOf(charter string, skills ...string) string {
	c := must(charters.Load("charter", must(docfile.One("charter.json", strings.NewReader(charter)))))
	curriculum := seal.NewCurriculum(c)
	for _, skill := range skills {
		curriculum.List(seal.Examine(c, 0, must(jsondoc.Parse([]byte(skill)))))
	}
	return string(must(curriculum.Seal(schemas.BudgetConsumed{}, at))) + "\n"
}

// judgedBy lists a skill under a charter. Its claims are those of a cheap one, so that making it costs nothing.
func judgedBy(charter, skill string, curricula int) string {
	return listedUnder(charter, curricula, skill)
}

// guideOf is a guide whose evidence is the stream, and whose pages are all wrong.
func guideOf(stream string) string {
	return files{
		"g/SKILL.md": "", "g/evidence/runs.jsonl": stream, "g/evidence/outline.json": `{"version":"guide-2"}`,
	}.tarGz()
}

// doubling is a schema that applies its last definition 2^levels times to a value.
func doubling(levels int, keyword, last string) string {
	var definitions []string
	for n := range levels {
		definitions = append(definitions,
			fmt.Sprintf(`"d%d":{%q:[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[3]d"}]}`, n, keyword, n+1))
	}
	return fmt.Sprintf(`{"$ref":"#/$defs/d0","$defs":{%s,"d%d":%s}}`, strings.Join(definitions, ","), levels, last)
}

// envelopes signs an artifact in n ways.
func envelopes(artifact string, n int) (stream string) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	for kind := range n {
		stream += string(must(signature.Sign(key, fmt.Sprint(kind), must(hash.Content([]byte(artifact))))))
	}
	return stream
}

// packOf is a pack whose page is wrong.
func packOf(curriculum string) string {
	return files{"p/CURRICULUM.md": "", "p/curriculum.json": curriculum}.tarGz()
}

// listedUnder is like [judgedBy], for many skills.
func listedUnder(charter string, curricula int, skills ...string) string {
	curriculum := curriculumOf(smallCharter(), skills...)
	if strings.Contains(charter, `"scenario"`) {
		curriculum = strings.ReplaceAll(curriculum, `"manifestation":{"d0":"0"}`, `"manifestation":{"scenario":"s"}`)
	}
	return strings.Join(skills, "") + repeat(changed(curriculum, "charter", strings.TrimSpace(charter)), curricula)
}

// describing is a guide with a tool that has these arguments, and is never called.
func describing(properties string) string {
	return guideOf(calling("{}", `{"name":"b","inputSchema":{"properties":{`+properties+`}}}`, call("{}", "done")))
}

// arraysOf is a schema that says n times over that it is of lists of lists.
func arraysOf(n int, items string) string {
	return repeat(`{"type":[`+list(n, `"array"`)+`],"items":`, 2) + items + "}}"
}
