package render

import (
	"fmt"
	"strings"
	"unicode"
)

// wordJoiner follows @ and #. Without it GitHub would make mentions and references of them, since it looks for those
// after it has undone the escapes.
const wordJoiner = "&#8288;"

var escapes = strings.NewReplacer(
	"`", "&#96;", "$", "&#36;", "<", "&#60;", ">", "&#62;", "|", "&#124;", "@", "&#64;"+wordJoiner, "#", `\#`+wordJoiner,
	`\`, `\\`, "*", `\*`, "[", `\[`, "]", `\]`, "~", `\~`, "&", `\&`)

// inert returns text as one line of Markdown that forms no markup, link, mention or formula, and hides nothing.
// It is safe anywhere but at the start of a line.
func inert(text string) string {
	isInWord := func(at int) bool {
		return 0 <= at && at < len(text) && text[at] <= unicode.MaxASCII &&
			unicode.In(rune(text[at]), unicode.Letter, unicode.Digit)
	}
	var b strings.Builder
	for at, r := range text {
		switch {
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !unicode.Is(unicode.Join_Control, r),
			0xe0000 <= r && r <= 0xe0fff:
			fmt.Fprintf(&b, `\\u%04x`, r)
		case r == '_' && (!isInWord(at-1) || !isInWord(at+1)), strings.HasPrefix(text[at:], "://"),
			r == '.' && strings.EqualFold(text[max(0, at-3):at], "www"):
			b.WriteString(`\` + string(r))
		default:
			b.WriteString(escapes.Replace(string(r)))
		}
	}
	return b.String()
}
