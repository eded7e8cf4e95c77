package scenario

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/expr"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// A Run is one pass through a scenario. It is not safe for concurrent use.
//
// For each set-up call, get its [Run.Arguments], make it, and [Run.Judge] the result. Give the lead the [Run.Goal],
// and tell [Run.Hear] its last message. Then treat the checks like the set-up calls. Reference steps go the same way.
type Run struct {
	*Scenario
	scope *expr.Scope
}

// Begin starts a run in which no call has been made.
func (s *Scenario) Begin() *Run {
	r := &Run{s, expr.NewScope()}
	r.Hear("")
	return r
}

// Goal returns what the lead is asked. It needs the set-up's results.
func (r *Run) Goal() (string, error) { return r.fill(r.goal, "the goal") }

// Answer returns the reference answer, which may be empty. It needs the set-up's and the steps' results.
func (r *Run) Answer() (string, error) { return r.fill(r.answer, "the answer") }

// Hear sets reply to the lead's last message.
func (r *Run) Hear(reply string) { r.scope.Bind(varReply, jsondoc.Text(reply)) }

// Arguments returns a call's arguments, with each ${…} filled in. A string that is one ${…} takes its value's type.
func (r *Run) Arguments(call *Call) (json.RawMessage, error) {
	return r.appendFilled(nil, call, call.arguments)
}

func (r *Run) appendFilled(out []byte, call *Call, v jsondoc.Value) (_ []byte, err error) {
	t, isTemplate := call.templates[v]
	switch {
	case isTemplate && len(t) == 1 && t[0].formula != nil:
		value, err := r.value(t[0].formula, call.String())
		return append(out, value.Compact()...), err
	case isTemplate:
		text, err := r.fill(t, call.String())
		return jsondoc.AppendString(out, text), err
	case v.Len() == 0:
		return append(out, v.Compact()...), nil
	}
	// Each member or item is followed by a comma, and the last comma becomes the closing bracket.
	raw := v.Raw()
	out = append(out, raw[0])
	for key, member := range v.Members() {
		if out, err = r.appendFilled(append(append(out, key.Raw()...), ':'), call, member); err != nil {
			return nil, err
		}
		out = append(out, ',')
	}
	for _, item := range v.Items() {
		if out, err = r.appendFilled(out, call, item); err != nil {
			return nil, err
		}
		out = append(out, ',')
	}
	out[len(out)-1] = raw[len(raw)-1]
	return out, nil
}

func (r *Run) fill(t template, where string) (string, error) {
	var text strings.Builder
	for _, p := range t {
		if p.formula == nil {
			text.WriteString(p.text)
		} else if value, err := r.value(p.formula, where); err != nil {
			return "", err
		} else if value.Kind() == jsondoc.String {
			text.Write(value.TextBytes())
		} else {
			text.Write(value.Compact())
		}
	}
	return text.String(), nil
}

func (r *Run) value(f *expr.Formula, where string) (jsondoc.Value, error) {
	value, err := r.scope.Value(f)
	if err == nil {
		return value, nil
	}
	saw := r.scope.Readings(f)
	return value, fmt.Errorf("%s: ${%s} has no value: %w%s", where, f.Source, err, describe(saw))
}

// An Outcome is the judgement on one entry of a scenario.
type Outcome struct {
	// Call is nil only in an [Audit], for a fault of the trace that is no single entry's.
	Call *Call
	// Verdict is inconclusive if the expression was too costly to finish or, in an [Audit], read what is redacted.
	Verdict schemas.Verdict
	// Expect is the entry's expression, if it has one, and Saw the values that decided.
	Expect string
	Saw    []expr.Reading
	// Problem says what went wrong. It is empty in a pass.
	Problem string
	// difference says where the long values that it compared part.
	difference string
	// Edge is the position of the edge that was judged. Only an [Audit] sets it, and only if there is one.
	Edge *int
}

// Passed reports whether the entry went as the scenario says.
func (o Outcome) Passed() bool { return o.Verdict == schemas.Pass }

// String gives the step, the expression and the values on one line, cleared of secrets.
func (o Outcome) String() string {
	switch {
	case o.Call == nil:
		return scrub.Message(o.Problem)
	case o.Passed():
		return o.Call.String() + " holds"
	}
	return scrub.Message(o.Call.String() + ": " + o.Problem + describe(o.Saw) + o.difference)
}

// Values returns what the expression saw as JSON text, shortened and cleared of secrets.
func (o Outcome) Values() map[string]string {
	values := map[string]string{}
	for _, reading := range o.Saw {
		values[scrub.Message(reading.Name)] = excerpt(reading.Value)
	}
	return values
}

func describe(readings []expr.Reading) string {
	if len(readings) == 0 {
		return ""
	}
	shown := make([]string, len(readings))
	for n, reading := range readings {
		shown[n] = reading.Name + " = " + excerpt(reading.Value)
	}
	return "; saw " + strings.Join(shown, ", ")
}

