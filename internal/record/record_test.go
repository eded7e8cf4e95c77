package record

import (
	"slices"
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

func TestEventsWithoutATranscriptBecomeAVerifiedSkill(t *testing.T) {
	text, _ := jsondoc.Parse([]byte(`"Find the note"`))
	var recorder Recorder
	for _, event := range []Event{
		Prompt{Texts: []jsondoc.Value{text}, Origin: "live"},
		Call{ID: "1", Server: "notes", Tool: "find", IsMCP: true, Capability: "&mcp.notes", Arguments: []byte("{}")},
		Result{CallID: "1", Content: []byte(`"found"`)},
		UserText{Text: text},
		AssistantText{Text: text},
	} {
		if ended, err := recorder.Add(event); ended != nil || err != nil {
			t.Fatalf("%T gave %v, %v", event, ended, err)
		}
	}
	first, err := recorder.Add(Prompt{Origin: "live"})
	if err != nil {
		t.Fatal(err)
	}
	sealed, err := first.Seal(schemas.ProfilePII)
	if report := verify.Bytes("skill.json", sealed); err != nil || report.Status != verify.Verified {
		t.Fatalf("got %s, %v", report.Status, err)
	}
	skill, _ := jsondoc.Parse(sealed)
	var kinds []string
	for _, edge := range skill.Get("interaction_trace", "edges").Items() {
		kinds = append(kinds, edge.Get("kind").Text())
	}
	if !slices.Equal(kinds, []string{"user_message", "mcp_call", "observe", "user_message", "assistant_message"}) {
		t.Errorf("the edges are %v", kinds)
	}
	last, _ := recorder.End()
	none, _ := recorder.End()
	if second := last.Summary(); second.Turn != 2 || second.Edges != 1 || none != nil {
		t.Errorf("the last turn is %+v", second)
	}
}

func TestAnEventBeforeThePromptIsRefused(t *testing.T) {
	if _, err := new(Recorder).Add(Result{Content: []byte("null")}); err == nil {
		t.Error("it was accepted")
	}
}
