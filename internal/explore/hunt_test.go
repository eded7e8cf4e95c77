package explore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/bug"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/schemas"
)

// A garden is a server that answers in prose, counts its ids, and gives no hints. It has the faults that are named.
type garden struct {
	faults []string
	starts *atomic.Int64

	beds   []string
	plants []plant
	issued int
}

type plant struct {
	ID, Bed          int
	Name, Light, Tip string
}

func (p plant) String() string {
	return fmt.Sprintf("- Plant ID: %d, name: %q, light: %s, bed: %d, tip: %q\n", p.ID, p.Name, p.Light, p.Bed, p.Tip)
}

func gardenTools() (tools []body.Tool) {
	const (
		id, bed = `"plant_id":{"type":"integer"}`, `"bed_id":{"type":"integer"}`
		light   = `"light":{"type":"string","enum":["sun","shade"]}`
		texts   = `"name":{"type":"string"},"description":{"type":"string"}`
	)
	for _, t := range [][3]string{
		{"create_bed", `"name"`, `"name":{"type":"string"}`},
		{"list_beds", ``, ``},
		{"create_plant", `"name"`, texts + "," + light + "," + bed},
		{"show_plant", `"plant_id"`, id},
		{"list_plants", ``, light + `,"per_page":{"type":"integer"},"page":{"type":"integer"}`},
		{"search_plants", `"query"`, `"query":{"type":"string"}`},
		{"edit_plant", `"plant_id"`, id + "," + texts + "," + bed},
		{"remove_plant", `"plant_id"`, id},
	} {
		tools = append(tools, body.Tool{
			Name: t[0], Capability: "mcp.garden." + t[0], Destructive: true,
			InputSchema: fmt.Appendf(nil, `{"type":"object","required":[%s],"properties":{%s}}`, t[1], t[2]),
		})
	}
	return tools
}

func (g *garden) Describe(context.Context) (*body.Description, error) {
	listed := &schemas.Contract{}
	for _, t := range gardenTools() {
		more := ""
		if g.has("misshapen") && t.Name == "list_plants" {
			more = `,"outputSchema":{"type":"object","required":["total"]}`
		}
		listed.Tools = append(listed.Tools, fmt.Appendf(nil, `{"name":%q,"inputSchema":%s%s}`, t.Name, t.InputSchema, more))
	}
	return &body.Description{Contract: listed}, nil
}

func (g *garden) Open(context.Context) (body.Session, error) {
	g.starts.Add(1)
	return &garden{faults: g.faults, issued: 100}, nil
}

func (*garden) Close() error { return nil }

func (g *garden) has(fault string) bool { return slices.Contains(g.faults, fault) }

