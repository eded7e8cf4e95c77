package effect

import (
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// The cost of reading a state is that of its records times the length of the names that they share.
func TestANameThatRecordsShareIsShortAndStillItsOwn(t *testing.T) {
	a, b := strings.Repeat("n", 100_000)+"a", strings.Repeat("n", 100_000)+"b"
	for _, text := range []string{
		`{"` + a + `":[1],"` + b + `":[1]}`, `{"` + a + `":{"x":1},"` + b + `":{"x":1}}`,
		"|" + a + "|" + b + "|\n|---|---|\n|1|1|",
	} {
		long := map[string]bool{}
		for r := range Read(document(`{"content":[{"text":` + string(jsondoc.Quote(text)) + `}]}`)).All() {
			for _, f := range r.Fields {
				if name := r.Place + f.Name; len(name) > 2000 {
					t.Fatalf("a name in %.10s keeps %d bytes", text, len(name))
				} else if len(name) > 1000 {
					long[name] = true
				}
			}
		}
		if len(long) != 2 {
			t.Errorf("two long names in %.10s became %d", text, len(long))
		}
	}
}
