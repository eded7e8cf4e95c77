package explore

import (
	"path"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A complaint is an error message, read against the call that drew it.
type complaint struct {
	// text leaves out the tool's name and the examples, neither of which is at fault. words is it in lower case.
	text, words string
	// gist is the same for errors that differ only in the values that they repeat.
	gist string
	// isPointed is set if it repeats a value, and isList if it names so many options that it only lists them.
	isPointed, isList bool
}

var advice = lazy.Regexp(`(?i)\b(?:such as|e\.g\.|for example|use \w+ notation).*`)

// proseOf returns the sentences of an error that is written as JSON, and any other error as it is.
func proseOf(message string) string {
	parsed, err := jsondoc.Parse([]byte(message))
	if err != nil {
		return message
	}
	var sentences []string
	parsed.AnyText(false, func(text []byte) bool {
		sentences = append(sentences, string(text))
		return false
	})
	return strings.Join(sentences, "\n")
}

func newComplaint(failed *step, message string) complaint {
	c := complaint{text: advice().ReplaceAllString(strings.ReplaceAll(message, failed.tool.Name+":", ""), "")}
	c.words, c.gist = " "+strings.Join(Words(c.text), " ")+" ", c.text
	options := 0
	for _, f := range failed.forks {
		if c.repeats(f) {
			c.isPointed, c.gist = true, strings.ReplaceAll(c.gist, f.slot.text, "")
		} else if f.optional && c.names(f) {
			options++
		}
	}
	c.gist, c.isList = strings.Join(Words(c.gist), " "), options > 3
	return c
}

func (c complaint) repeats(f fork) bool {
	return f.slot != nil && len(f.slot.text) > 1 && strings.Contains(c.text, f.slot.text)
}

func (c complaint) names(f fork) bool {
	return f.name != "" && strings.Contains(c.words, " "+strings.Join(Words(f.name), " ")+" ")
}

func (c complaint) blames(f fork) bool { return c.repeats(f) || c.names(f) }

// cost says how unlikely a change at a fork is to cure the complaint. An empty one stands for a result that is empty.
func (c complaint) cost(f fork) int {
	isTrusted := f.slot != nil && f.slot.weight >= weightRecalled
	switch {
	case c.text == "" && f.slot != nil && f.slot.class == classQuery:
		return costOfBlamed
	case c.repeats(f) && !isTrusted, c.names(f) && f.optional && !c.isList:
		return costOfBlamed
	case c.repeats(f), c.names(f) && !isTrusted && !c.isPointed:
		return costOfBlamed + 1
	case c.names(f):
		return costOfUnblamed
	case isTrusted, c.isPointed, f.optional && c.text == "":
		return costOfTrusted
	}
	return costOfUnblamed
}

// hintsFor returns the values that an error offers for a slot, other than those which it only repeats.
func hintsFor(s *slot, failed *step, message string) (hints []string) {
	if s.shape.get("enum").Exists() {
		return nil
	}
	if s.class == classPath {
		for _, extension := range extensionsIn(message) {
			if s.invention != "" {
				hints = append(hints, strings.TrimSuffix(s.text, path.Ext(s.text))+extension)
			}
		}
		return hints[:min(len(hints), 2)]
	}
	hints = slices.DeleteFunc(offeredIn(message), func(offered string) bool {
		return slices.ContainsFunc(failed.forks, func(f fork) bool {
			return f.name == offered || f.slot != nil && f.slot.text == offered
		})
	})
	return hints[:min(len(hints), 3)]
}
