package guide

import (
	"cmp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/frozen/result"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// An excerpt writes a value as JSON with placeholders. It leaves out what comes after limit bytes.
type excerpt struct {
	strings.Builder
	*mask
	limit int
	// replace returns what stands for a leaf, or "". It is nil for a result.
	replace func(leaf) string
}

func (e *excerpt) value(v jsondoc.Value, path, key string) {
	switch v.Kind() {
	case jsondoc.Array:
		e.WriteString("[")
		for n, item := range v.Items() {
			if !e.next(n) {
				break
			}
			e.value(item, itemPath(path, n), key)
		}
		e.WriteString("]")
	case jsondoc.Object, jsondoc.Absent:
		e.WriteString("{")
		for n, m := range result.Members(v) {
			if !e.next(n) {
				break
			}
			e.WriteString(`"` + e.spell(m.Key, 130, true, inString) + `": `)
			e.value(m.Value, memberPath(path, m.Key), m.Key)
		}
		e.WriteString("}")
	default:
		e.WriteString(e.scalar(leaf{path, key, scalarText(v), v}))
	}
}

func (e *excerpt) next(n int) bool {
	if n > 0 {
		e.WriteString(", ")
	}
	if e.Len() >= e.limit {
		e.WriteString(ellipsis)
		return false
	}
	return true
}

func (e *excerpt) scalar(l leaf) string {
	inArgument, isText := e.replace != nil, l.value.Kind() == jsondoc.String
	if result.NamesToken(l.key) {
		return "<token>"
	}
	switch {
	case inArgument:
		if placeholder := e.replace(l); placeholder != "" {
			return placeholder
		}
	case isID(l) && !e.written[l.text] || !isText && e.minted[l.text]:
		return "<id>"
	case !isText && clock().MatchString(l.text):
		return "<time>"
	}
	if isText {
		return `"` + e.spell(l.text, e.limit/2, inArgument, inString) + `"`
	}
	return cut(l.text, 400)
}

func isID(l leaf) bool { return hasDigit(l.text) && idWords.ends(words(l.key)) }

func placeholder(text string) string { return "<" + text + ">" }

// argument returns the placeholder for an argument that must not be copied, or "". from names an earlier call,
// or returns "" if the reader cannot see that call.
func (c *call) argument(l leaf, from func(*call) string) string {
	name := identifier(cmp.Or(l.key, "id"))
	if source, linked := c.sources[l.path]; linked {
		if origin := from(source.call); origin != "" {
			name = "the id" // a result in prose has no field to name
			if source.path != "" {
				name = c.session.spell(source.path, 80, true, identifierPart)
			}
			return placeholder(name + " from " + origin)
		}
		return placeholder(name)
	}
	// Someone's real id, or one that a scenario's set-up made, would name something else for the reader.
	if c.session.kind != taught && isID(l) || c.session.isMintedToken(l.text) {
		return placeholder(name)
	}
	return ""
}

func byTool(c *call) string {
	if c.isExaminers {
		return ""
	}
	return identifier(c.tool.name)
}

// render returns the call as a code span.
func (c *call) render(limit int, from func(*call) string) string {
	e := excerpt{mask: &c.session.mask, limit: limit, replace: func(l leaf) string { return c.argument(l, from) }}
	if result.IsContainer(c.arguments) {
		e.value(c.arguments, "", "")
	}
	return "`" + identifier(c.tool.name) + " " + cmp.Or(e.String(), "{}") + "`"
}

// renderArgument returns the value of one argument as a code span.
func (c *call) renderArgument(l leaf) string {
	e := excerpt{mask: &c.session.mask, limit: 120, replace: func(l leaf) string { return c.argument(l, byTool) }}
	return "`" + e.scalar(l) + "`"
}

// fields names the members of a result, or those of its items.
func (c *call) fields(limit int) string {
	object, opening := c.body, ""
	if object.Kind() == jsondoc.Array {
		object, opening = object.Item(0), "a list with "
	}
	var names []string
	for _, m := range result.Members(object) {
		if c.session.isMinted(m.Key) || c.session.written[m.Key] || clock().MatchString(m.Key) {
			return "" // the keys are data
		}
		names = append(names, m.Key)
	}
	if len(names) == 0 {
		return ""
	}
	return opening + some(names, limit)
}

// result shows what a call returned, or "" if nothing can be shown. Values are shown only where they would come
// back on another teaching, and cannot be anyone's own data.
func (c *call) result(limit int) string {
	s := c.session
	switch {
	case c.body.Exists() && s.knownState && !c.varies:
		e := excerpt{mask: &s.mask, limit: limit}
		e.value(c.body, "", "")
		return "`" + e.String() + "`"
	case c.body.Exists():
		return c.fields(12)
	case c.varies || strings.TrimSpace(c.text) == "" || !s.knownState && (c.tool.reads() || s.kind == recorded):
		return ""
	}
	return c.quote(c.text, limit)
}

func (c *call) quote(text string, limit int) string {
	text = strings.NewReplacer("`", "'", `"`, "'").Replace(oneLine(cut(text, 32*limit)))
	return "`\"" + c.session.spell(text, limit, false, inString) + "\"`"
}

// wrapping is what an SDK puts before a server's own words.
var wrapping = lazy.Regexp(`^(MCP error -?\d+: |Error (executing|calling) tool '?[\w.-]+'?: )+`)

// complaint returns the words of an error, without the JSON or the SDK's wrapping around them.
func (c *call) complaint() string {
	for _, message := range []jsondoc.Value{c.body.Get("error", "message"), c.body.Get("error"), c.body.Get("message")} {
		if message.Text() != "" {
			return message.Text()
		}
	}
	return wrapping().ReplaceAllString(c.text, "")
}

// A change is an argument in which a call differs from another. worked is absent if only the first has it.
type change struct{ tried, worked leaf }

func (c *call) changesFrom(other *call) (changes []change) {
	if limits.Reached() {
		return nil
	}
	theirs := map[string]leaf{}
	for _, l := range other.leaves {
		theirs[l.path] = l
	}
	for _, l := range c.leaves {
		if worked := theirs[l.path]; worked.text != l.text || worked.value.Kind() != l.value.Kind() {
			changes = append(changes, change{l, worked})
		}
		delete(theirs, l.path)
	}
	for _, l := range slices.Backward(other.leaves) {
		if _, onlyTheirs := theirs[l.path]; onlyTheirs {
			changes = append(changes, change{leaf{path: l.path, key: l.key}, l})
		}
	}
	return changes
}
