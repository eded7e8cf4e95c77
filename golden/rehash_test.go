package golden

import (
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// rehash FILE gives each line of an edited stream its right content hash, there and wherever it is named, as a forger
// would.
func rehash(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: rehash FILE")
	}
	stream := ts.ReadFile(args[0])
	for n := range strings.Count(stream, "\n") {
		document, err := jsondoc.Parse([]byte(strings.Split(stream, "\n")[n]))
		ts.Check(err)
		if stated := document.Get("content_hash").Text(); stated != "" {
			stream = strings.ReplaceAll(stream, stated, document.ContentHash().String())
		}
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(stream), 0o666))
}

// keepline FILE TEXT leaves in a file only the lines that hold a text.
func keepLine(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: keepline FILE TEXT")
	}
	lacks := func(line string) bool { return !strings.Contains(line, args[1]) }
	kept := slices.DeleteFunc(slices.Collect(strings.Lines(ts.ReadFile(args[0]))), lacks)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Join(kept, "")), 0o666))
}
