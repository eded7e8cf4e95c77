package formats

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/shape"
)

// loose holds values that make one conversation together: messages, or the lines of a Codex rollout.
type loose struct {
	values []jsondoc.Value
	line   int
}

// readJSON reads a file of one JSON document or more.
func (f *file) readJSON(s *stream) error {
	var lines loose
	for first := true; ; first = false {
		b, err := s.peek()
		line := s.line
		switch {
		case err != nil:
		case b == 0:
			return f.readLoose(lines)
		case b == '[':
			err = f.readArray(s)
		case b == '{':
			err = f.readObject(s, &lines)
		case first:
			err = errUnknown
		default:
			err = s.expect('{')
		}
		if err == errUnknown && !first {
			err = s.errorAt(line, jsondoc.Malformed, "this is in no known format, unlike what came before it")
		}
		if err != nil {
			return err
		}
	}
}

func (f *file) readArray(s *stream) error {
	items, first := loose{line: s.line}, true
	err := s.each('[', ']', func() error {
		line := s.line
		v, err := s.value()
		if err == nil {
			f.next, err = s.peek()
		}
		if err == nil {
			err = f.readValue(v, line, &items)
		}
		if err == errUnknown && !first {
			err = f.report(s.errorAt(line, jsondoc.Malformed, "this item is in no known format, unlike those before it"))
		}
		first = false
		return err
	})
	if err != nil {
		return err
	}
	return f.readLoose(items)
}

// readObject reads an object whole, unless it lists the runs of tau2-bench or Inspect, which it reads one by one.
func (f *file) readObject(s *stream, lines *loose) error {
	start, streamed := s.line, false
	members, reached := []byte("{"), s.line
	err := s.each('{', '}', func() error {
		key, err := s.value()
		if err == nil {
			err = s.expect(':')
		}
		if err != nil {
			return err
		}
		if b, _ := s.peek(); b == '[' && (key.Is("simulations") || key.Is("samples")) {
			header, err := s.parse(slices.Concat(members, []byte("}")), start)
			if err != nil {
				return err
			}
			if read := runsReader(key, header); read != nil {
				streamed = true
				return f.readRuns(s, read)
			}
		}
		if len(members) > 1 {
			members = append(members, ',')
		}
		members = append(members, bytes.Repeat([]byte("\n"), s.line-reached)...) // so that errors have the right line
		raw, err := s.raw()
		members, reached = append(append(append(members, key.Raw()...), ':'), raw...), s.line
		return err
	})
	if err != nil || streamed {
		return err
	}
	v, err := s.parse(append(members, '}'), start)
	if err != nil {
		return err
	}
	f.next, err = s.peek()
	return cmp.Or(f.readValue(v, start, lines), err)
}

// runsReader returns the reader for each run under a key, or nil if the header does not show the format.
func runsReader(key, header jsondoc.Value) func(jsondoc.Value) *talk {
	switch {
	case key.Is("simulations"):
		return func(run jsondoc.Value) *talk { return readTau2(run, header.Get("info")) }
	case header.Get("eval").Exists():
		return func(sample jsondoc.Value) *talk { return readSample(sample, header) }
	}
	return nil
}

func (f *file) readRuns(s *stream, read func(jsondoc.Value) *talk) error {
	return s.each('[', ']', func() error {
		line := s.line
		run, err := s.value()
		if err != nil {
			return err
		}
		return f.emit(read(run), line)
	})
}

// readValue recognises a value that is a conversation, or a piece of one.
func (f *file) readValue(v jsondoc.Value, line int, pieces *loose) error {
	has := func(key string) bool { return v.Get(key).Exists() }
	var t *talk
	switch list := messagesIn(v); {
	case len(pieces.values) > 0 && list == nil, isRolloutLine(v), list == nil && isMessage(v):
		if len(pieces.values) == 0 {
			pieces.line = line
		}
		pieces.values = append(pieces.values, v)
		return nil
	case has("interaction_trace") || has("bundle_version"):
		t = f.readSkill(v)
	case strings.HasPrefix(v.Get("schema_version").Text(), "ATIF-"):
		t = f.readATIF(v)
	case has("traj"):
		t = readTau(v)
	case isTau2(v):
		t = readTau2(v, jsondoc.Value{})
	case has("epoch") && has("messages") && has("target"):
		t = readSample(v, jsondoc.Value{})
	case strings.HasPrefix(v.Get("trajectory_format").Text(), miniSWEAgent):
		t = readMini(v, list)
	case v.Get("trajectory").Item(0).Get("action").Exists() || v.Get("history").Item(0).Get("agent").Exists():
		t = readSWE(v)
	case list != nil:
		t = readMessages(v, list)
	case has("eval") && v.Get("samples").Len() > 0:
		for _, sample := range v.Get("samples").Items() {
			if err := f.emit(readSample(sample, v), 0); err != nil {
				return err
			}
		}
	case has("eval") && has("status"):
		return f.report(noSamples(f.name))
	case shape.Identify(v) == "": // our other artifacts hold no work
		return f.readWrapped(v)
	}
	if t == nil {
		return nil
	}
	t.IsOneOfSeveral = f.next != 0 && f.next != ']'
	return f.emit(t, line)
}

// readWrapped reads an object that has a list of conversations, under any name.
func (f *file) readWrapped(v jsondoc.Value) error {
	var all []jsondoc.Value
	hasOtherCalls := false
	for _, member := range v.Members() {
		items := itemsOf(member)
		if slices.ContainsFunc(items, func(item jsondoc.Value) bool { return messagesIn(item) != nil }) {
			all = append(all, items...)
		} else {
			hasOtherCalls = hasOtherCalls || callInJSON().Match(member.Raw())
		}
	}
	if all == nil || hasOtherCalls {
		return errUnknown
	}
	for _, item := range all {
		list := messagesIn(item)
		t := readMessages(item, list)
		if t.IsOneOfSeveral = len(all) > 1; list == nil {
			t.fail(errors.New("it has no list of messages, unlike others in its list"))
		}
		if err := f.emit(t, 0); err != nil {
			return err
		}
	}
	return nil
}

// messagesIn returns the messages of a list, or of an object that wraps one.
func messagesIn(v jsondoc.Value) []jsondoc.Value {
	for _, list := range []jsondoc.Value{v, v.Get("messages"), v.Get("input")} {
		if isMessage(list.Item(0)) {
			return itemsOf(list)
		}
	}
	return nil
}

func (f *file) readLoose(pieces loose) error {
	switch {
	case len(pieces.values) == 0:
		return nil
	case isRolloutLine(pieces.values[0]):
		return f.emit(f.readCodex(pieces.values), pieces.line)
	}
	return f.emit(readMessages(jsondoc.Value{}, pieces.values), pieces.line)
}
