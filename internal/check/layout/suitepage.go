package layout

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/frozen/markdown"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
)

const callsHeading = "## Calls"

// A suitePage is a page of a suite while it is being written. Stored suites are compared with what it prints, so once
// a release has printed it, another rendering needs a new suiteVersion.
type suitePage struct{ bytes.Buffer }

func newSuitePage(title string) *suitePage {
	p := &suitePage{}
	fmt.Fprintf(p, "%s\n# %s\n", SuitePageMarker, markdown.Text(title))
	return p
}

func (p *suitePage) paragraphf(format string, args ...any) { fmt.Fprintf(p, "\n"+format+"\n", args...) }

// block quotes recorded text. No line begins with it, and none is broken by it, so it cannot close the fence.
func (p *suitePage) block(lines ...string) {
	p.WriteString("\n```text\n")
	for _, line := range lines {
		for _, r := range strings.TrimRight(line, " ") {
			if markdown.IsHidden(r) {
				p.WriteString(markdown.Place{Char: r}.InString())
			} else {
				p.WriteRune(r)
			}
		}
		p.WriteByte('\n')
	}
	p.WriteString("```\n")
}

func toolPage(name string, definition, skill jsondoc.Value, works bool, bugs []jsondoc.Value) []byte {
	p := newSuitePage(name)
	for _, listed := range skill.Get("evidence", "mcp", "tools").Items() {
		if listed.Get("name").Is(name) {
			definition = listed
		}
	}
	if definition.Exists() {
		p.definition(definition)
	}
	for _, bug := range bugs {
		p.bug(bug)
	}
	s := newSession(skill)
	own := slices.DeleteFunc(slices.Clone(s.calls), func(c *effect.Call) bool { return c.Tool != name })
	if !works && len(own) > 0 && !slices.ContainsFunc(own, func(c *effect.Call) bool { return c.Failed }) {
		p.paragraphf("## Untested: the calls are answered, but do not pass")
		p.paragraphf("An answer may break the tool's own schema. `supervisor test` gives the reason.")
	} else if !works {
		p.paragraphf("## Untested: no working call")
		if len(own) == 0 {
			p.paragraphf("The tool was not called.")
			return p.Bytes()
		}
		last := own[len(own)-1]
		for _, c := range own {
			if c.Failed {
				last = c
			}
		}
		p.block(s.request(last), s.reply(last))
		if !slices.ContainsFunc(own, func(c *effect.Call) bool { return !c.Failed }) {
			return p.Bytes()
		}
	}
	p.calls(s, own)
	return p.Bytes()
}

func (p *suitePage) definition(tool jsondoc.Value) {
	const longest = 800
	lines := []string{"takes   " + shorten(typeOf(tool.Get("inputSchema"), 0), longest)}
	if output := tool.Get("outputSchema"); output.Exists() {
		lines = append(lines, "returns "+shorten(typeOf(output, 0), longest))
	}
	var hints []string
	for _, hint := range []string{"readOnly", "idempotent", "destructive"} {
		if tool.Get("annotations", hint+"Hint").IsTrue() {
			hints = append(hints, hint)
		}
	}
	if len(hints) > 0 {
		lines = append(lines, "hints   "+strings.Join(hints, ", "))
	}
	p.block(lines...)
}

// typeOf puts a schema in brief, much as TypeScript would.
func typeOf(schema jsondoc.Value, depth int) string {
	const deepest = 4
	var choices, members []string
	if depth > deepest {
		return "…"
	}
	for _, value := range schema.Get("enum").Items() {
		choices = append(choices, string(value.Compact()))
	}
	for _, choice := range cmp.Or(schema.Get("anyOf"), schema.Get("oneOf")).Items() {
		choices = append(choices, typeOf(choice, depth+1))
	}
	required := map[string]string{}
	for _, name := range schema.Get("required").Texts() {
		required[name] = ": "
	}
	for key, member := range schema.Get("properties").Members() {
		text := key.Text() + cmp.Or(required[key.Text()], "?: ") + typeOf(member, depth+1)
		if usual := member.Get("default"); usual.Exists() && usual.Kind() != jsondoc.Null {
			text += " = " + string(usual.Compact())
		}
		members = append(members, text)
	}
	switch slices.Sort(members); {
	case len(members) > 0 || depth == 0:
		return "{" + strings.Join(members, ", ") + "}"
	case len(choices) > 0:
		return strings.Join(choices, "|")
	case schema.Get("items").Exists():
		return "[" + typeOf(schema.Get("items"), depth+1) + "]"
	}
	ref := schema.Get("$ref").Text()
	return cmp.Or(schema.Get("type").Text(), strings.Join(schema.Get("type").Texts(), "|"),
		ref[strings.LastIndex(ref, "/")+1:], "any")
}

