package docfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// maxYAMLBytes bounds a YAML file both as written and with its aliases expanded.
const maxYAMLBytes = 16 << 20

var yamlOpening = lazy.Regexp(`^\s*(#|%YAML|---|"?[A-Za-z_]+"?:\s)`)

// fromYAML converts YAML to JSON that keeps each value on its line, so that later errors name the right one.
func fromYAML(name string, src io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(src, maxYAMLBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	if len(text) > maxYAMLBytes {
		return nil, &Error{File: name, Fault: jsondoc.OverLimit, Cause: "the file is over the limit of 16 MiB for YAML"}
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) {
			return nil, &Error{File: name, Line: number, Cause: "this line is not UTF-8; save the file as UTF-8"}
		}
	}
	c := converter{name: name, line: 1}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); err == io.EOF {
			return c.out, nil
		} else if err != nil {
			return nil, invalidYAML(name, err)
		}
		if root := doc.Content[0]; root.ShortTag() != "!!null" {
			if err := c.value(root, 0); err != nil {
				return nil, err
			}
			c.out = append(c.out, ' ')
		}
	}
}

// yamlHints name the usual cause of the library's more obscure messages.
var yamlHints = map[string]string{
	"did not find expected alphabetic or numeric character": `; text that starts with & or *, ` +
		`such as "&memory.write", needs quotes`,
	"found character that cannot start any token": "; indent with spaces and not tabs, " +
		"and put text that starts with @ or ` in quotes",
	"did not find expected <document start>": "; JSON documents in a row, as sign writes them, " +
		"belong in a file named .jsonl",
}

// invalidYAML turns the YAML library's error into an [Error], with the line if the message gives one.
func invalidYAML(name string, err error) *Error {
	line, cause := 0, strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(cause, "line %d:", &line); err == nil {
		_, cause, _ = strings.Cut(cause, ": ")
	}
	return &Error{File: name, Line: line, Cause: "invalid YAML: " + cause + yamlHints[cause]}
}

type converter struct {
	name string
	out  []byte
	line int
	// scalarBytes counts scalars as written, since a long number can have a short JSON form.
	scalarBytes int
}

func (c *converter) refuse(n *yaml.Node, fault jsondoc.Fault, cause string) error {
	return &Error{File: c.name, Line: n.Line, Column: n.Column, Fault: fault, Cause: cause}
}

func (c *converter) moveTo(n *yaml.Node) {
	for ; c.line < n.Line; c.line++ {
		c.out = append(c.out, '\n')
	}
}

func (c *converter) value(n *yaml.Node, depth int) error {
	if max(len(c.out), c.scalarBytes) > maxYAMLBytes {
		return c.refuse(n, jsondoc.OverLimit, "with its aliases expanded, the file is over the limit of 16 MiB for YAML")
	}
	if depth > jsondoc.MaxDepth {
		return c.refuse(n, jsondoc.OverLimit,
			"the document is over the nesting limit of 1,000 levels; does an alias contain itself?")
	}
	c.moveTo(n)
	switch n.Kind {
	case yaml.AliasNode:
		return c.value(n.Alias, depth)
	case yaml.ScalarNode:
		return c.scalar(n)
	}
	opener, closer := byte('['), byte(']')
	if n.Kind == yaml.MappingNode {
		opener, closer = '{', '}'
	}
	c.out = append(c.out, opener)
	for i, child := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0
		if i > 0 && (isKey || n.Kind == yaml.SequenceNode) {
			c.out = append(c.out, ',')
		}
		var err error
		if isKey {
			err = c.key(child)
		} else {
			err = c.value(child, depth+1)
		}
		if err != nil {
			return err
		}
	}
	c.out = append(c.out, closer)
	return nil
}

func (c *converter) key(n *yaml.Node) error {
	if n.Kind != yaml.ScalarNode || n.ShortTag() == "!!merge" {
		return c.refuse(n, jsondoc.Malformed, "a key must be plain text; write merged (<<) members out")
	}
	c.moveTo(n)
	c.out = append(jsondoc.AppendString(c.out, n.Value), ':')
	return nil
}

func (c *converter) scalar(n *yaml.Node) error {
	c.scalarBytes += len(n.Value)
	switch n.ShortTag() {
	case "!!str", "!!timestamp":
		c.out = jsondoc.AppendString(c.out, n.Value)
		return nil
	case "!!null", "!!bool", "!!int", "!!float":
		var decoded any
		if n.Decode(&decoded) == nil {
			if encoded, err := json.Marshal(decoded); err == nil {
				c.out = append(c.out, encoded...)
				return nil
			}
		}
	}
	return c.refuse(n, jsondoc.Malformed, "this "+n.ShortTag()+" value has no JSON form; put it in quotes if it is text")
}
