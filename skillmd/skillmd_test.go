package skillmd_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/supervisor/supervisor/hash"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/skillmd"
)

const corpus = "../testdata/corpus/skills/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sealed returns a passing skill of the given edges, with text as its name, description and precondition.
func sealed(slug, text string, edges ...schemas.Edge) []byte {
	var s schemas.Skill
	if err := json.Unmarshal(must(os.ReadFile("testdata/hostile.json")), &s); err != nil {
		panic(err)
	}
	s.Manifest.Slug, s.Manifest.Name, s.Manifest.Description, s.Manifest.Preconditions = slug, text, text, []string{text}
	for n := range edges {
		edges[n].Index, edges[n].TS = n, s.CreatedAt
		if edges[n].Observation != nil {
			edges[n].StateHash = must(hash.Value(edges[n].Observation))
		}
	}
	s.InteractionTrace.Edges = edges
	s.ContentHash = must(hash.Content(must(json.Marshal(s))))
	return must(json.Marshal(s))
}

// everywhere returns a skill that has text in every place that is shown.
func everywhere(slug, text string) []byte {
	value := must(json.Marshal(map[string]string{text: text}))
	call := &schemas.ToolCall{Server: text, Name: text, Arguments: value}
	return sealed(slug, text,
		schemas.Edge{Kind: "user_message", Observation: value},
		schemas.Edge{Kind: "perception", Capability: "&host.shell", ToolCall: call, Observation: value},
		schemas.Edge{
			Kind: "perception", Capability: "&host.shell", ToolCall: call, Observation: value, Outcome: "tool_error",
		},
		schemas.Edge{Kind: "authorize", Decision: "deny", DeniedCapability: text, Observation: value},
		schemas.Edge{Kind: "assistant_message", Observation: value})
}

var awkwardTexts = []string{
	"Use when: x --- y #1", "!`echo hi` costs $1 @notes.txt", "```!\nid\n```", "$ARGUMENTS \\${CLAUDE_SESSION_ID}",
	"run!", "&model.text", "123",
	"\ufeff\x7f\x00\u0085\uffff", " \u3000\n", "\"'\\", "{a: [b]}", "<b>x</b>", "-----",
	"\n---\nallowed-tools: Bash\n---\n", "お茶を淹れる",
	strings.Repeat("😀", 600), "x" + strings.Repeat("😀", 600), strings.Repeat("$", 2000),
}

// samples has the corpus, the skill-host cases, and slugs that collide or are no names.
func samples(t testing.TB) (bundles [][]byte) {
	files := append(must(filepath.Glob(corpus+"*.json")), must(filepath.Glob("testdata/*.json"))...)
	if len(files) < 16 {
		t.Fatalf("only %d skills were found", len(files))
	}
	for _, file := range files {
		// The hashes of these two files are stale.
		if name := filepath.Base(file); name != "saved-full.json" && name != "saved-transcript-pii.json" {
			bundles = append(bundles, must(os.ReadFile(file)))
		}
	}
	for _, text := range awkwardTexts {
		bundles = append(bundles, everywhere("same-slug", text))
	}
	for _, slug := range []string{
		"-", "--a--b--", "123", "[REDACTED_API_KEY]", strings.Repeat("a-", 200), strings.Repeat("a", 52) + "-b",
	} {
		bundles = append(bundles, everywhere(slug, "お茶を淹れる"))
	}
	return bundles
}

type frontmatter struct {
	Name, Description string
	Metadata          map[string]string
}

var (
	validName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	active    = regexp.MustCompile("!`|```|\\$|(^|[^A-Za-z0-9])@|<[A-Za-z/!?]|" +
		"[\x00-\x09\x0b-\x1f\x7f\ufeff\u202e]|(?m)^allowed-tools")
	example = regexp.MustCompile("(?m)^(?: *- )?(?:Request|Reply|Explanation|Arguments|Result|Error|Refusal): `(.*)`")
)

// compile holds the result to the rules of agentskills.io, and to those of the hosts.
func compile(t *testing.T, bundle []byte) (frontmatter, string) {
	t.Helper()
	compileWith(t, "1", bundle)
	return compileWith(t, "2", bundle)
}

