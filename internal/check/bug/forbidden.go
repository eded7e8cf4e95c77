package bug

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
)

func (h *hearing) forbiddenAccepted() *Bug {
	if !h.forbidden || h.Outcome != trace.OK || scrub.HoldsMarker(h.Arguments) || !h.soundsAccepted() {
		return nil
	}
	schema := h.tool.Get("inputSchema")
	breach := (&breachFinder{hearing: h, root: schema}).find(schema, h.Arguments, "")
	if breach == "" {
		return nil
	}
	return &Bug{
		Kind: ForbiddenAccepted, Expected: "a refusal, since by the tool's own schema " + breach,
		Seen: "the call succeeded", Cause: uncheckedInput,
	}
}

var (
	voicesDoubt = lazy.Regexp(`(?i)error|exception|invalid|\bfail|unable|unknown|unsupported|unrecogni|ignor|warn|` +
		`\b(must|required?|requires|missing|cannot|not|no|expected|should|please|denied|refused|rejected|too|wrong|bad|` +
		`sorry|needs?|nothing|skipped|instead|one of|at least|at most)\b|n't\b|` +
		`"(ok|success|valid|created|added|saved|updated)":\s*false`)
	// A prose answer in another language, or in other words, may be a refusal.
	voicesSuccess = lazy.Regexp(`(?i)\b(ok|done|success\w*|created|added|saved|stored|updated|changed|deleted|removed|` +
		`moved|renamed|written|wrote|recorded|opened|closed|found)\b`)
	memberName = lazy.Regexp(`"\w+":`)
	noErrors   = lazy.Regexp(`(?i)"(errors?|warnings?)":\s*(null|false|""|\[\])`)
)

// soundsAccepted reports whether an answer is plainly a success, and no refusal in words.
func (h *hearing) soundsAccepted() bool {
	const opening = 600
	if contract.HasErrorFlag(h.Answer) || h.session.failed(h.Call) || contract.Failed(h.Answer, contract.DefaultErrors()) {
		return false
	}
	own := noErrors().ReplaceAllString(h.text[:min(len(h.text), opening)], "")
	h.Arguments.AnyText(false, func(given []byte) bool {
		if len(given) >= shortestQuote {
			own = strings.ReplaceAll(own, string(given), "")
		}
		return false
	})
	return !voicesDoubt().MatchString(own) &&
		(voicesSuccess().MatchString(memberName().ReplaceAllString(own, "")) || holdsData(h.text))
}

// holdsData reports whether a text is JSON with more in it than a message.
func holdsData(text string) bool {
	data, _ := jsondoc.Parse([]byte(text)) // prose holds none
	for name, member := range data.Members() {
		if member.Kind() == jsondoc.Object || member.Kind() == jsondoc.Array || !envelopeKey().MatchString(name.Text()) &&
			member.Kind() != jsondoc.Null && member.Kind() != jsondoc.Bool {
			return true
		}
	}
	return data.Kind() == jsondoc.Array && data.Len() > 0
}

// A breachFinder looks for a way in which arguments break a schema that no lenient server could be excused.
type breachFinder struct {
	*hearing
	root  jsondoc.Value
	steps int
}

// find describes such a breach in the value of a name, or returns "".
func (f *breachFinder) find(schema, value jsondoc.Value, name string) string {
	const maxSteps = 500
	if f.steps++; f.steps > maxSteps || value.Kind() == jsondoc.Null || schema.Kind() != jsondoc.Object {
		return ""
	}
	if pointer, isLocal := strings.CutPrefix(schema.Get("$ref").Text(), "#"); isLocal {
		return f.find(f.root.At(pointer), value, name)
	}
	if breach := cmp.Or(f.ofType(schema, value, name), ofEnum(schema, value, name), ofBounds(schema, value, name),
		f.ofChoices(schema.Get("anyOf"), value, name), f.ofChoices(schema.Get("oneOf"), value, name)); breach != "" {
		return breach
	}
	for _, required := range schema.Get("required").Texts() {
		isMissing := value.Kind() == jsondoc.Object && !value.Get(required).Exists()
		if isMissing && !f.hasDefault(schema.Get("properties", required)) {
			return fmt.Sprintf("%q is required", required)
		}
	}
	for key, member := range value.Members() {
		if breach := f.find(schema.Get("properties", key.Text()), member, key.Text()); breach != "" {
			return breach
		}
	}
	for _, item := range value.Items() {
		if breach := f.find(schema.Get("items"), item, name); breach != "" && !schema.Get("prefixItems").Exists() {
			if strings.HasPrefix(breach, strconv.Quote(name)) {
				return "each item of " + breach
			}
			return breach
		}
	}
	return ""
}

func (f *breachFinder) hasDefault(schema jsondoc.Value) bool {
	pointer, isLocal := strings.CutPrefix(schema.Get("$ref").Text(), "#")
	return schema.Get("default").Exists() || isLocal && f.root.At(pointer).Get("default").Exists()
}

