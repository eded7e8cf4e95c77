package bug

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// The messages of a breakdown that show a bug. They are stored in evidence.
const (
	Died     = "the server ended without an answer"
	Hung     = "the server gave no answer in time"
	NoObject = "the answer is not a JSON object"
)

// A hearing is one call under judgement.
type hearing struct {
	Call
	session Session
	// at is the call's place in the session.
	at      int
	tool    contract.Tool
	checker *contract.Checker
	// text is that of the answer.
	text string
	// forbidden is set if the arguments break the tool's schema.
	forbidden bool
	// quotable says what the calls up to this one gave the server, and it may only be saying back.
	quotable struct{ failure, internals bool }
	// immodest is set once a call has asked for much.
	immodest bool
}

// ofProtocol finds what single calls show. It has each kind once for a tool and a cause.
func ofProtocol(s Session) (bugs []Bug) {
	h, told := &hearing{session: s, checker: new(contract.Checker)}, map[[3]string]bool{}
	for n, c := range s.Calls {
		if h.Call, h.at, h.tool = c, n, s.Tools[c.Tool]; !h.tool.Exists() {
			continue
		}
		fit, _ := h.checker.Check(h.tool.Get("inputSchema"), c.Arguments)
		h.text, h.forbidden = contract.Text(c.Answer), fit == contract.Breaks
		h.immodest = h.immodest || len(c.Arguments.Raw()) > modestBytes ||
			slices.ContainsFunc(effect.Values(c.Arguments), isLargeNumber)
		h.quotable.failure = h.quotable.failure || c.Arguments.AnyText(false, soundsFailed().Match)
		h.quotable.internals = h.quotable.internals || c.Arguments.AnyText(false, showsInternals)
		for _, b := range []*Bug{
			h.crash(), h.malformed(), h.brokenOutput(), h.rejectedSchema(), h.noise(),
			h.forbiddenAccepted(), h.unflaggedFailure(), h.internalsShown(),
		} {
			if b == nil {
				continue
			}
			if key := [3]string{string(b.Kind), c.Tool, b.Cause}; !told[key] {
				b.Tool, b.Edges, b.Expected, b.Seen = c.Tool, []int{c.Edge}, scrub.Message(b.Expected), scrub.Message(b.Seen)
				told[key], bugs = true, append(bugs, *b)
			}
		}
	}
	return bugs
}

// More than this may honestly take long.
const (
	modestBytes  = 4096
	modestNumber = 1000
)

func isLargeNumber(value string) bool {
	number, err := strconv.ParseFloat(value, 64)
	return math.Abs(number) > modestNumber && (err == nil || errors.Is(err, strconv.ErrRange))
}

var (
	takesTime = lazy.Regexp(`(?i)wait|sleep|delay|watch|\bpoll|long.?running|duration|time_?out|until|\bblocks\b|` +
		`seconds|minutes|\b(ask|prompt)s? (the )?user`)
	endsServer = lazy.Regexp(`(?i)(^|[_.-])(shut_?down|exit|quit|restart|reboot|(stop|kill)_?server)($|[_.-])`)
	runsCode   = lazy.Regexp(`(?i)^(\w+_)?(code|script|command|cmd|expression|program|snippet)$`)
	unsteady   = lazy.Regexp(`[^\s"',=]*[\d/\\][^\s"',=]*`)
)

// takes reports whether the name of one of the tool's parameters passes a test.
func (h *hearing) takes(isSuch func(name string) bool) bool {
	for name := range h.tool.Get("inputSchema", "properties").Members() {
		if isSuch(name.Text()) {
			return true
		}
	}
	return false
}

func (h *hearing) brokeDownAs(message string) bool {
	return h.Outcome == trace.Breakdown && h.Answer.Get("message").Is(message)
}

