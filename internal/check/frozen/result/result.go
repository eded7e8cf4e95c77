// Package result reads what a tool answered, in the way that the released compilers do.
package result

import (
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// IsFlagged reports whether an answer is an error by the protocol, whatever its text says.
func IsFlagged(answer jsondoc.Value) bool { return isToolError(answer) || isProtocolError(answer) }

func isToolError(answer jsondoc.Value) bool {
	return answer.Get("isError").IsTrue() || answer.Get("resultType").Is("input_required")
}

func isProtocolError(answer jsondoc.Value) bool {
	return !isToolError(answer) && !HasContent(answer) &&
		answer.Get("code").Kind() == jsondoc.Number && answer.Get("message").Exists()
}

// HasContent reports whether an answer has the form of an MCP result.
func HasContent(answer jsondoc.Value) bool {
	return answer.Get("content").Exists() || answer.Get("structuredContent").Exists()
}

// Text returns the message of a JSON-RPC error, or a result's text blocks, or else its structured content.
func Text(answer jsondoc.Value) string {
	if isProtocolError(answer) {
		return answer.Get("message").Text()
	}
	var lines []string
	for _, block := range answer.Get("content").Items() {
		if block.Get("text").Kind() == jsondoc.String {
			lines = append(lines, block.Get("text").Text())
		}
	}
	if text := strings.Join(lines, "\n"); text != "" || answer.Get("structuredContent").Kind() != jsondoc.Object {
		return text
	}
	return string(answer.Get("structuredContent").Canonical())
}

// Blocks returns the texts of a bare list of content blocks, a line each. A transcript keeps a result in that form.
func Blocks(list jsondoc.Value) string {
	var lines []string
	for _, block := range list.Items() {
		lines = append(lines, block.Get("text").Text())
	}
	return strings.Join(lines, "\n")
}

// IsContainer reports whether a value is an object or an array.
func IsContainer(v jsondoc.Value) bool {
	return v.Kind() == jsondoc.Object || v.Kind() == jsondoc.Array
}

// A Member is one member of an object.
type Member struct {
	Key   string
	Value jsondoc.Value
}

// Members sorts an object's members, because their order is not hashed.
func Members(v jsondoc.Value) (all []Member) {
	for key, value := range v.Members() {
		all = append(all, Member{key.Text(), value})
	}
	slices.SortFunc(all, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
	return all
}

// NamesToken reports whether a member of this name holds an authorization token, which is never shown.
func NamesToken(key string) bool { return key == "authorization_token" || key == "authority_token" }
