package teach

import (
	"cmp"
	"encoding/json"

	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
)

// toolList is nil unless the server's tools travel in the curriculum.
func (t *Teacher) toolList() *schemas.ToolList {
	if t.served == nil {
		return nil
	}
	return seal.ToolListFor(t.Charter, t.served.Contract)
}

// withToolList adds the tool list to an invariant pack. That is how the list gets from the lead stage to the seal
// stage, which has no server to ask.
func withToolList(packLine []byte, list *schemas.ToolList) ([]byte, error) {
	if list == nil {
		return packLine, nil
	}
	encoded, err := json.Marshal(list)
	if err != nil {
		return nil, err
	}
	pack, err := jsondoc.Parse(packLine)
	return append(jsondoc.Changes{"tool_list": encoded}.ApplyTo(pack), '\n'), err
}

// takeToolList keeps the tool_list of holder, an invariant pack or a resolved target, under the fingerprint that
// holder states. Whether the two match is checked when the sealed stream is verified.
func (c *Collector) takeToolList(doc input.Document, holder jsondoc.Value) error {
	if !holder.Get("tool_list").Exists() {
		return nil
	}
	list := new(schemas.ToolList)
	if err := jsondoc.Decode(holder.Get("tool_list"), list); err != nil {
		return finding.Refusef(finding.Schema, doc.File, "its tool_list is malformed: %v", err)
	}
	c.toolLists[holder.Get("server_fingerprint").Text()] = list
	return nil
}

// toolList returns the list that the skills hold excerpts of, or nil if each holds all of it.
func (c *Collector) toolList(name string) (*schemas.ToolList, error) {
	for _, p := range c.curriculum.Placements {
		server := p.Skill.Server
		if server == nil || server.Excerpt == nil || !c.Charter.ListsToolsOnce() {
			continue
		}
		// A hand-written invariant pack may state no fingerprint.
		if list := cmp.Or(c.toolLists[server.Fingerprint], c.toolLists[""]); list != nil {
			return list, nil
		}
		return nil, finding.Refusef(finding.Contract, name, "the skills hold only the tools that they call, and the input "+
			"lacks the whole list; add the curriculum that they came from, or the invariant pack that `stage lead` wrote")
	}
	return nil, nil
}
