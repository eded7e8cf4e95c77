package shape

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestSchemasUseOnlyWhatTheWalkUnderstands(t *testing.T) {
	oneLevel := strings.Fields("$schema $ref title description type required minItems maxItems " +
		"minLength maxLength minimum maximum pattern format enum const")
	var check func(file string, schema jsondoc.Value)
	check = func(file string, schema jsondoc.Value) {
		for keyword, argument := range schema.Members() {
			switch name := keyword.Text(); {
			case name == "properties" || name == "$defs":
				for _, member := range argument.Members() {
					check(file, member)
				}
			case name == "items" || name == "additionalProperties":
				check(file, argument)
			case !slices.Contains(oneLevel, name):
				t.Errorf("%s uses %s", file, name)
			case name == "enum" || name == "const":
				choices := strings.TrimPrefix(string(argument.Raw()), "[")
				if strings.ContainsAny(choices, "[{") || name == "const" && argument.Kind() == jsondoc.Array {
					t.Errorf("%s compares with a container: %s", file, argument.Raw())
				}
			}
		}
	}
	files, _ := fs.Glob(Files, "*")
	for _, file := range files {
		schema, err := source(file)
		if err != nil {
			t.Fatal(err)
		}
		check(file, schema)
	}
}

func TestTheCheckStopsAtItsLimitAndSaysSo(t *testing.T) {
	v, _ := jsondoc.Parse([]byte(`{"manifest":{"inputs":[` + strings.Repeat("1,", 100_000) + `1]}}`))
	var messages []string
	fits := Check(Skill, v, func(_, message string) { messages = append(messages, message) })
	if fits || len(messages) != maxViolations+1 || !strings.Contains(messages[0], "limit of 1,000 faults") {
		t.Errorf("got %t and %d messages: %.200q", fits, len(messages), strings.Join(messages, "; "))
	}
}
