package golden

import (
	"os"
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
