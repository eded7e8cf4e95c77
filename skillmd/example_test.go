package skillmd_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/supervisor/supervisor/skillmd"
)

func ExampleCompile() {
	bundle, err := os.ReadFile("testdata/mcp.json")
	if err != nil {
		log.Fatal(err)
	}
	name, markdown, err := skillmd.Compile(bundle)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(name + "/SKILL.md")
	fmt.Println(strings.Split(string(markdown), "\n")[2])
	// Output:
	// shelve-a-jar-b7b5028d77/SKILL.md
	// description: "Put a labelled jar on a pantry shelf."
}
