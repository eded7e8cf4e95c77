package redact

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// A secrecy is what a name says about its value.
type secrecy int

const (
	ordinary secrecy = iota
	// vague names, such as openai_key, mostly name ids, so the value must also be long and random.
	vague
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
		idempotency cancel pertoken`)
	otherKeys = strings.Fields("PUB CACHE PRIMARY FOREIGN PARTITION SORT IDEMPOTENCY OBJECT S3 GPG HOST STORAGE")
	// idKeys are the words that make a key in lower case an id, besides those above.
	idKeys = strings.Fields(`record item row node entity doc issue project file image asset message thread task job
		event user unique hash dedup lookup routing shard range index group parent resource content start last`)
)

func secrecyOf(name string) secrecy {
	name = strings.TrimRight(name, digits+"_")
	if len(name) < 2 || len(name) > 100 || !strings.ContainsRune("adeghklmnstwy", rune(name[len(name)-1]|0x20)) {
		return ordinary
	}
	var buffer [100]byte
	letters := buffer[:0]
	for n := range len(name) {
		if scrub.IsLetter(name[n]) {
			letters = append(letters, name[n]|0x20)
		}
	}
	ends := func(ending string) bool {
		return len(letters) >= len(ending) && letters[len(letters)-1] == ending[len(ending)-1] &&
			string(letters[len(letters)-len(ending):]) == ending
	}
	endsInWord := func(word string) bool {
		at := len(name) - len(word)
		return ends(word) && (at == 0 || !scrub.IsLetter(name[at-1]) || name[at] < 'a' && name[at-1] >= 'a')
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
	case endsInWord("key") && len(letters) > len("key") && !holdsAny(strings.ToUpper(name), otherKeys) &&
		!holdsAny(string(letters), idKeys) && !holdsAny(string(letters), otherTokens):
		return vague
	}
	return ordinary
}

func holdsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

var (
	scheme = lazy.Regexp(
		`^(?i:bearer|basic|(api-)?token|digest|negotiate|ntlm|bot|apikey|key|ssws|oauth|splunk|aws4-hmac-sha256) +`)
	path = lazy.Regexp(`^(\.{0,2}/|~/|[A-Z]:\\)[\w.-]{1,15}([/\\][\w.-]+)*/?$|^https?://|^arn:`)
	// A reference is a variable, a template or a format's verb.
	reference = lazy.Regexp(
		`^(\$(\d|[A-Z_][A-Z\d_]*|[a-z_]+|env:\w+|[({].*)[,;.)]?|#?\{[\w .:\[\]]*\}|\{\{.*|<[^>]*>|%\w+%|` +
			`%(\(\w+\))?[a-z]|[xX]{3,8}|PASSWORD|TOKEN|SECRET|(API_)?KEY|(?i:your[-_ ][a-z_ -]+))$`)
	// A lookup names the variable or the vault's entry that holds a secret.
	lookup = lazy.Regexp(`^((?i:(os\.|process\.|import\.meta\.)?env(iron)?|secrets|vars?)[./:][A-Za-z_][A-Z_\d]*|` +
		`(secrets|var|local|settings|config)\.[a-z_]+|(op|vault|ref\+\w+)://.*|(?i:(os\.)?(get)?env(iron)?)[(\[].*|` +
		`!(Ref|Sub|GetAtt|ENV|env_var|secret|vault)|\$[a-z]+([A-Z][a-z]+)+|` +
		`([A-Z]+\d?_)+(KEY|TOKEN|SECRET|PASSWORD))[,;]?$`)
	// An amount is a price or a rate. A whole number may be a credential.
	amount = lazy.Regexp(`^([-$€£¥]?\d{0,9}(,\d{3})*[.,]\d+([eE][-+]?\d{1,3})?|\d+[eE]-\d{1,3})` +
		`(%|€|USD|EUR)?(/\w{1,10})?[,;]?$`)
	// randomKey is one run of characters, with no path or scope in it.
	randomKey = lazy.Regexp(`^[\w.-]{0,20}[A-Za-z\d]{16}[\w.-]*$|^[A-Za-z\d+/]{22,}={0,2}$`)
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
		slices.Contains(keywords, strings.ToLower(value)) || reference().MatchString(value) ||
		lookup().MatchString(value)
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
	case s == vague && (len(value) > 300 || !randomKey().MatchString(value) || !strings.ContainsAny(value, digits) ||
		strings.Trim(value, digits) == "" || wordsAndNumbers().MatchString(value)):
		return -1
	case len(value) < 8 || amount().MatchString(value) || strings.ContainsAny(value, " \n") ||
		path().MatchString(value) || !strings.ContainsAny(value, digits) && isWords(value):
		return -1
	}
	return start
}

var (
	plainWords      = lazy.Regexp(`^[a-z]{1,15}( |$)`)
	wordsAndNumbers = lazy.Regexp(`^([A-Z]*[a-z]{3,15}|[A-Z]{2,8}|[A-Z][a-z]|\d{1,4}|[_./-]){1,9}$`)
)
