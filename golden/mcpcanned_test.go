package golden

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"
)

// mcpCanned is an MCP server that lists the tools of one file, and answers every call with the text of another.
// An answer in a .json file is also given as structured content.
//
//	mcp-canned TOOLS.json ANSWER.txt
func mcpCanned() {
	read := func(name string) []byte {
		data, err := os.ReadFile(name)
		if err != nil {
			log.Fatal(err)
		}
		return bytes.TrimSpace(data)
	}
	text, _ := json.Marshal(string(read(os.Args[2])))
	results := map[string]string{
		"initialize": `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},` +
			`"serverInfo":{"name":"canned","version":"1"}}`,
		"tools/list": fmt.Sprintf(`{"tools":%s}`, bytes.ReplaceAll(read(os.Args[1]), []byte("\n"), nil)),
		"tools/call": fmt.Sprintf(`{"content":[{"type":"text","text":%s}]}`, text),
	}
	if strings.HasSuffix(os.Args[2], ".json") {
		results["tools/call"] = fmt.Sprintf(`{"content":[{"type":"text","text":%s}],"structuredContent":%s}`,
			text, read(os.Args[2]))
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		if json.Unmarshal(lines.Bytes(), &request) == nil && request.ID != nil {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", request.ID, results[request.Method])
		}
	}
}
