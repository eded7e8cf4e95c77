package jsondoc

import "strconv"

// FirstDifference descends into two values that differ, and returns the first place at which they do,
// with what each has there. One of the two may be absent.
func FirstDifference(a, b Value) (pointer string, inA, inB Value) {
	if token, x, y, found := differingChild(a, b); found {
		pointer, inA, inB = FirstDifference(x, y)
		return Pointer(token) + pointer, inA, inB
	}
	return "", a, b
}

func differingChild(a, b Value) (token string, inA, inB Value, found bool) {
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

func children(v Value) (tokens []string, byToken map[string]Value) {
	byToken = map[string]Value{}
	for key, member := range v.Members() {
		tokens, byToken[key.Text()] = append(tokens, key.Text()), member
	}
	for n, item := range v.Items() {
		tokens, byToken[strconv.Itoa(n)] = append(tokens, strconv.Itoa(n)), item
	}
	return tokens, byToken
}
