package cost

import (
	"bytes"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/redact"
)

// OfJSON returns the steps that it takes to parse and hash a text, or a part of one. It goes by the punctuation
// that each value needs, and so also counts JSON that is held in a string.
func OfJSON(text []byte) int {
	const perValue = 12
	values := 0
	for _, mark := range []string{",", ":", "["} {
		values += bytes.Count(text, []byte(mark))
	}
	return len(text) + perValue*values
}

// OfDenseYAML returns what must be paid before a text is parsed as YAML, since the parser keeps a large node for each
// value. A text with no more punctuation than a person would write is free.
func OfDenseYAML(text []byte) int {
	const bytesPerFreeMark, perMark = 4, 3000
	marks := 0
	for _, mark := range []byte(",:?-[{") {
		marks += bytes.Count(text, []byte{mark})
	}
	return perMark * max(marks-len(text)/bytesPerFreeMark, 0)
}

// OfFileName returns the price of printing the name of a file. An ordinary one is free, so that a verdict does not
// depend on where the submission was put.
func OfFileName(name string) int {
	const ordinary, perByte = 256, 40
	return perByte * max(len(name)-ordinary, 0)
}

const perMessage, perByteKept = 200, 10

// Messagef is [redact.Messagef], charged for. It returns "" once the allowance is exhausted.
func (a *Allowance) Messagef(format string, args ...any) string {
	if a == nil {
		return redact.Messagef(format, args...)
	} else if a.Exhausted() {
		return ""
	}
	steps := perMessage
	for _, arg := range args {
		switch arg := arg.(type) {
		case string:
			steps += len(arg)/4 + redact.MessageSteps(arg)
		case []byte:
			steps += len(arg) + redact.MessageSteps(string(arg))
		case error:
			steps += len(arg.Error()) + redact.MessageSteps(arg.Error())
		case []string:
			text := strings.Join(arg, " ")
			steps += 4*len(text) + redact.MessageSteps(text)
		}
	}
	if !a.Spend(steps) {
		return ""
	}
	message := redact.Messagef(format, args...)
	a.Spend(perByteKept * len(message))
	return message
}

// Message is to [redact.Message] as [Allowance.Messagef] is to [redact.Messagef].
func (a *Allowance) Message(text string) string {
	if !a.SpendOnMessages(text) {
		return ""
	}
	return redact.Message(text)
}

// SpendOnMessages charges for messages that were made without an allowance.
func (a *Allowance) SpendOnMessages(messages ...string) bool {
	for _, message := range messages {
		if a == nil || a.Exhausted() {
			break
		}
		a.Spend(perMessage + perByteKept*len(message) + redact.MessageSteps(message))
	}
	return !a.Exhausted()
}

// SpendOnRedacting charges for searching every text in a value for secrets.
func (a *Allowance) SpendOnRedacting(v jsondoc.Value) bool {
	return a == nil || !v.AnyText(true, func(text []byte) bool { return !a.Spend(2 * redact.Steps(string(text))) })
}

var ignoresCase = lazy.Regexp(`\(\?[a-zA-Z]*i`)

// Pattern charges for compiling a regular expression. It returns about how many instructions RE2 makes of it.
// The size is 0 if the pattern is not RE2.
func (a *Allowance) Pattern(pattern string) (size int, ok bool) {
	const perPattern, perByte, perUnicodeClass, perFoldedRange, perInstruction = 500, 60, 30_000, 1_500_000, 60
	steps := perPattern + perByte*len(pattern) +
		perUnicodeClass*(strings.Count(pattern, `\p`)+strings.Count(pattern, `\P`))
	// To ignore case, the parser goes through a range one character at a time.
	if strings.Contains(pattern, "(?") && ignoresCase().MatchString(pattern) {
		steps += perFoldedRange * wideRanges(pattern)
	}
	if !a.Spend(steps) {
		return 0, false
	}
	if tree, err := syntax.Parse(pattern, syntax.Perl); err == nil {
		size = UnrolledSize(tree)
	}
	return size, a.Spend(perInstruction * size)
}

// wideRanges counts the hyphens that may start a range which ends outside ASCII.
func wideRanges(pattern string) (count int) {
	for _, rest := range strings.Split(pattern, "-")[1:] {
		if rest != "" && rest[0] >= utf8.RuneSelf || strings.HasPrefix(rest, `\x{`) || strings.HasPrefix(rest, `\u`) {
			count++
		}
	}
	return count
}

// UnrolledSize is about the number of instructions that RE2 makes of a pattern.
func UnrolledSize(tree *syntax.Regexp) int {
	size := 0
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += UnrolledSize(sub)
	}
	return max(size, 1) * max(tree.Min, tree.Max, 1)
}
