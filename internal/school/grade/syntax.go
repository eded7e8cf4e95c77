package grade

import (
	"context"
	"encoding/json"
	"errors"
	"go/parser"
	"go/token"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/supervisor/supervisor/internal/check/scrub"
)

// A Syntax is what a parser made of a file.
type Syntax string

// The results of parsing. A file that is deleted, or is prose, has none.
const (
	Valid      Syntax = "valid"
	Invalid    Syntax = "invalid"
	NotChecked Syntax = "not_checked"
)

// parserScripts parse a file named source, and run none of it. Each prints the cause as its last line.
var parserScripts = map[string]string{
	".py": `python3 -I -c '
import sys
try: compile(open("source", "rb").read(), "source", "exec")
except (SyntaxError, ValueError) as e: sys.exit(str(e))'`,
	".js":   nodeParser + "parse cjs || parse mjs",
	".cjs":  nodeParser + "parse cjs",
	".mjs":  nodeParser + "parse mjs",
	".sh":   "sh -n source || bash -n source",
	".bash": "bash -n source",
}

const nodeParser = `command -v node >/dev/null || exit 127
parse() { cp source source.$1; node --check source.$1 2>log || { grep '^SyntaxError' log >&2; false; }; }
`

func isProse(name string) bool {
	return slices.Contains([]string{".md", ".txt", ".rst", ".adoc"}, strings.ToLower(path.Ext(name)))
}

// checkSyntax parses a changed file. If it did not parse before the patch either,
// as with a template or another dialect, the result is NotChecked and the patch is not blamed.
func (j Job) checkSyntax(ctx context.Context, c change) (result Syntax, cause string, err error) {
	if c.after == nil || isProse(c.name) {
		return "", "", nil
	}
	result, cause, err = j.parse(ctx, c.name, c.after.data)
	if err == nil && result == Invalid && c.before != nil {
		var earlier Syntax
		if earlier, _, err = j.parse(ctx, c.name, c.before.data); earlier == Invalid {
			result, cause = NotChecked, "it did not parse before the patch either"
		}
	}
	return result, scrub.Message(cause), err
}

func (j Job) parse(ctx context.Context, name, source string) (Syntax, string, error) {
	var fault error
	switch extension := strings.ToLower(path.Ext(name)); extension {
	case ".go":
		_, fault = parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
	case ".json":
		fault = json.Unmarshal([]byte(strings.TrimPrefix(source, "\ufeff")), new(json.RawMessage))
	case ".yaml", ".yml":
		for decoder := yaml.NewDecoder(strings.NewReader(source)); fault == nil; {
			fault = decoder.Decode(new(yaml.Node))
		}
	default:
		if script, known := parserScripts[extension]; known {
			return j.parseInSandbox(ctx, script, source)
		}
		return NotChecked, "there is no parser for this kind of file", nil
	}
	if fault != nil && !errors.Is(fault, io.EOF) {
		return Invalid, fault.Error(), nil
	}
	return Valid, "", nil
}

// parseInSandbox runs a parser script in a sandbox that holds only the one file,
// so that nothing else in the patch can configure the parser.
func (j Job) parseInSandbox(ctx context.Context, script, source string) (syntax Syntax, cause string, err error) {
	err = inScratch(func(scratch *os.Root) error {
		if err := scratch.WriteFile("source", []byte(source), 0o644); err != nil {
			return err
		}
		result, err := j.sandboxed(ctx, scratch, script, toolTimeout)
		switch complaint := strings.TrimSpace(result.Stderr); result.ExitCode {
		case 0:
			syntax = Valid
		case 1, 2:
			syntax, cause = Invalid, complaint[strings.LastIndexByte(complaint, '\n')+1:]
		case notFound:
			syntax, cause = NotChecked, "its parser is not in the sandbox"
		default:
			syntax, cause = NotChecked, "its parser did not finish"
		}
		return err
	})
	return syntax, cause, err
}
