package jsondoc

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// decimal spells a number's exact value in one way: its digits with no zero at either end, "e", and a power of ten.
func decimal(number string) string {
	mantissa, power, _ := strings.Cut(strings.ToLower(number), "e")
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	if digits == "" {
		return "0"
	}
	exponent, err := strconv.ParseInt(power, 10, 32)
	if err != nil && power != "" {
		return number // it is far too small for a double, and has no other spelling worth finding
	}
	exponent += int64(len(padded) - len(digits) - len(fraction))
	return mantissa[:len(mantissa)-len(unsigned)] + digits + "e" + strconv.FormatInt(exponent, 10)
}

// rounded returns the [decimal] of a number whose canonical form has another value, and "" for any other number.
func rounded(number []byte) string {
	if canonical := canonicalNumber(number); canonical != string(number) {
		if exact := decimal(string(number)); exact != decimal(canonical) {
			return exact
		}
	}
	return ""
}

// roundedInteger is like [rounded], but passes over fractions, which programs print to differing lengths.
func roundedInteger(number []byte) string {
	if exact := rounded(number); !strings.Contains(strings.ToLower(exact), "e-") {
		return exact
	}
	return ""
}

// asStored keeps the spelling of a long integer, and of any other number that the canonical form would round.
func asStored(number []byte) string {
	if len(number) > exactDigits && !bytes.ContainsAny(number, ".eE") || rounded(number) != "" {
		return string(number)
	}
	return ""
}

// holdsNumber reports whether respell has a spelling of its own for a number in or under v.
func (v Value) holdsNumber(respell func([]byte) string) bool {
	return v.x != nil && slices.ContainsFunc(v.x.nodes[v.i:v.x.after(v.i)], func(n node) bool {
		first := v.x.data[n.start]
		return n.link&rewrite != 0 && (first == '-' || isDigit(first)) && respell(v.x.data[n.start:n.end]) != ""
	})
}

// HasRoundedInteger reports whether [Value.Hash] leaves out some digits of an integer in or under v.
func (v Value) HasRoundedInteger() bool { return v.holdsNumber(roundedInteger) }

// Identity is like [Value.Hash], but tells apart integers that a double cannot. It is for comparing, and is not stored.
func (v Value) Identity() Digest { return v.hash(roundedInteger, false) }

// DigitsHash covers what [Value.ContentHash] rounds away. It hashes the same bytes, but with each rounded number
// as its [decimal], and without the member at path, where the result is kept. It is "" if no number is rounded.
func (v Value) DigitsHash(path ...string) string {
	if !v.holdsNumber(rounded) {
		return ""
	}
	rest, _ := Parse(v.With(nil, path...)) // it is a part of a document that parsed
	return rest.hash(rounded, true).String()
}

// With returns the object with other JSON at a path of keys, or without that member if the JSON is nil.
func (v Value) With(member []byte, path ...string) []byte {
	if len(path) > 1 {
		member = v.Get(path[0]).With(member, path[1:]...)
	}
	return Changes{path[0]: member}.ApplyTo(v)
}

// PlainExact is like [Value.Plain], but gives a [json.Number] for an integer that a float64 would round.
func (v Value) PlainExact() any {
	return v.convert(nil, func(number Value) any {
		if number.HasRoundedInteger() {
			return json.Number(roundedInteger(number.Raw()))
		}
		return asDouble(number)
	})
}
