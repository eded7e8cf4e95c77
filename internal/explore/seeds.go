package explore

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/spelling"
)

// seeds are the charter's fixture_seeds.
type seeds struct {
	// byTool holds `TOOL {…}`: examples of one tool's arguments.
	byTool map[string][]jsondoc.Value
	// byName holds the members of `{…}` and `NAME=VALUE`: values for any parameter of that name.
	byName map[string]jsondoc.Value
	// malformed holds those that have neither form.
	malformed []string
}

func parseSeeds(written []string) seeds {
	s := seeds{byTool: map[string][]jsondoc.Value{}, byName: map[string]jsondoc.Value{}}
	for _, seed := range written {
		tool, rest, _ := strings.Cut(seed, "{")
		object, err := jsondoc.Parse([]byte("{" + rest))
		name, text, isPair := strings.Cut(seed, "=")
		switch tool = strings.TrimRight(strings.TrimSpace(tool), ":"); {
		case err == nil && tool == "":
			for name, value := range object.Members() {
				s.byName[name.Text()] = value
			}
		case err == nil && !strings.Contains(tool, "="):
			s.byTool[tool] = slices.Insert(s.byTool[tool], 0, object) // the last is the main call's
		case isPair && !strings.Contains(name, "{"):
			s.byName[strings.TrimSpace(name)], _ = jsondoc.Parse(jsondoc.Quote(strings.TrimSpace(text)))
		default:
			s.malformed = append(s.malformed, seed)
		}
	}
	return s
}

// SeedsAgree reports whether two lists of seeds say the same of a tool's arguments.
func SeedsAgree(t body.Tool, a, b []string) bool {
	schema, _ := jsondoc.Parse(t.InputSchema) // one that is broken has no parameters
	one, other := parseSeeds(a), parseSeeds(b)
	same := func(x, y jsondoc.Value) bool { return x.Exists() == y.Exists() && (!x.Exists() || x.Equal(y)) }
	return slices.EqualFunc(one.byTool[t.Name], other.byTool[t.Name], same) &&
		!slices.ContainsFunc(parameterNames(schema), func(name string) bool {
			return !same(one.byName[name], other.byName[name])
		})
}

// noExample stands for a call that takes nothing from the tool's seeds.
const noExample = -1

func (s seeds) example(t *tool, n int) jsondoc.Value {
	if n == noExample || n >= len(s.byTool[t.Name]) {
		return jsondoc.Value{}
	}
	return s.byTool[t.Name][n]
}

// variations returns one for each of a tool's examples, and one without any. It is empty if the tool has none.
func (s seeds) variations(t *tool) (all []variation) {
	for n := range s.byTool[t.Name] {
		all = append(all, variation{example: n})
	}
	if len(all) > 0 {
		all = append(all, variation{example: noExample})
	}
	return all
}

// unusable lists the seeds that no call can use.
func (s seeds) unusable(tools []*tool) (unusable []string) {
	doubt := func(format string, args ...any) {
		unusable = append(unusable, "fixture_seeds: "+fmt.Sprintf(format, args...))
	}
	var all []string
	parameters := map[string][]string{}
	for _, t := range tools {
		parameters[t.Name] = parameterNames(t.schema)
		all = append(all, parameters[t.Name]...)
	}
	for _, seed := range s.malformed {
		doubt(`the built-in teacher cannot use %q, which is neither NAME=VALUE nor TOOL {"name": value}`, seed)
	}
	for _, name := range slices.Sorted(maps.Keys(s.byName)) {
		if !slices.Contains(all, name) {
			doubt("no allowed tool has a parameter %q%s", name, spelling.Hint(name, all))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.byTool)) {
		known, exists := parameters[name]
		if !exists {
			doubt("there is no allowed tool %q%s", name, spelling.Hint(name, slices.Sorted(maps.Keys(parameters))))
			continue
		}
		for _, example := range s.byTool[name] {
			for key := range example.Members() {
				if !slices.Contains(known, key.Text()) {
					doubt("%s has no parameter %q%s", name, key.Text(), spelling.Hint(key.Text(), known))
				}
			}
		}
	}
	return unusable
}

// parameterNames lists the properties that a schema names, at any depth.
func parameterNames(schema jsondoc.Value) (names []string) {
	for name := range schema.Get("properties").Members() {
		names = append(names, name.Text())
	}
	for _, inner := range schema.Members() {
		names = append(names, parameterNames(inner)...)
	}
	for _, inner := range schema.Items() {
		names = append(names, parameterNames(inner)...)
	}
	return names
}
