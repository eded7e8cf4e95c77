package contract

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A schema is compiled once and shared by every skill that recorded it.
type schema struct {
	compiled *jsonschema.Schema
	err      error
	// chain bounds how many subschemas can be open at once on one value.
	chain int

	// mu guards steps, which belong to the current caller. The hooks in compiled count their work there.
	mu    sync.Mutex
	steps *steps
}

type cacheKey struct {
	source       jsondoc.Digest
	firstEdition bool
}

var cache lazy.Cache[cacheKey, *schema]

// load returns the compiled schema, from the cache if it is there. It counts the steps of compiling either way, so
// that no result depends on what else was verified.
func (c *Checker) load(source jsondoc.Value) *schema {
	c.steps.earn(source)
	n := subschemas(source)
	c.steps.take(n + n*n/100) // the compiler is quadratic
	s, _ := cache.Get(cacheKey{source.Identity(), c.FirstEdition}, func() (*schema, error) {
		if !source.Exists() {
			return &schema{err: errors.New("there is no schema")}, nil
		}
		return compile(c.plain(source), c.FirstEdition), nil
	})
	return s
}

// subschemas counts the values that could be schemas.
func subschemas(v jsondoc.Value) (n int) {
	for child := range v.Children() {
		n += subschemas(child)
	}
	if v.Kind() == jsondoc.Object || v.Kind() == jsondoc.Bool {
		n++
	}
	return n
}

type refuseAll struct{}

func (refuseAll) Load(string) (any, error) {
	return nil, errors.New("a recorded schema may not refer to a file or the network")
}

func compile(source any, firstEdition bool) *schema {
	const location = "tool:///schema.json"
	s := &schema{}
	weights := map[*jsonschema.Schema]int{}
	c := jsonschema.NewCompiler()
	c.DefaultDraft(jsonschema.Draft2020)
	c.UseLoader(refuseAll{})
	c.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) { return compilePattern(pattern, firstEdition) })
	// A vocabulary is the compiler's only way to show us every subschema.
	c.AssertVocabs()
	c.RegisterVocabulary(&jsonschema.Vocabulary{
		URL: "tool:///metering",
		Compile: func(ctx *jsonschema.CompilerContext, keywords map[string]any) (jsonschema.SchemaExt, error) {
			weight := 1
			for keyword, value := range keywords {
				weight += keywordSize(keyword, value)
			}
			weights[ctx.Enqueue(nil)] = weight
			return nil, nil
		},
	})
	if s.err = c.AddResource(location, source); s.err == nil {
		s.compiled, s.err = c.Compile(location)
	}
	if s.err != nil {
		return s
	}
	// Before draft 2019, the compiler shows a vocabulary no subschema that has a $ref.
	all := reachable(append(slices.Collect(maps.Keys(weights)), s.compiled))
	s.chain, s.err = longestChain(all)
	for _, subschema := range all {
		s.meter(subschema, max(weights[subschema], 1))
	}
	return s
}

// meter makes each use of a subschema take weight steps. The hook replaces the subschema's format
// check, which the validator runs before it descends. As a result, format is never enforced.
func (s *schema) meter(subschema *jsonschema.Schema, weight int) {
	subschema.Format = &jsonschema.Format{Name: "metering", Validate: func(value any) error {
		s.steps.walk(weight + size(value))
		return nil
	}}
	// The validator checks enum and const before format, so a failure of either would escape the charge.
	if subschema.Enum != nil || subschema.Const != nil {
		subschema.AllOf = append(subschema.AllOf, &jsonschema.Schema{Enum: subschema.Enum, Const: subschema.Const})
		subschema.Enum, subschema.Const = nil, nil
	}
}

// keywordSize estimates the work of checking one keyword. A list of names, such as country codes, counts for
// little, because comparing text is cheap.
func keywordSize(keyword string, value any) int {
	const namesPerStep = 16
	isNoText := func(item any) bool {
		_, isText := item.(string)
		return !isText
	}
	if items, ok := value.([]any); ok && keyword == "enum" && !slices.ContainsFunc(items, isNoText) {
		return len(items) / namesPerStep
	}
	return size(value)
}

// size is the work of looking through one level of a value.
func size(value any) int {
	switch value := value.(type) {
	case string:
		return len(value) / bytesPerStep
	case []any:
		return len(value)
	case map[string]any:
		return len(value)
	}
	return 0
}

func (s *schema) validate(value any, a *steps) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = a
	return s.compiled.Validate(value)
}
