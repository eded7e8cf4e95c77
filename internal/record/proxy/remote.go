package proxy

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/mcp/discover"
)

// hangUpWait is how long the requests under way, and then the end of the session, may take once the host has gone.
const hangUpWait = 5 * time.Second

// A remote is a server that speaks streamable HTTP. Each line is posted, and each message that comes back is a line.
type remote struct {
	*io.PipeReader
	out      *io.PipeWriter
	options  Options
	url      string
	client   *http.Client
	ctx      context.Context
	cancel   context.CancelFunc
	partial  []byte
	requests sync.WaitGroup
	status   atomic.Int32

	mu                sync.Mutex
	session, revision string
	// headerOf has, for each tool, the headers in which the server wants arguments repeated.
	headerOf map[string]discover.Headers
}

func dial(ctx context.Context, o Options) *remote {
	r := &remote{options: o, headerOf: map[string]discover.Headers{}}
	r.PipeReader, r.out = io.Pipe()
	r.url, r.client = o.Server.Endpoint()
	r.ctx, r.cancel = context.WithCancel(ctx)
	return r
}

// Write takes a line or a part of one. Requests run side by side, but what follows the handshake or a notification
// waits for it.
func (r *remote) Write(part []byte) (int, error) {
	if r.partial = append(r.partial, part...); !bytes.HasSuffix(part, []byte("\n")) {
		return len(part), nil
	}
	line := bytes.TrimSpace(r.partial)
	r.partial = nil
	switch batch := messages(line); {
	case len(line) == 0:
	case len(batch) != 1 || batch[0].isRequest() && batch[0].Method != "initialize":
		r.requests.Go(func() { r.post(line, batch) })
	default:
		if r.post(line, batch); batch[0].Method == "notifications/initialized" {
			go r.listen()
		}
	}
	return len(part), nil
}

// post answers each request that the server leaves unanswered, so that the host does not wait for ever.
func (r *remote) post(line []byte, batch []message) {
	awaited := map[string]message{}
	for _, m := range batch {
		if m.isRequest() {
			awaited[key(m.ID)] = m
		}
	}
	err := r.exchange(r.ctx, http.MethodPost, line, r.headers(batch), awaited)
	if err == nil && len(awaited) == 0 || r.ctx.Err() != nil {
		return
	}
	failure := r.options.Server.Message("the MCP server gave no answer: " + cmp.Or(err, io.ErrUnexpectedEOF).Error())
	r.options.Warn(failure)
	text, _ := json.Marshal(failure)
	for _, m := range awaited {
		_, _ = fmt.Fprintf(r.out, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32603,"message":%s,"data":%s}}`+"\n",
			m.ID, text, ownError)
	}
}

// ownError is the data of an error that is ours, and so is not recorded as the server's.
const ownError = `{"from":"supervisor"}`

// listen passes on what the server says unasked. A server need not offer that stream, and may end it.
func (r *remote) listen() {
	for r.exchange(r.ctx, http.MethodGet, nil, r.headers(nil), nil) == nil {
		time.Sleep(time.Second)
	}
}

func (r *remote) headers(batch []message) http.Header {
	r.mu.Lock()
	defer r.mu.Unlock()
	h := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	set := func(name, value string) {
		unprintable := func(c rune) bool { return c < ' ' || c > '~' }
		if strings.TrimSpace(value) != value || strings.ContainsFunc(value, unprintable) {
			value = "=?base64?" + base64.StdEncoding.EncodeToString([]byte(value)) + "?="
		}
		if value != "" {
			h.Set(name, value)
		}
	}
	set("Mcp-Session-Id", r.session)
	set("Mcp-Protocol-Version", r.revision)
	if len(batch) == 1 && batch[0].Params.Meta.Revision != "" {
		p := batch[0].Params
		set("Mcp-Protocol-Version", p.Meta.Revision)
		set("Mcp-Method", batch[0].Method)
		set("Mcp-Name", cmp.Or(p.Name, p.URI))
		arguments, _ := jsondoc.Parse(p.Arguments) // the server reports malformed ones
		for header, path := range r.headerOf[p.Name] {
			if value := arguments.Get(path...).Raw(); isGiven(value) {
				set("Mcp-Param-"+header, strings.TrimPrefix(key(value), `"`))
			}
		}
	}
	return h
}

func (r *remote) exchange(
	ctx context.Context, method string, content []byte, headers http.Header, awaited map[string]message,
) error {
	request, err := http.NewRequestWithContext(ctx, method, r.url, bytes.NewReader(content))
	if err != nil {
		return err
	}
	request.Header = headers
	response, err := r.client.Do(request)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // the URL's path may hold a credential
	}
	defer response.Body.Close()
	r.mu.Lock()
	r.session = cmp.Or(response.Header.Get("Mcp-Session-Id"), r.session)
	r.mu.Unlock()
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return r.readEvents(response.Body, awaited)
	}
	data, err := io.ReadAll(response.Body)
	if err == nil && method == http.MethodPost && bytes.Contains(data, []byte(`"jsonrpc"`)) {
		r.deliver(data, awaited)
		if response.StatusCode == http.StatusOK || len(awaited) == 0 {
			return nil
		}
	}
	if err == nil && (response.StatusCode >= http.StatusMultipleChoices || method == http.MethodGet) {
		return errors.New("HTTP " + response.Status)
	}
	return err
}

func (r *remote) readEvents(stream io.Reader, awaited map[string]message) error {
	var data []byte
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxLine)
	for expected := len(awaited); (expected == 0 || len(awaited) > 0) && lines.Scan(); {
		if more, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:")); isData {
			if data = append(append(data, more...), '\n'); len(data) > maxLine {
				return errors.New("it sent an event over the limit of 32 MiB")
			}
		} else if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			r.deliver(data, awaited)
			data = nil
		}
	}
	return lines.Err()
}

// deliver passes a message on as one line. JSON has line breaks only between its values, where spaces do as well.
func (r *remote) deliver(data []byte, awaited map[string]message) {
	line := strings.NewReplacer("\r", " ", "\n", " ").Replace(string(bytes.TrimSpace(data)))
	if line == "" {
		return
	}
	for _, m := range messages(data) {
		if asked, isAnswer := awaited[key(m.ID)]; isAnswer && m.Method == "" {
			delete(awaited, key(m.ID))
			if asked.Method == "initialize" || asked.Method == "tools/list" {
				r.learn(m.result())
			}
		}
	}
	_, _ = io.WriteString(r.out, line+"\n")
}

func (r *remote) learn(answer result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.revision = cmp.Or(answer.Revision, r.revision)
	for _, listed := range answer.Tools {
		tool, _ := jsondoc.Parse(listed)
		r.headerOf[tool.Get("name").Text()], _ = discover.HeadersOf(contract.Tool{Value: tool}) // the sound ones serve
	}
}

func (r *remote) Close() error {
	defer time.AfterFunc(hangUpWait, r.cancel).Stop()
	r.requests.Wait()
	return r.out.Close()
}

func (r *remote) Signal(s os.Signal) {
	if number, ok := s.(syscall.Signal); ok {
		r.status.Store(signalled + int32(number))
	}
	_ = r.out.Close()
}

func (r *remote) Wait() int {
	r.cancel()
	_ = r.PipeReader.Close()
	if headers := r.headers(nil); headers.Get("Mcp-Session-Id") != "" {
		ctx, cancel := context.WithTimeout(context.Background(), hangUpWait)
		defer cancel()
		_ = r.exchange(ctx, http.MethodDelete, nil, headers, nil) // a server may refuse to end a session
	}
	return int(r.status.Load())
}