func excerpt(v jsondoc.Value) string {
	if !v.Exists() {
		return "nothing"
	}
	return bothEnds(scrub.Value(v))
}

// bothEnds shortens a text in the middle, since a test runner's verdict comes last.
func bothEnds(text string) string {
	const longest = 400
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest/2]+" … "+text[len(text)-longest/2:], "")
}

// isLong reports whether a value is too long to compare by eye.
func isLong(v jsondoc.Value) bool { return v.Exists() && len(v.Raw()) > 80 }

// difference shows two long values around the first place at which they differ. It goes last in a message, and is
// short enough to outlast a cut.
func difference(a, b jsondoc.Value) string {
	const before, after = 30, 50
	if !a.Exists() || !b.Exists() || !isLong(a) && !isLong(b) {
		return ""
	}
	pointer, a, b := jsondoc.FirstDifference(a, b)
	sides := []string{"nothing", "nothing"}
	for n, v := range []jsondoc.Value{a, b} {
		if v.Exists() {
			sides[n] = scrub.Value(v)
		}
	}
	if sides[0] == sides[1] { // they differ only in a secret
		return ""
	}
	at := 0
	for at < min(len(sides[0]), len(sides[1])) && sides[0][at] == sides[1][at] {
		at++
	}
	for n, text := range sides {
		sides[n] = strings.ToValidUTF8(text[max(at-before, 0):min(at+after, len(text))], "")
		if at > before {
			sides[n] = "…" + sides[n]
		}
		if at+after < len(text) {
			sides[n] += "…"
		}
	}
	if pointer != "" {
		pointer = " at " + scrub.Excerpt(pointer)
	}
	return "; the first difference" + pointer + " is " + sides[0] + " against " + sides[1]
}

// Judge takes a call's observation and its outcome (such as trace.OK; "" means that too), names the result if the
// entry has an "as", and evaluates its expect. For a check without a tool, both arguments are ignored.
//
// A call that failed passes only if its expect reads "failed". Otherwise an error's text, which lacks nearly
// everything, would satisfy a check that something is gone.
func (r *Run) Judge(call *Call, observation jsondoc.Value, outcome string) Outcome {
	o := Outcome{Call: call, Verdict: schemas.Fail}
	if call.expect != nil {
		o.Expect = call.expect.Source
	}
	if call.Tool != "" {
		result, text, failed := r.results.Read(call.Tool, observation, outcome)
		r.scope.Bind(varResult, result)
		r.scope.Bind(varText, jsondoc.Text(text))
		r.scope.Bind(varFailed, parse(strconv.AppendBool(nil, failed)))
		if call.as != "" {
			r.scope.Bind(call.as, result)
		}
		if failed && (call.expect == nil || !call.expect.Reads(varFailed)) {
			o.Problem, o.Saw = "the call failed", []expr.Reading{{Name: varResult, Value: result}}
			if o.Expect != "" {
				o.Problem += ", which `" + o.Expect + "` does not expect"
			}
			return o
		}
	}
	if call.expect == nil {
		o.Verdict = schemas.Pass
		return o
	}
	o.Saw = r.scope.Readings(call.expect)
	switch holds, err := r.scope.Holds(call.expect); {
	case holds:
		o.Verdict = schemas.Pass
		return o
	case err == nil:
		o.Problem = "`" + bothEnds(scrub.Message(o.Expect)) + "` is false"
		if slices.ContainsFunc(o.Saw, func(r expr.Reading) bool { return isLong(r.Value) }) {
			o.difference = difference(r.scope.Unequal(call.expect))
		}
	case errors.Is(err, expr.ErrTooCostly):
		o.Verdict = schemas.Inconclusive
		fallthrough
	default:
		o.Problem = fmt.Sprintf("`%s` could not be evaluated: %v", o.Expect, err)
	}
	if len(o.Saw) == 1 && o.Saw[0].Name == varFailed { // which alone would not say what the tool answered
		result, _, _ := r.results.Read(call.Tool, observation, outcome)
		o.Saw = append(o.Saw, expr.Reading{Name: varResult, Value: result})
	}
	return o
}

// Read returns what an expression sees of a call's answer.
func (how Results) Read(
	tool string, observation jsondoc.Value, outcome string,
) (result jsondoc.Value, text string, failed bool) {
	failed = outcome != "" && outcome != trace.OK
	if how.Server == "" || outcome == trace.Deny {
		return observation, string(observation.Compact()), failed
	}
	text, failed = contract.Text(observation), failed || contract.Failed(observation, how.Servers.ErrorsOf(tool))
	if structured := observation.Get("structuredContent"); structured.IsGiven() {
		return structured, text, failed
	}
	return ResultOf(text), text, failed
}

// ResultOf returns the JSON that an answer's text holds, or else the text itself.
func ResultOf(text string) jsondoc.Value {
	if result := parse([]byte(text)); result.Exists() {
		return result
	}
	return jsondoc.Text(text)
}

// parse gives an absent value for what is not JSON.
func parse(data []byte) jsondoc.Value {
	v, _ := jsondoc.Parse(data)
	return v
}
