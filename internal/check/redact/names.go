package redact

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

// A secrecy is what a name says about its value.
type secrecy int

const (
	ordinary secrecy = iota
	// doubtful names, such as token, have other uses, so the value must also look like a credential.
	doubtful
	certain
	// header names are followed by a scheme, or by a list of cookies.
	header
)

var (
	certainEndings = strings.Fields(`password passwd passphrase passcode passwordconfirmation passwordconfirm secret
		secretkey secretkeybase secretaccesskey apikey privatekey accountkey sharedaccesskey accesstoken authtoken
		apitoken refreshtoken sessiontoken bearertoken dbpass dbpwd secretstring`)
	doubtfulEndings = strings.Fields(`token credential credentials accesskey authkey appkey applicationkey adminkey
		clientkey clientkeydata consumerkey encryptionkey licensekey masterkey servicekey rolekey sessionkey signingkey
		subscriptionkey presharedkey functionskey amzsignature googsignature passwordhash`)
	// shortWords count only as a whole word, unlike in bypass or author.
	shortWords = strings.Fields("pass pwd pw auth psk pat jwt sig")
	// otherTokens mark a place in a list, or belong to a tokenizer.
	otherTokens = strings.Fields(`page next prev continu cursor pagination sync delta resum progress starting scroll
		idempotency cancel`)
	otherKeys = strings.Fields("PUB CACHE PRIMARY FOREIGN PARTITION SORT IDEMPOTENCY OBJECT S3 GPG HOST STORAGE")
)

func secrecyOf(name string) secrecy {
	name = strings.TrimRight(name, digits+"_")
	if len(name) < 2 || len(name) > 100 || !strings.ContainsRune("adeghklmnstwy", rune(name[len(name)-1]|0x20)) {
		return ordinary
	}
	var buffer [100]byte
	letters := buffer[:0]
	for n := range len(name) {
		if isLetter(name[n]) {
			letters = append(letters, name[n]|0x20)
		}
	}
	ends := func(ending string) bool {
		return len(letters) >= len(ending) && letters[len(letters)-1] == ending[len(ending)-1] &&
			string(letters[len(letters)-len(ending):]) == ending
	}
	endsInWord := func(word string) bool {
		at := len(name) - len(word)
		return ends(word) && (at == 0 || !isLetter(name[at-1]) || name[at] < 'a' && name[at-1] >= 'a')
	}
	switch {
	case ends("authorization"), ends("cookie"):
		return header
	case slices.ContainsFunc(certainEndings, ends), name == "Pwd", strings.HasSuffix(name, "_PASS"), ends("mysqlpwd"):
		return certain
	case ends("token") && holdsAny(string(letters), otherTokens):
		return ordinary
	case slices.ContainsFunc(doubtfulEndings, ends), slices.ContainsFunc(shortWords, endsInWord),
		strings.HasSuffix(name, "_KEY") && !holdsAny(name, otherKeys):
		return doubtful
	}
	return ordinary
}

func holdsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

var (
	scheme = lazy.Regexp(
		`^(?i:bearer|basic|token|digest|negotiate|ntlm|bot|apikey|key|ssws|oauth|splunk|aws4-hmac-sha256) +`)
	path = lazy.Regexp(`^(\.{0,2}/|~/|[A-Z]:\\)[\w.-]{1,15}([/\\][\w.-]+)*/?$|^https?://|^arn:`)
	// A reference is a variable, a template or a format's verb.
	reference = lazy.Regexp(
		`^(\$(\d|[A-Z_][A-Z\d_]*|[a-z_]+|env:\w+|[({].*)[,;.)]?|#?\{[\w .:\[\]]*\}|\{\{.*|<[^>]*>|%\w+%|` +
			`%(\(\w+\))?[a-z]|[xX]{3,8}|PASSWORD|TOKEN|SECRET|(API_)?KEY|(?i:your[-_ ][a-z_ -]+))$`)
	anyMarker = lazy.Regexp(`\[REDACTED(_[A-Z_]+)?\]`)
	keywords  = strings.Fields(`true false null none nil undefined yes no string str text bytes bool boolean int number
		any required optional varchar secretstr await new not redacted flag option argument parameter is to and or for with`)
)

// isPlaceholder reports whether a value stands for a secret, and is not one.
func isPlaceholder(value string) bool {
	if len(value) > 300 {
		return strings.HasPrefix(value, "$(")
	}
	return strings.Trim(anyMarker().ReplaceAllString(value, ""), " *•.…?-=|>,;:)}") == "" ||
		slices.Contains(keywords, strings.ToLower(value)) || reference().MatchString(value)
}

// secretPart returns where the secret starts in a value that has such a name, or -1.
func (s secrecy) secretPart(value string) int {
	start := 0
	if s == ordinary {
		return -1
	}
	if s != certain {
		start = len(scheme().FindString(value))
	}
	value = value[start:]
	switch {
	case isPlaceholder(value):
		return -1
	case s == certain, s == header && start > 0 && len(value) >= 8 && !plainWords().MatchString(value):
		return start
	case s == header && strings.Contains(value, "="):
		return start
	case len(value) < 8 || strings.ContainsAny(value, " \n") || path().MatchString(value) ||
		!strings.ContainsAny(value, digits) && isWords(value):
		return -1
	}
	return start
}

var plainWords = lazy.Regexp(`^[a-z]{1,15}( |$)`)