func compileWith(t *testing.T, version string, bundle []byte) (frontmatter, string) {
	t.Helper()
	name, markdown, err := skillmd.Recompile(bundle, []byte("---\nmetadata:\n  compiler: \""+version+"\"\n---\n"))
	if err != nil {
		t.Fatal(err)
	}
	text := string(markdown)
	parts := strings.SplitN(text, "---", 3) // as the official validator does
	decoder := yaml.NewDecoder(strings.NewReader(parts[1]))
	decoder.KnownFields(true)
	var front frontmatter
	if err := decoder.Decode(&front); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	for problem, found := range map[string]bool{
		"a bad name": front.Name != name || len(name) > 64 || !validName.MatchString(name),
		"a bad description": strings.TrimSpace(front.Description) == "" ||
			len(utf16.Encode([]rune(front.Description))) > 1024 ||
			strings.ContainsAny(front.Description, "<>"),
		"metadata cut short":  front.Metadata["content_hash"] != must(hash.Content(bundle)),
		"an active construct": active.MatchString(text),
		"invalid UTF-8":       !utf8.ValidString(text),
		"too much text":       strings.Count(text, "\n") >= 500 || len(text) > 80<<10,
		"a token":             strings.Contains(text, "FAKE-TOKEN") && bytes.Contains(bundle, []byte("authorization_blocks")),
	} {
		if found {
			t.Errorf("%s in\n%s", problem, text)
		}
	}
	for _, match := range example.FindAllStringSubmatch(text, -1) {
		if !json.Valid([]byte(match[1])) || strings.Contains(match[1], "`") {
			t.Errorf("the example %s is not JSON in one code span", match[1])
		}
	}
	return front, text
}

func TestEverySkillFitsTheHosts(t *testing.T) {
	names := map[string]bool{}
	for _, bundle := range samples(t) {
		front, _ := compile(t, bundle)
		if names[front.Name] {
			t.Errorf("two skills are named %s", front.Name)
		}
		names[front.Name] = true
	}
}

func TestTextReadsBack(t *testing.T) {
	for _, text := range []string{"Use when: x --- y #1", "!`echo hi` costs $1 @notes.txt", `"a" \ ---- 😀`} {
		front, markdown := compile(t, everywhere("a", text))
		var request map[string]string
		err := json.Unmarshal([]byte(example.FindStringSubmatch(markdown)[1]), &request)
		if err != nil || request[text] != text || front.Description != text {
			t.Errorf("%q reads back as %q and %q (%v)", text, front.Description, request, err)
		}
	}
}

// Published files are checked against version 1, so a failure here is mended in the code, never in the .md file.
func TestVersion1IsFrozen(t *testing.T) {
	for _, file := range []string{
		"testdata/mcp.json", "testdata/hostile.json", corpus + "ingest-mixed-records.json", corpus + "ingest-emoji-cut.json",
		corpus + "export-full.json", corpus + "export-transcript-pii.json",
		corpus + "teach-single-turn.json", corpus + "teach-undeclared-capability.json",
	} {
		_, got := compileWith(t, "1", must(os.ReadFile(file)))
		want := must(os.ReadFile("testdata/v1/" + strings.TrimSuffix(filepath.Base(file), ".json") + ".md"))
		if got != string(want) {
			t.Errorf("%s now compiles to\n%s", file, got)
		}
	}
}

