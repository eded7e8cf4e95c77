package explore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

type card struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	Lane   string `json:"lane"`
	Closed bool   `json:"closed"`
}

// A kanban is a server whose answers say what each call found and did.
type kanban struct {
	cards []*card
	// sessions is set if each session is to list its cards in another order, which turn then decides.
	sessions *atomic.Int64
	turn     int
}

func kanbanTools() (tools []body.Tool) {
	const id, lane, text = `"id":{"type":"string"}`, `"lane":{"enum":["todo","doing","done"]}`, `{"type":"string"}`
	for _, t := range [][3]string{
		{"add_card", `"title"`, `"title":` + text + `,"body":` + text + `,"code":` + text + `,` + lane},
		{"close_card", `"id"`, id},
		{"delete_card", `"id","confirm_id"`, id + `,"confirm_id":` + text},
		{"list_cards", ``, lane + `,"query":` + text + `,"limit":{"type":"integer","minimum":1},"cursor":` + text},
		{"reopen_card", `"id"`, id},
		{"update_card", `"id"`, id + `,"title":` + text + `,"body":` + text + `,` + lane},
	} {
		tools = append(tools, body.Tool{
			Name: t[0], ReadOnly: t[0] == "list_cards",
			InputSchema: fmt.Appendf(nil, `{"type":"object","required":[%s],"properties":{%s}}`, t[1], t[2]),
		})
	}
	return tools
}

func (*kanban) Describe(context.Context) (*body.Description, error) {
	return nil, errors.ErrUnsupported
}
func (*kanban) Close() error { return nil }

func (k *kanban) Open(context.Context) (body.Session, error) {
	if k.sessions == nil {
		return &kanban{}, nil
	}
	return &kanban{turn: int(k.sessions.Add(1))}, nil
}

func (k *kanban) Call(_ context.Context, tool string, arguments json.RawMessage) (body.Result, error) {
	text := jsondoc.Quote(k.answer(tool, arguments))
	observation := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, text)
	return body.Result{Observation: observation, Outcome: trace.OK}, nil
}

func (k *kanban) answer(tool string, arguments json.RawMessage) string {
	given, _ := jsondoc.Parse(arguments)
	at := slices.IndexFunc(k.cards, func(c *card) bool { return given.Get("id").Is(c.ID) })
	switch {
	case tool == "add_card" && given.Get("code").Exists():
		return "Error: bad code"
	case tool == "add_card":
		made := &card{ID: fmt.Sprint("card-", len(k.cards)+1), Lane: "todo"}
		_ = json.Unmarshal(arguments, made)
		k.cards = slices.Insert(k.cards, len(k.cards)-k.turn%(len(k.cards)+1), made)
		return fmt.Sprintf(`{"id":%q}`, made.ID)
	case tool == "list_cards":
		return k.page(given)
	case at < 0:
		return "Error: no such card"
	case tool == "delete_card" && !given.Get("confirm_id").Equal(given.Get("id")):
		return "Error: that was not confirmed"
	case tool == "delete_card":
		k.cards[at].ID = ""
	case tool == "update_card":
		was := *k.cards[at]
		_ = json.Unmarshal(arguments, k.cards[at])
		return fmt.Sprintf("moved=%v had_body=%v", was.Lane != k.cards[at].Lane, was.Body != "")
	case k.cards[at].Closed == (tool == "close_card"):
		return "Error: it is so already"
	default:
		k.cards[at].Closed = tool == "close_card"
	}
	return "OK"
}

func (k *kanban) page(given jsondoc.Value) string {
	var page struct {
		Cards []*card `json:"cards"`
		Next  string  `json:"nextCursor,omitempty"`
	}
	from, _ := strconv.Atoi(strings.TrimPrefix(given.Get("cursor").Text(), "at"))
	limit, _ := given.Get("limit").Float()
	for n, c := range k.cards {
		switch {
		case n < from, c.ID == "", given.Get("lane").Exists() && !given.Get("lane").Is(c.Lane),
			!strings.Contains(c.Title, given.Get("query").Text()):
		case limit == 0 || len(page.Cards) < int(limit):
			page.Cards = append(page.Cards, c)
		case page.Next == "":
			page.Next = fmt.Sprint("at", n)
		}
	}
	encoded, _ := json.Marshal(page)
	return string(encoded)
}

