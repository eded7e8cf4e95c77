// Package ready has the rules that ship in the binary. Each is a file in rules/, named as the rule is, with its tests
// in testdata/. A ready rule is written out whole into a charter, so a verifier needs to know none of them.
package ready

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

//go:embed rules/*.yaml
var files embed.FS

// rule is an item of a charter's rules.
type rule struct {
	ID      string                     `json:"id"`
	Says    string                     `json:"says"`
	Each    string                     `json:"each,omitempty"`
	Require string                     `json:"require"`
	With    map[string]json.RawMessage `json:"with,omitempty"`
}

// definition is a file in rules/. Its with has the defaults.
type definition struct {
	rule
	// Needs has an example of each parameter that has no default.
	Needs     map[string]json.RawMessage `json:"needs"`
	CannotSee string                     `json:"cannot_see"`
}

// Names lists the ready rules in alphabetical order.
func Names() (names []string) {
	paths, _ := fs.Glob(files, "rules/*.yaml") // the pattern is well formed
	for _, file := range paths {
		names = append(names, strings.TrimSuffix(path.Base(file), ".yaml"))
	}
	return names
}

// Named returns a ready rule with its default parameters, as an item of a charter's rules.
func Named(name string) (jsondoc.Value, error) {
	item, err := jsondoc.From(map[string]string{"use": name})
	if err != nil {
		return item, err
	}
	return Expand(item)
}

// Expand turns an item {use: NAME, with: {...}}, which may have its own id and says, into the whole rule.
// An item without use is returned as it is. The caller adds the file and line to an error.
func Expand(item jsondoc.Value) (jsondoc.Value, error) {
	use := item.Get("use")
	if !use.Exists() {
		return item, nil
	}
	if use.Kind() != jsondoc.String || !slices.Contains(Names(), use.Text()) {
		return item, fmt.Errorf("%s is not a ready rule; those are %s", use.Compact(), strings.Join(Names(), ", "))
	}
	d, err := load(use.Text())
	if err != nil {
		return item, err
	}
	if err := d.adopt(item); err != nil {
		return item, fmt.Errorf("the ready rule %s %w", use.Text(), err)
	}
	return jsondoc.From(d.rule)
}

func load(name string) (definition, error) {
	d := definition{rule: rule{ID: name, With: map[string]json.RawMessage{}}}
	text, err := files.ReadFile("rules/" + name + ".yaml")
	if err != nil {
		return d, err
	}
	doc, err := docfile.One(name+".yaml", strings.NewReader(shared.Replace(string(text))))
	if err != nil {
		return d, err
	}
	return d, json.Unmarshal(doc.Raw(), &d)
}

// adopt takes what a user wrote beside use.
func (d *definition) adopt(item jsondoc.Value) error {
	for key, value := range item.Members() {
		switch name, isText := key.Text(), value.Kind() == jsondoc.String; {
		case name == "use", name == "with" && value.Kind() == jsondoc.Object:
		case name == "id" && isText:
			d.ID = value.Text()
		case name == "says" && isText:
			d.Says = value.Text()
		default:
			return fmt.Errorf("cannot take this %q; beside use go the texts id and says, and the map with", name)
		}
	}
	known := maps.Clone(d.With)
	maps.Copy(known, d.Needs)
	for key, value := range item.Get("with").Members() {
		example, isKnown := known[key.Text()]
		if !isKnown {
			return fmt.Errorf("has no parameter %q; it has %s", key.Text(),
				strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		if like := parsed(example); !isLike(value, like) {
			return fmt.Errorf("cannot take %s for %s; write it like %s", value.Compact(), key.Text(), like.Compact())
		}
		d.With[key.Text()] = value.Compact()
	}
	var missing, examples []string
	for _, name := range slices.Sorted(maps.Keys(d.Needs)) {
		examples = append(examples, fmt.Sprintf("%s: %s", name, parsed(d.Needs[name]).Compact()))
		if d.With[name] == nil {
			missing = append(missing, name)
		}
	}
	if missing != nil {
		return fmt.Errorf("needs %s; in a rules file, write this with your own names:\n  - {use: %s, with: {%s}}",
			strings.Join(missing, " and "), item.Get("use").Text(), strings.Join(examples, ", "))
	}
	return nil
}

// isLike reports whether a value has the form of an example: the same kind, and parts like the example's first.
// The parts of an empty example are texts.
func isLike(value, example jsondoc.Value) bool {
	first := append(slices.Collect(example.Children()), jsondoc.Text(""))[0]
	for part := range value.Children() {
		if !isLike(part, first) {
			return false
		}
	}
	return value.Kind() == example.Kind()
}

func parsed(example []byte) jsondoc.Value {
	value, _ := jsondoc.Parse(example) // it was read as JSON
	return value
}
