package golden

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/supervisor/supervisor/"

// layers lists the public packages, lowest first. A package reaches only lower layers.
var layers = [][]string{{"hash", "wilson"}, {"schemas"}, {"verify"}, {"skillmd"}, {"pack"}}

// checkingSide is the one folder of internal/ that a public package may reach.
const checkingSide = "check/"

// clockReader is outside the public packages. It shows that a use of the clock would be found.
const clockReader = "internal/clock/clock.go"

// backstop is the one file that they reach which reads the clock. It can only refuse a submission.
const backstop = "internal/check/limits/backstop.go"

// reached maps each package of this module that pkg is built from, itself included, to its source files.
func reached(t *testing.T, pkg string) map[string][]string {
	t.Helper()
	out, err := exec.Command("go", "list", "-deps", "-f",
		`{{.ImportPath}} {{join .GoFiles " "}} {{join .IgnoredGoFiles " "}}`, module+pkg).Output()
	if err != nil {
		t.Fatalf("go list %s: %v", pkg, err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		if line, ours := strings.CutPrefix(line, module); ours {
			fields := strings.Fields(line)
			packages[fields[0]] = fields[1:]
		}
	}
	if len(packages[pkg]) == 0 {
		t.Fatalf("go list found no source of %s", pkg)
	}
	return packages
}

func TestImportsPointOneWay(t *testing.T) {
	for level, layer := range layers {
		for _, pkg := range layer {
			for dependency := range reached(t, pkg) {
				name, internal := strings.CutPrefix(dependency, "internal/")
				isOwn := name == pkg || strings.HasPrefix(name, pkg+"/internal/")
				isBelow := isOwn || slices.Contains(slices.Concat(layers[:level]...), name)
				if internal && !strings.HasPrefix(name, checkingSide) || !internal && !isBelow {
					t.Errorf("%s reaches %s", pkg, dependency)
				}
			}
		}
	}
}

func TestPublicPackagesUseNoNetworkProcessOrClock(t *testing.T) {
	files := map[string]bool{}
	for _, pkg := range slices.Concat(layers...) {
		for dir, names := range reached(t, pkg) {
			for _, name := range names {
				files[path.Join(dir, name)] = true
			}
		}
	}
	for file := range files {
		for _, use := range forbiddenUses(t, file) {
			if file != backstop || !strings.HasPrefix(use, "time.") {
				t.Errorf("%s uses %s", file, use)
			}
		}
	}
	if !slices.Contains(forbiddenUses(t, clockReader), "time.Now") {
		t.Errorf("%s no longer reads the clock, or this test no longer sees it", clockReader)
	}
}

func forbiddenUses(t *testing.T, file string) (uses []string) {
	t.Helper()
	tree, err := parser.ParseFile(token.NewFileSet(), filepath.Join("..", file), nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	imports := map[string]string{} // by the name that the file uses
	for _, spec := range tree.Imports {
		imported := strings.Trim(spec.Path.Value, `"`)
		imports[path.Base(imported)] = imported
		if spec.Name != nil {
			imports[spec.Name.Name] = imported
		}
		if root, _, _ := strings.Cut(imported, "/"); root == "net" || imported == "os/exec" || imported == "plugin" {
			uses = append(uses, imported)
		}
	}
	forbidden := strings.Fields(`time.Now time.Since time.Until time.After time.AfterFunc time.Tick time.NewTimer
		time.NewTicker time.Sleep
		context.WithTimeout context.WithDeadline os.StartProcess syscall.Exec syscall.ForkExec syscall.Socket`)
	for node := range ast.Preorder(tree) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			qualifier, ok := selector.X.(*ast.Ident)
			if ok && slices.Contains(forbidden, imports[qualifier.Name]+"."+selector.Sel.Name) {
				uses = append(uses, imports[qualifier.Name]+"."+selector.Sel.Name)
			}
		}
	}
	return uses
}
