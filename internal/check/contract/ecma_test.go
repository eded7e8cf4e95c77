package contract

import (
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestEditionsReadPatternsAndNumbers(t *testing.T) {
	check := func(schema, value string, first, today Fit) {
		t.Helper()
		for firstEdition, want := range map[bool]Fit{true: first, false: today} {
			if got, why := (&Checker{FirstEdition: firstEdition}).Check(parse(t, schema), parse(t, value)); got != want {
				t.Errorf("%s on %s, first edition %t: got %d, %q; want %d", schema, value, firstEdition, got, why, want)
			}
		}
	}
	for _, c := range []struct {
		pattern, text string
		first, today  Fit
	}{
		{`^\d\sPM$`, "3\u202fPM", Breaks, Fits},
		{`^[a\s]+$`, "a\v\ufeff", Breaks, Fits},
		{`^\S$`, "\u00a0", Fits, Breaks},
		{`^[^\S\n]$`, "\u3000", Breaks, Fits},
		{`^.$`, "\r", Fits, Breaks},
		{`^[.]\.$`, "..", Fits, Fits},
		{`^(?!\d)\p{L}+$`, "été", Breaks, Fits},
		{`^(?!\d)[\p{L}\_]+\-$`, "é_-", Breaks, Fits},
		{`^\u{1F600}$`, "😀", Breaks, Fits},
		{`^[+-\s]$`, "-", Fits, Fits},
		{`^[^]$`, "\n", Fits, Fits},
		{`(?s)^.[[:alpha:]][^]]$`, "\nab", Fits, Fits},
	} {
		check(`{"pattern":`+string(jsondoc.Quote(c.pattern))+`}`, string(jsondoc.Quote(c.text)), c.first, c.today)
	}
	check(`{"uniqueItems":true}`, `[1234567890123456789,1234567890123456788]`, Breaks, Fits)
	check(`{"const":1234567890123456789}`, `1234567890123456788`, Fits, Breaks)
	check(`{"type":"integer","maximum":18446744073709551615}`, `18446744073709551615`, Fits, Fits)
}
