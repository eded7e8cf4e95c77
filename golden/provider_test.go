package golden

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A strictProvider refuses what a real provider is documented or reported to refuse.
type strictProvider struct {
	needsKey, wrapsErrors bool
	unknownFields         []string
	// onMessage and onCall are members that it attaches, and wants back unchanged.
	onMessage, onCall string
	// unwanted is a member that it attaches to its message, and then refuses.
	unwanted string
	// checkTool and checkSchema return a complaint, or "". checkSchema is given every subschema.
	checkTool   func(request, function jsondoc.Value) string
	checkSchema func(schema jsondoc.Value) string
}

var strictProviders = map[string]strictProvider{
	"openrouter": {
		needsKey: true, checkTool: plainRoot, checkSchema: geminiSchema,
		onMessage: `"reasoning_details":[{"type":"reasoning.encrypted","data":"e30="}]`,
	},
	"openai": {
		needsKey: true, unknownFields: []string{"max_tokens"}, checkSchema: arrayHasItems,
		checkTool: func(request, function jsondoc.Value) string {
			return cmp.Or(plainRoot(request, function),
				unless(function.Get("parameters", "properties").Exists(), "object schema missing properties"),
				unless(request.Get("reasoning_effort").Is("none"), "tools with reasoning_effort are not supported"))
		},
	},
	"gemini": {
		needsKey: true, wrapsErrors: true, unknownFields: []string{"seed"}, checkTool: letterFirst,
		checkSchema: geminiSchema, onCall: `"extra_content":{"google":{"thought_signature":"c2ln"}}`,
	},
	"deepseek": {needsKey: true, onMessage: `"reasoning_content":""`},
	"kimi": {
		needsKey: true, onMessage: `"reasoning_content":"hm"`, checkTool: letterFirst,
		checkSchema: func(schema jsondoc.Value) string {
			reference := schema.Get("$ref")
			return cmp.Or(requiredAreDeclared(schema),
				unless(!reference.Exists() || strings.HasPrefix(reference.Text(), "#/$defs/"), "bad reference"),
				unless(schema.Get("type").Exists() != (schema.Get("anyOf").Exists() || reference.Exists()),
					"not a valid moonshot flavored json schema: type"))
		},
	},
	"anthropic": {needsKey: true, checkTool: plainRoot},
	"local":     {onMessage: `"reasoning":"hm"`},
	"picky":     {unwanted: `"reasoning":"hm"`},
}

func unless(holds bool, complaint string) string {
	if holds {
		return ""
	}
	return complaint
}

func plainRoot(_, function jsondoc.Value) string {
	has := func(keyword string) bool { return function.Get("parameters", keyword).Exists() }
	return unless(!slices.ContainsFunc([]string{"oneOf", "anyOf", "allOf", "enum", "const", "not"}, has),
		"schema must not have oneOf, anyOf, allOf, enum, const or not at the top level")
}

func letterFirst(_, function jsondoc.Value) string {
	return unless(regexp.MustCompile(`^[A-Za-z]`).MatchString(function.Get("name").Text()), "function name is invalid")
}

func arrayHasItems(schema jsondoc.Value) string {
	return unless(!schema.Get("type").Is("array") || schema.Get("items").Exists(), "array schema missing items")
}

func requiredAreDeclared(schema jsondoc.Value) string {
	isMissing := func(name string) bool { return !schema.Get("properties", name).Exists() }
	return unless(!slices.ContainsFunc(schema.Get("required").Texts(), isMissing), "required property is not defined")
}

func geminiSchema(schema jsondoc.Value) string {
	known := strings.Fields("type description enum items properties required anyOf title default minimum maximum pattern")
	for keyword := range schema.Members() {
		if !slices.Contains(known, keyword.Text()) {
			return fmt.Sprintf("Unknown name %q at function_declarations", keyword.Text())
		}
	}
	return cmp.Or(arrayHasItems(schema), requiredAreDeclared(schema),
		unless(schema.Get("type").Kind() == jsondoc.String || schema.Get("anyOf").Exists(), "schema has no single type"),
		unless(!schema.Get("anyOf").Exists() || schema.Len() == 1, "any_of must be the only field set"),
		unless(!schema.Get("enum").Exists() || schema.Get("type").Is("string"), "enum: only allowed for STRING type"),
		unless(!schema.Get("properties").Exists() || schema.Get("type").Is("object"), "only allowed for OBJECT type"))
}

