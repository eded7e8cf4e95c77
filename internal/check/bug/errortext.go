package bug

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// These rules are fixed, so that no verdict depends on a pattern that the producer chose.
var (
	opensAsFailure = lazy.Regexp(`(?i)^[^\w{\["#]*((\w+ )?\w*error:|error (\w+ing|in|while)\b|` +
		`(failed to|unable to|could not) \w|traceback \(most recent)`)
	soundsFailed = lazy.Regexp(`(?i)error|failed|unable to|could not|not found|does not exist|traceback`)
	// onlyMisses is one short sentence about one thing.
	onlyMisses = lazy.Regexp(`(?i)^(\S+ ){1,5}(not found|does not exist)(\.|: \S+)?$`)
	saysAbsent = lazy.Regexp(`(?i)not found|does not exist|no such|unknown \w`)
	noHits     = lazy.Regexp(`(?i)\bno (\w+ ){0,2}\w+s\b|\bno (match|result|data)|nothing|find any|\bempty\b`)
	// envelopeKey names a member that is about the answer, and no part of a record.
	envelopeKey = lazy.Regexp(`(?i)^(error(_?\w+)?|message|msg|code|status|success|ok|details?|reason|hint|result|text)$`)

	// These read a tool's name. For a tool that examines, bad news is an answer; for one that seeks, so is absence.
	examines = lazy.Regexp(`(?i)valid|check|lint|verif|test|pars|compil|diagnos|analy|explain|echo|logs?($|_)|error|` +
		`status|health|exec|eval|run|debug|trace`)
	seeks   = lazy.Regexp(`(?i)search|find|list|query|lookup|exist|(^|_)(has|is)_|grep|delete|remove`)
	mutates = lazy.Regexp(`(?i)^([a-z]+[_.-])?(add|create|update|edit|set|write|save|delete|remove|move|rename|insert)`)
)

// shortestQuote is the length below which a text may hold an argument by chance.
const shortestQuote = 3

// failureMessage returns the words of an answer that has the form of a failure, or "".
func failureMessage(text string) string {
	const longest = 8192
	if text = strings.TrimSpace(text); len(text) > longest {
		return ""
	}
	data, _ := jsondoc.Parse([]byte(text)) // prose has no members
	if data.Kind() != jsondoc.Object {
		if opensAsFailure().MatchString(text) || onlyMisses().MatchString(text) {
			return text
		}
		return ""
	}
	for name := range data.Members() {
		if !envelopeKey().MatchString(name.Text()) {
			return ""
		}
	}
	switch stated := data.Get("error"); {
	case data.Get("ok").IsTrue(), data.Get("success").IsTrue():
	case stated.Kind() == jsondoc.String:
		return stated.Text()
	case stated.Kind() == jsondoc.Object:
		return stated.Get("message").Text()
	case stated.IsTrue(), data.Get("status").Is("error"), string(data.Get("success").Raw()) == "false":
		return data.Get("message").Text()
	}
	return ""
}

// failsInText reports whether an answer's text is unmistakably this call's own failure.
func (h *hearing) failsInText() bool {
	message := failureMessage(h.text)
	if message == "" || h.quotable.failure || examines().MatchString(h.Tool) || h.takes(runsCode().MatchString) {
		return false
	}
	if h.forbidden {
		return true
	}
	isSeeker := seeks().MatchString(h.Tool)
	isBare := message == strings.TrimSpace(h.text) && !opensAsFailure().MatchString(message)
	isWriter := mutates().MatchString(h.Tool) && !h.tool.ReadOnly()
	if !isWriter && noHits().MatchString(message) ||
		isSeeker && (isBare || !isWriter && saysAbsent().MatchString(message)) {
		return false
	}
	// What a read returns may have been stored, unless it speaks of what was asked for.
	quotes := h.Arguments.AnyText(false, func(given []byte) bool {
		return len(given) >= shortestQuote && strings.Contains(message, string(given))
	})
	namesFile := h.Arguments.AnyText(false, func(given []byte) bool { return strings.ContainsAny(string(given), "./") })
	isShort := !strings.Contains(message, "\n")
	return isWriter || isShort && saysAbsent().MatchString(message) && (quotes || !namesFile && h.Arguments.Len() > 0) ||
		quotes && !namesFile && opensAsFailure().MatchString(message)
}