func (g *garden) Call(_ context.Context, tool string, arguments json.RawMessage) (body.Result, error) {
	given := gardenArguments{PerPage: 1000, Page: 1}
	_ = json.Unmarshal(arguments, &given) // the schema is checked below
	if g.has("dies") && tool == "create_plant" && (given.Light == "shade" || given.Name == nil) {
		seen := body.Result{Outcome: trace.Breakdown, Observation: fmt.Appendf(nil, `{"message":%q}`, bug.Died)}
		return body.Result{}, &body.Fault{Cause: errors.New("exit status 1"), Seen: seen}
	}
	tools := gardenTools()
	called := tools[slices.IndexFunc(tools, func(t body.Tool) bool { return t.Name == tool })]
	text, err := "", body.CheckArguments(called, arguments)
	if err == nil || g.has("lax") && given.Light == "unlisted" && tool == "create_plant" {
		text, err = g.answer(tool, given)
	}
	outcome := trace.OK
	if err != nil {
		text, outcome = err.Error(), trace.ToolError
	}
	more := ""
	if g.has("misshapen") && tool == "list_plants" && given.Light != "shade" {
		more = fmt.Sprintf(`,"structuredContent":{"total":%s}`, jsondoc.Quote(text))
	}
	observation := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}],"isError":%v%s}`,
		jsondoc.Quote(text), err != nil, more)
	return body.Result{Observation: observation, Outcome: outcome}, nil
}

type gardenArguments struct {
	ID                int  `json:"plant_id"`
	Bed               *int `json:"bed_id"`
	PerPage           int  `json:"per_page"`
	Page              int
	Name, Description *string
	Light, Query      string
}

func (g *garden) answer(tool string, given gardenArguments) (text string, err error) {
	at := slices.IndexFunc(g.plants, func(p plant) bool { return p.ID == given.ID })
	var noBed error
	if given.Bed != nil && (*given.Bed < 1 || *given.Bed > len(g.beds)) {
		noBed = errors.New("there is no such bed")
	}
	set := func(p *plant) {
		if given.Name != nil {
			p.Name = *given.Name
		}
		if given.Description != nil {
			p.Tip = *given.Description
		}
		if given.Bed != nil && (noBed == nil || tool == "create_plant") {
			p.Bed = *given.Bed
		}
	}
	switch {
	case tool == "create_bed":
		g.beds = append(g.beds, *given.Name)
		return fmt.Sprintf("Created bed with ID: %d", len(g.beds)), nil
	case tool == "list_beds":
		for n, name := range g.beds {
			text += fmt.Sprintf("- Bed ID: %d, name: %q\n", n+1, name)
		}
		return "Beds:\n" + text, nil
	case tool == "create_plant" && noBed != nil && !g.has("dangles") && !g.has("litters"):
		return "", noBed
	case tool == "create_plant":
		g.issued++
		g.plants = append(g.plants, plant{ID: g.issued, Light: cmp.Or(given.Light, "sun")})
		set(&g.plants[len(g.plants)-1])
		if noBed != nil && g.has("litters") {
			return "", noBed
		}
		if first, rest, has := strings.Cut(*given.Name, "\n"); has && g.has("splits") {
			g.issued++
			g.plants[len(g.plants)-1].Name = first
			g.plants = append(g.plants, plant{ID: g.issued, Name: rest, Light: "sun"})
		}
		return fmt.Sprintf("Created plant with ID: %d", g.issued), nil
	case tool == "search_plants" && g.has("chokes") && strings.Contains(given.Query, "-"):
		return "", errors.New("sqlite3.OperationalError: no such column: up")
	case tool == "show_plant" && g.has("sours") && at >= 0 && slices.ContainsFunc(g.plants[:at], hasLineBreak):
		return "", errors.New("TypeError: Cannot read properties of undefined (reading 'name')")
	case tool == "list_plants" || tool == "search_plants":
		return g.list(given), nil
	case at < 0:
		return "", errors.New("there is no such plant")
	case tool == "show_plant":
		return g.plants[at].String(), nil
	case tool == "edit_plant":
		if noBed == nil || g.has("halfway") {
			set(&g.plants[at])
		}
		return "Updated the plant.", noBed
	case !g.has("keeps"):
		g.plants = slices.Delete(g.plants, at, at+1)
	}
	return "Removed the plant.", nil
}

func hasLineBreak(p plant) bool { return strings.Contains(p.Name, "\n") }

func (g *garden) list(given gardenArguments) string {
	text, skip, left := "Plants:\n", (given.Page-1)*given.PerPage, given.PerPage
	if g.has("overlaps") && skip > 0 {
		skip--
	}
	for _, p := range g.plants {
		if !strings.Contains(p.Name, given.Query) || given.Light != "" && p.Light != given.Light && !g.has("leaks") {
			continue
		}
		if skip--; skip < 0 && left > 0 {
			text, left = text+p.String(), left-1
		}
	}
	return text
}

func huntIn(t *testing.T, bugsOnly bool, faults ...string) (survey *Survey, starts int) {
	t.Helper()
	g := &garden{faults: faults, starts: new(atomic.Int64)}
	survey, err := Server(t.Context(), g, Request{Tools: gardenTools(), KnownState: scratch, BugsOnly: bugsOnly})
	if err != nil {
		t.Fatal(err)
	}
	return survey, int(g.starts.Load())
}

func TestEachFaultIsFoundOnceAndShrunk(t *testing.T) {
	skipIfShort(t)
	for _, want := range []struct {
		fault string
		kind  bug.Kind
		tool  string
		calls int
	}{
		{"dies", bug.Crash, "create_plant", 1},
		{"lax", bug.ForbiddenAccepted, "create_plant", 1},
		{"chokes", bug.InternalsShown, "search_plants", 1},
		{"halfway", bug.RefusalChanged, "edit_plant", 5},
		{"litters", bug.RefusalChanged, "create_plant", 4},
		{"splits", bug.TextAltered, "create_plant", 2},
		{"keeps", bug.DeleteLost, "remove_plant", 5},
		{"dangles", bug.DanglingAccepted, "create_plant", 5},
		{"leaks", bug.FilterLeaks, "list_plants", 5},
		{"overlaps", bug.PagesWrong, "list_plants", 7},
	} {
		t.Run(want.fault, func(t *testing.T) {
			t.Parallel()
			survey, _ := huntIn(t, false, want.fault)
			if found := survey.Bugs; len(found) != 1 || found[0].Kind != want.kind || found[0].Tool != want.tool ||
				len(found[0].Steps) > want.calls {
				encoded, _ := json.Marshal(found)
				t.Errorf("found %s, want %v", encoded, want)
			}
			if obstacle := survey.Obstacle(want.tool); obstacle != "" {
				t.Error(obstacle)
			}
		})
	}
}

func TestHuntingIsBoundedAndRepeats(t *testing.T) {
	correct, usual := huntIn(t, false)
	if len(correct.Bugs) > 0 {
		t.Errorf("a correct server is blamed for %v", correct.Bugs)
	}
	faults := []string{"lax", "chokes", "halfway", "keeps", "leaks"}
	first, starts := huntIn(t, false, faults...)
	if teaching := usual + len(gardenTools()); len(first.Bugs) != len(faults) || starts-usual > teaching/2 {
		t.Errorf("%d bugs took %d starts, and teaching takes %d", len(first.Bugs), starts-usual, teaching)
	}
	if second, _ := huntIn(t, false, faults...); !reflect.DeepEqual(first.Bugs, second.Bugs) {
		t.Error("a second hunt found other bugs")
	}
	if only, _ := huntIn(t, true, faults...); len(only.Bugs) != len(faults) || len(only.Recipes) > 0 {
		t.Errorf("a hunt alone gave %d bugs and %d recipes", len(only.Bugs), len(only.Recipes))
	}
}

func TestALongReportIsCutThoughNoSessionsAreSpare(t *testing.T) {
	survey, _ := huntIn(t, true, "lax", "chokes", "halfway", "keeps", "leaks", "sours")
	at := slices.IndexFunc(survey.Bugs, func(r Reproduction) bool { return r.Tool == "show_plant" })
	if at < 0 || len(survey.Bugs[at].Steps) > readableCalls {
		encoded, _ := json.Marshal(survey.Bugs)
		t.Errorf("show_plant's bug is missing or long: %s", encoded)
	}
}

func TestABugDoesNotCostItsToolTheRest(t *testing.T) {
	skipIfShort(t)
	for fault, want := range map[string][2]string{
		"dies": {"create_plant", "bed_id"}, "misshapen": {"list_plants", "per_page"},
	} {
		survey, _ := huntIn(t, false, fault)
		recipe := survey.Recipes[want[0]]
		gives := func(text string) bool {
			return slices.ContainsFunc(slices.Concat(recipe.Steps, recipe.Sweep), func(s Step) bool {
				return s.Tool == want[0] && strings.Contains(string(s.Arguments), text)
			})
		}
		if len(survey.Bugs) != 1 || gives("shade") || !gives(want[1]) {
			t.Errorf("%s: %d bugs; the recipe has the bad call: %v, and the later one: %v",
				fault, len(survey.Bugs), gives("shade"), gives(want[1]))
		}
	}
}

// A renamed garden calls create_plant by another name.
type renamed struct {
	*garden
	name string
}

func (r renamed) Describe(ctx context.Context) (*body.Description, error) {
	described, err := r.garden.Describe(ctx)
	for n, listed := range described.Contract.Tools {
		described.Contract.Tools[n] = []byte(strings.Replace(string(listed), "create_plant", r.name, 1))
	}
	return described, err
}

func (r renamed) Open(context.Context) (body.Session, error) {
	return renamed{&garden{faults: r.faults, issued: 100}, r.name}, nil
}

func (r renamed) Call(ctx context.Context, tool string, arguments json.RawMessage) (body.Result, error) {
	return r.garden.Call(ctx, strings.Replace(tool, r.name, "create_plant", 1), arguments)
}

func TestAMakerIsKnownByWhatItDoes(t *testing.T) {
	skipIfShort(t)
	for _, name := range []string{"sow_plant", "log_plant"} {
		tools := gardenTools()
		tools[slices.IndexFunc(tools, func(t body.Tool) bool { return t.Name == "create_plant" })].Name = name
		server := renamed{&garden{faults: []string{"keeps", "dangles", "overlaps"}}, name}
		survey, err := Server(t.Context(), server, Request{Tools: tools, KnownState: scratch})
		if err != nil {
			t.Fatal(err)
		}
		var kinds []bug.Kind
		for _, found := range survey.Bugs {
			kinds = append(kinds, found.Kind)
		}
		if !slices.Equal(survey.Makers, []string{name}) ||
			!slices.Equal(kinds, []bug.Kind{bug.DeleteLost, bug.DanglingAccepted, bug.PagesWrong}) {
			t.Errorf("%s: the makers are %v, and the bugs %v", name, survey.Makers, kinds)
		}
	}
}

func TestRecipesLeaveOutTheReadsThatAFixWouldChange(t *testing.T) {
	skipIfShort(t)
	for fault, want := range map[string][2]string{"leaks": {`"light"`, `"page"`}, "overlaps": {`"page"`, `"light"`}} {
		survey, _ := huntIn(t, false, fault)
		sweep, _ := json.Marshal(slices.DeleteFunc(survey.Recipes["list_plants"].Sweep, func(s Step) bool {
			return s.Tool != "list_plants"
		}))
		if strings.Contains(string(sweep), want[0]) || !strings.Contains(string(sweep), want[1]) {
			t.Errorf("%s: the sweep is %s", fault, sweep)
		}
	}
}

// skipIfShort keeps long explorations from the race detector, since shorter ones run the same code side by side.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it explores a server many times")
	}
}
