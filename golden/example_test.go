package golden

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// gomodule DIR lets a copy of the example server be built in a directory.
func goModule(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: gomodule DIR")
	}
	ts.Check(copyModuleFiles(ts.MkAbs(args[0])))
	env, err := goEnv()
	ts.Check(err)
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}
}

func copyModuleFiles(dir string) error {
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join("..", name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// goEnv lets the go command build in another home, from what is already downloaded and compiled.
func goEnv() ([]string, error) {
	printed, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOFLAGS", "CGO_ENABLED").Output()
	if err != nil {
		return nil, err
	}
	var values map[string]string
	err = json.Unmarshal(printed, &values)
	env := []string{"GOPROXY=off"}
	for name, value := range values {
		env = append(env, name+"="+value)
	}
	return env, err
}
