package mcp

import (
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

const (
	marker = "[REDACTED_SECRET]"
	// shortestSecret keeps values such as 1 and true from being replaced wherever they occur.
	shortestSecret = 8
)

// secrets are the values that the user gave a server, and that it may say back.
type secrets struct {
	rewriter
	// credentials are the secrets that even a tool list must not hold. The others, such as a mode, may appear there.
	credentials []string
}

func secretsOf(config Config, endpoint *url.URL) secrets {
	var s secrets
	s.add(true, config.Secrets...)
	s.addArguments(config.Command)
	for _, values := range config.Headers {
		for _, value := range values {
			_, token, _ := strings.Cut(value, " ")
			s.add(true, value, strings.TrimSpace(token))
		}
	}
	for name, value := range config.Env {
		if !isPlace(value) {
			s.add(looksSecret(name, value), value)
			s.addWithin(value)
		}
	}
	if endpoint != nil {
		if user := endpoint.User; user != nil {
			password, _ := user.Password()
			s.add(true, password, base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
			s.add(password == "", user.Username())
		}
		s.add(false, endpoint.RawQuery)
		for name, values := range endpoint.Query() {
			for _, value := range values {
				s.add(looksSecret(name, value), value)
			}
		}
	}
	s.seal()
	return s
}

// seal makes the rewriter of all that was added.
func (s *secrets) seal() {
	markers := map[string]string{}
	for _, secret := range s.old {
		markers[secret] = marker
	}
	s.rewriter = newRewriter(markers)
}

func (s *secrets) add(isCredential bool, values ...string) {
	for _, value := range values {
		if len(value) < shortestSecret {
			continue
		}
		forms := spellings(value)
		if s.old = append(s.old, forms...); isCredential {
			s.credentials = append(s.credentials, forms...)
		}
	}
}

var secretName = lazy.Regexp(
	`(?i)^[\w.-]*(key|token|secret|pass(word|wd|phrase)?|pwd|\b(pat|auth)|credentials?|cookie)$`)

// isSecretArgument reports whether a flag is named for a secret, and is given no path or other flag instead.
func isSecretArgument(flag, value string) bool {
	return value != "" && value[0] != '-' && secretName().MatchString(flag) && !exists(value) && !isPlace(value)
}

// addArguments adds the secrets of a command line. Unlike variables, most arguments are none, and results need them.
func (s *secrets) addArguments(command []string) {
	for n, word := range command {
		name, value, joined := strings.Cut(word, "=")
		if !joined && strings.HasPrefix(word, "-") && n+1 < len(command) {
			value = command[n+1]
		}
		if isSecretArgument(name, value) {
			s.addGuess(value)
		}
	}
	s.addWithin(command...)
}

// addWithin adds the secrets that are parts of words, such as a URL's password or a header's token.
func (s *secrets) addWithin(words ...string) {
	list, _ := jsondoc.From(words) // what cannot be encoded is not found
	for _, value := range redact.Under(schemas.ProfileSecrets).Find(list) {
		if decoded, err := url.PathUnescape(value); err == nil {
			s.addGuess(decoded)
		}
		s.addGuess(value)
	}
}

// addGuess adds a value that seems to be a credential. A tool list may hold one that is a plain word, such as postgres.
func (s *secrets) addGuess(value string) {
	if !redact.IsAddress(value) {
		s.add(strings.Trim(value, "abcdefghijklmnopqrstuvwxyz_-") != "", value)
	}
}

func looksSecret(name, value string) bool {
	words := []string{"KEY", "TOKEN", "SECRET", "PASS", "AUTH", "CREDENTIAL", "COOKIE"}
	return redact.Text(value) != value || slices.ContainsFunc(words,
		func(word string) bool { return strings.Contains(strings.ToUpper(name), word) })
}

// isPlace reports whether a variable's value is a directory or a scratch path. Results often mention those, so they
// are not treated as secrets.
func isPlace(value string) bool {
	info, err := os.Stat(value)
	return filepath.IsAbs(value) && err == nil && info.IsDir() || namesScratch(value) && redact.Text(value) == value
}
