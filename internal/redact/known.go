package redact

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// Sparing returns rules that also leave each secret that spare accepts. What they leave may fail the profile's gate.
func (r *Rules) Sparing(spare func(secret string) bool) *Rules {
	sparing := *r
	sparing.spare = func(secret string) bool { return r.spare(secret) || spare(secret) }
	return &sparing
}

// Noting returns rules that also report each secret that they remove, perhaps more than once.
func (r *Rules) Noting(note func(secret string)) *Rules {
	return r.Sparing(func(secret string) bool {
		note(strings.Clone(secret))
		return false
	})
}

// Find returns the secrets that the rules would remove from v, sorted.
func (r *Rules) Find(v jsondoc.Value) []string {
	found := map[string]bool{}
	r.Noting(func(secret string) { found[secret] = true }).JSON(v)
	return slices.Sorted(maps.Keys(found))
}

// Hiding returns rules that also remove the given secrets where nothing around them gives them away. It passes over
// those that could be ordinary words, such as the password postgres.
func (r *Rules) Hiding(found []string) *Rules {
	const shortest, longest = 8, 2000
	found = slices.DeleteFunc(slices.Clone(found), func(secret string) bool {
		return len(secret) < shortest || len(secret) > longest || IsAddress(secret) ||
			strings.ContainsAny(secret, "\"\\\n ") || !strings.ContainsAny(secret, digits) && isWords(secret)
	})
	if len(found) == 0 {
		return r
	}
	// The longest come first, since one may begin another.
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var pairs []string
	for _, secret := range slices.Compact(found) {
		pairs = append(pairs, secret, secretMarker)
	}
	hiding := *r
	hiding.known = strings.NewReplacer(pairs...)
	return &hiding
}

// IsAddress reports whether all of a text is an email address.
func IsAddress(text string) bool {
	for s := range scrub.Emails(text) {
		return s == span{Start: 0, End: len(text)}
	}
	return false
}

var reservedDomain = lazy.Regexp(`(?i)[@.](example\.(com|org|net)|example|invalid|test)$`)

// IsExample reports whether a text is an address under a domain that RFC 2606 keeps for examples.
func IsExample(text string) bool { return IsAddress(text) && reservedDomain().MatchString(text) }

// Holds reports whether a secret is a part of a string, key or number under v.
func Holds(v jsondoc.Value, secret string) bool {
	holds := func(text []byte) bool { return bytes.Contains(text, []byte(secret)) }
	return holds(v.Raw()) || v.AnyText(true, holds)
}
