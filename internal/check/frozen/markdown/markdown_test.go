package markdown

import "testing"

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"turn_count=long, café":      "turn_count=long, café",
		"!`id` $1 @team":             "!&#96;id&#96; &#36;1 &#64;team",
		"a|b\n<img src=x>":           `a&#124;b\\u000a&#60;img src=x&#62;`,
		`![x](y) *a* _b_ ~c~ #1 &a\`: `!\[x\](y) \*a\* \_b\_ \~c\~ \#1 \&a\\`,
		"https://a.test WWW.a.test":  `https\://a.test WWW\.a.test`,
		"\u202e\xff":                 `\\u202e` + "\ufffd",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}
