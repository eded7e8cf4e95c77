package explore

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/redact"
	"github.com/supervisor/supervisor/schemas"
)

// The limits on one tour. Those on items apply to each list.
const (
	itemsOfFullTour, itemsOfShortTour = 100, 8
	pagesOfTour                       = 10
	bytesOfRead, bytesOfTour          = 256 << 10, 4 << 20
)

const unknownResource = "example://no-such-resource"

// A Tour reads a server's resources and prompts, in the state that a session's calls have left.
type Tour struct {
	Session body.Reader
	// Edges are the session's so far. Their values fill templates and prompts.
	Edges []schemas.Edge
	// Full takes in the prompts, an unknown resource, and more of each list.
	Full bool
	Keep func(trace.Read)

	seen   []seenValue
	asked  map[string]bool
	bytes  int
	unread []string
	broken error
}

type seenValue struct {
	name []string
	text string
}

// Take makes the reads, and returns what the limits left out. After an error the session is over.
func (t *Tour) Take(ctx context.Context) (unread []string, err error) {
	t.asked = map[string]bool{}
	resources, prompts := t.Session.Offers()
	if prompts = prompts && t.Full; resources || prompts {
		t.gather()
	}
	if resources {
		t.readResources(ctx)
	}
	if prompts {
		t.getPrompts(ctx)
	}
	return t.unread, t.broken
}

type readParams struct {
	URI       string            `json:"uri,omitempty"`
	Name      string            `json:"name,omitempty"`
	Arguments map[string]string `json:"arguments,omitempty"`
	Cursor    *string           `json:"cursor,omitempty"`
}

// read makes a request, unless it was made before, or redaction would leave nothing to replay.
func (t *Tour) read(ctx context.Context, method string, params readParams) trace.Read {
	r := trace.Read{Method: method}
	r.Params, _ = jsondoc.From(params) // it holds only strings
	key := method + string(r.Params.Raw())
	if t.asked[key] || t.broken != nil {
		return r
	}
	t.asked[key] = true
	_, holdsSecret := redact.JSON(r.Params)
	// A host fetches a web address itself, and what is there is not the server's.
	if scheme, _, _ := strings.Cut(strings.ToLower(params.URI), ":"); scheme == "http" || scheme == "https" {
		return r
	}
	if holdsSecret || t.bytes >= bytesOfTour {
		t.unread = append(t.unread, redact.Text(r.Title()))
		return r
	}
	result, err := t.Session.Read(ctx, method, r.Params.Raw())
	if err != nil {
		t.broken = fmt.Errorf("at %s, %w", r.Title(), err)
		return r
	}
	r.Answer, _ = jsondoc.Parse(result.Observation) // the session has parsed it
	if t.bytes += min(len(result.Observation), bytesOfRead); len(result.Observation) > bytesOfRead {
		t.unread = append(t.unread, r.Title())
	} else if method != trace.ListTemplates || result.Outcome == trace.OK { // a first template breaks nothing
		t.Keep(r)
	}
	return r
}

func (t *Tour) list(ctx context.Context, method string) (items []jsondoc.Value) {
	most := itemsOfShortTour
	if t.Full {
		most = itemsOfFullTour
	}
	var params readParams
	for range pagesOfTour {
		page := t.read(ctx, method, params)
		for _, item := range page.Listed().Items() {
			items = append(items, item)
		}
		cursor := page.Answer.Get("nextCursor")
		if len(items) > most {
			break
		} else if cursor.Kind() != jsondoc.String {
			return items
		}
		params.Cursor = new(cursor.Text())
	}
	items = items[:min(len(items), most)]
	t.unread = append(t.unread, fmt.Sprintf("what follows item %d of %s", len(items), method))
	return items
}

