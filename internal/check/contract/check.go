package contract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// A Fit is the answer to whether a value fits a schema.
type Fit int

// The answers.
const (
	Fits Fit = iota
	Breaks
	// Unknown means that the schema does not compile, or that redaction may be what broke it.
	Unknown
	// TooCostly means that checking was given up. That is no verdict, since more work might have found one.
	TooCostly
)

// A Checker checks the values of one skill, within one limit on steps. The zero value is ready.
type Checker struct {
	// FirstEdition reads patterns as RE2 does and numbers as doubles, to check a verdict that was reached that way.
	FirstEdition bool

	steps   steps
	schemas map[jsondoc.Value]*schema
}

// Check says whether value fits a schema and, if not, why.
func (c *Checker) Check(schemaValue, value jsondoc.Value) (fit Fit, why string) {
	defer func() {
		// Panicking is the only way to stop the validator in mid-flight.
		if r := recover(); r != nil {
			fit, why = TooCostly, "the validator broke down on a recorded schema"
			if limit, ok := r.(overLimit); ok {
				why = string(limit)
			}
		}
	}()
	c.steps.earn(value)
	s := c.schemas[schemaValue]
	if s == nil {
		if c.schemas == nil {
			c.schemas = map[jsondoc.Value]*schema{}
		}
		s = c.load(schemaValue)
		c.schemas[schemaValue] = s
	}
	if s.err != nil {
		return Unknown, "the schema does not compile: " + firstLine(s.err)
	}
	depth := depthOf(value)
	if s.chain > limits.SchemaChain || s.chain*depth > limits.SchemaRecursion {
		return TooCostly, "a recorded schema is over the limit on nested references"
	}
	c.steps.toll, c.steps.walked = 1+depth/levelsPerToll, 0
	var invalid *jsonschema.ValidationError
	if !errors.As(s.validate(c.plain(value), &c.steps), &invalid) {
		return Fits, ""
	}
	if scrub.HoldsMarker(value) && c.redactionExplains(invalid, value) {
		return Unknown, "redaction changed a value that the schema constrains"
	}
	return Breaks, slices.Min(describe(invalid, nil))
}

func (c *Checker) plain(v jsondoc.Value) any {
	if c.FirstEdition {
		return v.Plain()
	}
	return v.PlainExact()
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// describe appends a description of a validation error to found. It names places and keywords, but no value, since
// a value may be huge or secret.
func describe(e *jsonschema.ValidationError, found []string) []string {
	at := fmt.Sprintf("at %q, ", jsondoc.Pointer(e.InstanceLocation...))
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range e.Causes {
			found = describe(cause, found)
		}
		if len(e.Causes) > 0 {
			return found
		}
	case *kind.Required:
		return append(found, fmt.Sprintf("%s%q is required", at, k.Missing[0]))
	case *kind.Type:
		return append(found, fmt.Sprintf("%sexpected %s, found %s", at, strings.Join(k.Want, " or "), k.Got))
	}
	if keywords := e.ErrorKind.KeywordPath(); len(keywords) > 0 {
		return append(found, at+"the keyword "+keywords[0]+" is not met")
	}
	return append(found, at+"the schema allows no such value")
}

// redactionExplains reports whether the value might have fitted before its markers were put in.
func (c *Checker) redactionExplains(e *jsonschema.ValidationError, root jsondoc.Value) bool {
	explained := func(cause *jsonschema.ValidationError) bool { return c.redactionExplains(cause, root) }
	switch e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		return !slices.ContainsFunc(e.Causes, func(cause *jsonschema.ValidationError) bool { return !explained(cause) })
	case *kind.AnyOf, *kind.OneOf:
		if len(e.Causes) > 0 {
			return slices.ContainsFunc(e.Causes, explained)
		}
	case *kind.Type, *kind.MinItems, *kind.MaxItems, *kind.MinProperties, *kind.MaxProperties:
		return false
	}
	c.steps.take(len(root.Raw()) / bytesPerStep)
	at := root.At(jsondoc.Pointer(e.InstanceLocation...))
	switch e.ErrorKind.(type) {
	case *kind.Required, *kind.AdditionalProperties, *kind.DependentRequired, *kind.Dependency:
		for key := range at.Members() {
			if scrub.HoldsMarker(key) {
				return true
			}
		}
		return false
	}
	return scrub.HoldsMarker(at)
}
