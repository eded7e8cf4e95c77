package slug

import "testing"

func TestFrom(t *testing.T) {
	for _, c := range []struct {
		text   string
		maxLen int
		want   string
	}{
		{"Brew green tea", 60, "brew-green-tea"},
		{"  Crème brûlée -- für Zoë! ", 60, "creme-brulee-fur-zoe"},
		{"Straße in Łódź", 60, "strasse-in-lodz"},
		{"ﬁle №２", 60, "file-no2"},
		{"../../etc/passwd", 60, "etc-passwd"},
		{"お茶を淹れる", 60, ""},
		{"ok \xed\xa0\xbd", 60, "ok"},
		{"plan a picnic", 7, "plan-a"},
		{"plan", 0, ""},
	} {
		if got := From(c.text, c.maxLen); got != c.want {
			t.Errorf("From(%q, %d) = %q, want %q", c.text, c.maxLen, got, c.want)
		}
	}
}