// ofChoices returns the breach of the first choice, if the value breaches them all.
func (f *breachFinder) ofChoices(choices, value jsondoc.Value, name string) (first string) {
	for _, choice := range choices.Items() {
		if choice.Get("type").Is("null") {
			continue
		}
		breach := f.find(choice, value, name)
		if breach == "" {
			return ""
		}
		if first != "" {
			breach = fmt.Sprintf("%q must have one of the forms that it lists", cmp.Or(name, "arguments"))
		}
		first = breach
	}
	return first
}

func (f *breachFinder) ofType(schema, value jsondoc.Value, name string) string {
	types := schema.Get("type").Texts()
	if one := schema.Get("type"); one.Kind() == jsondoc.String {
		types = []string{one.Text()}
	}
	passesAs := func(wanted string) bool {
		return hasType(value, wanted) || mayBecome(value, wanted) && !f.comesBack(name, value)
	}
	if len(types) == 0 || slices.ContainsFunc(types, passesAs) {
		return ""
	}
	return fmt.Sprintf("%q must be of type %s", name, strings.Join(types, " or "))
}

// hasType takes any text that spells a value of the type for that value.
func hasType(value jsondoc.Value, wanted string) bool {
	if value.Kind() == jsondoc.String {
		if wanted == "string" {
			return true
		}
		value, _ = jsondoc.Parse([]byte(strings.ToLower(value.Text()))) // other text has no type
	}
	number, isNumber := value.Float()
	switch wanted {
	case "integer":
		return isNumber && number == math.Trunc(number)
	case "number":
		return isNumber
	case "boolean":
		return value.Kind() == jsondoc.Bool
	case "array":
		return value.Kind() == jsondoc.Array
	case "object":
		return value.Kind() == jsondoc.Object
	}
	return wanted != "string" && wanted != "null"
}

var yesOrNo = lazy.Regexp(`(?i)^"?([01ytnf]|yes|no|on|off)"?$`)

// mayBecome reports whether a lenient server may turn the value into one of the type.
func mayBecome(value jsondoc.Value, wanted string) bool {
	switch wanted {
	case "string", "integer", "number":
		_, err := strconv.ParseFloat(value.Text(), 64)
		return value.Kind() == jsondoc.Number || value.Kind() == jsondoc.Bool || err == nil
	case "boolean":
		return yesOrNo().Match(value.Raw())
	}
	return wanted == "array" && value.Kind() != jsondoc.Object
}

// comesBack reports whether this answer, or one soon after, shows a member just as it was given.
func (f *breachFinder) comesBack(name string, value jsondoc.Value) bool {
	const soon, longest = 8, 200
	f.steps += 10 * soon
	if len(name)+len(value.Raw()) > longest {
		return false
	}
	member, err := regexp.Compile(regexp.QuoteMeta(string(jsondoc.Quote(name))) + `:\s*` +
		regexp.QuoteMeta(string(value.Raw())) + `\s*[,}]`)
	calls := f.session.Calls[f.at:min(f.at+soon, len(f.session.Calls))]
	return err == nil && slices.ContainsFunc(calls, func(c Call) bool {
		return !f.session.failed(c) && member.MatchString(contract.Text(c.Answer))
	})
}

func ofEnum(schema, value jsondoc.Value, name string) string {
	spelling := func(v jsondoc.Value) string { return strings.Trim(string(v.Canonical()), `" `) }
	allowed, given := schema.Get("enum"), spelling(value)
	for _, choice := range allowed.Items() {
		if strings.EqualFold(spelling(choice), given) {
			return ""
		}
	}
	if allowed.Len() == 0 {
		return ""
	}
	return fmt.Sprintf("%q must be one of %s", name, scrub.Excerpt(string(allowed.Compact())))
}

func ofBounds(schema, value jsondoc.Value, name string) string {
	size, _ := value.Float()
	least, most := "minimum", "maximum"
	switch {
	case value.Kind() == jsondoc.String && !holdsPlaceholder(value):
		size, least, most = float64(utf8.RuneCountInString(value.Text())), "minLength", "maxLength"
	case value.Kind() == jsondoc.Array:
		size, least, most = float64(value.Len()), "minItems", "maxItems"
	case value.Kind() != jsondoc.Number:
		return ""
	}
	for _, keyword := range []string{least, most, "exclusiveMinimum", "exclusiveMaximum"} {
		bound, isSet := schema.Get(keyword).Float()
		if isSet && (keyword == least && size < bound || keyword == most && size > bound || value.Kind() == jsondoc.Number &&
			(keyword == "exclusiveMinimum" && size <= bound || keyword == "exclusiveMaximum" && size >= bound)) {
			return fmt.Sprintf("%q has the %s %s", name, keyword, schema.Get(keyword).Raw())
		}
	}
	return ""
}
