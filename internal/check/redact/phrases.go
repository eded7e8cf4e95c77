package redact

import (
	"iter"
	"regexp"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A phrase is a pattern that is tried only where its opening starts a word. Its last group to match is the secret.
type phrase struct{ opening, pattern string }

// following makes one search of several phrases.
func following(phrases ...phrase) search {
	type compiled struct {
		opening string
		pattern func() *regexp.Regexp
	}
	var byInitial [256][]compiled
	for _, p := range phrases {
		byInitial[p.opening[0]] = append(byInitial[p.opening[0]], compiled{p.opening, lazy.Regexp(p.pattern)})
	}
	find := func(text string, yield func(span) bool) {
		for at := range len(text) {
			if byInitial[text[at]] == nil || isLetter(text[at]) && !startsWord(text, at) {
				continue
			}
			for _, p := range byInitial[text[at]] {
				if !strings.HasPrefix(text[at:], p.opening) {
					continue
				}
				if s := lastGroup(p.pattern(), text, at); s.end > 0 && !isPlaceholder(text[s.start:s.end]) && !yield(s) {
					return
				}
			}
		}
	}
	return func(text string) iter.Seq[span] {
		return func(yield func(span) bool) { find(text, yield) }
	}
}

func lastGroup(pattern *regexp.Regexp, text string, at int) span {
	const reach = 3000
	groups := pattern.FindStringSubmatchIndex(text[at:min(at+reach, len(text))])
	for n := len(groups) - 2; n > 0; n -= 2 {
		if groups[n] >= 0 {
			return span{at + groups[n], at + groups[n+1]}
		}
	}
	return span{}
}

func startsWord(text string, at int) bool {
	return at == 0 || !isAlphanumericOr(text[at-1], "") || at > 1 && text[at-2] == '\\'
}

const (
	// word is an argument of a command, in quotes or bare.
	word = `(?:'([^'"\n]+)'|\\*"([^\s"\\,:}\]][^"\\\n]*)\\*"|([^\s'"\\` + "`" + `-][^\s'"\\` + "`" + `]*))`
	// options is the rest of a command, up to one of them.
	options   = `[^\n|;&]{0,200}?`
	sqlString = `'([^'"\n]+)'`
	// secretEnding ends the name of a flag, an element or a variable.
	secretEnding = `(?i:pass(?:word|wd|phrase)|secret|(?:api|access|auth)[-_]?(?:key|token)|secret[-_]?key)`
)

// commands are the places where a secret follows its name with no = or : between them, or has no name.
var commands = following(
	phrase{"--", `^--(?:[a-z-]*` + secretEnding + `|pass|token)(?: +` + word + `|\\*", *\\*"([^"\\-][^"\\]*))`},
	phrase{"curl ", `^curl[^|;&]{0,400}?\s(?:-u ?|--user[ =]|--proxy-user[ =])\\*["']?[^\s:"']*:([^\s"'\\]+)`},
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
