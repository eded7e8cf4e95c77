package outline

import (
	"cmp"
	"slices"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/effect"
	"github.com/supervisor/supervisor/internal/check/frozen/result"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// hostsOwnAnswer matches what a host records for a call that never reached the server.
var hostsOwnAnswer = lazy.Regexp(`(?i)^(error: )?(<tool_use_error>|user (rejected|cancelled)|the user doesn't want|` +
	`\[request interrupted|interrupted by user|permission (to use|for this)|claude requested permission|` +
	`(mcp )?tool call (was )?(rejected|cancelled)|aborted)`)

// readTranscript pairs calls with results by their call_id. Without one, the results of parallel calls come in any
// order, so only a call that waited alone is taken.
func (s *Skill) readTranscript(server string, tools map[string]contract.Tool) {
	byID, waiting, wasAlone := map[string]trace.Edge{}, 0, false
	answered := func(call trace.Edge, reply *trace.Edge) {
		name, answer := call.ToolCall.Get("name").Text(), asResult(reply.Observation)
		if !call.Kind.Is(trace.MCPCall) || !call.ToolCall.Get("server").Is(server) || !answer.Exists() ||
			len(tools) > 0 && !tools[name].Exists() ||
			reply.Outcome.Is(trace.ProtocolError) || hostsOwnAnswer().MatchString(contract.Text(answer)) {
			return
		}
		s.Calls = append(s.Calls, &effect.Call{
			Edge: call.Position, Tool: name, Arguments: call.Arguments(), Answer: answer, State: effect.Read(answer),
			Reads: tools[name].ReadOnly(),
			Failed: cmp.Or(reply.Outcome.Text(), trace.OK) != trace.OK || reply.Observation.Get("is_error").IsTrue() ||
				result.IsFlagged(reply.Observation) || contract.Failed(answer, s.Errors),
		})
	}
	for e := range trace.Of(s.Document) {
		switch id := e.Whole.Get("call_id").Text(); {
		case limits.Reached():
			return
		case e.Kind.Is(trace.UserMessage), e.Decision.Is(trace.Deny) && id == "":
			waiting, wasAlone = 0, false
		case e.Decision.Is(trace.Deny):
			delete(byID, id)
		case e.Kind.Is(trace.Observe):
			if id != "" || wasAlone {
				answered(byID[id], e)
			}
			if delete(byID, id); id == "" {
				waiting = max(0, waiting-1)
			}
		case !e.ToolCall.Exists() || e.Kind.Is(trace.Authorize):
		case e.Observation.Exists():
			answered(*e, e)
		default:
			if byID[id] = *e; id == "" {
				waiting, wasAlone = waiting+1, waiting == 0
			}
		}
	}
	slices.SortFunc(s.Calls, func(a, b *effect.Call) int { return a.Edge - b.Edge })
}

// asResult gives the form of an MCP result to one as a transcript keeps it.
func asResult(kept jsondoc.Value) jsondoc.Value {
	var text string
	switch {
	case kept.Kind() == jsondoc.String:
		text = kept.Text()
	case kept.Get("content").Kind() == jsondoc.String:
		text = kept.Get("content").Text()
	case kept.Item(0).Get("type").Exists():
		text = result.Blocks(kept)
	case result.HasContent(kept) || !kept.Exists():
		return kept
	default:
		text = string(kept.Compact())
	}
	wrapped := slices.Concat([]byte(`{"content":[{"type":"text","text":`), jsondoc.Quote(text), []byte("}]}"))
	made, _ := jsondoc.Parse(wrapped) // a result that is too large to parse is left out
	return made
}
