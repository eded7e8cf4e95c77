package docfile

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"gopkg.in/yaml.v3"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/shape"
)

var yamlOpening = lazy.Regexp(`^\s*(#|%YAML|---|- |"?[A-Za-z_]+"?:\s)`)

// fromYAML converts YAML to JSON that keeps each value on its line, so that later errors name the right one.
func fromYAML(name string, src io.Reader, slot shape.Slot) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(src, limits.YAMLBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	if len(text) > limits.YAMLBytes {
		return nil, &Error{File: name, Fault: jsondoc.OverLimit, Cause: "the file is over the limit of 16 MiB for YAML"}
	}
	if err := checkCharacters(name, text); err != nil {
		return nil, err
	}
	c := converter{name: name, line: 1, limit: limits.YAMLExpanded(len(text)), expanded: map[alias][]byte{}}
	for decoder := yaml.NewDecoder(limits.Reader{Source: bytes.NewReader(text)}); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); err == io.EOF {
			return c.out, nil
		} else if limits.Reached() {
			return nil, limits.ErrReached
		} else if err != nil {
			return nil, unlessMarkdown(name, InvalidYAML(name, text, err))
		}
		if root := doc.Content[0]; root.ShortTag() != "!!null" {
			if err := c.value(root, cmp.Or(slot, artifactSlot(root)), 0); err != nil {
				return nil, err
			}
			c.out = append(c.out, ' ')
		}
	}
}

type converter struct {
	name     string
	out      []byte
	line     int
	limit    int
	expanded map[alias][]byte
}

// An alias is an anchored value in a kind of place.
type alias struct {
	anchored *yaml.Node
	slot     shape.Slot
}

// alias converts an anchored value once, and copies that afterwards.
func (c *converter) alias(a alias, depth int) error {
	start := len(c.out)
	if known, ok := c.expanded[a]; ok {
		c.out = append(c.out, known...)
		return nil
	}
	if err := c.value(a.anchored, a.slot, depth); err != nil {
		return err
	}
	c.expanded[a] = c.out[start:] // out is only appended to, so these bytes stay as they are
	return nil
}

func (c *converter) refuse(n *yaml.Node, fault jsondoc.Fault, cause string) error {
	return &Error{File: c.name, Line: n.Line, Column: n.Column, Fault: fault, Cause: cause}
}

func (c *converter) moveTo(n *yaml.Node) {
	for ; c.line < n.Line; c.line++ {
		c.out = append(c.out, '\n')
	}
}

func (c *converter) value(n *yaml.Node, slot shape.Slot, depth int) error {
	if len(c.out) > c.limit {
		return c.refuse(n, jsondoc.OverLimit,
			"with its aliases expanded, the file is over the limit for its size; write more of them out")
	}
	if depth > limits.DocumentDepth {
		return c.refuse(n, jsondoc.OverLimit,
			"the document is over the nesting limit of 1,000 levels; does an alias contain itself?")
	}
	c.moveTo(n)
	switch n.Kind {
	case yaml.AliasNode:
		return c.alias(alias{n.Alias, slot}, depth)
	case yaml.ScalarNode:
		return c.scalar(n, slot)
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
		switch {
		case isKey:
			err = c.key(child)
		case n.Kind == yaml.MappingNode:
			err = c.value(child, slot.Member(n.Content[i-1].Value), depth+1)
		default:
			err = c.value(child, slot.Item(), depth+1)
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