func (h *hearing) unflaggedFailure() *Bug {
	if h.Outcome != trace.OK || contract.HasErrorFlag(h.Answer) || !h.failsInText() {
		return nil
	}
	return &Bug{
		Kind: UnflaggedFailure, Expected: "isError to be true on a failure", Cause: "no isError",
		Seen: fmt.Sprintf("%q came as a success", steady(failureMessage(h.text))),
	}
}

// An internal is something of a server's insides that an error may show.
type internal struct {
	what, cause string
	pattern     func() *regexp.Regexp
}

const ofSQL = "sql"

var internals = []internal{
	{"a Python stack trace", "trace", lazy.Regexp(`Traceback \(most recent call last\):[\s|]+File "`)},
	{"a Node stack trace", "trace", lazy.Regexp(`\n\s+at [^\n]*(\.[cm]?[jt]s|node:[\w/]+):\d+:\d+`)},
	{"a Go stack trace", "trace", lazy.Regexp(`goroutine \d+ \[running\]:`)},
	{"a Java stack trace", "trace", lazy.Regexp(`\n\s+at [\w.$/<>]+\(\w+\.(java|kt|scala):\d+\)`)},
	{"a Rust panic", "trace", lazy.Regexp(`panicked at [^\n]*\.rs:\d+`)},
	{"an error of its database", ofSQL, lazy.Regexp(`SQLITE_[A-Z_]{4,}|sqlite3\.\w+Error|psycopg2?\.\w+|SQLSTATE|` +
		`fts5: syntax error|near "[^"\n]*": syntax error|syntax error at or near|error in your SQL syntax|` +
		`no such column: |unrecognized token: |(UNIQUE|NOT NULL|FOREIGN KEY|CHECK) constraint failed|` +
		`violates [\w -]+ constraint "|Error binding parameter`)},
	{"an error of its runtime", "runtime", lazy.Regexp(`'\w+' object (has no attribute|is not (subscriptable|iterable|` +
		`callable))|unsupported operand type|not supported between instances of|unhashable type|` +
		`Cannot (read|set) propert(y|ies) [^\n]{0,60}(undefined|null)|Cannot destructure property|` +
		`(undefined|null) is not (a function|an object|iterable)|[\w$]+(\.\w+)+ is not a function|` +
		`nil pointer dereference|interface conversion: |index out of range \[|NullPointerException`)},
}

func showsInternals(text []byte) bool {
	return slices.ContainsFunc(internals, func(i internal) bool { return i.pattern().Match(text) })
}

var (
	speaksOfSQL = lazy.Regexp(`(?i)(\b|_)sql(\b|_)|\bselect (query|statement)|\bfts\d?\b[^"]*syntax|where clause`)
	namesSchema = lazy.Regexp(`(?i)^(table|column)s?(_?names?)?$`)
	isStatement = lazy.Regexp(`(?i)^\s*(select|insert|update|delete|create|drop|alter|with)\s` +
		`.*\b(from|into|set|table)\b`)
)

func (h *hearing) internalsShown() *Bug {
	// The errors of a caller's own code are what such a tool is there to show.
	if h.Outcome == trace.Breakdown || h.quotable.internals || h.takes(runsCode().MatchString) ||
		examines().MatchString(h.Tool) && !h.forbidden || h.Outcome == trace.OK && !h.failsInText() {
		return nil
	}
	for _, i := range internals {
		var shown []byte
		if !h.Answer.AnyText(false, func(text []byte) bool { shown = i.pattern().Find(text); return shown != nil }) {
			continue
		}
		if i.cause == ofSQL && (speaksOfSQL().Match(h.tool.Raw()) || h.takes(namesSchema().MatchString) ||
			h.Arguments.AnyText(false, isStatement().Match)) {
			continue
		}
		b := &Bug{Kind: InternalsShown, Expected: "an error that says what to change", Seen: "it showed " + i.what}
		if b.Cause = i.cause; i.cause != "trace" {
			b.Seen += fmt.Sprintf(", with %q", steady(string(shown)))
			b.Cause += " " + h.Tool
		}
		if h.forbidden && i.cause != "trace" {
			b.Cause = uncheckedInput
		}
		return b
	}
	return nil
}
