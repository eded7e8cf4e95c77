package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A tauRun is one run of tau-bench, which has Traj and Reward, or of tau2-bench, which has the others.
type tauRun struct {
	TaskID     jsondoc.Value   `json:"task_id"`
	Trial      *int            `json:"trial"`
	Reward     *float64        `json:"reward"`
	Traj       []jsondoc.Value `json:"traj"`
	Messages   []jsondoc.Value `json:"messages"`
	Ticks      []jsondoc.Value `json:"ticks"`
	RewardInfo struct {
		Reward *float64 `json:"reward"`
	} `json:"reward_info"`
}

func startTau(format string, v jsondoc.Value) (*talk, tauRun) {
	t := newTalk(format)
	run := decoded[tauRun](t, v)
	t.Task, t.Reward = nameOf(run.TaskID), cmp.Or(run.Reward, run.RewardInfo.Reward)
	if run.Trial != nil {
		t.Trial = max(*run.Trial+1, 0)
	}
	return t, run
}

func readTau(v jsondoc.Value) *talk {
	t, run := startTau(tauBench, v)
	writesCalls := !slices.ContainsFunc(run.Traj, func(m jsondoc.Value) bool { return m.Get("tool_calls").Len() > 0 })
	t.each("message", run.Traj, func(m jsondoc.Value) {
		if !writesCalls || !t.readReAct(m) {
			t.read(m)
		}
	})
	return t
}

// readReAct reads a message of tau-bench's act and react agents, which write their calls as text.
func (t *talk) readReAct(m jsondoc.Value) (isRead bool) {
	text := m.Get("content").Text()
	if output, found := strings.CutPrefix(text, "API output: "); found && m.Get("role").Is("user") {
		t.result("", jsondoc.Text(output), strings.HasPrefix(output, "Error") || t.isErrorObject(jsondoc.Text(output)))
		return true
	}
	written := text
	if at := strings.LastIndex(text, "Action:"); at >= 0 {
		written = text[at+len("Action:"):]
	}
	action, _ := jsondoc.Parse([]byte(written))
	if !m.Get("role").Is("assistant") || !action.Get("name").Exists() {
		return false
	}
	if t.nextMessage(); action.Get("name").Is("respond") {
		t.say(action.Get("arguments", "content"))
	} else {
		t.call("", action.Get("name").Text(), action.Get("arguments"))
	}
	return true
}

func isTau2(v jsondoc.Value) bool {
	return v.Get("termination_reason").Exists() && v.Get("messages").Exists() || v.Get("reward_info").Exists()
}

func readTau2(v, info jsondoc.Value) *talk {
	t, run := startTau(tau2Bench, v)
	t.Model = info.Get("agent_info", "llm").Text()
	if len(run.Messages) == 0 && len(run.Ticks) > 0 {
		t.unseen("a voice run has ticks and no messages")
	}
	t.each("message", run.Messages, t.readTau2Message)
	return t
}

// readTau2Message leaves out the calls that the user makes on their own device, which the agent never sees.
func (t *talk) readTau2Message(m jsondoc.Value) {
	switch role := m.Get("role"); {
	case m.Get("tool_messages").Len() > 0:
		for _, one := range m.Get("tool_messages").Items() {
			t.readTau2Message(one)
		}
	case role.Is("user") && m.Get("tool_calls").Len() > 0, role.Is("tool") && m.Get("requestor").Is("user"):
	case role.Is("tool"):
		t.readResult(nameOf(cmp.Or(m.Get("tool_call_id"), m.Get("id"))), decoded[message](t, m))
	default:
		t.read(m)
	}
}
