package bug

// What the kind needs in order to show:
//
//	text_altered  write a text of plain words with accents, CJK or punctuation between them, then read the thing before
//	              any other write. Or make a thing with a line break in its name, then list.

import (
	"fmt"
	"html"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/supervisor/supervisor/internal/check/effect"
)

// tidying are the words of a description that says that text does not come back as it was sent.
var tidying = vocabulary{
	"normalised", "normalized", "normalise", "normalize", "sanitised", "sanitized", "sanitise", "sanitize", "slug",
	"stripped", "truncated", "escaped", "html", "ascii", "converted", "rendered",
}

func ascii(text string) string { return replaceWide(text, func(rune) string { return "" }) }

func replaceWide(text string, with func(rune) string) string {
	var out strings.Builder
	for _, r := range text {
		if r > unicode.MaxASCII {
			out.WriteString(with(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// misencodings lists what a wrong encoding makes of a text.
func misencodings(text string) (forms []string) {
	for _, page := range []*charmap.Charmap{charmap.ISO8859_1, charmap.Windows1252} {
		if form, err := page.NewDecoder().String(text); err == nil {
			forms = append(forms, form)
		}
	}
	for _, sign := range []string{"?", "\uFFFD"} {
		forms = append(forms,
			replaceWide(text, func(rune) string { return sign }),
			replaceWide(text, func(r rune) string { return strings.Repeat(sign, utf8.RuneLen(r)) }),
			replaceWide(text, func(r rune) string {
				if r <= unicode.MaxLatin1 {
					return string(r)
				}
				return sign
			}))
	}
	return forms
}

func textAltered(w *write) *Bug {
	if w.Failed || w.does == deletes {
		return nil
	}
	for _, a := range w.arguments {
		if !a.isText() || !utf8.ValidString(a.value) || !a.fits() || a.isID() || w.known.senders[a.value][0] != w.step ||
			w.known.told[a.value] != nil {
			continue
		}
		for _, read := range w.after {
			if read.Failed || strings.Contains(fold(read.text), fold(a.value)) {
				continue
			}
			if shown, cause := w.alteration(a, read); shown != "" {
				found := w.accuse(TextAltered, w.describe(a)+" to come back as it was sent",
					fmt.Sprintf("%s shows %s", read.Tool, quote(shown)), read, w.origin())
				found.Cause = cause
				return found
			}
		}
	}
	return nil
}

// lineForges finds a name whose second line is listed as an entry of its own. Prose may just print the name as it is,
// so there the entry must have been given an id in front.
func lineForges(w *write) *Bug {
	for _, a := range w.arguments {
		first, rest, _ := strings.Cut(a.value, "\n")
		words := effect.Words(rest)
		if w.made == nil || !a.isKey() || len(words) < 2 || hasDigit(rest) || w.known.marks[phrase(rest)] != nil ||
			(vocabulary{"line", "newline"}).meets(slices.Concat(w.description, terms(a.schema.Get("description").Text()))) {
			continue
		}
		for _, read := range w.after {
			isForged := func(item *effect.Record) bool {
				front, _, _ := strings.Cut(item.Text, words[0])
				return len(item.Holding(rest)) > 0 && len(item.Holding(first)) == 0 &&
					(item.IsProse && hasDigit(front) || !item.IsProse && slices.ContainsFunc(item.Fields,
						func(f effect.Field) bool { return a.names(f.Name) && strings.Contains(f.Value, words[0]) }))
			}
			if read.does == lists && read.count(first) > 0 && slices.ContainsFunc(itemsOf(read), isForged) {
				found := w.accuse(TextAltered, w.describe(a)+" to make one entry",
					read.Tool+" shows its second line as another", read, w.origin())
				found.Cause = "line break"
				return found
			}
		}
	}
	return nil
}

// alteration returns what a read shows in place of a text, and the likely cause.
func (w *write) alteration(a argument, read *step) (shown, cause string) {
	isShown := func(form string) bool {
		return form != a.value && len(letters(form)) > 2 && w.known.senders[form] == nil && strings.Contains(read.text, form)
	}
	if forms := misencodings(a.value); slices.ContainsFunc(forms, isShown) {
		return forms[slices.IndexFunc(forms, isShown)], "encoding"
	}
	if tidying.meets(slices.Concat(w.description, read.description, terms(a.schema.Get("description").Text()))) {
		return "", ""
	}
	// Anything else may be how an answer quotes or shortens, unless it is the field itself in a read of the thing.
	if read.target == nil || read.target != w.made && (read.target != w.target || !w.changesWhole()) ||
		read.does == lists ||
		!read.asksOnlyFor(read.target) || (vocabulary{"path", "filename", "slug", "key", "url"}).has(a.last()) {
		return "", ""
	}
	// Prose need not label a text, but a word that has lost its accented letters gives it away.
	bare := strings.Join(strings.Fields(ascii(a.value)), " ")
	if strings.Contains(bare, " ") && isShown(bare) &&
		read.count(bare) > 0 && !strings.Contains(read.text, bare+"…") && !strings.Contains(read.text, bare+".") &&
		!vocabulary(effect.Words(a.value)).covers(effect.Words(bare)) {
		return bare, "encoding"
	}
	shown, holder := a.field(read.State)
	if holder == nil || w.known.senders[shown] != nil || !isRemnant(shown, a.value, holder) {
		return "", ""
	}
	return shown, "characters"
}

// isRemnant reports whether a field is a text with some of its characters dropped or escaped, and no slug or preview.
func isRemnant(shown, sent string, holder *effect.Record) bool {
	isSlug := strings.Contains(sent, " ") && !strings.Contains(shown, " ")
	if isSlug || len(letters(shown)) < 3 || strings.HasSuffix(shown, "...") || strings.HasSuffix(shown, "…") {
		return false
	}
	// Such as a tag without its "#", or a name without its extension.
	if bare := fold(shown); bare == fold(strings.TrimLeft(sent, "#@")) ||
		bare == fold(strings.TrimSuffix(sent, path.Ext(sent))) {
		return false
	}
	if html.UnescapeString(shown) == sent {
		return true
	}
	if holder.IsProse { // where a value ends, and how it is quoted, is a guess
		return ascii(sent) != sent && fold(shown) == fold(ascii(sent)) && !strings.HasPrefix(fold(sent), fold(shown))
	}
	return ascii(letters(shown)) == ascii(letters(sent)) || strings.HasPrefix(sent, shown)
}
