package explore

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A record is the values of one JSON object, or of one line of prose.
type record struct {
	members []member
	// text is what the record itself says, without the records inside it.
	text   string
	inList bool
}

type member struct {
	name, text string
	// within names the list or object that the member is part of.
	within string
}

// recordsOf reads a result's structured content, JSON inside its text, and prose.
func recordsOf(answer jsondoc.Value) []record {
	var r reader
	if structured := answer.Get("structuredContent"); structured.Exists() {
		r.json(structured, "", false)
	} else if !answer.Get("content").Exists() {
		r.json(answer, "", false)
	}
	if len(r.records)+len(r.prose) == 0 {
		for _, block := range answer.Get("content").Items() {
			r.text(block.Get("text").Text())
		}
	}
	// Prose beside JSON often says the same again, less exactly.
	stated := map[string]bool{}
	for _, each := range r.records {
		for _, m := range each.members {
			stated[m.text] = true
		}
	}
	for _, text := range r.prose {
		for line := range strings.Lines(text[:min(len(text), maxProseBytes)]) {
			members := slices.DeleteFunc(membersOfLine(strings.TrimSpace(line)), func(m member) bool { return stated[m.text] })
			r.add(record{members: members, text: line, inList: listItem().MatchString(line)})
		}
	}
	return r.records
}

type reader struct {
	records []record
	prose   []string
	count   int
}

func (r *reader) add(found record) {
	if r.count < maxSightings && len(found.members) > 0 {
		r.records, r.count = append(r.records, found), r.count+len(found.members)
	}
}

func (r *reader) json(v jsondoc.Value, within string, inList bool) {
	own := record{inList: inList}
	var inner []func()
	var note func(name string, v jsondoc.Value, listed bool)
	note = func(name string, v jsondoc.Value, listed bool) {
		switch text := textOf(v); v.Kind() {
		case jsondoc.Array:
			for _, item := range v.Items() {
				note(name, item, true)
			}
		case jsondoc.Object:
			inner = append(inner, func() { r.json(v, name, inList || listed) })
		case jsondoc.String, jsondoc.Number:
			if text != "" && len(text) <= maxValueBytes && !strings.Contains(text, "\n") && !listed {
				own.members, own.text = append(own.members, member{name, text, within}), own.text+text+"\n"
			} else if listed && text != "" && len(text) <= maxValueBytes {
				inner = append(inner, func() { r.add(record{[]member{{name, text, within}}, text, true}) })
			}
			if strings.ContainsAny(text, " \n{") {
				inner = append(inner, func() { r.text(text) })
			}
		}
	}
	if v.Kind() != jsondoc.Object {
		note("name", v, false)
	}
	for key, each := range v.Members() {
		note(key.Text(), each, false)
	}
	r.add(own)
	for _, read := range inner {
		read()
	}
}

func (r *reader) text(text string) {
	if inner, err := jsondoc.Parse([]byte(text)); err == nil {
		r.json(inner, "", false)
	} else if len(r.prose) < maxSightings {
		r.prose = append(r.prose, text)
	}
}

// The ways in which prose states a value.
var (
	listItem = lazy.Regexp(`^\s*(?:[-*•|]\s|\[|#?\d+[.):]\s)`)
	statedID = lazy.Regexp(`(?i)(?:\b([a-z]+)[ _-]?)?\b(?:id|uuid|` +
		`key)\b['"*]*\s*[:=]?[\s*]*['"\x60#]?([\w][\w./:-]*\w|\w)`)
	statedPair = lazy.Regexp(`([A-Za-z]\w*(?: [A-Za-z]+)?)['"*]*\s*[:=][\s*]*(?:'([^']+)'|"([^"]+)"|([^,;|()\[\]{}'"]+))`)
	quotedName = lazy.Regexp(`(?:([A-Za-z]+):? )?['"\x60]([^'"\x60]{2,80})['"\x60]`)
	idLike     = lazy.Regexp(`(?:([A-Za-z]+):? )?[(\[]?(?:#(\d+)\b|\b([A-Za-z]+[-_][\w-]*\d\w*|` +
		`[0-9a-fA-F][0-9a-fA-F-]*\d[0-9a-fA-F-]{4,}|\d+)\b)`)
	pathLike = lazy.Regexp(`(?:^|\s)((?:/|` + strings.ReplaceAll(body.ScratchDir, "{", `\{`) + `)[^\s'",]*)`)
	// A linking word before an id does not say what the id is of.
	linkingWords = vocabulary(Words("with new the its has as is at created added saved stored successfully"))
)

func membersOfLine(line string) (members []member) {
	add := func(name, text string) {
		text = strings.TrimRight(strings.TrimSpace(text), ".")
		if text != "" && len(text) <= maxValueBytes && !slices.ContainsFunc(members, func(m member) bool {
			return m.text == text || strings.HasSuffix(name, " id") && strings.Contains(m.text, text) && len(text) < 4
		}) {
			members = append(members, member{name: name, text: text})
		}
	}
	noun := func(word string) string { return strings.Join(without(Words(word), linkingWords, smallWords), " ") }
	for _, m := range pathLike().FindAllStringSubmatch(line, 8) {
		add("path", m[1])
	}
	for _, m := range statedID().FindAllStringSubmatch(line, 20) {
		add(noun(m[1])+" id", m[2])
	}
	for _, m := range statedPair().FindAllStringSubmatch(line, 20) {
		text := m[2] + m[3] + m[4]
		if newLabel(m[1], nil).class != classID || !strings.Contains(strings.TrimSpace(text), " ") {
			add(m[1], text)
		}
	}
	for _, m := range quotedName().FindAllStringSubmatch(line, 8) {
		add(noun(m[1])+" name", m[2])
	}
	for _, m := range idLike().FindAllStringSubmatch(line, 8) {
		// A bare number is an id only after a noun, as in "created task 7".
		isBareNumber := strings.Trim(m[3], "0123456789") == "" && m[2] == "" && len(m[3]) < 8
		if !isBareNumber || noun(m[1]) != "" {
			add(noun(m[1])+" id", m[2]+m[3])
		}
	}
	return members
}