func (h *hearing) crash() *Bug {
	b := &Bug{Kind: Crash, Expected: "an answer", Seen: h.Answer.Get("message").Text(), Cause: h.Tool}
	switch {
	case h.brokeDownAs(Died) && !endsServer().MatchString(h.Tool):
	// A stray line that lacks its line break swallows the answer, and is the cause.
	case h.brokeDownAs(Hung) && !h.immodest && !strings.Contains(h.Stray, "{") &&
		!h.takes(runsCode().MatchString) && !h.takes(takesTime().MatchString) &&
		!takesTime().MatchString(h.Tool+" "+h.tool.Get("description").Text()):
	default:
		return nil
	}
	if h.forbidden {
		b.Expected, b.Cause = "a refusal of arguments that break the schema", uncheckedInput+": "+b.Seen
	}
	return b
}

func (h *hearing) malformed() *Bug {
	seen := NoObject
	if err := contract.CheckResult(h.Answer); err != nil {
		seen = strings.TrimPrefix(err.Error(), contract.ErrMalformed.Error()+": ")
	} else if !h.brokeDownAs(NoObject) {
		return nil
	}
	return &Bug{Kind: MalformedResult, Expected: "a result that hosts accept", Seen: seen, Cause: steady(seen)}
}

func (h *hearing) brokenOutput() *Bug {
	schema, structured := h.tool.Get("outputSchema"), h.Answer.Get("structuredContent")
	// A failure need not fit the schema, and lacks only its flag.
	if h.Outcome != trace.OK || schema.Kind() != jsondoc.Object || contract.HasErrorFlag(h.Answer) || h.failsInText() {
		return nil
	}
	b := &Bug{Kind: BreaksSchema, Expected: "structuredContent that fits the tool's outputSchema"}
	if !structured.Exists() {
		b.Seen, b.Cause = "the result has none", "no structuredContent"
		return b
	}
	fit, why := h.checker.Check(schema, structured)
	// A placeholder stands for a text that may have had the right length or pattern.
	if fit != contract.Breaks || strings.Contains(why, "the keyword") && holdsPlaceholder(structured) {
		return nil
	}
	b.Seen = strings.Replace(why, `at "", `, "", 1)
	b.Seen = numbered().ReplaceAllString(b.Seen, "/*")
	b.Cause = b.Seen
	return b
}

// numbered finds the steps of a pointer that may be an index or an id.
var numbered = lazy.Regexp(`/[^/"]*\d[^/"]*`)

// holdsPlaceholder reports whether a path or a secret was taken out of a value.
func holdsPlaceholder(v jsondoc.Value) bool {
	return v.MayHold("{scratch}") || v.MayHold("{home}") || scrub.HoldsMarker(v)
}

func (h *hearing) rejectedSchema() *Bug {
	fault := h.checker.Unsound(h.tool)
	if fault == nil || !fault.Certain || scrub.HoldsMarker(h.tool.Value) {
		return nil
	}
	words := strings.Fields(fault.Why)
	return &Bug{
		Kind: SchemaRejected, Expected: "an " + fault.Key + " that hosts accept", Seen: fault.Why,
		Cause: fault.Key + " " + strings.Join(slices.DeleteFunc(words, func(w string) bool { return w[0] == '"' }), " "),
	}
}

func (h *hearing) noise() *Bug {
	if h.Stray == "" {
		return nil
	}
	return &Bug{
		Kind: StdoutNoise, Expected: "only protocol messages on stdout", Cause: "stdout",
		Seen: fmt.Sprintf("by the end of this call the server had written %q", steady(h.Stray)),
	}
}

// steady returns the start of a text, without the words that could be an id, a time or a path.
func steady(text string) string {
	const most = 100
	line, _, _ := strings.Cut(scrub.Message(strings.TrimSpace(text)), "\n")
	letters := []rune(unsteady().ReplaceAllString(line, "…"))
	if len(letters) > most {
		letters = append(letters[:most], '…')
	}
	return string(letters)
}
