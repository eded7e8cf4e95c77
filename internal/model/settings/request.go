package settings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Request says how requests to an endpoint differ from the usual ones.
type Request struct {
	Add map[string]json.RawMessage `json:"add"`
	// Remove names fields of the request or, after [InMessages], fields that a provider attached to its messages.
	Remove []string `json:"remove"`
	// CapField names the field that carries the cap on a reply.
	CapField string `json:"cap_field"`
	// PlainSchemas reduces every tool's schema to the keywords that all providers know.
	PlainSchemas *bool `json:"plain_schemas"`
}

// InMessages starts the name of a field of a message or of its tool calls.
const InMessages = "messages."

// everyModel is the key of the entry that applies to all models.
const everyModel = "*"

// RequestFor returns the entry of a model, laid over the entry for every model.
func (s Settings) RequestFor(model string) Request {
	all, own := s.Requests[everyModel], s.Requests[model]
	merged := Request{
		Add:      map[string]json.RawMessage{},
		Remove:   slices.DeleteFunc(slices.Clone(all.Remove), func(name string) bool { return own.Add[name] != nil }),
		CapField: cmp.Or(own.CapField, all.CapField), PlainSchemas: cmp.Or(own.PlainSchemas, all.PlainSchemas),
	}
	merged.Remove = append(merged.Remove, own.Remove...)
	maps.Copy(merged.Add, all.Add)
	maps.Copy(merged.Add, own.Add)
	return merged
}

// check refuses a change that would break the conversation, or let a reply cost more than was reserved for it.
func (r Request) check() error {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(r.Add)), r.Remove) {
		switch strings.ToLower(name) { // some servers ignore case
		case "max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens", "n_predict", "num_predict":
			return fmt.Errorf("%q cannot be changed, because the budget relies on the cap on a reply; "+
				"set its size with --reply-tokens, and its name with cap_field", name)
		case "n", "best_of", "n_cmpl":
			return fmt.Errorf("%q cannot be changed, because the budget reserves the cost of one reply", name)
		case "model", "messages", "tools", "stream", "messages.role", "messages.content", "messages.tool_calls",
			"messages.tool_call_id", "messages.id", "messages.type", "messages.function":
			return fmt.Errorf("%q cannot be changed, because the conversation relies on it", name)
		}
	}
	return nil
}
