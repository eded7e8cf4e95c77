package explore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// A binder is a server that keeps pages in files, by path.
type binder map[string]string

func (binder) Describe(context.Context) (*body.Description, error) { return nil, errors.ErrUnsupported }
func (binder) Close() error                                        { return nil }
func (binder) Open(context.Context) (body.Session, error)          { return binder{}, nil }

func (b binder) Call(_ context.Context, tool string, arguments json.RawMessage) (body.Result, error) {
	given, _ := jsondoc.Parse(arguments)
	file, old, text := given.Get("path").Text(), given.Get("old_str").Text(), "Done"
	if tool == "get_link" {
		file = given.Get("page").Text() + ".org"
	}
	switch page, exists := b[file]; {
	case tool == "write_page":
		b[file] = given.Get("content").Text()
	case !exists:
		text = "Error: no such page"
	case tool == "get_link":
		text = page
	case tool != "edit_page":
	case !strings.Contains(page, old):
		text = "Error: that is not in it"
	default:
		b[file] = strings.ReplaceAll(page, old, given.Get("new_str").Text())
	}
	observation := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, jsondoc.Quote(text))
	return body.Result{Observation: observation, Outcome: trace.OK}, nil
}

func TestCallsToAServerOfFilesMakeSense(t *testing.T) {
	const text = `{"type":"string"}`
	var tools []body.Tool
	for _, each := range [][3]string{
		{"write_page", `"path","content"`, `"content":` + text},
		{"edit_page", `"path","old_str","new_str"`, `"old_str":` + text + `,"new_str":` + text + `,"all":{"type":"boolean"}`},
		{"get_link", `"page"`, `"page":{"type":"string","description":"Without the .org ending"}`},
		{"update_meta", `"path","meta"`, `"meta":{"type":"object"}`},
		{"manage_tags", `"path","op"`, `"op":{"enum":["add","list"]},` +
			`"tags":{"items":` + text + `,"description":"Required for 'add'"}`},
	} {
		schema := fmt.Appendf(nil, `{"required":[%s],"properties":{"path":%s,%s}}`, each[1], text, each[2])
		tools = append(tools, body.Tool{Name: each[0], InputSchema: schema})
	}
	if got := EffectOf(body.Tool{Name: "short_link", Description: "Read what a link leads to"}); got != Reads {
		t.Errorf("short_link has effect %d", got)
	}
	survey, err := Server(t.Context(), binder{}, Request{Tools: tools, KnownState: &schemas.KnownState{By: "reset"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range [][2]string{
		{"write_page", `"path":"archive/[a-z-]+\.org"`},
		{"edit_page", `"new_str":"[^"]*茶.*\\n.*\$&`},
		{"edit_page", `"all":true.*"old_str":"\w{1,3}"`},
		{"get_link", `"page":"[a-z]+-[a-z]+"`},
		{"update_meta", `"meta":\{"`},
		{"manage_tags", `"op":"add".*"tags":\["`},
	} {
		recipe := survey.Recipes[want[0]]
		matches := func(s Step) bool { return s.Tool == want[0] && regexp.MustCompile(want[1]).Match(s.Arguments) }
		if recipe.Obstacle != "" || !slices.ContainsFunc(slices.Concat(recipe.Steps, recipe.Sweep), matches) {
			t.Errorf("%s has no call like %s. %s", want[0], want[1], recipe.Obstacle)
		}
	}
}
