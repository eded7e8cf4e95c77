package verify

import (
	"strings"
)

// An edit is where and how a page differs from what is wanted. It quotes nothing, since it may hold a secret.
type edit struct {
	line    int
	message string
}

// findEdit returns nil if a page differs only as git and installers make it: by its line ends, the spelling of its
// frontmatter, and the blank line after that. It also returns the keys that an installer added.
func findEdit(got, want string) (found *edit, installerAdded []string) {
	got, want = strings.ReplaceAll(got, "\r\n", "\n"), strings.ReplaceAll(want, "\r\n", "\n")
	if rest, marked := strings.CutPrefix(got, "\ufeff"); marked {
		if found, _ = findEdit(strings.TrimLeft(rest, "\ufeff"), want); found == nil {
			found = &edit{0,
				"the file differs only by a byte-order mark, which some skill hosts refuse; save it as plain UTF-8"}
		}
		return found, nil
	}
	gotHead, gotBody, gotSplit := splitFrontmatter(got)
	wantHead, wantBody, wantSplit := splitFrontmatter(want)
	if !gotSplit || !wantSplit {
		return firstChangedLine(got, want), nil
	}
	installerAdded, err := compareFrontmatter(gotHead, wantHead)
	if err != nil {
		return &edit{firstChangedLine(got, want).line, "the file was edited: its frontmatter " + err.Error()}, nil
	}
	gotBody = strings.TrimPrefix(gotBody, "\n")
	return firstChangedLine(got, got[:len(got)-len(gotBody)]+strings.TrimPrefix(wantBody, "\n")), installerAdded
}

func firstChangedLine(got, want string) *edit {
	if got == want {
		return nil
	}
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	return &edit{
		1 + strings.Count(got[:same], "\n"),
		"the file was edited: from this line on, it is not what the evidence compiles to",
	}
}
