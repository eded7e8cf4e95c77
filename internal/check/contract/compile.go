package contract

import (
	"errors"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/supervisor/supervisor/internal/check/cost"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A schema is compiled once and shared by every skill that recorded it.
type schema struct {
	compiled *jsonschema.Schema
	err      error
	// chain bounds how many subschemas can be open at once on one value.
	chain int

	// mu guards allowance, which belongs to the current caller. The hooks in compiled charge their work to it.
	mu        sync.Mutex
	allowance *allowance
}

const maxCachedSchemas = 1024

var cache = struct {
	sync.Mutex
	byHash map[jsondoc.Digest]func() *schema
}{byHash: map[jsondoc.Digest]func() *schema{}}

// load returns the compiled schema, from the cache if it is there. It charges the allowance for compiling either
// way, so that no result depends on what else was verified.
func load(source jsondoc.Value, a *allowance) *schema {
	a.earn(source)
	n := subschemas(source)
	a.spendOwn(n + n*n/100) // the compiler is quadratic

	// A submission pays once for a schema and keeps it, whatever the cache drops.
	key := source.Hash()
	s := cost.Once(a.submission, key, func() *schema {
		const perSchema, perSubschema, copies = 5000, 2200, 8
		if !a.submission.Spend(perSchema+perSubschema*n+n*n+copies*cost.OfJSON(source.Raw())) ||
			!spendOnPatterns(a.submission, source) {
			return nil
		}
		return cached(key, source.Canonical())
	})
	a.share(len(source.Raw()))
	return s
}

// spendOnPatterns charges for compiling whatever may be a pattern, once to check it and once to keep it.
func spendOnPatterns(a *cost.Allowance, v jsondoc.Value) bool {
	spend := func(pattern jsondoc.Value) {
		if pattern.Kind() == jsondoc.String {
			a.Pattern(pattern.Text())
			if size, _ := a.Pattern(pattern.Text()); size == 0 || size > maxUnrolledSize {
				a.Spend(len(pattern.Raw()) * (200 + len(pattern.Raw())/8)) // the other parser is quadratic
			}
		}
	}
	if a == nil {
		return true
	}
	spend(v.Get("pattern"))
	for pattern := range v.Get("patternProperties").Members() {
		spend(pattern)
	}
	for _, item := range v.Items() {
		spendOnPatterns(a, item)
	}
	for _, member := range v.Members() {
		spendOnPatterns(a, member)
	}
	return !a.Exhausted()
}

func cached(key jsondoc.Digest, text []byte) *schema {
	cache.Lock()
	get := cache.byHash[key]
	if get == nil {
		if len(cache.byHash) >= maxCachedSchemas {
			clear(cache.byHash)
		}
		get = sync.OnceValue(func() *schema { return compile(text) })
		cache.byHash[key] = get
	}
	cache.Unlock()
	return get()
}

// subschemas counts the values that could be schemas.
func subschemas(v jsondoc.Value) (n int) {
	for _, item := range v.Items() {
		n += subschemas(item)
	}
	for _, member := range v.Members() {
		n += subschemas(member)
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

func compile(text []byte) *schema {
	const location = "tool:///schema.json"
	s := &schema{}
	source, err := jsondoc.Parse(text)
	if err != nil {
		return &schema{err: errors.New("there is no schema")}
	}
	weights := map[*jsonschema.Schema]int{}
	c := jsonschema.NewCompiler()
	c.DefaultDraft(jsonschema.Draft2020)
	c.UseLoader(refuseAll{})
	c.UseRegexpEngine(s.compilePattern)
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
	if s.err = c.AddResource(location, source.Plain()); s.err == nil {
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

// meter makes each use of a subschema charge weight to the allowance. The hook replaces the subschema's format
// check, which the validator runs before it descends. As a result, format is never enforced.
func (s *schema) meter(subschema *jsonschema.Schema, weight int) {
	subschema.Format = &jsonschema.Format{Name: "metering", Validate: func(value any) error {
		s.allowance.walk(weight + size(value))
		// The validator compares numbers as exact fractions, which are long if an exponent is.
		if number, _ := value.(float64); subschema.MultipleOf != nil || number != 0 && math.Abs(math.Logb(number)) > 64 {
			s.allowance.share(sharedPerNumber)
		}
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

func (s *schema) validate(value any, a *allowance) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.allowance = a
	return s.compiled.Validate(value)
}