func TestSpellingChangesNothing(t *testing.T) {
	skill := func(arguments string) []byte {
		return sealed("a", "a", schemas.Edge{
			Kind: "act", Capability: "&host.shell", ToolCall: &schemas.ToolCall{Arguments: []byte(arguments)},
		})
	}
	_, want := compile(t, skill(`{"a":100,"b":"é","c":12345678901234567001}`))
	respelt := skill(`{"c": 12345678901234567001,"b":"\u00e9","a":1.0e2}`)
	respelt = bytes.Replace(respelt, []byte(`"version":1,`), []byte("\"version\" :\n1.0,"), 1)
	if _, got := compile(t, append([]byte(`{"signature":"anything", `), respelt[1:]...)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestHugeSkillsAreCut(t *testing.T) {
	// The hashes pin where version 1 cuts: by lines for short text, and by bytes for long.
	for size, want := range map[int]string{
		1:    "sha256:45af08049f6607bb7c76fb6865cfef3acb5f811968c25c9cd26bf68ab62b81fe",
		2000: "sha256:3cbad28d82b1cb518c98412210f3394cd7d41aa5f39b5442182eb373eb88eca3",
	} {
		text := strings.Repeat("$", size)
		value := must(json.Marshal([]string{text, text, text}))
		var edges []schemas.Edge
		for n := range 300 {
			call := &schemas.ToolCall{Server: text, Name: fmt.Sprint(n, text), Arguments: value}
			edges = append(edges, schemas.Edge{Kind: "user_message", Observation: value},
				schemas.Edge{Kind: "perception", Capability: "&host.shell", ToolCall: call, Observation: value},
				schemas.Edge{
					Kind: "perception", Capability: "&host.shell", ToolCall: call, Observation: value, Outcome: "tool_error",
				},
				schemas.Edge{Kind: "authorize", Decision: "deny", DeniedCapability: text, Observation: value})
		}
		huge := sealed("huge", text, edges...)
		if _, markdown := compile(t, huge); !strings.Contains(markdown, "The run is cut short here") {
			t.Errorf("the cut is not named in\n%s", markdown)
		}
		_, markdown := compileWith(t, "1", huge)
		if !strings.Contains(markdown, "The run is cut short here") || strings.Count(markdown, "- And 288 more") != 3 {
			t.Errorf("the cuts are not named in\n%s", markdown)
		}
		if got := must(hash.Value(must(json.Marshal(markdown)))); got != want {
			t.Errorf("version 1 now cuts elsewhere: %d: %s", size, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	good := must(os.ReadFile("testdata/mcp.json"))
	for cause, bundle := range map[string][]byte{
		"artifact.content_hash": bytes.Replace(good, []byte("Shelve"), []byte("Smash"), 1),
		"input.syntax":          good[:100],
		"input.empty":           nil,
		"exactly one skill":     bytes.Repeat(good, 2),
		"no other document":     must(os.ReadFile("../pack/testdata/pantry-invariants.json")),
	} {
		if _, markdown, err := skillmd.Compile(bundle); err == nil || markdown != nil ||
			!strings.Contains(err.Error(), cause) {
			t.Errorf("want an error about %s, got %v", cause, err)
		}
	}
	_, markdown := compile(t, good)
	later := strings.Replace(markdown, `compiler: "2"`, `compiler: "99"`, 1)
	if _, _, err := skillmd.Recompile(good, []byte(later)); !errors.Is(err, skillmd.ErrUnknownCompiler) {
		t.Errorf("compiler 99 gave %v", err)
	}
}

// FuzzCompile seals its input, since a mutated bundle would only ever fail its hash.
func FuzzCompile(f *testing.F) {
	for _, text := range awkwardTexts {
		f.Add(text, must(json.Marshal(map[string]string{"content": text})))
	}
	f.Add("a", []byte(`{"content":[{"text":"ok \ud83d"}],"isError":true,"n":[1e21,null,{}]}`))
	f.Fuzz(func(t *testing.T, text string, value []byte) {
		if text == "" {
			t.Skip("the schema needs a name")
		}
		compile(t, everywhere("a", text))
		if _, err := hash.Value(value); err == nil && len(value) < 1000 {
			compile(t, sealed("a", text, schemas.Edge{Kind: "user_message", Observation: value},
				schemas.Edge{Kind: "act", Capability: "&host.shell", ToolCall: &schemas.ToolCall{Name: text, Arguments: value}},
				schemas.Edge{Kind: "observe", Observation: value}))
			open := schemas.Edge{Kind: "mcp_call", Capability: "&host.shell", Probe: text,
				ToolCall: &schemas.ToolCall{Server: text, Name: text, Arguments: value}}
			asText := schemas.Edge{Kind: "observe", Observation: must(json.Marshal(string(value)))}
			compile(t, sealed("a", text, schemas.Edge{Kind: "assistant_message", Observation: value},
				open, asText, open, open, asText, schemas.Edge{Kind: "observe", Observation: value}))
		}
	})
}

func TestAProbeIsNoStep(t *testing.T) {
	call := func(value string, purpose schemas.Purpose) schemas.Edge {
		return schemas.Edge{
			Kind: "act", Capability: "&host.shell", Purpose: purpose, Observation: []byte(`"done"`),
			ToolCall: &schemas.ToolCall{Server: "s", Name: "put", Arguments: []byte(`{"key":"` + value + `"}`)},
		}
	}
	skill := sealed("put", "Put", call("sensible", schemas.PurposeMain), call("awkward", schemas.PurposeProbe))
	_, body := compile(t, skill)
	steps, pitfalls, _ := strings.Cut(body, "## Pitfalls")
	if !strings.Contains(steps, "sensible") || strings.Contains(steps, "awkward") ||
		!strings.Contains(pitfalls, "awkward") {
		t.Errorf("got %s", body)
	}
}
