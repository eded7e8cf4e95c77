package explore

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// A cashbook is a server of dated amounts. It has the bug that it is named for, if any.
type cashbook struct {
	kanban
	bug      string
	payments []payment
}

type payment struct {
	Description, Date string
	Amount, Copies    float64
}

func cashbookTools() (tools []body.Tool) {
	const day = `{"type":"string","pattern":"^\\d{4}-\\d\\d-\\d\\d$"}`
	for _, t := range [][3]string{
		{"add_payment", `"description","amount"`,
			`"description":{"type":"string"},"amount":{"type":"number"},"date":` + day},
		{"add_receipt", `"description","copies"`, `"description":{"type":"string"},"copies":{"type":"number"}`},
		{"list_payments", ``, `"from":{"type":"string","description":"YYYY-MM-DD"},"to":` + day},
		{"monthly_summary", `"month"`, `"month":{"type":"string"}`},
	} {
		tools = append(tools, body.Tool{
			Name: t[0], InputSchema: fmt.Appendf(nil, `{"type":"object","required":[%s],"properties":{%s}}`, t[1], t[2]),
		})
	}
	return tools
}

func (*cashbook) Open(context.Context) (body.Session, error) { return &cashbook{}, nil }

func (b *cashbook) Call(_ context.Context, tool string, arguments json.RawMessage) (body.Result, error) {
	given := struct {
		payment
		From, To, Month string
	}{To: "9"}
	_ = json.Unmarshal(arguments, &given) // they fit the schema
	text, outcome, total := "Done.", trace.OK, 0.0
	switch {
	case given.Copies != math.Floor(given.Copies):
		text, outcome = "Not a count", trace.ToolError
	case tool == "add_payment" && b.bug == "amounts are rounded":
		given.Amount = math.Round(given.Amount)
		fallthrough
	case tool == "add_payment":
		b.payments = append(b.payments, given.payment)
	case tool != "add_receipt":
		for _, p := range b.payments {
			isLeftOut := b.bug == "the first day is left out" && p.Date == given.From && p.Date != "" ||
				b.bug == "the last day is left out" && p.Date == given.To
			if p.Date < given.From || p.Date > given.To || !strings.HasPrefix(p.Date, given.Month) || isLeftOut {
				continue
			}
			if total += p.Amount; b.bug == "a total is the last amount" {
				total = p.Amount
			}
			text += fmt.Sprintln(p)
		}
		if tool == "monthly_summary" {
			text = fmt.Sprint("Total ", total)
		}
	}
	observation := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, jsondoc.Quote(text))
	return body.Result{Observation: observation, Outcome: outcome}, nil
}

func TestTheSweepNoticesBugsOfAmountsAndDates(t *testing.T) {
	request := Request{Tools: cashbookTools(), KnownState: scratch}
	survey, err := Server(t.Context(), &cashbook{}, request)
	if err != nil {
		t.Fatal(err)
	}
	for bug, tool := range map[string]string{
		"amounts are rounded": "add_payment", "a total is the last amount": "monthly_summary",
		"the first day is left out": "list_payments", "the last day is left out": "list_payments",
	} {
		sound := played(t, request, survey, tool, &cashbook{})
		if played(t, request, survey, tool, &cashbook{bug: bug}) == sound {
			t.Errorf("%s changes no answer:\n%s", bug, sound)
		}
	}
	if receipts := played(t, request, survey, "add_receipt", &cashbook{}); !strings.Contains(receipts, "crème") {
		t.Errorf("a count that must be whole cost the store its full records:\n%s", receipts)
	}
}
