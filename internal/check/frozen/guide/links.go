package guide

import (
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/frozen/result"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// A leaf is one string, number, boolean or null in a JSON value.
type leaf struct {
	path  string // such as tasks[0].id
	key   string // the last name in the path
	text  string
	value jsondoc.Value
}

var integer = lazy.Regexp(`^-?[1-9]\d*$`)

// scalarText keeps every digit of an integer, which the canonical form would round.
func scalarText(v jsondoc.Value) string {
	switch {
	case v.Kind() == jsondoc.String || !v.Exists() || result.IsContainer(v):
		return v.Text()
	case integer().Match(v.Raw()):
		return string(v.Raw())
	}
	return string(v.Canonical())
}

func memberPath(path, key string) string { return strings.TrimPrefix(path+"."+cut(key, 130), ".") }

func itemPath(path string, n int) string { return path + "[" + strconv.Itoa(n) + "]" }

var itemIndex = lazy.Regexp(`\[\d+\]`)

// general leaves the positions out of a path, since the item that a task needs may stand anywhere.
func general(path string) string { return itemIndex().ReplaceAllString(path, "[]") }

const maxDepth = 12

func leavesOf(v jsondoc.Value) (all []leaf) {
	var walk func(v jsondoc.Value, path, key string, depth int)
	walk = func(v jsondoc.Value, path, key string, depth int) {
		if depth > maxDepth || !v.Exists() || limits.Reached() {
			return
		}
		if !result.IsContainer(v) {
			all = append(all, leaf{path, key, scalarText(v), v})
		}
		for n, item := range v.Items() {
			walk(item, itemPath(path, n), key, depth+1)
		}
		for _, m := range result.Members(v) {
			walk(m.Value, memberPath(path, m.Key), m.Key, depth+1)
		}
	}
	walk(v, "", "", 0)
	return all
}

// A source is the place in an earlier result from which an argument came. Its path is "" in plain text.
type source struct {
	call *call
	path string
}

// A linker remembers where each value of a session first appeared.
type linker struct {
	*session
	chosen  map[string]*call     // texts that the caller wrote before any result held them
	byField map[[2]string]source // by the name of a result's member, and its value
	byValue map[string]source    // what results hold that could be an id
	names   map[string][]string  // a cache for [words]
}

// link finds the arguments that came from earlier results, and the earlier calls that each call rests on.
func (s *session) link() {
	l := linker{s, map[string]*call{}, map[[2]string]source{}, map[string]source{}, map[string][]string{}}
	for _, c := range s.calls {
		c.sources = map[string]source{}
		for _, argument := range c.leaves {
			l.readArgument(c, argument)
		}
		if !c.failed {
			l.readResult(c)
		}
	}
}

func (l *linker) words(key string) []string {
	if _, known := l.names[key]; !known {
		l.names[key] = words(key)
	}
	return l.names[key]
}

func (l *linker) readArgument(c *call, argument leaf) {
	name, isText := l.words(argument.key), argument.value.Kind() == jsondoc.String
	if first := l.chosen[argument.text]; first != nil && isText {
		if first.tool != c.tool && !first.tool.reads() {
			c.needs = append(c.needs, first)
		}
		return
	}
	refers := idWords.ends(name) || referenceWords.ends(name)
	from, found := l.byField[[2]string{strings.Join(name, ""), argument.text}]
	if found = found && refers; !found {
		from, found = l.byValue[argument.text]
		found = found && (idWords.ends(name) || isText && (refers || l.isMinted(argument.text)))
	}
	switch {
	case found:
		c.sources[argument.path], c.needs = from, append(c.needs, from.call)
		if idWords.ends(name) && isText && len(argument.text) >= 4 && hasDigit(argument.text) {
			l.minted[argument.text] = true
		}
	case isText && len(argument.text) >= 3 && c.isStep():
		l.chosen[argument.text] = c
		l.written[argument.text] = true
	}
}

func (l *linker) readResult(c *call) {
	offer := func(text, path string, isID bool) {
		if _, seen := l.byValue[text]; !seen && text != "" && l.chosen[text] == nil {
			l.byValue[text] = source{c, path}
			c.newID = c.newID || isID || l.isMinted(text) && !clock().MatchString(text)
		}
	}
	passages := []string{c.text}
	if c.body.Exists() {
		passages = nil
	}
	for _, field := range leavesOf(c.body) {
		name, isText := l.words(field.key), field.value.Kind() == jsondoc.String
		key := [2]string{strings.Join(name, ""), field.text}
		if _, seen := l.byField[key]; !seen && field.text != "" && !c.echoes(field) {
			l.byField[key] = source{c, general(field.path)}
		}
		if isText && strings.ContainsAny(field.text, " \n") {
			passages = append(passages, field.text)
		} else if isText || idWords.ends(name) && field.value.Kind() == jsondoc.Number && !c.echoes(field) {
			offer(field.text, general(field.path), idWords.ends(name))
		}
	}
	for _, passage := range passages {
		for token := range tokens(passage) {
			// A bare number in a passage is more often a count, unless the call has just made something.
			if hasDigit(token) && (len(token) >= 4 || !c.body.Exists() && !c.tool.reads()) {
				offer(token, "", false)
			}
		}
	}
}

// echoes reports whether a field of a result only repeats one of the call's first arguments.
func (c *call) echoes(field leaf) bool {
	return slices.ContainsFunc(c.leaves[:min(len(c.leaves), 16)],
		func(argument leaf) bool { return argument.key == field.key && argument.text == field.text })
}
