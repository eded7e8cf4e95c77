package guide

import (
	"iter"
	"regexp"
	"strings"

	"github.com/supervisor/supervisor/internal/check/frozen/markdown"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
)

// A mask takes out of a session's text whatever was true of that session alone.
type mask struct {
	day     string          // on which the session ran
	tag     *regexp.Regexp  // what the built-in teacher appended to the names that it made up, or nil
	minted  map[string]bool // ids that the server made
	written map[string]bool // texts that the caller chose
	secrets []string
}

const (
	scratch     = "{scratch}"
	timePattern = `\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z| ?[+-]\d\d:?\d\d)?)?` +
		`|(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(?:\d\d? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)` +
		`[a-z]* (?:\d\d?,? )?\d{4}|\d\d?/\d\d?/\d{4}|\d\d?:\d\d:\d\d(?:\.\d+)?`
	tokenPattern = `[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)*`
)

var (
	maskable  = lazy.Regexp(`\{scratch\}|` + timePattern + `|` + tokenPattern)
	clock     = lazy.Regexp(`^(?:` + timePattern + `|1[7-9]\d{8}(?:\d{3})?(?:\.\d+)?)$`)
	generated = lazy.Regexp(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{8}T\d{6}|\d{4}-\d\d-\d\d.` +
		`|[_-]1[7-9]\d{8}|^example-.*\d{4}`)
	sessionTag = lazy.Regexp(`[a-z][ _-]([a-z]\d{4})(?:$|[^A-Za-z0-9])`)
)

// tokens yields each match of [tokenPattern]. A result may hold millions, which a regexp is too slow to list.
func tokens(text string) iter.Seq[string] {
	isPart := func(at int) bool { return at < len(text) && markdown.IsAlphanumeric(rune(text[at])) }
	return func(yield func(string) bool) {
		for start, end := 0, 0; start < len(text); start = end + 1 {
			end = start
			for isPart(end) || end > start && isPart(end+1) && (text[end] == '_' || text[end] == '-') {
				end++
			}
			if end > start && !yield(text[start:end]) {
				return
			}
		}
	}
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func newMask(skill jsondoc.Value) mask {
	m := mask{minted: map[string]bool{}, written: map[string]bool{}}
	m.day, _, _ = strings.Cut(skill.Get("created_at").Text(), "T")
	const shortestSecret, mostSecrets = 6, 64 // a shorter one would match ordinary words
	for n, block := range skill.Get("proof", "authority_result", "authorization_blocks").Items() {
		if secret := block.Get("authorization_token").Text(); len(secret) >= shortestSecret && n < mostSecrets {
			m.secrets = append(m.secrets, secret)
		}
	}
	return m
}

func (m *mask) findTag(arguments []leaf) {
	for _, argument := range arguments {
		if m.tag != nil {
			return
		}
		if found := sessionTag().FindStringSubmatch(argument.text); found != nil {
			m.tag = regexp.MustCompile(`[ _-]?` + found[1])
		}
	}
}

func (m *mask) isMinted(text string) bool {
	const shortest = 7
	return m.minted[text] || len(text) >= shortest && (endsAtRandom(text) || generated().MatchString(text))
}

// endsAtRandom reports whether what follows a text's last _ or - mixes letters and digits as a hash or a key does.
func endsAtRandom(text string) bool {
	const shortestHash, shortestKey = 7, 20
	last := text[strings.LastIndexAny(text, "_-")+1:]
	isHash := len(last) >= shortestHash && strings.Trim(last, "0123456789abcdef") == ""
	isKey := len(last) >= shortestKey && strings.TrimFunc(last, markdown.IsAlphanumeric) == ""
	return (isHash || isKey) && hasDigit(last) && strings.Trim(last, "0123456789") != ""
}

// isMintedToken is like isMinted, for a text that is one token. It passes over prose without searching it.
func (m *mask) isMintedToken(text string) bool {
	for first := range tokens(text) {
		return first == text && m.isMinted(text)
	}
	return false
}

// placeholder returns what stands for one match of maskable, or "" if it may be shown.
func (m *mask) placeholder(word string, inArgument bool) string {
	switch {
	case word == scratch:
		return "<dir>"
	case clock().MatchString(word):
		isChosen := inArgument || m.written[word]
		if isChosen && (m.day == "" || !strings.HasPrefix(word, m.day)) {
			return ""
		}
		return "<time>"
	case m.isMinted(word):
		return "<id>"
	}
	return ""
}

// spell returns about limit bytes of a text, as escape writes it and with placeholders.
func (m *mask) spell(text string, limit int, inArgument bool, escape func(string) string) string {
	for _, secret := range m.secrets {
		if limits.Reached() { // each secret can lengthen the text
			return ""
		}
		text = strings.ReplaceAll(text, secret, "(withheld)")
	}
	text = cut(text, 16*limit) // far enough on that no id is cut before it is recognised
	if m.tag != nil {
		text = m.tag.ReplaceAllString(text, "")
	}
	var b strings.Builder
	done := 0
	for _, at := range maskable().FindAllStringIndex(text, -1) {
		if b.Len()+at[0]-done > limit {
			break
		}
		if placeholder := m.placeholder(text[at[0]:at[1]], inArgument); placeholder != "" {
			b.WriteString(escape(text[done:at[0]]) + placeholder)
			done = at[1]
		}
	}
	return b.String() + escape(cut(text[done:], max(0, limit-b.Len())))
}
