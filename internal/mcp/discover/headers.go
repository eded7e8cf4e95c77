package discover

import (
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// Headers maps each header in which a tool wants an argument repeated, in lower case, to that argument's path.
type Headers map[string][]string

var headerToken = lazy.Regexp("^[0-9A-Za-z!#$%&'*+.^_`|~-]+$")

// HeadersOf reads a tool's x-mcp-header annotations. Over HTTP, hosts drop a tool for which it fails.
func HeadersOf(tool contract.Tool) (Headers, error) {
	headers := Headers{}
	return headers, headers.collect(tool.Get("inputSchema"), nil, true)
}

// collect searches a schema. It isPlain if it was reached through "properties" alone.
func (h Headers) collect(schema jsondoc.Value, path []string, isPlain bool) (err error) {
	search := func(inner jsondoc.Value, path []string, isPlain bool) {
		if err == nil {
			err = h.collect(inner, path, isPlain)
		}
	}
	if name := schema.Get("x-mcp-header"); name.Exists() {
		if fault := h.fault(name.Text(), schema.Get("type").Text(), isPlain && path != nil); fault != "" {
			return fmt.Errorf("the x-mcp-header %s %s", name.Compact(), fault)
		}
		h[strings.ToLower(name.Text())] = slices.Clone(path)
	}
	for _, alternative := range schema.Items() {
		search(alternative, path, false)
	}
	for keyword, value := range schema.Members() {
		switch keyword.Text() {
		case "const", "default", "enum", "examples": // these hold data
		case "properties", "patternProperties", "$defs", "definitions":
			for name, named := range value.Members() {
				search(named, append(path, name.Text()), isPlain && keyword.Is("properties"))
			}
		default:
			search(value, path, false)
		}
	}
	return err
}

func (h Headers) fault(name, kind string, isProperty bool) string {
	switch {
	case !headerToken().MatchString(name):
		return "is no header name"
	case h[strings.ToLower(name)] != nil:
		return "is there twice"
	case !isProperty:
		return `is not reached through "properties" alone`
	case kind != "string" && kind != "integer" && kind != "boolean":
		return "is not on a string, integer or boolean"
	}
	return ""
}
