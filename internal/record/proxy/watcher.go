package proxy

import (
	"cmp"
	"encoding/json"
	"sync"
	"time"

	"github.com/supervisor/supervisor/internal/mcp"
)

// A view is what the server had told the host at some moment. It never changes once a call has it.
type view struct {
	server       identity
	instructions string
	// tools is nil until the host has seen the last page of a list.
	tools []json.RawMessage
	// stale is set if the server has since said that its tools changed.
	stale bool
}

// An exchange is a tool call, as it passed.
type exchange struct {
	tool              string
	arguments, answer json.RawMessage
	view              *view
	asked, answered   time.Time
	// lost says why there is no answer.
	lost string
}

type request struct {
	method string
	cursor *string
	call   *exchange
}

// A watcher pairs the host's requests with the server's answers. The server's own requests have ids of their own,
// and are passed over.
type watcher struct {
	recorder *recorder

	mu      sync.Mutex
	pending map[string]request
	view    *view
	// pages are the tools of a list that is being read, and nextCursor asks for its next page.
	pages      []json.RawMessage
	nextCursor *string
	// capable is set if the host declares capabilities, for which a server may list other tools.
	capable bool
}

func newWatcher(r *recorder) *watcher {
	return &watcher{recorder: r, pending: map[string]request{}, view: new(view)}
}

func (w *watcher) fromHost(line []byte) {
	batch := messages(line)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, m := range batch {
		w.capable = w.capable || len(m.Params.Capabilities)+len(m.Params.Meta.Capabilities) > 0
		switch m.Method {
		case "notifications/cancelled":
			// The request stays pending, since the server may have finished it already.
			if call := w.pending[key(m.Params.RequestID)].call; call != nil {
				w.lose(call, "the host cancelled it before it was answered")
			}
		case "tools/call":
			call := &exchange{tool: m.Params.Name, arguments: m.Params.Arguments, view: w.view, asked: time.Now()}
			if m.isRequest() {
				w.pending[key(m.ID)] = request{method: m.Method, call: call}
			}
		case "initialize", "server/discover", "tools/list":
			w.pending[key(m.ID)] = request{method: m.Method, cursor: m.Params.Cursor}
		}
	}
}

func (w *watcher) lose(call *exchange, why string) {
	if call.lost == "" {
		call.lost = why
		w.recorder.add(*call)
	}
}

func (w *watcher) fromServer(line []byte) {
	for _, m := range messages(line) {
		w.see(m)
	}
}

func (w *watcher) see(m message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	asked, awaited := w.pending[key(m.ID)]
	if m.Method == "notifications/tools/list_changed" {
		now := *w.view
		now.stale, w.view = true, &now
	}
	if m.Method != "" || !awaited {
		return
	}
	delete(w.pending, key(m.ID))
	if asked.call == nil {
		w.learn(asked, m.result())
		return
	}
	if mcp.RequestState(m.Result) != nil {
		return // the host makes the call again, and replay would make it twice if both were recorded
	}
	call := *asked.call
	if call.answer, call.answered, call.lost = m.Result, time.Now(), ""; isGiven(m.Error) {
		call.answer = m.Error
	}
	if !call.view.isWhole() { // a host need not wait for the list before it calls
		call.view = w.view
	}
	if !call.view.isWhole() {
		w.recorder.listPlainly()
	}
	w.recorder.add(call)
}

func (v *view) isWhole() bool { return v.tools != nil && v.server != identity{} }

func (w *watcher) learn(asked request, r result) {
	now := *w.view
	now.server, now.instructions = cmp.Or(r.Server, r.Meta.Server, now.server), cmp.Or(r.Instructions, now.instructions)
	w.view = &now
	if asked.method != "tools/list" || r.Tools == nil {
		return
	}
	if !isCursor(w.nextCursor, asked.cursor) {
		if asked.cursor != nil && *asked.cursor != "" {
			return
		}
		w.pages = []json.RawMessage{}
	}
	w.pages, w.nextCursor = append(w.pages, r.Tools...), r.NextCursor
	if isCursor(r.NextCursor, asked.cursor) {
		w.nextCursor = nil
	}
	// An empty cursor leads on, but many hosts stop at it.
	if w.nextCursor == nil || *w.nextCursor == "" {
		now.tools, now.stale = w.pages, false
		if w.capable || w.nextCursor != nil {
			w.recorder.listPlainly()
		}
	}
}

func isCursor(a, b *string) bool { return a != nil && b != nil && *a == *b }

// end reports the calls that are still under way.
func (w *watcher) end() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, asked := range w.pending {
		if asked.call != nil {
			w.lose(asked.call, "it got no answer, or one over the limit of 16 MiB")
		}
	}
}
