package golden

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/needs"
)

var (
	shellBlock  = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	helpExample = regexp.MustCompile(`(?m)^ +Example:\n((?: +\S.*\n)+)`)
	helpCommand = regexp.MustCompile(`(?m)^ +([a-z-]+)  +\S`)
	helpFlag    = regexp.MustCompile(`(?m)^ +(--[a-z-]+)`)
	// Tests do not run the tests, or build the program again; .ci/run does.
	buildLine = regexp.MustCompile(`(?m)^(go test|go install|scripts/release) .*\n`)
	// The prelude gives teach the stand-in's URL instead.
	baseURL = regexp.MustCompile(` --base-url \S+`)
	// A command with this comment must exit so.
	failingLine = regexp.MustCompile(`(?m)^(.*\S) +# exits 3(:.*)?$`)
	textBlock   = regexp.MustCompile("(?ms)^```text\n(.*?)^```")
)

// showRealOutput lists the pages whose text blocks are all printed by their commands.
var showRealOutput = []string{"README.md", "servers.md"}

// statedResults has, for a page, what its prose says that the commands print, and what they must not.
var statedResults = map[string]struct{ always, never string }{
	"measuring.md": {
		`(?s)sealed: 16 of 20 trials passed.*sealed: 20 of 20 trials passed.*` +
			`with.jsonl +pass rate +\+0.200 [^\n]* no clear difference`,
		`passes with no work done|holds the scenario`,
	},
}

// outsidePrograms maps a word in a documented command to the program that it needs.
var outsidePrograms = map[string]string{
	"jq ": "jq", "parallel ": "parallel", "key.p": "openssl", "submissions/": "openssl", "sha256sum": "sha256sum",
	"npx skills":        "skills",
	"mcp-server-memory": "mcp-server-memory", "bodies.charter": "chromium", "--test ": "bwrap",
	"--body host": "bwrap", "exec:scripted": "python3",
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func pages(t *testing.T) []string {
	t.Helper()
	docs, _ := filepath.Glob("../docs/*.md")
	if len(docs) == 0 {
		t.Fatal("there are no docs")
	}
	return append(docs, "../README.md", "../CONTRIBUTING.md")
}

// A help is what --help prints for one command.
type help struct{ command, text string }

// helps returns the help of a command, and then of every command under it.
func helps(t *testing.T, command ...string) []help {
	t.Helper()
	text := string(output(t, nil, "supervisor", append(slices.Clip(command), "--help")...))
	all := []help{{strings.Join(command, " "), text}}
	_, list, _ := strings.Cut(text, "\nCOMMANDS:\n")
	for _, match := range helpCommand.FindAllStringSubmatch(list, -1) {
		all = append(all, helps(t, append(slices.Clip(command), match[1])...)...)
	}
	return all
}

// TestDocumentedCommandsRun runs the commands of each page, and the examples of each command's help, in their order.
func TestDocumentedCommandsRun(t *testing.T) {
	if testing.Short() {
		t.Skip("it teaches some twenty curricula")
	}
	scripts, texts := map[string]string{}, map[string]string{}
	for _, page := range pages(t) {
		texts[filepath.Base(page)] = read(t, page)
		for _, block := range shellBlock.FindAllStringSubmatch(read(t, page), -1) {
			scripts[filepath.Base(page)] += buildLine.ReplaceAllString(block[1], "")
		}
	}
	for _, h := range helps(t) {
		example := helpExample.FindStringSubmatch(h.text)
		if example == nil || !strings.Contains(example[1], "supervisor "+h.command) {
			t.Fatalf("the help of %q has no example of it", h.command)
		}
		group, _, _ := strings.Cut(h.command, " ")
		scripts[group+" --help"] += example[1]
	}
	if scripts["README.md"] == "" || !strings.Contains(scripts["stage --help"], "stage seal --charter") {
		t.Fatalf("commands were missed in:\n%v", scripts)
	}
	files := t.TempDir()
	if err := os.CopyFS(filepath.Join(files, "examples"), os.DirFS("../examples")); err != nil {
		t.Fatal(err)
	}
	if err := copyModuleFiles(files); err != nil {
		t.Fatal(err)
	}
	runInBash(t, files, read(t, "docs/files.sh"))
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for word, program := range outsidePrograms {
				if strings.Contains(script, word) {
					needs.Program(t, program)
				}
			}
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(files)); err != nil {
				t.Fatal(err)
			}
			script = failingLine.ReplaceAllString(baseURL.ReplaceAllString(script, ""), "exits 3 $1")
			wantStatedOutput(t, name, texts[name], runInBash(t, dir, script))
		})
	}
}

func wantStatedOutput(t *testing.T, name, page, log string) {
	t.Helper()
	if slices.Contains(showRealOutput, name) {
		for _, block := range textBlock.FindAllStringSubmatch(page, -1) {
			if !strings.Contains(log, block[1]) {
				t.Errorf("the page shows\n%s\nbut its commands print\n%s", block[1], log)
			}
		}
	}
	if stated, has := statedResults[name]; has &&
		(!regexp.MustCompile(stated.always).MatchString(log) || regexp.MustCompile(stated.never).MatchString(log)) {
		t.Errorf("want %s and no %s in\n%s", stated.always, stated.never, log)
	}
}

func runInBash(t *testing.T, dir, script string) (log string) {
	t.Helper()
	home := t.TempDir()
	model := standInModel("", filepath.Join(home, "requests.jsonl"))
	defer model.Close()
	bash := exec.CommandContext(t.Context(), needs.Program(t, "bash"), "-c", read(t, "docs/prelude.sh")+script)
	bash.Dir = dir
	env, err := goEnv()
	if err != nil {
		t.Fatal(err)
	}
	bash.Env = append(slices.Clip(env),
		"PATH="+os.Getenv("PATH"), "HOME="+home, "WORK="+home, "MODEL_URL="+model.URL+"/v1",
		"GITHUB_STEP_SUMMARY="+filepath.Join(home, "summary.md"), "DISABLE_TELEMETRY=1",
	)
	printed, err := bash.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, printed)
	}
	return string(printed)
}

func TestReferenceListsEveryCommandAndFlag(t *testing.T) {
	reference := read(t, "../docs/reference.md")
	flags := map[string]bool{}
	for _, h := range helps(t) {
		if name := h.command[strings.LastIndex(h.command, " ")+1:]; !strings.Contains(reference, name+"`") &&
			!strings.Contains(reference, "`"+name+" ") {
			t.Errorf("docs/reference.md lacks the command %s", h.command)
		}
		for _, match := range helpFlag.FindAllStringSubmatch(h.text, -1) {
			flags[match[1]] = true
		}
	}
	for flag := range flags {
		if !strings.Contains(reference, flag+"`") {
			t.Errorf("docs/reference.md lacks %s", flag)
		}
	}
	for _, match := range regexp.MustCompile("`(--[a-z-]+)`").FindAllStringSubmatch(reference, -1) {
		if !flags[match[1]] {
			t.Errorf("docs/reference.md has %s, which no command takes", match[1])
		}
	}
}

var (
	markdownLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, link := range markdownLink.FindAllStringSubmatch(read(t, page), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			isAnchor := func(title []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor
			}
			_, err := os.Stat(target)
			if err != nil || anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(t, target), -1), isAnchor) {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
}