// transcripts returns each tool's calls and answers, a line for each.
func transcripts(t *testing.T, seeds ...string) map[string]string {
	t.Helper()
	request := Request{Tools: kanbanTools(), Seeds: seeds, KnownState: scratch}
	survey, err := Server(t.Context(), &kanban{}, request)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]string{}
	for _, tool := range request.Tools {
		session := &kanban{}
		player := NewPlayer(request, survey, func(ctx context.Context, call body.Call) (body.Result, error) {
			result, err := session.Call(ctx, call.Tool, call.Arguments)
			answer, _ := jsondoc.Parse(result.Observation)
			part := cmp.Or(call.Probe, string(call.Purpose))
			all[tool.Name] += fmt.Sprintf("%s %s %s %s\n", part, call.Tool, call.Arguments, messageOf(answer))
			return result, err
		})
		if outcome, err := player.Show(t.Context(), Wish{Tool: tool.Name}); err != nil || outcome.Failed {
			t.Errorf("%s did not work: %v\n%s", tool.Name, err, all[tool.Name])
		}
	}
	return all
}

func TestTheSweepMakesCallsThatShowSomething(t *testing.T) {
	all, again := transcripts(t), transcripts(t)
	for tool, wanted := range map[string][]string{
		"add_card": {`add_card \{"body":".*茶.*\\n.*\$&.*"lane".*\n(?s:.*)list_cards .*crème`},
		"list_cards": {
			`\{"lane":"doing".*"lane":"doing"`, `\{"lane":"done".*"lane":"done"`,
			`other_value close_card (?s:.*)list_cards \{"lane":"doing"\} `, `\{"lane":"\w+","limit":2\}`,
			`"query":"café"\} \{"cards":\[`, `"query":"zeppelin"\} \{"cards":null`,
		},
		"update_card": {`moved=true`, `\{"id":"[^"]+","title":"[^"]+"\} moved=false had_body=true\n\w+ list_cards`},
		"reopen_card": {`setup close_card .*\nmain reopen_card .* OK`, `other_value reopen_card .* it is so already`},
		"delete_card": {`main delete_card \{"confirm_id":"card-1","id":"card-1"\} OK`},
	} {
		for _, pattern := range wanted {
			if !regexp.MustCompile(pattern).MatchString(all[tool]) {
				t.Errorf("no call matches %s:\n%s", pattern, all[tool])
			}
		}
	}
	lastPage := regexp.MustCompile(`(?m)\{"cursor":"at\d+","limit":1\} \{"cards":\[.*\]\}$`)
	if !lastPage.MatchString(all["list_cards"]) {
		t.Errorf("the cursor was not followed to the end:\n%s", all["list_cards"])
	}
	for tool, calls := range all {
		if calls != again[tool] || strings.Count(calls, "bad code") > 1 {
			t.Errorf("a refusal was kept twice, or the calls differ:\n%s\nthen\n%s", calls, again[tool])
		}
	}
}

func TestEachWriteOfTheSweepStandsBetweenTheSameReads(t *testing.T) {
	all := transcripts(t)
	for _, tool := range []string{"update_card", "delete_card", "close_card"} {
		calls, writes := strings.Split(all[tool], "\n"), 0
		for n, call := range calls {
			if !strings.HasPrefix(call, "other_value "+tool) || strings.Contains(call, "Error") {
				continue
			}
			const read = "other_value list_cards {} "
			if writes++; !strings.HasPrefix(calls[n-1], read) || !strings.HasPrefix(calls[n+1], read) {
				t.Errorf("a write is not watched:\n%s", strings.Join(calls[n-1:n+2], "\n"))
			}
		}
		if writes == 0 {
			t.Errorf("the sweep has no call to %s", tool)
		}
	}
}

func TestNoReadRestsOnAnOrderThatVaries(t *testing.T) {
	shuffling := &kanban{sessions: new(atomic.Int64)}
	survey, err := Server(t.Context(), shuffling, Request{Tools: kanbanTools(), KnownState: scratch})
	if err != nil {
		t.Fatal(err)
	}
	reads := ""
	for _, s := range survey.Recipes["list_cards"].Sweep {
		if s.Tool == "list_cards" {
			reads += string(s.Arguments)
		}
	}
	if strings.Contains(reads, "limit") || strings.Contains(reads, "{}") || !strings.Contains(reads, missingText) ||
		!strings.Contains(reads, `{"lane":"done"}`) {
		t.Errorf("the reads are %s", reads)
	}
}

func TestEachExampleIsSentAndLosesNothing(t *testing.T) {
	all := transcripts(t, `add_card {"title": "First"}`, `add_card {"title": "Second"}`, `close_card {"id": "gone"}`)
	for _, want := range []string{`{"title":"First"}`, `main add_card {"title":"Second"}`, "café", `"lane":"done"`} {
		if !strings.Contains(all["add_card"], want) {
			t.Errorf("no call has %s:\n%s", want, all["add_card"])
		}
	}
}