// bug shows the calls that reproduce a bug, and the answers only of those that show it.
func (p *suitePage) bug(skill jsondoc.Value) {
	const mostLines = 6
	stated, s := skill.Get("evidence", "bug"), newSession(skill)
	p.paragraphf("## Accepted bug: %s", markdown.Text(strings.ReplaceAll(stated.Get("kind").Text(), "_", " ")))
	shows := map[int]bool{}
	for _, edge := range stated.Get("edges").Items() {
		n, _ := edge.Float()
		shows[int(n)] = true
	}
	var lines []string
	for _, c := range s.calls {
		if lines = append(lines, s.request(c)); shows[c.Edge] {
			lines = append(lines, s.reply(c))
		}
	}
	if len(lines) > mostLines {
		lines = lines[len(lines)-mostLines:]
		isRequest := func(line string) bool { return line[0] == '>' }
		lines = append([]string{"…"}, lines[slices.IndexFunc(lines, isRequest):]...)
	}
	p.block(lines...)
}

// calls shows so few lines that a diff of them all is still short. The count of the other answers' words lets a change
// in one of those show too.
func (p *suitePage) calls(s *session, own []*effect.Call) {
	// Successes get less room, since they also move when another tool leaves another state.
	room, forSuccesses, chosen := 15, 9, map[*effect.Call]bool{}
	for _, c := range s.byInterest(own) {
		if size := 2 + min(1, len(s.change(c))); size <= room && (c.Failed || size <= forSuccesses) {
			if chosen[c], room = true, room-size; !c.Failed {
				forSuccesses -= size
			}
		}
	}
	clear(s.numbers)
	var lines []string
	refused, words, lastWrite := 0, 0, ""
	for _, c := range own {
		if !chosen[c] {
			if words += len(effect.Words(s.whole(c))); c.Failed {
				refused++
			}
			continue
		}
		request := s.request(c)
		if write := s.after[c]; write != lastWrite && c.Reads {
			request, lastWrite = request+"  (after "+write+")", write
		} else if c.Probe == schemas.ProbeRepeat {
			request += "  (again)"
		}
		if lines = append(lines, request, s.reply(c)); s.change(c) != "" {
			lines = append(lines, "  state: "+s.change(c))
		}
	}
	p.paragraphf(callsHeading)
	p.block(lines...)
	if rest := len(own) - len(chosen); rest > 0 {
		p.paragraphf("Other calls: %d, of which %d refused. Words in their answers: %d.", rest, refused, words)
	}
}

// byInterest lists calls: the main one, then in turn a new refusal and a new form of answer, then those
// with new arguments, and then the latest, which have the fullest state.
func (s *session) byInterest(own []*effect.Call) (ranked []*effect.Call) {
	seen := map[string]bool{}
	isNew := func(kind string, features ...string) (found bool) {
		for _, feature := range features {
			found, seen[kind+feature] = found || !seen[kind+feature], true
		}
		return found
	}
	isMain := func(c *effect.Call) bool { return c.Purpose == schemas.PurposeMain && !c.Failed }
	main := max(0, slices.IndexFunc(own, isMain))
	var refusals, answers, others, latest []*effect.Call
	for _, c := range slices.Concat(own[main:], own[:main]) {
		form, names := s.form(c), []string{"probe " + c.Probe}
		for key, value := range c.Arguments.Members() {
			names = append(names, fmt.Sprint(key.Text(), value.IsTrue(), value.Len() > 1))
		}
		if verb, _, _ := strings.Cut(s.change(c), " "); verb != "" {
			form = append(form, "state "+verb)
		}
		isNewCall := isNew("call ", string(c.Arguments.Compact())+s.whole(c))
		switch hasNewArgument := !c.Failed && isNew("argument ", names...); {
		case c.Failed && isNew("refusal ", strings.Join(form, " ")):
			refusals = append(refusals, c)
		case c.Failed:
		case isNew("answer ", form...):
			answers = append(answers, c)
		case hasNewArgument && (isNewCall || c.Probe == schemas.ProbeRepeat):
			others = append(others, c)
		case isNewCall:
			latest = append(latest, c)
		}
	}
	slices.Reverse(latest)
	// The last call comes early, since a fault of order or number shows only in a full state.
	first := min(1, len(latest))
	answers = slices.Concat(answers[:min(2, len(answers))], latest[:first], answers[min(2, len(answers)):], others)
	for n := range max(len(answers), len(refusals)) {
		ranked = slices.Concat(ranked, answers[min(n, len(answers)):min(n+1, len(answers))],
			refusals[min(n, len(refusals)):min(n+1, len(refusals))])
	}
	return append(ranked, latest[first:]...)
}

// scenario leaves out the answers, which the scenario's own checks judge.
func (p *suitePage) scenario(source schemas.Scenario, skill jsondoc.Value, passed bool) {
	verdict, steps := "did not pass", []string{}
	if passed {
		verdict = "passed"
	}
	for _, c := range newSession(skill).calls {
		if !c.Purpose.IsExaminers() {
			steps = append(steps, c.Tool)
		}
	}
	p.paragraphf("## %s: %s", markdown.Text(source.ID), verdict)
	lines := []string{
		"goal   " + shorten(source.Goal, longestLine), "steps  " + shorten(strings.Join(steps, ", "), longestLine),
	}
	for _, check := range source.Checks {
		if check.Expect != "" {
			lines = append(lines, "expect "+shorten(strings.TrimPrefix(check.Tool+": ", ": ")+check.Expect, longestLine))
		}
	}
	p.block(lines...)
}
