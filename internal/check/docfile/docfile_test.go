package docfile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// read gives each document as LINE:CANONICAL. A wrong size puts the end of the first read anywhere.
func read(name, content string, size int) (string, error) {
	var docs []string
	for r := NewReader(name, iotest.OneByteReader(strings.NewReader(content)), int64(size)); ; {
		doc, err := r.Next(new(jsondoc.Parser))
		if err == io.EOF {
			return strings.Join(docs, " "), nil
		} else if err != nil {
			return "", err
		}
		if at := doc.FileOffset; at >= 0 && !strings.HasPrefix(content[at:], string(doc.Raw())) {
			return "", fmt.Errorf("%s does not stand at offset %d", doc.Raw(), at)
		}
		docs = append(docs, fmt.Sprintf("%d:%s", doc.Line, doc.Canonical()))
	}
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestStreamsAcrossEveryReadBoundary(t *testing.T) {
	for content, want := range map[string]string{
		"":       "",
		"\r\n\t": "",
		"{\"a\":\n\"é\\u00e9😀\"}\n\n[true]{}-12.5e1\n1234": `1:{"a":"éé😀"} 4:[true] 4:{} 4:-125 5:1234`,
		"{}\r\n[\r\n]\r\nnull\r\n":                         `1:{} 2:[] 4:null`,
		"\ufeff{}\n\ufeff[]":                               `1:{} 2:[]`,
		"{}\n\ufeff\ufeff[]":                               `1:{} 2:[]`,
		utf16(unicode.LittleEndian, "{\"a\":\"😀\"}\r\n[]"): `1:{"a":"😀"} 2:[]`,
		utf16(unicode.BigEndian, `["é"]`):                  `1:["é"]`,
	} {
		for size := range len(content) + 1 {
			if got, err := read("a.json", content, size); got != want || err != nil {
				t.Errorf("%q, cut after %d: got %s, %v; want %s", content, size, got, err, want)
			}
		}
	}
}

func TestDocumentLongerThanOneRead(t *testing.T) {
	long := `"` + strings.Repeat("é", minRead) + `"`
	if got, err := read("stdin", "1\n"+long+"\n2", 0); got != "1:1 2:"+long+" 3:2" {
		t.Errorf("got %.20s, %v", got, err)
	}
}

func TestYAML(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.yaml", "# note\nb: [1, 0.5, true, ~]\na: 2026-01-01\n1: no\n",
			`2:{"1":"no","a":"2026-01-01","b":[1,0.5,true,null]}`},
		{"a.YML", "a: &x [1]\r\nb: *x\r\n---\r\n---\r\nc: \"\\e\"\r\n", `1:{"a":[1],"b":[1]} 5:{"c":"\u001b"}`},
		{"stdin", "charter_id: x\n", `1:{"charter_id":"x"}`},
		{"a.yaml", utf16(unicode.LittleEndian, "a: é\n"), `1:{"a":"é"}`},
		{"a.yaml", "# nothing\n", ``},
		{"a.yaml", "a: [01234, +4930123, 0x1F, 0o17, 2026_01, 1:30, on, 1_000, .5, -2, 1e3, !!int 0x10]",
			`1:{"a":["01234","+4930123","0x1F","0o17","2026_01","1:30","on",1000,0.5,-2,1000,16]}`},
		{"a.yaml", "charter_id: 007\nbudget: {max_skills: 010, max_tokens: 1_0000, max_dollars: 00.5}\nrng_seed: 0x10",
			`1:{"budget":{"max_dollars":0.5,"max_skills":10,"max_tokens":10000},"charter_id":"007","rng_seed":16}`},
		{"a.yaml", "charter_id: no\ndelegatic: No\nrng_seed: &n 010\nmanifestation_space: [{values: [1.10, True, .inf, *n]}]",
			`1:{"charter_id":"no","delegatic":false,"manifestation_space":[{"values":["1.10","True",".inf","010"]}],` +
				`"rng_seed":10}`},
	} {
		if got, err := read(c.name, c.content, 0); got != c.want || err != nil {
			t.Errorf("%q: got %s, %v; want %s", c.content, got, err, c.want)
		}
	}
}

