package mcp

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/jsondoc"
	"github.com/supervisor/supervisor/internal/redact"
)

const (
	marker = "[REDACTED_SECRET]"
	// shortestSecret keeps values such as 1 and true from being replaced wherever they occur.
	shortestSecret = 8
)

// secrets are the values that the user gave a server, and that it may say back.
type secrets struct {
	all []string
	// credentials are those that even a tool list must not hold. A list may well mention a directory or a mode.
	credentials []string
	replacer    *strings.Replacer
}

func secretsOf(config Config, endpoint *url.URL) secrets {
	var s secrets
	for _, values := range config.Headers {
		for _, value := range values {
			_, token, _ := strings.Cut(value, " ")
			s.add(true, value, strings.TrimSpace(token))
		}
	}
	for name, value := range config.Env {
		s.add(looksSecret(name, value), value)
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
	slices.SortFunc(s.all, func(a, b string) int { return len(b) - len(a) }) // one may begin another
	var pairs []string
	for _, value := range s.all {
		pairs = append(pairs, value, marker)
	}
	s.replacer = strings.NewReplacer(pairs...)
	return s
}

func (s *secrets) add(isCredential bool, values ...string) {
	for _, value := range values {
		if len(value) < shortestSecret {
			continue
		}
		quoted := jsondoc.AppendString(nil, value) // results often hold JSON as text
		forms := []string{value, string(quoted[1 : len(quoted)-1]), url.QueryEscape(value)}
		if s.all = append(s.all, forms...); isCredential {
			s.credentials = append(s.credentials, forms...)
		}
	}
}

func looksSecret(name, value string) bool {
	return redact.Text(value) != value || slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASS", "AUTH", "CREDENTIAL", "COOKIE"},
		func(word string) bool { return strings.Contains(strings.ToUpper(name), word) })
}

func (s *secrets) text(text string) string { return s.replacer.Replace(text) }

func holdsAny(v jsondoc.Value, values []string) bool {
	holds := func(text []byte) bool {
		return slices.ContainsFunc(values, func(value string) bool { return bytes.Contains(text, []byte(value)) })
	}
	return len(values) > 0 && (holds(v.Raw()) || v.AnyText(true, holds))
}

// json returns the value's own bytes, unless it holds a secret.
func (s *secrets) json(v jsondoc.Value) []byte {
	if !holdsAny(v, s.all) {
		return v.Raw()
	}
	return s.appendClean(nil, v)
}

func (s *secrets) appendClean(out []byte, v jsondoc.Value) []byte {
	switch v.Kind() {
	case jsondoc.String:
		return jsondoc.AppendString(out, s.text(v.Text()))
	case jsondoc.Array:
		out = append(out, '[')
		for _, item := range v.Items() {
			out = append(s.appendClean(out, item), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case jsondoc.Object:
		out = append(out, '{')
		for key, value := range v.Members() {
			out = append(s.appendClean(append(s.appendClean(out, key), ':'), value), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	}
	if holdsAny(v, s.all) {
		return jsondoc.AppendString(out, marker)
	}
	return append(out, v.Raw()...)
}
