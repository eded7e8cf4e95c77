package examiner

import (
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/spelling"
)

// Vet adds a finding for each call of the charter's nth scenario that the body could never take. If the steps are
// to be followed, they must also be calls that a lead may make.
func Vet(c *charter.Charter, n int, d *body.Description, followed bool, findings *finding.List) {
	var names []string
	for _, tool := range d.Tools {
		names = append(names, tool.Name)
	}
	leads := &body.Description{Tools: body.Allowed(c, d)}
	for _, part := range []string{"setup", "steps", "checks"} {
		for position, step := range c.Source.Get("scenarios").Item(n).Get(part).Items() {
			if !step.Get("tool").Exists() {
				continue
			}
			at, name := fmt.Sprintf("/scenarios/%d/%s/%d", n, part, position), step.Get("tool").Text()
			tool, exists := d.Tool(name)
			if !exists {
				findings.Addf(finding.UnknownTool, at+"/tool", "%s has no tool %q%s", d.Server, name, spelling.Hint(name, names))
				continue
			}
			_, leadMay := leads.Tool(name)
			if ban := body.Ban(c, d, tool); ban != "" && (followed || part != "steps") {
				findings.Addf(finding.Scenario, at+"/tool", "%s cannot be called: %s", name, ban)
			} else if followed && part == "steps" && !leadMay {
				findings.Addf(finding.Scenario, at+"/tool", "the steps are the lead's, and its tool_subset lacks %s", name)
			}
			if err := checkArguments(tool, step.Get("arguments")); err != nil {
				findings.Addf(finding.Scenario, at+"/arguments", "%s: %v", name, err)
			}
		}
	}
}

// checkArguments fails if the arguments would break the tool's schema whatever their ${…} came to.
func checkArguments(tool body.Tool, arguments jsondoc.Value) error {
	if !arguments.Exists() {
		return body.CheckArguments(tool, []byte("{}"))
	}
	schema, _ := jsondoc.Parse(tool.InputSchema) // one that is broken rules nothing out
	tool.InputSchema = loosen(schema, arguments)
	return body.CheckArguments(tool, arguments.Raw())
}

// loosen returns a schema that asks nothing of the parts of value that hold ${…}.
func loosen(schema, value jsondoc.Value) []byte {
	switch {
	case !value.AnyText(false, func(text []byte) bool { return strings.Contains(string(text), "${") }):
		return schema.Raw()
	case value.Kind() == jsondoc.String || schema.Kind() != jsondoc.Object:
		return []byte("true")
	}
	changes := jsondoc.Changes{}
	for key, rule := range schema.Members() {
		switch keyword := key.Text(); keyword {
		case "type", "required", "minItems", "maxItems", "$schema", "$defs", "definitions":
		case "properties":
			properties := jsondoc.Changes{}
			for name, member := range value.Members() {
				if property := rule.Get(name.Text()); property.Exists() {
					properties[name.Text()] = loosen(property, member)
				}
			}
			changes[keyword] = properties.ApplyTo(rule)
		case "items":
			for _, item := range value.Items() {
				rule, _ = jsondoc.Parse(loosen(rule, item))
			}
			changes[keyword] = rule.Raw()
		default:
			isClosed := keyword == "additionalProperties" && string(rule.Raw()) == "false"
			if !isClosed || schema.Get("patternProperties").Exists() {
				changes[keyword] = nil
			}
		}
	}
	return changes.ApplyTo(schema)
}