func (t *Tour) readResources(ctx context.Context) {
	for _, resource := range t.list(ctx, trace.ListResources) {
		t.read(ctx, trace.ReadResource, readParams{URI: resource.Get("uri").Text()})
	}
	// The placeholders for directories look like variables.
	hide := strings.NewReplacer(body.ScratchDir, "%00scratch", body.HomeDir, "%00home")
	show := strings.NewReplacer("%00scratch", body.ScratchDir, "%00home", body.HomeDir)
	for _, listed := range t.list(ctx, trace.ListTemplates) {
		template, err := uritemplate.New(hide.Replace(listed.Get("uriTemplate").Text()))
		for choice := 0; err == nil && choice < choices; choice++ {
			values := uritemplate.Values{}
			for _, name := range template.Varnames() {
				values.Set(name, uritemplate.String(t.value(name, choice)))
			}
			if uri, err := template.Expand(values); err == nil {
				t.read(ctx, trace.ReadResource, readParams{URI: show.Replace(uri)})
			}
		}
	}
	if t.Full {
		t.read(ctx, trace.ReadResource, readParams{URI: unknownResource})
	}
}

// getPrompts gets each prompt with its required arguments, and with all. It tries other values if those are refused.
func (t *Tour) getPrompts(ctx context.Context) {
	for _, prompt := range t.list(ctx, trace.ListPrompts) {
		var required, all []string
		for _, argument := range prompt.Get("arguments").Items() {
			if all = append(all, argument.Get("name").Text()); argument.Get("required").IsTrue() {
				required = append(required, argument.Get("name").Text())
			}
		}
		for _, names := range slices.CompactFunc([][]string{required, all}, slices.Equal) {
			for choice := range choices {
				params := readParams{Name: prompt.Get("name").Text(), Arguments: map[string]string{}}
				for _, name := range names {
					params.Arguments[name] = t.value(name, choice)
				}
				if got := t.read(ctx, trace.GetPrompt, params).Answer; got.Exists() && contract.Outcome(got) == trace.OK {
					break
				}
			}
		}
	}
}

// gather notes the named values of the calls that worked, and of their results.
func (t *Tour) gather() {
	for _, e := range t.Edges {
		result, _ := jsondoc.Parse(e.Observation) // the recorder has parsed it, and the arguments
		isAwkward := e.Purpose == schemas.PurposeProbe && e.Probe != schemas.ProbeOtherValue
		if e.ToolCall == nil || isAwkward || contract.Failed(result, contract.DefaultErrors()) {
			continue
		}
		arguments, _ := jsondoc.Parse(e.ToolCall.Arguments)
		data, _ := jsondoc.Parse([]byte(contract.Text(result))) // prose has no members
		t.note("", arguments)
		t.note("", data)
	}
}

func (t *Tour) note(name string, v jsondoc.Value) {
	const longest = 100
	switch text := v.Text(); v.Kind() {
	case jsondoc.Object:
		for key, member := range v.Members() {
			t.note(key.Text(), member)
		}
	case jsondoc.Array:
		for _, item := range v.Items() {
			t.note(name, item)
		}
	case jsondoc.Number:
		t.seen = append(t.seen, seenValue{Words(name), string(v.Raw())})
	case jsondoc.String:
		if text != "" && len(text) <= longest && !strings.Contains(text, "://") {
			t.seen = append(t.seen, seenValue{Words(name), text})
		}
	default:
	}
}

// choices counts the values that [Tour.value] has for a name.
const choices = 3

// value returns the first value seen under a name, or under one that ends alike; then the last; then a number.
// With none seen, the first two are a text that tells the arguments of a prompt apart.
func (t *Tour) value(name string, choice int) string {
	wanted := Words(name)
	var equal, alike []string
	for _, v := range t.seen {
		if slices.Equal(v.name, wanted) {
			equal = append(equal, v.text)
		} else if len(v.name) > 0 && len(wanted) > 0 && v.name[len(v.name)-1] == wanted[len(wanted)-1] {
			alike = append(alike, v.text)
		}
	}
	if len(equal) == 0 {
		equal = alike
	}
	if len(equal) == 0 {
		equal = []string{"example-" + name}
	}
	return [choices]string{equal[0], equal[len(equal)-1], "1"}[choice]
}
