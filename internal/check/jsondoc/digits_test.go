package jsondoc

import "testing"

func TestRoundedDigits(t *testing.T) {
	for _, c := range []struct {
		a, b              string
		sameDigits, equal bool
	}{
		{"1234567890123456789", "1234567890123456700", false, false},
		{"1234567890123456789", "1.2345678901234567890E+18", true, true},
		{"9007199254740992", "9007199254740993", false, false},
		{"1000000000000000000000", "1e21", true, true},
		{"0.1", "0.10000000000000001", false, true},
		{"0", "1e-400", false, true},
		{"-0.0", "0e99999999999", true, true},
	} {
		a, _ := Parse([]byte(`{"n":[` + c.a + `]}`))
		b, _ := Parse([]byte(`{"n": [` + c.b + `]}`))
		if a.Hash() != b.Hash() || a.Equal(b) != c.equal || (a.DigitsHash("d") == b.DigitsHash("d")) != c.sameDigits {
			t.Errorf("%s and %s: equal is %t, digits are %q and %q", c.a, c.b, a.Equal(b), a.DigitsHash("d"), b.DigitsHash("d"))
		}
		if stored, _ := Parse(b.Compact()); stored.DigitsHash("d") != b.DigitsHash("d") {
			t.Errorf("%s is stored as %s", c.b, stored.Raw())
		}
	}
}
