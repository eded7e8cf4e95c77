package explore

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

type note struct {
	ID, Title, Body, Status string
}

// A notebook is a server of linked notes. It has the bug that it is named for, if any.
type notebook struct {
	kanban
	bug   string
	notes []note
	links [][2]string
	made  int
}

func notebookTools() (tools []body.Tool) {
	const text, status = `{"type":"string"}`, `"status":{"enum":["draft","final"]}`
	for _, t := range [][3]string{
		{"create_note", `"title"`, `"title":` + text + `,"body":` + text},
		{"create_link", `"source_id","target_id"`, `"source_id":` + text + `,"target_id":` + text},
		{"delete_note", `"id"`, `"id":` + text},
		{"get_note", `"id"`, `"id":` + text},
		{"list_links", ``, ``},
		{"list_notes", ``, status + `,"limit":{"type":"integer","default":20}`},
		{"update_note", `"id"`, `"id":` + text + `,"body":` + text + `,` + status},
	} {
		tools = append(tools, body.Tool{
			Name: t[0], InputSchema: fmt.Appendf(nil, `{"type":"object","required":[%s],"properties":{%s}}`, t[1], t[2]),
		})
	}
	return tools
}

func (*notebook) Open(context.Context) (body.Session, error) { return &notebook{}, nil }

func (b *notebook) Call(_ context.Context, tool string, arguments json.RawMessage) (body.Result, error) {
	text, _ := json.Marshal(b.answer(tool, arguments))
	observation := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, jsondoc.Quote(string(text)))
	return body.Result{Observation: observation, Outcome: trace.OK}, nil
}

func (b *notebook) answer(tool string, arguments json.RawMessage) any {
	given, _ := jsondoc.Parse(arguments)
	find := func(name string) int {
		return slices.IndexFunc(b.notes, func(n note) bool { return given.Get(name).Is(n.ID) })
	}
	at, link := find("id"), [2]string{given.Get("source_id").Text(), given.Get("target_id").Text()}
	switch {
	case tool == "create_note":
		b.made++
		id := fmt.Sprint("note-", b.made)
		b.notes = append(b.notes, note{id, given.Get("title").Text(), given.Get("body").Text(), "draft"})
		return map[string]string{"id": id}
	case tool == "list_notes":
		return b.list(given)
	case tool == "list_links":
		return b.links
	case tool == "create_link" && link[0] == link[1] && b.bug != "a lost guard":
		return map[string]string{"error": "a note cannot link to itself"}
	case tool == "create_link" && find("source_id") >= 0 && find("target_id") >= 0:
		b.links = append(b.links, link)
	case at < 0:
		return map[string]string{"error": "no such note"}
	case tool == "get_note":
		return b.notes[at]
	case tool == "delete_note":
		b.links = slices.DeleteFunc(b.links, func(l [2]string) bool {
			return l[0] == b.notes[at].ID || l[1] == b.notes[at].ID && b.bug != "half a cascade"
		})
		b.notes = slices.Delete(b.notes, at, at+1)
	default:
		for n := range b.notes {
			if n == at || b.bug == "an update of bystanders" && given.Get("body").Exists() {
				_ = json.Unmarshal(arguments, &struct{ Body, Status *string }{&b.notes[n].Body, &b.notes[n].Status})
			}
		}
	}
	return "OK"
}

func (b *notebook) list(given jsondoc.Value) (listed []map[string]string) {
	limit, isGiven := given.Get("limit").Float()
	if !isGiven {
		if limit = 20; b.bug == "another default" {
			limit++
		}
	}
	for _, n := range b.notes {
		status := given.Get("status")
		isHidden := status.Exists() && (!status.Is(n.Status) || b.bug == "a filter that misses" && status.Is("final"))
		if !isHidden && (len(listed) < int(limit) || status.Exists() && b.bug == "a limit lost with a filter") {
			listed = append(listed, map[string]string{"id": n.ID, "title": n.Title})
		}
	}
	return listed
}

// played returns the calls of a tool's recipe, with a session's answers.
func played(t *testing.T, request Request, survey *Survey, tool string, session body.Session) string {
	t.Helper()
	var answers strings.Builder
	player := NewPlayer(request, survey, func(ctx context.Context, call body.Call) (body.Result, error) {
		result, err := session.Call(ctx, call.Tool, call.Arguments)
		fmt.Fprintf(&answers, "%s %s %s\n", call.Tool, call.Arguments, result.Observation)
		return result, err
	})
	if _, err := player.Show(t.Context(), Wish{Tool: tool}); err != nil {
		t.Fatal(err)
	}
	return answers.String()
}

func TestTheSweepNoticesPlantedBugs(t *testing.T) {
	skipIfShort(t)
	request := Request{Tools: notebookTools(), KnownState: scratch}
	survey, err := Server(t.Context(), &notebook{}, request)
	if err != nil {
		t.Fatal(err)
	}
	for bug, tool := range map[string]string{
		"a lost guard": "create_link", "half a cascade": "delete_note", "an update of bystanders": "update_note",
		"another default": "list_notes", "a filter that misses": "list_notes", "a limit lost with a filter": "list_notes",
	} {
		sound := played(t, request, survey, tool, &notebook{})
		if played(t, request, survey, tool, &notebook{bug: bug}) == sound {
			t.Errorf("%s changes no answer:\n%s", bug, sound)
		}
	}
}
