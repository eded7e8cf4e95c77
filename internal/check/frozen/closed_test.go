package frozen

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module, here = "github.com/supervisor/supervisor/", "internal/check/frozen"

// buildingBlocks hold no word list or pattern that shapes a compiled file. They read JSON, give the documents' types,
// word a refusal or a warning, and stop at the backstop.
var buildingBlocks = []string{
	"internal/check/jsondoc", "internal/check/lazy", "schemas",
	"internal/check/finding", "internal/check/docfile", "internal/check/spelling", "internal/check/limits",
}

// dispatchPoints choose the code for a file by the version or pattern that it names,
// or hold what that code is given.
var dispatchPoints = []string{
	"internal/check/layout", "internal/check/evidence", "internal/check/coverage", "internal/check/contract",
	"internal/check/bug", "internal/check/outline", "verify", "skillmd", "pack",
}

func TestTheTreeIsClosed(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	entrances := 0
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], module)
		for _, path := range paths[1:] {
			to, isOurs := strings.CutPrefix(path, module)
			switch fromInside, toInside := strings.HasPrefix(from, here), strings.HasPrefix(to, here); {
			case !isOurs || fromInside == toInside:
			case fromInside && !slices.Contains(buildingBlocks, to):
				t.Errorf("%s imports %s, which is free to change; give it a copy of what it needs", from, to)
			case toInside && !slices.Contains(dispatchPoints, from):
				t.Errorf("%s imports %s, which can never improve", from, to)
			case toInside:
				entrances++
			}
		}
	}
	if entrances == 0 {
		t.Error("nothing imports the tree, or this test no longer sees it")
	}
}
