// Package hash computes the content hashes that bind supervisor's artifacts together.
//
// A hash is "sha256:" and the lower-case hex SHA-256 of a document's canonical
// form. That form is RFC 8785 with one extension: an escaped lone surrogate is
// kept as a lower-case \udxxx escape. Duplicate keys, invalid UTF-8 and numbers
// that overflow a double are refused; other numbers are rounded to a double.
//
// Use [Content] for a skill, curriculum or charter, and [Value] for an
// observation or a tool's arguments. Every function takes exactly one JSON document,
// and refuses anything else with an error that [errors.As] turns into a *verify.RefusalError.
package hash

import "github.com/supervisor/supervisor/internal/check/finding"

// Content returns the hash of a document without its top-level content_hash and signature members.
func Content(document []byte) (string, error) {
	v, err := finding.ParseJSON(document)
	if err != nil {
		return "", err
	}
	return v.ContentHash().String(), nil
}

// Value returns the hash of a whole JSON value.
func Value(value []byte) (string, error) {
	v, err := finding.ParseJSON(value)
	if err != nil {
		return "", err
	}
	return v.Hash().String(), nil
}

// Canonical returns the canonical form of a whole JSON value: the bytes that [Value] hashes.
func Canonical(value []byte) ([]byte, error) {
	v, err := finding.ParseJSON(value)
	if err != nil {
		return nil, err
	}
	return v.Canonical(), nil
}
