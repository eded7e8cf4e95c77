package charter

import (
	"strconv"

	"github.com/supervisor/supervisor/internal/jsondoc"
)

// Commission returns the charter less its staffing, so that two models can be set the same work.
func (c *Charter) Commission() jsondoc.Value {
	staffing := jsondoc.Changes{"model": nil, "critic_model": nil, "faculty": nil, "ladder": nil, "rng_seed": nil, "school_ref": nil}
	source, _ := jsondoc.Parse(c.Source.Content()) // both are made from a document that parsed
	commission, _ := jsondoc.Parse(staffing.ApplyTo(source))
	return commission
}

// FirstDifference descends into two values that differ, and returns the first place at which they do,
// with what each has there. One of the two may be absent.
func FirstDifference(a, b jsondoc.Value) (pointer string, inA, inB jsondoc.Value) {
	if token, x, y, found := differingChild(a, b); found {
		pointer, inA, inB = FirstDifference(x, y)
		return jsondoc.Pointer(token) + pointer, inA, inB
	}
	return "", a, b
}

func differingChild(a, b jsondoc.Value) (token string, inA, inB jsondoc.Value, found bool) {
	if a.Kind() != b.Kind() {
		return "", a, b, false
	}
	tokensOfA, ofA := children(a)
	tokensOfB, ofB := children(b)
	for _, token := range append(tokensOfA, tokensOfB...) {
		if !ofA[token].Equal(ofB[token]) {
			return token, ofA[token], ofB[token], true
		}
	}
	return "", a, b, false
}

func children(v jsondoc.Value) (tokens []string, byToken map[string]jsondoc.Value) {
	byToken = map[string]jsondoc.Value{}
	for key, member := range v.Members() {
		tokens, byToken[key.Text()] = append(tokens, key.Text()), member
	}
	for n, item := range v.Items() {
		tokens, byToken[strconv.Itoa(n)] = append(tokens, strconv.Itoa(n)), item
	}
	return tokens, byToken
}
