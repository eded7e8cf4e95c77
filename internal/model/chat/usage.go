package chat

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// Usage is what a provider reported of one call. What it left out is nil.
type Usage struct {
	Input, Output *int64
	// Total may be more than Input and Output, which some providers count without the model's reasoning.
	Total   *int64
	Dollars *float64
	// Fee is what a router charges on top of the model's cost, in dollars.
	Fee float64
	// MayLackPrice is set for a provider that reports a cost of zero when it does not know the model's price.
	MayLackPrice bool
}

// Unbilled returns the usage of a call that is known to have cost nothing.
func Unbilled() Usage { return Usage{Input: new(int64), Output: new(int64), Dollars: new(float64)} }

// UnmarshalJSON reads the usage of the exec protocol. A misspelt key is an error, but an odd figure is only unknown.
func (u *Usage) UnmarshalJSON(data []byte) error {
	var given struct {
		Input   json.RawMessage `json:"input_tokens"`
		Output  json.RawMessage `json:"output_tokens"`
		Dollars json.RawMessage `json:"dollars"`
	}
	if !bytes.HasPrefix(data, []byte("{")) {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&given)
	*u = Usage{Input: Count(given.Input), Output: Count(given.Output), Dollars: Amount(given.Dollars)}
	return err
}

// Amount reads a reported figure, which may be in quotes. It returns nil for anything but a plausible number.
func Amount(figure json.RawMessage) *float64 {
	amount, err := strconv.ParseFloat(strings.Trim(string(figure), `"`), 64)
	if err != nil || !plausible(&amount) {
		return nil
	}
	return &amount
}

// Count is [Amount] for a number of tokens.
func Count(figure json.RawMessage) *int64 {
	if amount := Amount(figure); amount != nil {
		return new(int64(math.Ceil(*amount)))
	}
	return nil
}

func plausible[T int64 | float64](amount *T) bool {
	return amount != nil && *amount >= 0 && *amount < 1e12
}

// reconciled gives the output whatever the total holds beyond the input, and works out an input that is missing.
func (u Usage) reconciled() Usage {
	switch {
	case u.Total == nil:
	case u.Input != nil && *u.Total > *u.Input && (u.Output == nil || *u.Total > *u.Input+*u.Output):
		u.Output = new(*u.Total - *u.Input)
	case u.Input == nil && u.Output != nil && *u.Total > *u.Output:
		u.Input = new(*u.Total - *u.Output)
	case (u.Input == nil) != (u.Output == nil):
		u.Total = nil // it lacks the part that is unknown
	}
	return u
}
