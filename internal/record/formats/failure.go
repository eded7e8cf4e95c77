package formats

import (
	"bytes"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/record"
)

// errorDetail matches the names of members that describe an error, where the others hold data.
var errorDetail = lazy.Regexp(`(?i)error|status|code|message|detail|reason|type|jsonrpc|timestamp`)

// isErrorObject reports whether a result is one JSON object that says that the call failed, in a format that need not
// mark failures. The default error_pattern would also take a log, or the record of a payment that failed.
func (t *talk) isErrorObject(content jsondoc.Value) bool {
	if t.Format != messageLists && t.Format != tauBench && t.Format != atif {
		return false
	}
	v := record.Flattened(content)
	if text := bytes.TrimSpace(v.TextBytes()); bytes.HasPrefix(text, []byte("{")) {
		v, _ = jsondoc.Parse(text) // what is not JSON has no members
	}
	members, data, opensWithError := 0, 0, false
	for key, value := range v.Members() {
		switch isFalse := string(value.Raw()) == "false"; {
		case (key.Is("success") || key.Is("ok")) && (isFalse || value.IsTrue()):
			return isFalse
		case (key.Is("isError") || key.Is("is_error")) && (isFalse || value.IsTrue()):
			return !isFalse
		case value.IsGiven() && !errorDetail().Match(key.TextBytes()):
			data++
		}
		opensWithError = opensWithError || members == 0 && (key.Is("error") || key.Is("status") && value.Is("error"))
		members++
	}
	status := v.Get("status")
	switch {
	case v.Get("valid").Exists() || v.Get("level").Exists(): // a validator's answer, or a line of a log
		return false
	case isSet(v.Get("error")) || status.Is("error"):
		return opensWithError || data <= 1 // such as the id that was asked for
	}
	return data == 0 && (status.Is("failed") || status.Is("failure") || v.Get("errors").Len() > 0)
}

// hasFailed goes by a result's is_error, if it has one.
func (t *talk) hasFailed(isError *bool, content jsondoc.Value) bool {
	if isError != nil {
		return *isError
	}
	return t.isErrorObject(content)
}
