package pack_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/supervisor/supervisor/pack"
)

func Example() {
	report := pack.Verify(nil, "testdata/pantry.jsonl", "testdata/pantry-invariants.json")
	// This server was taught without a known state, so its results could be someone's own data.
	compiled, err := pack.Compile(report, pack.PublishOwnData())
	if err != nil {
		log.Fatal(err)
	}
	var archive bytes.Buffer
	if err := compiled.WriteArchive(&archive); err != nil {
		log.Fatal(err)
	}
	fmt.Println(compiled.Name, pack.Verify(&archive, "-").Status)
	// Output: example-pantry-skill-pack-v0.4.1 verified
}
