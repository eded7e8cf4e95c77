package render

import "testing"

func TestInert(t *testing.T) {
	for text, want := range map[string]string{
		"add_task _a_ é_b":        `add_task \_a\_ é\_b`,
		"[a](https://b) WWW.c.de": `\[a\](https\://b) WWW\.c.de`,
		"<b>|`$x`|*&~\\":          `&#60;b&#62;&#124;&#96;&#36;x&#96;&#124;\*\&\~\\`,
		"@me #1":                  `&#64;&#8288;me \#&#8288;1`,
		"a\n\u202eb\u200dc":       `a\\u000a\\u202eb` + "\u200dc",
	} {
		if got := inert(text); got != want {
			t.Errorf("inert(%q) = %s", text, got)
		}
	}
}