func (p strictProvider) schemaComplaint(schema jsondoc.Value) string {
	if p.checkSchema == nil || !schema.Exists() {
		return ""
	}
	complaint := cmp.Or(p.checkSchema(schema), p.schemaComplaint(schema.Get("items")))
	for _, property := range schema.Get("properties").Members() {
		complaint = cmp.Or(complaint, p.schemaComplaint(property))
	}
	for _, choice := range schema.Get("anyOf").Items() {
		complaint = cmp.Or(complaint, p.schemaComplaint(choice))
	}
	return complaint
}

// returned complains unless the object has the standard members and the attached ones, and no others.
func returned(object jsondoc.Value, attached string, standard ...string) string {
	wanted, _ := jsondoc.Parse([]byte("{" + attached + "}"))
	for name, value := range wanted.Members() {
		if !object.Get(name.Text()).Equal(value) {
			return name.Text() + " must be passed back"
		}
	}
	for name := range object.Members() {
		if !slices.Contains(standard, name.Text()) && !wanted.Get(name.Text()).Exists() {
			return "property " + name.Text() + " is unsupported"
		}
	}
	return ""
}

func (p strictProvider) complaint(request jsondoc.Value) (complaint string) {
	for _, field := range p.unknownFields {
		complaint = cmp.Or(complaint, unless(!request.Get(field).Exists(), fmt.Sprintf("Unknown name %q", field)))
	}
	for _, tool := range request.Get("tools").Items() {
		if p.checkTool != nil {
			complaint = cmp.Or(complaint, p.checkTool(request, tool.Get("function")))
		}
		complaint = cmp.Or(complaint, p.schemaComplaint(tool.Get("function", "parameters")))
	}
	for _, message := range request.Get("messages").Items() {
		if message.Get("role").Is("assistant") {
			complaint = cmp.Or(complaint, returned(message, p.onMessage, "role", "content", "tool_calls"))
		}
		for _, call := range message.Get("tool_calls").Items() {
			complaint = cmp.Or(complaint, returned(call, p.onCall, "id", "type", "function"))
		}
	}
	return complaint
}

// answer calls the first tool with arguments that break its schema, then with good ones, and then stops.
func (p strictProvider) answer(request jsondoc.Value) string {
	messages, tool := request.Get("messages"), request.Get("tools").Item(0).Get("function", "name")
	members := fmt.Sprintf(`"content":%q`, standInAnswer(messages.Item(0).Get("content").Text()))
	if arguments := map[int]string{2: `{"id":"a","name":"b"}`, 4: `{"id":"a"}`}[messages.Len()]; tool.Exists() &&
		arguments != "" {
		call := fmt.Sprintf(`"index":0,"id":"c%d","type":"function","function":{"name":%s,"arguments":%q},%s`,
			messages.Len(), tool.Raw(), arguments, p.onCall)
		members = `"content":null,"tool_calls":[{` + strings.TrimSuffix(call, ",") + `}]`
	}
	attached := cmp.Or(p.onMessage, p.unwanted)
	members = strings.TrimSuffix(`"role":"assistant","refusal":null,"annotations":[],`+members+","+attached, ",")
	return `{"choices":[{"message":{` + members + `}}],"usage":{"prompt_tokens":900,"completion_tokens":100}}`
}

// provider NAME [spent] serves a strictProvider at $MODEL_URL, with its log in requests.jsonl.
// With spent, it has no credit left for any request that holds a tool's result.
func providerServer(ts *testscript.TestScript, _ bool, args []string) {
	p, known := strictProviders[args[0]]
	if !known {
		ts.Fatalf("there is no stand-in for %s", args[0])
	}
	log, err := os.Create(ts.MkAbs("requests.jsonl"))
	ts.Check(err)
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		mu.Lock()
		fmt.Fprintf(log, "%s\n", data)
		mu.Unlock()
		request, _ := jsondoc.Parse(data)
		status, complaint := http.StatusBadRequest, p.complaint(request)
		if p.needsKey && r.Header.Get("Authorization") != "Bearer key-for-"+args[0] {
			status, complaint = http.StatusUnauthorized, "wrong key"
		} else if len(args) > 1 && request.Get("messages").Len() > 2 {
			status, complaint = http.StatusPaymentRequired, "Insufficient Balance"
		}
		switch fault := fmt.Sprintf(`{"error":{"message":%q}}`, complaint); {
		case complaint == "":
			fmt.Fprint(w, p.answer(request))
		case p.wrapsErrors:
			http.Error(w, "["+fault+"]", status)
		default:
			http.Error(w, fault, status)
		}
	}))
	ts.Defer(func() {
		server.Close()
		ts.Check(log.Close())
	})
	ts.Setenv("MODEL_URL", server.URL+"/v1")
}