func TestValuesKeepTheirLines(t *testing.T) {
	for name, content := range map[string]string{
		"a.yaml": "\na:\n  - |\n    text\n  - b: 1\n",
		"a.json": "\n{\"a\": [\n\"text\",\n\n{\"b\": 1}]}",
	} {
		doc, err := One(name, strings.NewReader(content))
		if err != nil || doc.LineOf(doc.At("/a/1/b")) != 5 {
			t.Errorf("%s: %v, or not on line 5", name, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := "a0: &a0 " + strings.Repeat("x", 1000) + "\n"
	for n := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", n+1, n)
	}
	for _, c := range []struct {
		name, content string
		fault         jsondoc.Fault
		want          string
	}{
		{"a.jsonl", "{}\n{\"é\": [1,", jsondoc.Truncated, "a.jsonl:2:10: the input ends"},
		{"a.json", "{\n  \"a\": 1,\n}", jsondoc.Malformed, "a.json:3:1: expected a key"},
		{"a.json", "a: 1\n", jsondoc.Malformed, "a.json:1:1: expected a value"},
		{"a.json", "{\x00}\x00", jsondoc.Malformed, "UTF-16 needs a byte-order mark"},
		{"a.json", "\ufeff\"\xe9\"", jsondoc.Malformed, "invalid UTF-8"},
		{"a.json", "{} {}", jsondoc.Malformed, "expected one document, found 2"},
		{"a.yaml", "a: 1\nb: 2\na: 3\n", jsondoc.DuplicateKey, `a.yaml:3: duplicate key "a"`},
		{"a.yaml", "a: 1\nb: c: d\n", jsondoc.Malformed, "a.yaml:2: invalid YAML: mapping values"},
		{"a.yaml", "a: 1\nb: !!float .inf\n", jsondoc.Malformed, "a.yaml:2:4: this !!float value has no JSON form"},
		{"a.yaml", `exec: {t: a "b"`, jsondoc.Malformed, "a.yaml:1: invalid YAML: did not find expected ',' or '}'"},
		{"a.yaml", "a: 1\nb: [c\nd: e\n", jsondoc.Malformed, "a.yaml:2: invalid YAML: did not find expected ',' or ']'"},
		{"a.yaml", "a: b: c\n", jsondoc.Malformed, "a.yaml:1: invalid YAML: mapping values"},
		{"a.yaml", "a: 1\nb: *bold\n", jsondoc.Malformed, "a.yaml:2: invalid YAML: unknown anchor 'bold'"},
		{"a.yaml", "a: 1\nb: \x1b[0m\n", jsondoc.Malformed, "a.yaml:2: this line holds a control character"},
		{"a.yaml", "- id:\u00a0a\n  goal: b\n", jsondoc.Malformed, "line 1 holds a no-break space"},
		{"a.yaml", "```yaml\na: 1\n```\n", jsondoc.Malformed, "remove the Markdown fence"},
		{"a.yaml", "# nothing\n", jsondoc.NoDocument, "a.yaml: it is empty, or holds only comments"},
		{"a.md", "# Title\n\nSome text\nthat: goes on\n", jsondoc.Malformed, "a.md: it is Markdown"},
		{"a.yaml", "a: &x {}\n<<: *x\n", jsondoc.Malformed, "a.yaml:2:1: a key must be plain text"},
		{"a.yaml", "a: &x [*x]\n", jsondoc.OverLimit, "nesting limit"},
		{"a.yaml", "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 30) + "]\n",
			jsondoc.OverLimit, "with its aliases expanded"},
		{"a.yaml", bomb, jsondoc.OverLimit, "with its aliases expanded"},
		{"a.yaml", strings.Repeat("#", limits.YAMLBytes+1), jsondoc.OverLimit, "16 MiB"},
	} {
		var got *Error
		_, err := One(c.name, strings.NewReader(c.content))
		if !errors.As(err, &got) || got.Fault != c.fault || !strings.Contains(got.Error(), c.want) {
			t.Errorf("%.30q: got %v, want fault %d and %q", c.content, err, c.fault, c.want)
		}
	}
}

func TestReadErrorIsNotBlamedOnTheContent(t *testing.T) {
	for _, name := range []string{"a.json", "a.yaml"} {
		broken := io.MultiReader(strings.NewReader("{}"), iotest.ErrReader(io.ErrClosedPipe))
		if _, err := All(name, broken); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestYAMLInAnotherEncodingNamesTheLine(t *testing.T) {
	_, err := All("charter.yaml", strings.NewReader("charter_id: a\nname: caf\xe9\n"))
	if err == nil || !strings.Contains(err.Error(), "charter.yaml:2") || !strings.Contains(err.Error(), "not UTF-8") {
		t.Errorf("got %v", err)
	}
}
