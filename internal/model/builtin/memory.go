package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/jsondoc"
)

// examples are the user's fixture_seeds.
type examples struct {
	// byTool holds `TOOL {…}`: arguments for one tool.
	byTool map[string]jsondoc.Value
	// byName holds the members of `{…}` and `NAME=VALUE`: values for any parameter of that name.
	byName map[string]jsondoc.Value
}

func parseExamples(seeds []string) examples {
	e := examples{map[string]jsondoc.Value{}, map[string]jsondoc.Value{}}
	for _, seed := range seeds {
		tool, rest, _ := strings.Cut(seed, "{")
		object, err := jsondoc.Parse([]byte("{" + rest))
		name, text, isPair := strings.Cut(seed, "=")
		switch tool = strings.TrimRight(strings.TrimSpace(tool), ":"); {
		case err == nil && tool == "":
			for name, value := range object.Members() {
				e.byName[name.Text()] = value
			}
		case err == nil && !strings.Contains(tool, "="):
			e.byTool[tool] = object
		case isPair:
			e.byName[strings.TrimSpace(name)], _ = jsondoc.Parse(jsondoc.AppendString(nil, text))
		}
	}
	return e
}

// A sighting is a value that an earlier call took or returned.
type sighting struct {
	json    []byte
	kind    jsondoc.Kind
	name    string
	subject string // of the tool
	// ours is false for what was only read. Nothing that writes is ever pointed at that, since it is the user's own data.
	ours bool
}

// memory is what one attempt has seen.
type memory struct {
	seed      int64
	sightings []sighting
}

const (
	maxSightings  = 400
	maxValueBytes = 200
)

func (m *memory) learn(tool body.Tool, arguments, answer jsondoc.Value) {
	from := sighting{subject: subject(tool), ours: !tool.ReadOnly}
	m.note(from, arguments)
	if !answer.Get("content").Exists() {
		m.note(from, answer)
	}
	m.note(from, answer.Get("structuredContent"))
	for _, block := range answer.Get("content").Items() {
		text := block.Get("text").Text()
		if inner, err := jsondoc.Parse([]byte(text)); err == nil {
			m.note(from, inner)
			continue
		}
		for line := range strings.Lines(text) {
			if fields := strings.Fields(line); len(fields) > 0 && strings.HasPrefix(fields[len(fields)-1], "/") {
				path, _ := jsondoc.Parse(jsondoc.AppendString(nil, fields[len(fields)-1]))
				m.note(sighting{name: "path", subject: from.subject}, path)
			}
		}
	}
}

func (m *memory) note(from sighting, v jsondoc.Value) {
	for _, item := range v.Items() {
		m.note(from, item)
	}
	for key, member := range v.Members() {
		from.name = key.Text()
		m.note(from, member)
	}
	if kind := v.Kind(); (kind == jsondoc.String || kind == jsondoc.Number) && len(v.Raw()) <= maxValueBytes && len(m.sightings) < maxSightings {
		from.json, from.kind = v.Raw(), kind
		m.sightings = append(m.sightings, from)
	}
}

// recall returns the values that could be what a parameter refers to, the likeliest first.
func (m *memory) recall(p parameter, kind jsondoc.Kind) (values [][]byte) {
	usable := slices.DeleteFunc(slices.Clone(m.sightings), func(s sighting) bool {
		return s.kind != kind || !s.ours && !p.tool.ReadOnly || p.affinity(s) == 0
	})
	slices.SortStableFunc(usable, func(a, b sighting) int { return cmp.Compare(p.affinity(b), p.affinity(a)) })
	for _, s := range usable {
		values = append(values, s.json)
	}
	return values
}

// affinity scores how likely a sighting is what the parameter refers to. It is 0 for none.
func (p parameter) affinity(s sighting) (score int) {
	own, other := words(p.name), words(s.name)
	if p.name == s.name || slices.Equal(own, other) {
		score += 3
	} else if s.kind == jsondoc.Number && (!slices.Contains(own, "id") || !slices.Contains(other, "id")) {
		return 0
	}
	if shares(own, namingWords) && shares(other, namingWords) || shares(own, contentWords) && shares(other, contentWords) {
		score += 2
	}
	if score == 0 {
		return 0
	}
	mentioned := slices.Contains(words(p.name+" "+p.description), s.subject)
	if isMaker(p.tool) && (!mentioned || s.subject == subject(p.tool)) {
		return 0 // what a maker makes is new
	}
	if mentioned || slices.Contains(words(p.tool.Name), s.subject) {
		score += 2
	} else if shares(other, pathWords) && !shares(own, pathWords) {
		return 0
	}
	if s.subject == subject(p.tool) {
		score++
	}
	return score
}

// invent returns text that no other attempt uses, so that attempts on a server that keeps its state do not collide.
func (m *memory) invent(p parameter) string {
	own, unique := words(p.name), fmt.Sprintf("%d-%d", m.seed%100000, len(m.sightings)+p.ordinal)
	switch {
	case slices.Contains(own, "pattern") || slices.Contains(own, "glob"):
		return "*"
	case shares(own, []string{"type", "kind", "category"}):
		return "example"
	case !shares(own, namingWords):
		return "Example " + strings.Join(own, " ") + " " + unique
	case subject(p.tool) == "file":
		return "example-" + unique + ".txt"
	}
	return "example-" + subject(p.tool) + "-" + unique
}

// directories returns the absolute paths that tools about directories have shown.
func (m *memory) directories() (paths []string) {
	for _, s := range m.sightings {
		if path, _ := jsondoc.Parse(s.json); s.subject != "file" && slices.Contains(pathWords, s.subject) && strings.HasPrefix(path.Text(), "/") {
			paths = append(paths, path.Text())
		}
	}
	return paths
}
