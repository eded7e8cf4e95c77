package explore

import (
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A shape is the schemas that one value must all fit, with references followed and one of each alternative chosen.
type shape []jsondoc.Value

// maxParts ends references that form a loop.
const maxParts = 40

// flatten gathers a schema's parts. It asks pick which of n alternatives to take.
func flatten(root jsondoc.Value, parts shape, pick func(n int) int) shape {
	parts = slices.Clone(parts)
	for n := 0; n < len(parts) && n < maxParts; n++ {
		part := parts[n]
		if pointer, isLocal := strings.CutPrefix(part.Get("$ref").Text(), "#"); isLocal {
			parts = append(parts, root.At(pointer))
		}
		for _, each := range part.Get("allOf").Items() {
			parts = append(parts, each)
		}
		for _, keyword := range []string{"oneOf", "anyOf"} {
			var alternatives shape
			for _, each := range part.Get(keyword).Items() {
				if !each.Get("type").Is("null") && !each.Get("not").Exists() {
					alternatives = append(alternatives, each)
				}
			}
			if len(alternatives) > 0 {
				parts = append(parts, alternatives[pick(len(alternatives))])
			}
		}
	}
	return parts
}

// all returns what each part has under the keys.
func (s shape) all(keys ...string) (found shape) {
	for _, part := range s {
		if v := part.Get(keys...); v.Exists() {
			found = append(found, v)
		}
	}
	return found
}

func (s shape) get(keyword string) jsondoc.Value { return append(s.all(keyword), jsondoc.Value{})[0] }

// members returns the names of the required properties, and then of the others.
func (s shape) members() (required, optional []string) {
	for _, list := range s.all("required") {
		required = append(required, without(list.Texts(), required)...)
	}
	var declared []string
	for _, properties := range s.all("properties") {
		for name := range properties.Members() {
			declared = append(declared, without([]string{name.Text()}, declared)...)
		}
	}
	// Some servers list required in another order at each start, so its own order must not matter.
	undeclared := slices.Sorted(slices.Values(without(required, declared)))
	optional = without(declared, required)
	return append(without(declared, optional), undeclared...), optional
}

func (s shape) typeName() string {
	stated := s.get("type")
	for _, name := range append(stated.Texts(), stated.Text()) {
		if name != "" && (name != "null" || stated.Is("null")) {
			return name
		}
	}
	switch {
	case s.get("properties").Exists() || s.get("required").Exists():
		return "object"
	case s.get("items").Exists():
		return "array"
	}
	return "string"
}

// nearest returns the number closest to n that is within the shape's bounds.
func (s shape) nearest(n float64) []byte {
	if most, ok := s.get("maximum").Float(); ok && n > most {
		return s.get("maximum").Raw() // as written, since a large one does not survive a float
	}
	if above, ok := s.get("exclusiveMaximum").Float(); ok && n >= above {
		n = math.Ceil(above) - 1
	}
	step, _ := s.get("multipleOf").Float()
	if least, ok := s.get("minimum").Float(); ok && n < least {
		if n = least; step <= 0 {
			return s.get("minimum").Raw()
		}
	}
	if below, ok := s.get("exclusiveMinimum").Float(); ok && n <= below {
		n = math.Floor(below) + 1
		if above, ok := s.get("exclusiveMaximum").Float(); ok && n >= above {
			n = below/2 + above/2
		}
	}
	if step > 0 {
		n = math.Ceil(n/step) * step
	}
	return strconv.AppendFloat(nil, n, 'f', -1, 64)
}

// accepts reports whether a text has the length and the pattern that the shape asks for.
func (s shape) accepts(text string) bool {
	length := float64(len([]rune(text)))
	shortest, _ := s.get("minLength").Float()
	longest, bounded := s.get("maxLength").Float()
	if length < shortest || bounded && length > longest {
		return false
	}
	if !s.get("pattern").Exists() {
		return true
	}
	pattern, err := regexp.Compile(lookaround().ReplaceAllString(s.get("pattern").Text(), ""))
	return err != nil || pattern.MatchString(text) // the call's own check has an engine for the other patterns
}

// lookaround is the part of a pattern that RE2 cannot read. A match of the rest is often a match of the whole.
var lookaround = lazy.Regexp(`\(\?<?[=!](?:[^()]|\([^()]*\))*\)`)

// conform returns a text that the shape accepts, and that is as close to the given one as it allows.
func (s shape) conform(text string) string {
	const mostPadding = 10000
	stated, _ := s.get("minLength").Float()
	shortest := int(min(max(stated, 0), mostPadding))
	if pattern := s.get("pattern"); pattern.Exists() {
		if parsed, err := syntax.Parse(lookaround().ReplaceAllString(pattern.Text(), ""), syntax.Perl); err == nil {
			return example(parsed, &shortest)
		}
	}
	for len(text) < shortest {
		text += ", " + strings.ToLower(text[:min(len(text), 40)])
	}
	if longest, ok := s.get("maxLength").Float(); ok && longest >= 0 && float64(len(text)) > longest {
		text = strings.ToValidUTF8(text[len(text)-int(longest):], "")
	}
	return text
}

// example returns a short match of a pattern. The first open repetition takes up the length that is still wanted.
func example(re *syntax.Regexp, wanted *int) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		for _, plain := range "a1A" {
			for span := range slices.Chunk(re.Rune, 2) {
				if span[0] <= plain && plain <= span[1] {
					return string(plain)
				}
			}
		}
		return string(re.Rune[:min(len(re.Rune), 1)])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCapture, syntax.OpAlternate:
		return example(re.Sub[0], wanted)
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		times := re.Min
		if re.Op == syntax.OpPlus {
			times = 1
		}
		if re.Op != syntax.OpRepeat || re.Max < 0 {
			times, *wanted = max(times, *wanted), 0
		}
		return strings.Repeat(example(re.Sub[0], wanted), times)
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range re.Sub {
			text.WriteString(example(part, wanted))
		}
		return text.String()
	}
	return ""
}
