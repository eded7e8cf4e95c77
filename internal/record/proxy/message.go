package proxy

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// A message is a JSON-RPC request, notification or answer. It is read leniently, since its id must be known even if
// its content cannot be recorded.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params params          `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
}

type params struct {
	Name         string                     `json:"name"`
	URI          string                     `json:"uri"`
	Arguments    json.RawMessage            `json:"arguments"`
	Cursor       *string                    `json:"cursor"`
	RequestID    json.RawMessage            `json:"requestId"`
	Capabilities map[string]json.RawMessage `json:"capabilities"`
	Meta         meta                       `json:"_meta"`
}

// meta holds what revision 2026-07-28 sends with each message, having no handshake.
type meta struct {
	Revision     string                     `json:"io.modelcontextprotocol/protocolVersion"`
	Capabilities map[string]json.RawMessage `json:"io.modelcontextprotocol/clientCapabilities"`
	Server       identity                   `json:"io.modelcontextprotocol/serverInfo"`
}

type identity struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// A result holds what is read of the answers to a handshake and to tools/list.
type result struct {
	Revision     string            `json:"protocolVersion"`
	Server       identity          `json:"serverInfo"`
	Instructions string            `json:"instructions"`
	Tools        []json.RawMessage `json:"tools"`
	NextCursor   *string           `json:"nextCursor"`
	Meta         meta              `json:"_meta"`
}

// maxBatch is how many messages of a batch are looked at. The rest pass unseen.
const maxBatch = 10_000

// messages reads a line, which may be a batch. What is malformed is left empty.
func messages(line []byte) (batch []message) {
	if line = bytes.TrimSpace(line); bytes.HasPrefix(line, []byte("[")) && json.Valid(line) {
		items := json.NewDecoder(bytes.NewReader(line))
		for _, _ = items.Token(); items.More() && len(batch) < maxBatch; {
			var m message
			_ = items.Decode(&m)
			batch = append(batch, m)
		}
		return batch
	}
	batch = make([]message, 1)
	_ = json.Unmarshal(line, &batch[0])
	return batch
}

func (m message) result() (r result) {
	_ = json.Unmarshal(m.Result, &r)
	return r
}

func (m message) isRequest() bool { return m.Method != "" && isGiven(m.ID) }

func isGiven(member json.RawMessage) bool { return member != nil && string(member) != "null" }

// key is the same for each spelling of an id, and tells the number 1 from the string "1".
func key(id json.RawMessage) string {
	var text string
	if json.Unmarshal(id, &text) == nil {
		return `"` + text
	}
	if number, err := strconv.ParseFloat(string(id), 64); err == nil && bytes.ContainsAny(id, ".eE") {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return string(id)
}
