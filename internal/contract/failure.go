package contract

import (
	"regexp"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/jsondoc"
	"github.com/supervisor/supervisor/internal/trace"
)

// DefaultErrorPattern is the error_pattern of a starter charter.
const DefaultErrorPattern = `(?i)\A\W*(?:(?:\w+ ){0,2}error\b|failed\b|invalid\b|[^\n{]{0,120}\b(?:not found|does not exist|already exists)\b)` +
	`|\A\s*\{\s*"(?:error"\s*:\s*["{]|success"\s*:\s*false|status"\s*:\s*"(?:error|\w*not_found|already_\w+)")`

// DefaultErrors is [DefaultErrorPattern], compiled.
var DefaultErrors = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(DefaultErrorPattern) })

// Text returns the text blocks of a result, a line each, or the message of a JSON-RPC error.
func Text(answer jsondoc.Value) string {
	if Outcome(answer) == trace.ProtocolError {
		return answer.Get("message").Text()
	}
	var blocks []string
	for _, block := range answer.Get("content").Items() {
		if text := block.Get("text"); text.Kind() == jsondoc.String {
			blocks = append(blocks, text.Text())
		}
	}
	return strings.Join(blocks, "\n")
}

// Failed reports whether an answer is an error, by the protocol or by its text. The pattern may be nil.
func Failed(answer jsondoc.Value, errorPattern *regexp.Regexp) bool {
	return Outcome(answer) != trace.OK || errorPattern != nil && errorPattern.MatchString(Text(answer))
}
