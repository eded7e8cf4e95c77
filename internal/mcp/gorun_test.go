package mcp

import (
	"strings"
	"testing"
)

func TestSplitGoRun(t *testing.T) {
	for command, want := range map[string]string{
		"go run . ./data":                    ".|./data",
		"go run -race -tags a ./cmd/s -v":    "-race -tags a ./cmd/s|-v",
		"/opt/go run --mod=mod a.go b.go db": "--mod=mod a.go b.go|db",
		"go run ./lint main.go":              "./lint|main.go",
		"go run example.com/s@v1 ./data":     "|",
		"go run -tags":                       "|",
		"cargo run --release":                "|",
	} {
		build, arguments := splitGoRun(strings.Fields(command))
		if got := strings.Join(build, " ") + "|" + strings.Join(arguments, " "); got != want {
			t.Errorf("%s is split as %s, want %s", command, got, want)
		}
	}
}
