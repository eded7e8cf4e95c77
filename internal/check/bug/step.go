package bug

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// These keep the cost of a call from growing with the session. What lies past them is not judged.
const (
	mostArguments = 64
	mostCompared  = 32
	mostReads     = 128
)

// A tool is a listed tool, and what its name and description say.
type tool struct {
	listing     contract.Tool
	does        verb
	nouns       vocabulary
	description vocabulary
}

// A step is a call, and what the calls before it make known about it.
type step struct {
	*effect.Call
	*tool
	known     *knowledge
	arguments []argument
	// target is the thing that its arguments name by key, and made the one that it may have made. Either may be nil.
	target, made *thing
	key          argument
	// earlier has what the target's fields were last set to.
	earlier map[string]setting
	// shown are the stored texts in a read's answer, in order and without those that it was asked for.
	shown  []*mark
	holder map[*mark]*effect.Record
	// text is all that the answer says outside logs, and words is the same with only its words, between spaces.
	text, words string
}

// An argument is a scalar at any depth of a call's arguments. An item has the name of its list.
type argument struct {
	name, value string
	kind        jsondoc.Kind
	schema      jsondoc.Value
	terms       vocabulary
	isRequired  bool
	isItem      bool
}

func stepsOf(s Session) (steps []*step) {
	known, tools, reads := newKnowledge(), map[string]*tool{}, map[string]bool{}
	for _, c := range s.Calls {
		reads[c.Tool] = reads[c.Tool] || c.Reads
	}
	for name, listing := range s.Tools {
		reads[name] = reads[name] || listing.ReadOnly()
		tools[name] = describe(listing, reads[name])
		for _, noun := range tools[name].nouns {
			known.isCreated[noun] = known.isCreated[noun] || tools[name].does == creates
		}
	}
	for _, c := range s.Calls {
		if c.Outcome == trace.Breakdown || limits.Reached() {
			break
		}
		if tools[c.Tool] == nil {
			tools[c.Tool] = &tool{}
		}
		c.State, c.Failed, c.Reads = effect.Read(c.Answer), s.failed(c), reads[c.Tool]
		next := &step{Call: &c, tool: tools[c.Tool], known: known}
		next.readArguments(argument{schema: next.listing.Get("inputSchema"), isRequired: true}, c.Arguments)
		next.readAnswer()
		known.learn(next)
		steps = append(steps, next)
	}
	return steps
}

func (s *step) readArguments(a argument, v jsondoc.Value) {
	if len(s.arguments) > mostArguments {
		return
	}
	a.schema = plainSchema(a.schema, s.listing.Get("inputSchema"))
	switch a.kind = v.Kind(); a.kind {
	case jsondoc.Absent:
	case jsondoc.Object:
		required := a.schema.Get("required").Texts()
		for key, member := range v.Members() {
			name := key.Text()
			s.readArguments(argument{
				name: name, terms: terms(name), schema: a.schema.Get("properties", name),
				isRequired: slices.Contains(required, name),
			}, member)
		}
	case jsondoc.Array:
		a.schema, a.isItem = a.schema.Get("items"), true
		for _, item := range v.Items() {
			s.readArguments(a, item)
		}
	default:
		if a.value = v.Text(); a.kind != jsondoc.String {
			a.value = string(v.Raw())
		}
		s.arguments = append(s.arguments, a)
	}
}

// plainSchema looks through the "or null" and the local reference that SDKs wrap a schema in.
func plainSchema(schema, root jsondoc.Value) jsondoc.Value {
	if choices := schema.Get("anyOf"); choices.Len() == 2 && choices.Item(1).Get("type").Is("null") {
		schema = choices.Item(0)
	}
	if pointer, isLocal := strings.CutPrefix(schema.Get("$ref").Text(), "#"); isLocal {
		return root.At(pointer)
	}
	return schema
}

func (s *step) readAnswer() {
	var lines []string
	for r := range s.State.All() {
		if !inLog(r) {
			lines = append(lines, r.Text)
		}
	}
	s.text = strings.Join(lines, "\n")
	s.words = phrase(s.text)
}

// phrase gives a text's words with two spaces between them, so that a repeat is counted.
func phrase(text string) string { return " " + strings.Join(effect.Words(text), "  ") + " " }

