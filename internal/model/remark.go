package model

import (
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

// RemarkLabel begins the line on which a lead says what surprised it.
const RemarkLabel = "Surprise:"

var (
	// Models like to put a label in bold, in a heading or in a list.
	remarkLine = lazy.Regexp(`(?im)^[ \t>#*_-]*surprise[*_]*:[*_]*`)
	noRemark   = lazy.Regexp(`(?i)^\W*(none|no|n/a|nothing( \w+){0,2})?\W*$`)
)

// SplitRemark parts a lead's message from the remark that ends it, which is no part of the answer to the user.
func SplitRemark(message string) (answer, remark string) {
	found := remarkLine().FindAllStringIndex(message, -1)
	if found == nil {
		return message, ""
	}
	label := found[len(found)-1]
	remark, after, _ := strings.Cut(strings.TrimSpace(message[label[1]:]), "\n\n")
	if noRemark().MatchString(remark) {
		remark = ""
	}
	return strings.TrimSpace(message[:label[0]] + after), remark
}
