package mcp

import (
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/redact"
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
	for _, values := range config.Headers {
		for _, value := range values {
			_, token, _ := strings.Cut(value, " ")
			s.add(true, value, strings.TrimSpace(token))
		}
	}
	for name, value := range config.Env {
		if !isPlace(value) {
			s.add(looksSecret(name, value), value)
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
	s.rewriter = newRewriter(marker, s.old...)
	return s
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
