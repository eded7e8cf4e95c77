package result

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/supervisor/supervisor/internal/check/lazy"
)

// UsualPattern is the default error pattern of release 0.2.0. Edition 2 counts cells by it too.
const UsualPattern = opensAsError + `|^\s*\{(` + statesFailure + `|` + holdsError + `)`

const (
	opensAsError = `(?i)^[^\w{"#]*(` + namesError + `|` + refuses + `|` + missesSubject + `)`
	// "Database error: …", "[ERROR] …", "Error reading …"
	namesError = `(\w+ ){0,2}\w*(error|exception)( -?\d+)?(\**:| occurred)` +
		`|error(\]|!|$| \w+ing\b| (in|on|at|from|when|while|during) )`
	// "Failed to …", "Query failed: …", "Invalid …"
	refuses = `(failed to|unable to|cannot|can't|could not|couldn't|invalid|no such|missing required) ` +
		`|([a-z]+ ){1,3}failed([:.]|$| to | with )|(access|permission) denied|(unknown|unsupported) \w+:? ['"]` +
		`|unknown tool|traceback \(`
		// "X does not exist", "Note not found: …", "No link exists …".
		// A plural, as in "No notes found", is an empty search.
	missesSubject = `(([^\s:]+|'[^'\n]*'|id:) ){0,8}` +
		`((does not|doesn't) exist|already exists|is required\.?$|not found([:.,!\n]|$))` +
		`|(([^\s:]+|'[^'\n]*') ){1,4}not found (in|at|for|with) ` +
		`|no (\w+ ){0,2}\w*[^s\W] (exists|found([:.]|$| (in|at|for|with) ))`

	statesFailure = `([^{}]|\{[^{}]*\})*` + failureMember
	failureMember = `"((success|ok)":\s*false|status":\s*"(error|failed|failure|\w*not_found|already_\w+)")`
	// An object with a member such as "valid" is a validator's answer, and its "error" is about what was validated.
	holdsError  = `([^:{}]|\{[^{}]*\}|` + notAfterValid + `)*` + errorMember + `([^:]|` + notAfterValid + `)*$`
	errorMember = `"error":\s*("[^"]|\{\s*"|true)`
	// RE2 cannot look behind, so this spells out a colon that does not follow lid".
	notAfterValid = `([^"]|[^d]"|[^i]d"|[^l]id"):`
)

var (
	usualErrors   = lazy.Regexp(UsualPattern)
	errorOpening  = lazy.Regexp(opensAsError)
	failingMember = lazy.Regexp(`(?i)^(` + failureMember + `|` + errorMember + `)`)
)

// An ErrorTest reports whether the text of an ordinary result tells of a failure.
type ErrorTest func(text string) bool

// ReadsAsError is the [ErrorTest] for evidence that names no error_pattern. The pattern is slow to go through a JSON
// object, so that part of it is left out unless the text has a member that it could match.
func ReadsAsError(text string) bool {
	for at := 0; ; at++ {
		next := strings.Index(text[at:], `":`)
		if next < 0 {
			return errorOpening().MatchString(text)
		}
		at += next
		start := max(strings.LastIndexByte(text[:at], '"'), 0)
		isKey := func(name string) bool { return strings.EqualFold(text[start:at], name) }
		if (isKey(`"success`) || isKey(`"ok`) || isKey(`"status`) || isKey(`"error`)) &&
			failingMember().MatchString(text[start:]) {
			return usualErrors().MatchString(text)
		}
	}
}

// ErrorsBy returns the test for an error_pattern, which may be "". It refuses one that is not RE2, or is too large.
func ErrorsBy(pattern string) (ErrorTest, error) {
	const most = 4096 // bytes, and instructions
	if pattern == "" || pattern == UsualPattern {
		return ReadsAsError, nil
	} else if len(pattern) > most {
		return nil, fmt.Errorf("it is over the limit of %d bytes", most)
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	if program, err := syntax.Compile(parsed.Simplify()); err != nil || len(program.Inst) > most {
		return nil, fmt.Errorf("its repetitions expand to over the limit of %d steps", most)
	}
	return regexp.MustCompile(pattern).MatchString, nil
}
