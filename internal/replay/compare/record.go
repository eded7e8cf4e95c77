package compare

import (
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A record is what the recorded calls say as a whole.
type record struct {
	// firstGiven maps each value and word of the arguments to the position of the first call that has it.
	// A small number is there only if it was given as an id.
	firstGiven map[string]int
	// values holds the strings of arguments and results, and members the tool and pointer of each result member.
	values, members map[string]bool
	// parameters holds the names of the arguments' members.
	parameters map[string]bool
	namesZip   bool
}

var zipName = lazy.Regexp(`(?i)\.(zip|gz|tgz|jar|epub|pdf|(xls|doc|ppt)[xm]|od[tsp])\b`)

func readRecord(calls []Call) record {
	r := record{
		firstGiven: map[string]int{}, values: map[string]bool{}, members: map[string]bool{}, parameters: map[string]bool{},
	}
	for n, call := range calls {
		r.namesZip = r.namesZip || zipName().Match(call.Arguments.Raw())
		treeOf(call.Arguments).walk(spot{}, func(at spot, value *node) {
			r.values[value.text], r.parameters[at.label] = true, true
			r.give(value.text, at.label, n)
			words := split(value.text)
			for i, w := range words {
				for _, piece := range pieces(w.text) {
					r.give(w.text[piece[0]:piece[1]], labelInArgument(words, i), n)
				}
			}
		})
		resultTree(call.Result).walk(spot{}, func(at spot, value *node) {
			r.members[call.Tool+at.pointer] = true
			if value.kind == jsondoc.String {
				r.values[value.text] = true
			}
		})
	}
	return r
}

// labelInArgument also takes a number in a path, as in notes/7, for an id.
func labelInArgument(words []word, n int) string {
	if n > 0 && words[n-1].text == "/" {
		return "id"
	}
	return labelBefore(words, n)
}

func (r record) give(text, label string, call int) {
	if _, given := r.firstGiven[text]; !given && text != "" && (!isSmallNumber(text) || namesID(label)) {
		r.firstGiven[text] = call
	}
}

// mentions reports whether a string of the record holds a text as a label.
func (r record) mentions(label string) bool {
	for value := range r.values {
		if strings.Contains(value, label+":") || strings.Contains(value, label+"=") {
			return true
		}
	}
	return false
}

// isGiven reports whether the caller supplied a text, in the call at that position or before it.
func (r record) isGiven(text string, call int) bool {
	first, given := r.firstGiven[text]
	return given && first <= call
}

// isWanted reports whether a text is first used as an argument after the call at that position.
func (r record) isWanted(text string, call int) bool { return r.firstGiven[text] > call }

var (
	memberName = lazy.Regexp(`^[\pL_$@][\pL_ -]*\d{0,3}[\pL_]*$`)
	alarm      = lazy.Regexp(`(?i)error|exception|fail|traceback`)
)

// isNewName reports whether a name can be that of a new member. One that the record has as data is rather an entry
// that should not be there, such as a key that was deleted.
func (r record) isNewName(name string) bool {
	return memberName().MatchString(name) && !alarm().MatchString(name) && !r.values[strings.TrimSpace(name)]
}
