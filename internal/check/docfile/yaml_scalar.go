package docfile

import (
	"encoding/json"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/shape"
)

var (
	// evidentNumber leaves out what is as likely a postcode, a phone number or an id: 01234, +4930123, 0x1F, 2026_01.
	evidentNumber = lazy.Regexp(`^-?(0|[1-9]\d*|[1-9]\d{0,2}(_\d{3})+)?(\.\d*)?([eE][-+]?\d+)?$`)
	leadingZeros  = lazy.Regexp(`^([-+]?)0[0_]*(\d)`)
	switchWords   = map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}
)

// meaning says how to read a scalar. YAML guesses the type of one without quotes from its spelling, so that 1.10
// is 1.1 and 010 is 8. Here the type that the place asks for comes first.
func meaning(n *yaml.Node, slot shape.Slot) (spelling string, isText bool) {
	tag := n.ShortTag()
	isNumber := tag == "!!int" || tag == "!!float"
	switch word := switchWords[strings.ToLower(n.Value)]; {
	case n.Style != 0 || tag == "!!null":
	case slot.Takes("string"):
		return n.Value, true
	case slot.Takes("boolean") && word != "":
		return word, false
	case isNumber && (slot.Takes("integer") || slot.Takes("number")):
		return leadingZeros().ReplaceAllString(n.Value, "$1$2"), false
	case isNumber:
		return n.Value, !evidentNumber().MatchString(n.Value)
	}
	return n.Value, tag == "!!str" || tag == "!!timestamp"
}

func (c *converter) scalar(n *yaml.Node, slot shape.Slot) error {
	spelling, isText := meaning(n, slot)
	if isText {
		c.out = jsondoc.AppendString(c.out, spelling)
		return nil
	}
	respelled := *n
	if spelling != n.Value {
		respelled.Value, respelled.Tag = spelling, ""
	}
	switch respelled.ShortTag() {
	case "!!null", "!!bool", "!!int", "!!float":
		var decoded any
		if respelled.Decode(&decoded) == nil {
			if encoded, err := json.Marshal(decoded); err == nil {
				c.out = append(c.out, encoded...)
				return nil
			}
		}
	}
	return c.refuse(n, jsondoc.Malformed, "this "+n.ShortTag()+" value has no JSON form; put it in quotes if it is text")
}

// artifactSlot returns the place of a charter or an invariant pack, if the document is one.
func artifactSlot(root *yaml.Node) shape.Slot {
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		switch root.Content[i].Value {
		case "charter_id":
			return shape.SlotOf(shape.Charter)
		case "server_id":
			return shape.SlotOf(shape.InvariantPack)
		}
	}
	return shape.Slot{}
}
