package redact

import (
	"iter"
	"regexp"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// A phrase is a pattern that is tried only where its opening starts a word. Its last group to match is the secret.
type phrase struct{ opening, pattern string }

// A phrasebook has phrases by their first byte.
type phrasebook [256][]compiledPhrase

type compiledPhrase struct {
	phrase
	compiled func() *regexp.Regexp
}

// openings yields each place at which a phrase is to be tried.
func (book *phrasebook) openings(text string) iter.Seq2[int, *compiledPhrase] {
	return func(yield func(int, *compiledPhrase) bool) {
		for at := range len(text) {
			// What a flag's pattern finds from the middle of a row of hyphens, it finds from the start too.
			if book[text[at]] == nil || scrub.IsLetter(text[at]) && !startsWord(text, at) ||
				text[at] == '-' && strings.HasSuffix(text[:at], "-") && !strings.HasPrefix(text[at:], "--p") &&
					!strings.HasPrefix(text[at:], "--t") {
				continue
			}
			for n := range book[text[at]] {
				p := &book[text[at]][n]
				if last := at + len(p.opening) - 1; last < len(text) && text[last] == p.opening[last-at] &&
					strings.HasPrefix(text[at:], p.opening) && !yield(at, p) {
					return
				}
			}
		}
	}
}

// following makes one search of several phrases.
func following(phrases ...phrase) search {
	book := new(phrasebook)
	for _, p := range phrases {
		book[p.opening[0]] = append(book[p.opening[0]], compiledPhrase{p, lazy.Regexp(p.pattern)})
	}
	return func(text string) iter.Seq[span] {
		return func(yield func(span) bool) {
			for at, p := range book.openings(text) {
				if s := lastGroup(p.compiled(), text, at); s.End > 0 && !isPlaceholder(text[s.Start:s.End]) && !yield(s) {
					return
				}
			}
		}
	}
}

// reach is how far a phrase may go on.
const reach = 3000

func lastGroup(pattern *regexp.Regexp, text string, at int) span {
	groups := pattern.FindStringSubmatchIndex(text[at:min(at+reach, len(text))])
	for n := len(groups) - 2; n > 0; n -= 2 {
		if groups[n] >= 0 {
			return span{Start: at + groups[n], End: at + groups[n+1]}
		}
	}
	return span{}
}

func startsWord(text string, at int) bool {
	return at == 0 || !scrub.IsAlphanumericOr(text[at-1], "") || at > 1 && text[at-2] == '\\'
}

const (
	// word is an argument of a command, in quotes or bare.
	word = `(?:'([^'"\n]+)'|\\*"([^\s"\\,:}\]][^"\\\n]*)\\*"|([^\s'"\\` + "`" + `-][^\s'"\\` + "`" + `]*))`
	// options is the rest of a command, up to one of them.
	options   = `[^\n|;&]{0,200}?`
	sqlString = `'([^'"\n]+)'`
	// cookies follow one of curl's flags. An argument with no = in it names a file.
	cookies = `(?:[ =]*\$?'([\w.%-]+=[^'\n]+)'|(?:[ =]*|\\*", *)\\*"([\w.%-]+=[^"\\\n]+)\\*"|` +
		`[ =]+([\w.%-]+=[^\s'"\\;&|` + "`" + `]+))`
	// secretEnding ends the name of a flag, an element or a variable.
	secretEnding = `(?i:pass(?:word|wd|phrase)|secret|(?:api|access|auth)[-_]?(?:key|token)|secret[-_]?key)`
)

// commands are the places where a secret follows its name with no = or : between them, or has no name.
var commands = following(
	phrase{"--", `^--(?:[a-z-]*` + secretEnding + `|pass|token)(?: +` + word + `|\\*", *\\*"([^"\\-][^"\\]*))`},
	phrase{"curl ", `^curl[^|;&]{0,400}?\s(?:-u *|--(?:proxy-)?user[ =]+)\\*["']?[^\s:"']*:'?([^\s"'\\]+)`},
	phrase{"-b", `^-b` + cookies}, phrase{"--cookie", `^--cookie` + cookies},
	phrase{"curl ", `^curl[^|]{0,400}?\s-[A-Za-z]+b` + cookies},
	phrase{"--oauth2-bearer", `^--oauth2-bearer[ =]+` + word},
	phrase{"mysql", `^mysql\w*` + options + ` -p` + word},
	phrase{"mariadb", `^mariadb` + options + ` -p` + word},
	phrase{"sshpass ", `^sshpass +-p ?` + word},
	phrase{"redis-cli ", `^redis-cli` + options + ` -a ` + word},
	phrase{"mongo", `^mongo(?:sh|dump|restore)?(?: ` + options + `)? -p ` + word},
	phrase{"login ", `^login (?:\S+\s+password +` + word + `|(?:` + options + ` )?-u \S+ -p ` + word + `)`},
	phrase{"aws_secret_access_key ", `^\w+ +([\w/+]{30,})`},
	phrase{"IDENTIFIED ", `^IDENTIFIED (?:WITH \w+ )?BY ` + sqlString},
	phrase{"identified ", `^identified (?:with \w+ )?by ` + sqlString},
	phrase{"PASSWORD '", `^PASSWORD ` + sqlString},
	phrase{"password ", `^password (?:` + sqlString + `|is:? ["'\x60]?` +
		`([^\s"'\\]*[A-Za-z][^\s"'\\]*\d[^\s"'\\,.` + "`" + `]*))`},
	phrase{"Private-Lines: ", `^Private-Lines: \d+\s+((?:[\w+/=]+\r?\n)*[\w+/=]+)\r?\n`}, // PuTTY
	phrase{"<", `^<[\w:.-]*` + secretEnding + `>([^<"\n]+)</`},
	// A name and its value as two members or attributes, as in Kubernetes and .NET.
	phrase{"name", pair}, phrase{"key=", pair},
)

const pair = `^\w+\\*"?[:=] ?\\*"?[\w.-]*` + secretEnding + `\\*"?(?:[,\s]|\\n)+\\*"?value\\*"?[:=] ?` + word