// count says how often the answer has a value's words in a row.
func (s *step) count(value string) int {
	if wanted := phrase(value); wanted != "  " && !s.Failed {
		return strings.Count(s.words, wanted)
	}
	return 0
}

// sends reports whether any argument has this value.
func (s *step) sends(value string) bool {
	return slices.ContainsFunc(s.arguments, func(a argument) bool { return a.value == value })
}

// wasTold reports whether the server had brought up a value by the time of this call.
func (s *step) wasTold(value string) bool {
	return s.known.told[value] != nil && s.known.told[value].Edge <= s.Edge
}

func (s *step) readsLog() bool { return logWords.meets(s.nouns) }

// property returns the schema of one of the tool's parameters.
func (t *tool) property(name string) jsondoc.Value {
	return t.listing.Get("inputSchema", "properties", name)
}

// claimsSuccess reports whether a write was meant in earnest, and answered with no sign of a refusal.
func (s *step) claimsSuccess() bool {
	if s.Failed || s.isRehearsal() {
		return false
	}
	sent := terms(strings.Join(effect.Values(s.Arguments), " "))
	for r := range s.State.All() {
		for _, f := range r.Fields {
			name := terms(f.Name)
			isVerdict := vocabulary{"success", "ok", "affected", "count", "deleted", "removed", "updated", "changed", "result"}.
				meets(name)
			if isVerdict && (f.Value == "false" || f.Value == "0") {
				return false
			}
			isRemark := r.IsProse || vocabulary{"message", "status", "result", "warning", "error", "1"}.meets(name)
			if isRemark && slices.ContainsFunc(terms(f.Value), func(w string) bool { return refusing.has(w) && !sent.has(w) }) {
				return false
			}
		}
	}
	return true
}

func (s *step) isRehearsal() bool {
	for key, schema := range s.listing.Get("inputSchema", "properties").Members() {
		name, value := terms(key.Text()), s.Arguments.Get(key.Text())
		if !value.Exists() {
			value = schema.Get("default")
		}
		if (vocabulary{"dry", "preview"}).meets(name) && value.IsTrue() ||
			(vocabulary{"confirm", "apply"}).meets(name) && !value.IsTrue() && value.Kind() != jsondoc.String {
			return true
		}
	}
	return false
}

func (a argument) last() string {
	if len(a.terms) == 0 {
		return ""
	}
	return a.terms[len(a.terms)-1]
}

func (a argument) isID() bool { return idWords.has(a.last()) }

func (a argument) isKey() bool { return a.isID() || nameWords.has(a.last()) }

// isChoice reports whether the value is one of a fixed few.
func (a argument) isChoice() bool { return a.kind == jsondoc.Bool || a.schema.Get("enum").Exists() }

// isText reports whether the value is free text, and not a date or the like, which a server may print in its own way.
func (a argument) isText() bool {
	return a.kind == jsondoc.String && !a.isChoice() && !a.schema.Get("format").Exists() &&
		len(strings.Trim(letters(a.value), "0123456789tz")) > 2
}

// fits reports whether the schema knows the argument, and allows its type and its choice.
func (a argument) fits() bool {
	if choices := a.schema.Get("enum"); choices.Exists() {
		return slices.Contains(effect.Values(choices), a.value)
	}
	wanted := a.schema.Get("type")
	return slices.ContainsFunc(append(wanted.Texts(), wanted.Text()), map[jsondoc.Kind]vocabulary{
		jsondoc.String: {"string"}, jsondoc.Number: {"integer", "number"}, jsondoc.Bool: {"boolean"},
	}[a.kind].has)
}

// names reports whether a field has the argument's name, in any style.
func (a argument) names(field string) bool {
	return len(a.terms) > 0 && slices.Equal(a.terms, terms(field))
}

// field returns the value of the one field in or under a record that has the argument's name.
func (a argument) field(r *effect.Record) (value string, holder *effect.Record) {
	found := 0
	for each := range r.All() {
		for _, f := range each.Fields {
			if a.names(f.Name) && !inLog(each) {
				value, holder, found = f.Value, each, found+1
			}
		}
	}
	if found != 1 {
		return "", nil
	}
	return value, holder
}
