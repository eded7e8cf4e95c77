package endpoint

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/model"
	"github.com/supervisor/supervisor/internal/model/chat"
	"github.com/supervisor/supervisor/internal/model/settings"
	"github.com/supervisor/supervisor/schemas"
)

// charged prices a token of input at $1, and one of output at $10.
func charged(t *testing.T, used chat.Usage) string {
	t.Helper()
	tariff, err := chat.NewTariff("m", map[string]settings.Price{"m": {Input: 1e6, Output: 1e7}}, schemas.Budget{})
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(tariff.Settle(used))
	return string(encoded)
}

func TestUsageIsChargedOrUnknownAndNeverCostsTheReply(t *testing.T) {
	const counts, priced, unknown = `{"prompt_tokens":3,"completion_tokens":4`, `{"tokens":7,"dollars":43}`, `{}`
	const upstream = `,"cost":0.5,"cost_details":{"upstream_inference_cost":10}`
	for _, c := range [][2]string{
		{counts + `}`, priced},
		{`{"prompt_tokens":3.0,"completion_tokens":"4"}`, priced},
		{counts + `,"total_tokens":2,"cost":{},"cost_details":[],"is_byok":7}`, priced},
		{counts + `,"total_tokens":1e999,"cost":"NaN"}`, priced},
		{counts + `,"total_tokens":9}`, `{"tokens":9,"dollars":63}`},
		{`{"prompt_tokens":3,"completion_tokens":null,"total_tokens":7}`, priced},
		{`{"completion_tokens":4,"total_tokens":7}`, priced},
		{`{"prompt_tokens":0,"completion_tokens":0,"total_tokens":7}`, `{"tokens":7}`},
		{`{"prompt_tokens":0,"completion_tokens":0,"total_tokens":0,"cost":0}`, unknown},
		{`{"prompt_tokens":0,"completion_tokens":0,"cost":2}`, `{"dollars":2}`},
		{`{"prompt_tokens":3,"completion_tokens":0,"total_tokens":3}`, unknown},
		{`{"prompt_tokens":0,"completion_tokens":4,"total_tokens":4}`, unknown},
		{`{"prompt_tokens":-3,"completion_tokens":4}`, unknown},
		{`{"prompt_tokens":3,"completion_tokens":99999999999999999999}`, unknown},
		{`"n/a"`, unknown}, {`[1]`, unknown}, {`null`, unknown},
		{counts + `,"cost":0}`, priced},
		{`{"total_tokens":7,"cost":0}`, `{"tokens":7}`},
		{counts + upstream + `,"is_byok":false}`, `{"tokens":7,"dollars":0.5}`},
		{counts + upstream + `,"is_byok":true}`, `{"tokens":7,"dollars":10.5}`},
		{counts + `,"cost":0.5,"is_byok":true}`, `{"tokens":7,"dollars":43.5}`},
	} {
		got := interpret(http.StatusOK, nil, []byte(`{"usage":`+c[0]+`,"choices":[{"message":{"content":"hi"}}]}`))
		if cost := charged(t, got.usage); got.err != nil || got.message.Content != "hi" || cost != c[1] {
			t.Errorf("%s costs %s with %v, want %s", c[0], cost, got.err, c[1])
		}
	}
}

func TestAFailedReplyIsStillCharged(t *testing.T) {
	for _, members := range []string{
		`"error":{"code":502}`, `"choices":[]`, `"choices":7`, `"choices":[{"message":{"content":7}}]`,
		`"choices":[{"finish_reason":"length"}]`, `"choices":[{"finish_reason":"content_filter"}]`,
	} {
		for _, status := range []int{http.StatusOK, http.StatusBadGateway} {
			got := interpret(status, nil, []byte(`{`+members+`,"usage":{"prompt_tokens":3,"completion_tokens":4}}`))
			if cost := charged(t, got.usage); got.err == nil || got.unbilled || cost != `{"tokens":7,"dollars":43}` {
				t.Errorf("%d %s costs %s: %+v", status, members, cost, got)
			}
		}
	}
}

func TestTheUpstreamsWordsAreKeptWithoutTheKey(t *testing.T) {
	client, _ := serve(t, nil)
	client.key = "open/sesame"
	routed := func(raw string) string {
		return `{"error":{"message":"Provider error","metadata":{"raw":` + raw + `}}}`
	}
	for body, want := range map[string]string{
		routed(`"no open/sesame"`):                                   "Provider error: no [key]",
		routed(`"{\"error\":{\"message\":\"no open\\/sesame\"}}"`):   "Provider error: no [key]",
		routed(`{"message":"no open/sesame"}`):                       "Provider error: no [key]",
		`[{"error":{"code":400,"message":"no open\/sesame"}}]`:       "status 400: no [key]",
		`{"message":"` + strings.Repeat("x ", 900) + `open/sesame"}`: "x [key]",
	} {
		if said := client.explain(refusal(http.StatusBadRequest, nil, []byte(body))).Error(); !strings.HasSuffix(said, want) {
			t.Errorf("%s gives %q", body, said)
		}
	}
}

func TestACostOfZeroStandsForAModelWithNoPrice(t *testing.T) {
	used := usageOf([]byte(`{"usage":{"prompt_tokens":3,"completion_tokens":4,"cost":0}}`), true)
	if dollars := (chat.Tariff{}).Settle(used).Dollars; dollars == nil || *dollars != 0 {
		t.Errorf("it costs %v", dollars)
	}
}

func TestAnErrorInsideHTTP200HasItsRealStatus(t *testing.T) {
	for fault, want := range map[string]model.Failure{
		`{"code":400}`: model.Refused, `{"code":"400"}`: model.Refused, `{"code":"401"}`: model.Final,
		`{"code":1210,"type":"invalid_request_error"}`: model.Refused, `{"code":"503"}`: model.Outage,
	} {
		if got := interpret(http.StatusOK, nil, []byte(`{"error":`+fault+`}`)); got.err == nil || got.kind != want {
			t.Errorf("%s gives %+v, want the kind %d", fault, got, want)
		}
	}
}
