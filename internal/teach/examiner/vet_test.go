package examiner

import (
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestArgumentsAreRefusedOnlyIfNoValueCouldFit(t *testing.T) {
	tool := body.Tool{InputSchema: []byte(`{"type":"object","additionalProperties":false,"required":["n"],"properties":{
		"n":{"type":"integer"},"size":{"enum":["S","M"]},
		"lines":{"type":"array","items":{"type":"object","required":["id"],"properties":{"id":{"type":"integer"}}}}}}`)}
	for arguments, couldFit := range map[string]bool{
		`{"n":"${a.n}"}`:                    true,
		`{"n":1,"size":"${a.size}"}`:        true,
		`{"n":1,"lines":"${a.lines}"}`:      true,
		`{"n":1,"lines":[{"id":"${a.n}"}]}`: true,
		`{"n":"one"}`:                       false,
		`{"n":"${a.n}","size":"XL"}`:        false,
		`{"n":"${a.n}","colour":"red"}`:     false,
		`{"size":"${a.size}"}`:              false,
		`{"n":1,"lines":[{"di":"${a.n}"}]}`: false,
	} {
		given, _ := jsondoc.Parse([]byte(arguments))
		if err := checkArguments(tool, given); (err == nil) != couldFit {
			t.Errorf("%s: %v", arguments, err)
		}
	}
}
