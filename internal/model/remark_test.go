package model

import "testing"

func TestSplitRemark(t *testing.T) {
	for message, want := range map[string][2]string{
		"There are 5.": {"There are 5.", ""},
		"There are 5.\nSurprise: ids start at 0.":        {"There are 5.", "ids start at 0."},
		"There are 5.\r\n\r\n**Surprise:** no error.":    {"There are 5.", "no error."},
		"- **surprise**: it is slow.\n\nThere are 5.":    {"There are 5.", "it is slow."},
		"There are 5.\nSurprise: Nothing surprised me.":  {"There are 5.", ""},
		"There are 5.\nSurprise: none":                   {"There are 5.", ""},
		"The note says: Surprise: a party.":              {"The note says: Surprise: a party.", ""},
		"Surprise: nothing is saved until you call save": {"", "nothing is saved until you call save"},
	} {
		if answer, remark := SplitRemark(message); [2]string{answer, remark} != want {
			t.Errorf("%q gives %q and %q, want %q", message, answer, remark, want)
		}
	}
}
