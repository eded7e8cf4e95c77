package endpoint

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/model/chat"
)

func TestOnlyASchemaThatWouldBeRefusedIsRewritten(t *testing.T) {
	const fine = `{"type":"object","properties":{"a":{"type":["string","null"]}},"additionalProperties":false}`
	for _, c := range [][2]string{
		{fine, fine},
		{`{"type":"object"}`, `{"type":"object","properties":{}}`},
		{
			`{"type":"object","allOf":[{"properties":{"z":{"type":"string"}},"required":["z"]},{"$ref":"#/$defs/a"}],` +
				`"$defs":{"a":{"properties":{"a":{"type":"integer","minimum":1}},"required":["a"]}}}`,
			`{"type":"object","properties":{"z":{"type":"string"},"a":{"type":"integer","description":"(minimum: 1)"}},` +
				`"required":["z","a"]}`,
		},
		{
			`{"type":"object","oneOf":[{"properties":{"op":{"const":"get"}},"required":["op"]},` +
				`{"properties":{"op":{"const":"put"},"v":{"type":"string"}},"required":["op","v"]}]}`,
			`{"type":"object","description":"(needs one of these sets: {op=get} or {op=put, v})","properties":{"op":` +
				`{"anyOf":[{"type":"string","enum":["get"]},{"type":"string","enum":["put"]}]},"v":{"type":"string"}}}`,
		},
		{
			`{"type":"object","properties":{"a":{"type":"string"},"b":{"description":"B.","type":["null","integer"]}},` +
				`"anyOf":[{"required":["a"]},{"required":["b"]}]}`,
			`{"type":"object","description":"(needs one of these sets: {a} or {b})","properties":{"a":{"type":"string"},` +
				`"b":{"type":"integer","description":"B. (may be null)"}}}`,
		},
		{
			`{"type":"object","properties":{"a":{"type":"array"},"more":{"$ref":"#"}}}`,
			`{"type":"object","properties":{"a":{"type":"array","items":{"anyOf":[{"type":"string"},{"type":"number"},` +
				`{"type":"boolean"},{"type":"object"}]}},"more":{"type":"object","description":"(as #)"}}}`,
		},
	} {
		if got := acceptableSchema(json.RawMessage(c[0]), false); string(got) != c[1] {
			t.Errorf("%s\ngives %s\n want %s", c[0], got, c[1])
		}
	}
}

func TestReferencesThatMultiplyStayBoundedAndAreReservedFor(t *testing.T) {
	var levels []string
	for n := range 40 {
		next := fmt.Sprintf(`{"$ref":"#/$defs/%d"}`, n+1)
		levels = append(levels, fmt.Sprintf(`"%d":{"type":"object","properties":{"a":%s,"b":%[2]s}}`, n, next))
	}
	schema := json.RawMessage(`{"type":"object","$ref":"#/$defs/0","$defs":{` + strings.Join(levels, ",") + `}}`)
	client, _ := serve(t, nil)
	size := client.Size(chat.Request{Tools: []chat.Tool{{Parameters: schema}}})
	if written := len(acceptableSchema(schema, false)); size < written || written > 200_000 {
		t.Errorf("the schema takes %d bytes, and the request %d", written, size)
	}
}
