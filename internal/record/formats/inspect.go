package formats

import (
	"archive/zip"
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// A sample is one epoch of one of an Inspect log's samples.
type sample struct {
	ID          jsondoc.Value            `json:"id"`
	Epoch       int                      `json:"epoch"`
	Messages    jsondoc.Value            `json:"messages"`
	Events      []jsondoc.Value          `json:"events"`
	Scores      jsondoc.Value            `json:"scores"`
	Attachments map[string]jsondoc.Value `json:"attachments"`
}

func noSamples(name string) error {
	return &docfile.Error{File: name, Fault: jsondoc.NoDocument, Cause: "the Inspect log was written without samples"}
}

func (f *file) readEval(archive *zip.Reader) error {
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	latest := map[string]*zip.File{} // a sample that was retried is in the archive twice
	for _, entry := range archive.File {
		latest[entry.Name] = entry
	}
	first := cmp.Or(latest["header.json"], latest["_journal/start.json"])
	if first == nil {
		return errUnknown
	}
	header, err := f.readEntry(first)
	if err != nil {
		return err
	}
	for _, entry := range archive.File {
		if latest[entry.Name] != entry || !strings.HasPrefix(entry.Name, "samples/") || entry.Mode().IsDir() {
			continue
		}
		v, err := f.readEntry(entry)
		t := readSample(v, header)
		t.err = cmp.Or(err, t.err)
		if err := f.emit(t, 0); err != nil {
			return err
		}
	}
	if f.count == 0 {
		return noSamples(f.name)
	}
	return nil
}

func (f *file) readEntry(entry *zip.File) (jsondoc.Value, error) {
	s := &stream{name: f.name + "/" + scrub.Message(entry.Name)}
	content, err := entry.Open()
	if err != nil {
		return jsondoc.Value{}, s.errorAt(0, jsondoc.Malformed, err.Error())
	}
	defer content.Close()
	s = newStream(s.name, content)
	v, err := s.value()
	if err == nil {
		_, err = s.peek() // the checksum is compared at the end
	}
	return v, err
}

func readSample(v, header jsondoc.Value) *talk {
	t := newTalk(inspect)
	s := decoded[sample](t, v)
	t.Task, t.Trial, t.Model = nameOf(s.ID), max(s.Epoch, 0), header.Get("eval", "model").Text()
	for _, score := range s.Scores.Members() {
		t.Reward = rewardOf(score.Get("value"))
		break
	}
	if s.Messages.Kind() != jsondoc.Array {
		t.unseen("the sample has no list of messages")
	}
	messages := itemsOf(s.resolved(t, s.Messages))
	hidden := s.hiddenCalls(messages)
	pending := hidden[-1]
	flush := func() {
		for _, event := range pending {
			t.readEvent(s.resolved(t, event))
		}
		pending = nil
	}
	t.each("message", messages, func(m jsondoc.Value) {
		if role := m.Get("role"); role.Is("assistant") || role.Is("user") && t.message > 1 {
			flush()
		}
		t.read(m)
		pending = append(pending, hidden[t.position-1]...)
	})
	flush()
	return t
}

// hiddenCalls returns the calls that only the events show, such as a subagent's and those that were compacted away.
// They are listed under the index of the message that they followed, or -1.
func (s sample) hiddenCalls(messages []jsondoc.Value) map[int][]jsondoc.Value {
	indexOf, shown, ran := map[string]int{}, map[string][]int{}, map[string]bool{}
	for n, m := range messages {
		indexOf[m.Get("id").Text()] = n
		for _, call := range m.Get("tool_calls").Items() {
			shown[call.Get("id").Text()] = append(shown[call.Get("id").Text()], n)
		}
	}
	events := solversEvents(s.Events)
	for _, event := range events {
		if event.Get("event").Is("tool") {
			ran[event.Get("id").Text()] = true
		}
	}
	hidden, after := map[int][]jsondoc.Value{}, -1
	note := func(call jsondoc.Value) {
		if id := call.Get("id").Text(); len(shown[id]) > 0 {
			after, shown[id] = shown[id][0], shown[id][1:]
		} else if !call.Get("function").Is("submit") { // the react agent turns that call into its last text
			hidden[after] = append(hidden[after], call)
		}
	}
	for _, event := range events {
		if event.Get("event").Is("tool") {
			note(event)
		}
		reply := event.Get("output", "choices").Item(0).Get("message")
		if n, found := indexOf[reply.Get("id").Text()]; found && reply.Get("id").Text() != "" {
			after = n
		}
		for _, call := range reply.Get("tool_calls").Items() {
			if !ran[call.Get("id").Text()] { // a bridged agent runs its tools itself
				note(call)
			}
		}
	}
	return hidden
}

// solversEvents returns the events before scoring, with those that older logs nest in others.
func solversEvents(events []jsondoc.Value) (flat []jsondoc.Value) {
	for _, event := range events {
		if kind := event.Get("type"); kind.Is("scorers") || kind.Is("scorer") {
			break
		}
		flat = append(append(flat, event), solversEvents(itemsOf(event.Get("events")))...)
	}
	return flat
}

// readEvent adds a call from the events. Its id is left out, as it may be that of a call that is still open.
func (t *talk) readEvent(event jsondoc.Value) {
	t.delegate(func() {
		t.call("", event.Get("function").Text(), event.Get("arguments"))
		if event.Get("result").Exists() {
			t.readResult("", message{Content: event.Get("result"), Error: event.Get("error")})
		}
	})
}

const attachmentStart = `"attachment://`

var attachment = lazy.Regexp(attachmentStart + `[0-9a-f]+"`)

// resolved returns a value with the sample's attachments in place of the references to them.
func (s sample) resolved(t *talk, v jsondoc.Value) jsondoc.Value {
	if !bytes.Contains(v.Raw(), []byte(attachmentStart)) {
		return v
	}
	whole, err := jsondoc.Parse(attachment().ReplaceAllFunc(v.Raw(), func(reference []byte) []byte {
		content, found := s.Attachments[string(reference[len(attachmentStart):len(reference)-1])]
		if !found || !content.Exists() {
			t.unseen("%s is missing", reference)
			return reference
		}
		return content.Raw()
	}))
	t.fail(err)
	return whole
}

// rewardOf reads a score as Inspect's own metrics do. One that is no single number gives no reward.
func rewardOf(value jsondoc.Value) *float64 {
	text := cmp.Or(value.Text(), string(value.Raw()))
	switch lower := strings.ToLower(text); {
	case text == "C" || lower == "yes" || lower == "true":
		return new(1.0)
	case text == "P":
		return new(0.5)
	case slices.Contains([]string{"I", "N"}, text) || lower == "no" || lower == "false":
		return new(0.0)
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
		return &number
	}
	return nil
}
