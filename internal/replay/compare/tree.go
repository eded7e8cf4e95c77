package compare

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// A node is a JSON value in which strings that hold JSON, or a zip file, have been opened.
type node struct {
	kind jsondoc.Kind
	// text is a string's content, or any other scalar as JSON.
	text string
	// items are an array's items or an object's values, and keys are an object's.
	keys  []string
	items []*node
	// source is absent for a file in a zip.
	source jsondoc.Value
	// opened is set if the value stood inside a string.
	opened bool
}

// resultTree leaves out the envelope: what is compared as the call's outcome, and the server's name and version.
func resultTree(result jsondoc.Value) *node {
	root := treeOf(result)
	root.drop("isError")
	root.drop("resultType")
	if at := slices.Index(root.keys, "_meta"); at >= 0 {
		if root.items[at].drop("io.modelcontextprotocol/serverInfo"); len(root.items[at].items) == 0 {
			root.drop("_meta")
		}
	}
	return root
}

func (n *node) drop(key string) {
	if at := slices.Index(n.keys, key); at >= 0 {
		n.keys, n.items = slices.Delete(n.keys, at, at+1), slices.Delete(n.items, at, at+1)
	}
}

func treeOf(v jsondoc.Value) *node {
	n := &node{kind: v.Kind(), source: v}
	switch n.kind {
	case jsondoc.Object:
		for key, value := range v.Members() {
			n.keys, n.items = append(n.keys, key.Text()), append(n.items, treeOf(value))
		}
	case jsondoc.Array:
		for _, item := range v.Items() {
			n.items = append(n.items, treeOf(item))
		}
	case jsondoc.String:
		n.text = v.Text()
		if inner := open(n.text); inner != nil {
			inner.opened = true
			return inner
		}
	default:
		// The canonical form would round a 64-bit id.
		if n.text = string(v.Raw()); !isDigits(strings.TrimPrefix(n.text, "-")) {
			n.text = string(v.Canonical())
		}
	}
	return n
}

func open(text string) *node {
	switch text = strings.TrimSpace(text); {
	case limits.Reached():
	case strings.HasPrefix(text, "{"), strings.HasPrefix(text, "["):
		if inner, err := jsondoc.Parse([]byte(text)); err == nil {
			return treeOf(inner)
		}
	case strings.HasPrefix(text, "UEsDB"):
		return openZip(text)
	}
	return nil
}

// maxUnzipped limits what one zip file may expand to.
const maxUnzipped = 16 << 20

// openZip reads a zip file in base64 as an object of its files, since its bytes depend on when it was written.
func openZip(encoded string) *node {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil
	}
	files, room := &node{kind: jsondoc.Object}, int64(maxUnzipped)
	for _, file := range archive.File {
		reader, err := file.Open()
		if err != nil {
			return nil
		}
		content, err := io.ReadAll(io.LimitReader(reader, room))
		if room -= int64(len(content)); err != nil || room == 0 {
			return nil
		}
		files.keys = append(files.keys, file.Name)
		files.items = append(files.items, &node{kind: jsondoc.String, text: string(content)})
	}
	return files
}

func (n *node) isScalar() bool { return n.kind != jsondoc.Object && n.kind != jsondoc.Array }

// json returns the node as JSON text, which is empty for a nil node.
func (n *node) json() string {
	switch {
	case n == nil:
		return ""
	case n.source.Exists():
		return string(n.source.Compact())
	case n.isScalar():
		return quote(n.text)
	}
	return quote("a zip file of " + strings.Join(n.keys, ", "))
}

func quote(text string) string { return string(jsondoc.Quote(text)) }

// outline returns a value without its times and UUIDs, so that items which fit mostly have the same.
func (n *node) outline() string {
	var text strings.Builder
	n.walk(spot{}, func(_ spot, part *node) {
		for _, w := range split(part.text) {
			if !w.isTime && !epoch().MatchString(w.text) && !uuid().MatchString(w.text) {
				text.WriteString(w.text + " ")
			}
		}
	})
	return text.String()
}

// A spot is where a node stands. Its label is the name of the nearest member.
type spot struct{ pointer, label string }

func (s spot) member(key string) spot { return spot{s.pointer + jsondoc.Pointer(key), key} }

func (s spot) item(n int) spot { return spot{s.pointer + "/" + strconv.Itoa(n), s.label} }

// walk visits a node and all beneath it.
func (n *node) walk(at spot, visit func(spot, *node)) {
	visit(at, n)
	for i, item := range n.items {
		if n.kind == jsondoc.Object {
			item.walk(at.member(n.keys[i]), visit)
		} else {
			item.walk(at.item(i), visit)
		}
	}
}
