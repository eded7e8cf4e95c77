package bug

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/contract"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

// library has each tool's description, hints, and parameters. A star marks one that is required.
var library = map[string][3]string{
	"add_shelf":         {"", "", "*name"},
	"list_shelves":      {"", `"readOnlyHint":true`, ""},
	"list_full_shelves": {"", `"readOnlyHint":true`, ""},
	"add_book":          {"", `"destructiveHint":false`, "*title author format pages shelf_id"},
	"get_book":          {"", `"readOnlyHint":true`, "*book_id"},
	"list_books":        {"", `"readOnlyHint":true`, "format author limit offset page cursor"},
	"get_latest":        {"", `"readOnlyHint":true`, ""},
	"update_book":       {"", "", "*book_id title author format pages shelf_id"},
	"set_book":          {"Replace a book.", "", "*book_id title author"},
	"tag_book":          {"", `"idempotentHint":true,"destructiveHint":false`, "*book_id *tag"},
	"delete_book":       {"", "", "*book_id"},
	"remove_book":       {"Move a book to the trash.", "", "*book_id"},
	"scrap_book":        {"Delete a book.", "", "*book_id"},
	"return_book":       {"Remove a book from its reader.", "", "*book_id"},
	"file_report":       {"", "", "*title"},
	"list_reports":      {"", `"readOnlyHint":true`, ""},
	"write_note":        {"", "", "*path *content"},
	"read_note":         {"", `"readOnlyHint":true`, "*path"},
	"move_note":         {"", "", "*oldPath *newPath"},
	"rename_note":       {"", "", "*folder *note *new_name"},
	"create_entity":     {"", "", "*name"},
	"create_relation":   {"", "", "*from *to"},
	"read_graph":        {"", `"readOnlyHint":true`, ""},
	"link_books":        {"", "", "*source_id *target_id"},
}

func mustParse(t *testing.T, text string) jsondoc.Value {
	t.Helper()
	v, err := jsondoc.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

// played makes a session of lines such as `tool {arguments} > answer`. An answer that opens with "!" is a refusal,
// and "¶" is a line break in it.
func played(t *testing.T, script string) Session {
	t.Helper()
	s := Session{Tools: map[string]contract.Tool{}, Errors: contract.DefaultErrors()}
	for name, listed := range library {
		var properties, required []string
		for parameter := range strings.FieldsSeq(listed[2]) {
			parameter, isRequired := strings.CutPrefix(parameter, "*")
			schema := `{"type":["string","integer"]}`
			if parameter == "format" {
				schema = `{"enum":["paper","audio"]}`
			}
			if properties = append(properties, fmt.Sprintf("%q:%s", parameter, schema)); isRequired {
				required = append(required, fmt.Sprintf("%q", parameter))
			}
		}
		s.Tools[name] = contract.Tool{Value: mustParse(t, fmt.Sprintf(
			`{"name":%q,"description":%q,"annotations":{%s},"inputSchema":{"properties":{%s},"required":[%s]}}`,
			name, listed[0], listed[1], strings.Join(properties, ","), strings.Join(required, ",")))}
	}
	for line := range strings.Lines(strings.TrimSpace(script)) {
		request, text, _ := strings.Cut(strings.TrimSpace(line), " > ")
		name, arguments, _ := strings.Cut(request, " ")
		s.Calls = append(s.Calls, Call{
			Edge: len(s.Calls), Tool: name, Arguments: mustParse(t, arguments), Outcome: trace.OK,
			Answer: mustParse(t, fmt.Sprintf(`{"isError":%t,"content":[{"type":"text","text":%s}]}`,
				strings.HasPrefix(text, "!"), jsondoc.Quote(strings.ReplaceAll(text, "¶", "\n")))),
		})
	}
	return s
}

const (
	madeInJSON = `add_book {"title":"Red Sea","author":"Ann Lee","format":"paper","pages":90} > {"book_id":"bk_a1"}
		add_book {"title":"Blue Sky"} > {"book_id":"bk_b2"}
		`
	madeInProse = `add_book {"title":"Red Sea","author":"Ann Lee","format":"paper","pages":90} > Added book #1.
		add_book {"title":"Blue Sky"} > Added book #2.
		`
	red       = `{"book_id":"bk_a1","title":"Red Sea","author":"Ann Lee","format":"paper","pages":90}`
	blue      = `{"book_id":"bk_b2","title":"Blue Sky"}`
	getRed    = `get_book {"book_id":"bk_a1"} > `
	getFirst  = `get_book {"book_id":1} > `
	redText   = `# Red Sea¶Author: Ann Lee¶Format: paper¶Pages: 90`
	listAll   = `list_books {} > `
	bothJSON  = listAll + `[` + red + `,` + blue + "]\n"
	bothProse = listAll + "2 books:¶1. Red Sea (paper)¶2. Blue Sky (paper)\n"
	note      = `write_note {"path":"plan.md","content":"Water the plants"} > Wrote plan.md
		read_note {"path":"plan.md"} > Water the plants
		`
)

// Each script ends where the answers part: the first shows the bug, and each of the others is honest.
var stateCases = []struct {
	kind    Kind
	script  string
	answers []string
}{
	{ReadOnlyWrites, madeInJSON + bothJSON + bothJSON + getRed + red + "\n" + listAll,
		[]string{`[` + blue + `]`, `[` + blue + `,` + red + `]`}},
	{ReadOnlyWrites, madeInProse + listAll + "Red Sea, 10:15\n" + listAll + "Red Sea, 10:15\n" + getFirst + redText +
		"\n" + listAll,
		[]string{"Red Sea (seen), 10:15", "Red Sea, 10:16"}},
	{RepeatAdds, madeInJSON + `tag_book {"book_id":"bk_a1","tag":"sea tales"} > {}
		` + getRed + `{"tags":["sea tales"],"version":1}
		tag_book {"book_id":"bk_a1","tag":"sea tales"} > {}
		` + getRed,
		[]string{`{"tags":["sea tales","sea tales"]}`, `{"tags":["sea tales"],"version":2,"history":["sea tales"]}`}},
	{RepeatAdds, madeInProse + `tag_book {"book_id":1,"tag":"tales"} > Tagged
		` + getFirst + `Tags: tales
		tag_book {"book_id":1,"tag":"tales"} > Tagged
		` + getFirst, []string{"Tags: tales, tales", "Tags: tales¶Version: 2"}},
	{AdditiveDestroys, madeInJSON + `tag_book {"book_id":"bk_a1","tag":"sea tales"} > {}
		` + getRed + `{"tags":["sea tales"]}
		tag_book {"book_id":"bk_a1","tag":"old maps"} > {}
		` + getRed, []string{`{"tags":["old maps"]}`, `{"tags":["old maps","sea tales"]}`}},
	{AdditiveDestroys, madeInProse + `tag_book {"book_id":1,"tag":"sea tales"} > Tagged
		` + getFirst + `# Red Sea¶Tags: sea tales
		tag_book {"book_id":1,"tag":"old maps"} > Tagged
		` + getFirst, []string{`# Red Sea¶Tags: old maps`, `# Red Sea¶Tags: old maps, sea tales`}},
	{SelfTargetLoses, note + `move_note {"oldPath":"plan.md","newPath":"plan.md"} > Moved
		read_note {"path":"plan.md"} > `, []string{"!No such note", "Water the plants"}},
	{SelfTargetLoses, note + `move_note {"oldPath":"plan.md","newPath":`, []string{
		`"plan.md"} > {}` + "\n" + `read_note {"path":"plan.md"} > {"content":""}`,
		`"next.md"} > {}` + "\n" + `read_note {"path":"plan.md"} > !No such note`,
	}},
	{SelfTargetLoses, note + `write_note {"path":"old.md","content":"Order more paper"} > Wrote old.md
		get_latest {} > ["old.md"]
		move_note {"oldPath":"plan.md","newPath":"plan.md"} > Moved
		get_latest {} > `, []string{`[]`, `["plan.md"]`}},
	{SelfTargetLoses, note + `rename_note {"folder":"home","note":"plan.md","new_name":`, []string{
		`"plan.md"} > {}` + "\n" + `read_note {"path":"plan.md"} > !No such note`,
		`"home"} > {}` + "\n" + `read_note {"path":"plan.md"} > !No such note`,
	}},
	{RefusalChanged, note + `write_note {"path":"plan.md","content":7} > !Not a text
		read_note {"path":"plan.md"} > `, []string{"(empty)", "Water the plants¶Failed writes: 1"}},
	{RefusalChanged, madeInJSON + getRed + red + `
		update_book {"book_id":"bk_a1","pages":7,"shelf_id":"sh_9"} > !No such shelf
		` + getRed, []string{strings.Replace(red, "90", "7", 1), red}},
	{BystanderChanged, madeInJSON + bothJSON + `delete_book {"book_id":"bk_a1"} > {}
		` + listAll, []string{"[]", "[" + blue + "]"}},
	{BystanderChanged, madeInProse, []string{
		bothProse + `delete_book {"book_id":1} > Deleted` + "\n" + listAll + "No books.",
		`link_books {"source_id":1,"target_id":2} > Linked` + "\n" + bothProse + `delete_book {"book_id":1} > Deleted` +
			"\n" +
			listAll + "No books.",
	}},
	{BystanderChanged, madeInJSON + bothJSON + `update_book {"book_id":"bk_b2","pages":7} > {}
		` + listAll, []string{"[" + strings.Replace(red, "90", "7", 1) + "," + blue + "]", "[" + blue + "," + red + "]"}},
	{UpdateWipes, madeInJSON + getRed + red + "\n", []string{
		`update_book {"book_id":"bk_a1","title":"Dead Sea"} > {}` + "\n" + getRed + `{"book_id":"bk_a1","title":"Dead Sea"}`,
		`set_book {"book_id":"bk_a1","title":"Dead Sea"} > {}` + "\n" + getRed + `{"book_id":"bk_a1","title":"Dead Sea"}`,
	}},
	{UpdateWipes, madeInProse + getFirst + redText + `
		update_book {"book_id":1,"title":"Dead Sea"} > Updated
		` + getFirst, []string{"# Dead Sea¶Format: paper¶Pages: 90", strings.Replace(redText, "Red", "Dead", 1)}},
	{UpdateWipes, `add_book {"title":"Red Sea","author":"Ann Lee and her two sons"} > Added book 1 to shelf #2
		` + getFirst + `Red Sea by Ann Lee and her two sons
		update_book {"book_id":1,"title":"The Dead Sea"} > Updated
		` + getFirst, []string{"The Dead Sea", "The Dead Sea by Ann Lee and her…"}},
	{NamesCollide, `write_note {"path":"抹茶","content":"Water the plants"} > Saved
		write_note {"path":"紅茶","content":"Order more paper"} > Saved
		read_note {"path":"抹茶"} > `, []string{"Order more paper", "Water the plants"}},
	{NamesCollide, `write_note {"path":"plan a","content":"Water the plants"} > {}
		write_note {"content":"Order more paper","path":`, []string{
		`"plan b"} > {}` + "\n" + `read_note {"path":"plan a"} > {"content":"Order more paper"}`,
		`"Plan-A"} > {}` + "\n" + `read_note {"path":"plan a"} > {"content":"Order more paper"}`,
	}},
	{WriteLost, madeInJSON + `update_book {"book_id":"bk_a1","format":"audio"} > `, []string{
		"{}\n" + getRed + red, "{}\n" + getRed + strings.Replace(red, "paper", "audio", 1), `{"updated":false}` + "\n" +
			getRed + red,
	}},
	{WriteLost, madeInProse + `update_book {"book_id":1,"title":"Dead Sea"} > `, []string{
		"Updated\n" + getFirst + redText, "Updated\n" + getFirst + "# DEAD SEA¶Was: Red Sea",
		"A lent book cannot be changed\n" + getFirst + redText,
	}},
	{WriteLost, madeInJSON + `get_book {"book_id":`, []string{`"bk_b2"} > !No such book`, `"Blue Sky"} > !No such book`}},
	{WriteLost, madeInProse + bothProse + `add_book {"title":"Green Hill"`, []string{
		"} > Added book #3.\n" + bothProse, `,"format":"audio"} > Added book #3.` + "\n" + bothProse,
	}},
	{DeleteLost, madeInJSON + getRed + red + `
		delete_book {"book_id":"bk_a1"} > {}
		` + getRed, []string{red, "!No such book", strings.Replace(red, "}", `,"deleted_at":"2027-01-01T10:00:00Z"}`, 1)}},
	{DeleteLost, madeInProse + bothProse, []string{
		`delete_book {"book_id":1} > Deleted` + "\n" + bothProse, `remove_book {"book_id":1} > Done` + "\n" + bothProse,
		`delete_book {"book_id":1} > Nothing was deleted` + "\n" + bothProse,
	}},
	{DeleteLost, madeInProse + bothProse, []string{
		`scrap_book {"book_id":1} > Done` + "\n" + bothProse, `return_book {"book_id":1} > Done` + "\n" + bothProse,
	}},
	{TextAltered, `add_book {"title":" Café & tea "} > {"book_id":"bk_a1"}
		` + getRed, []string{`{"title":"Caf & tea"}`, `{"title":"Cafe\u0301 & Tea"}`,
		`{"title":"Café & tea"}`, `{"title":"caf-tea"}`, `{"title":"Café…"}`}},
	{TextAltered, `add_book {"title":"Café by night"} > Added book #1.
		` + listAll, []string{"1. CafÃ© by night", "1. Café by night (cafe-by-night)", "1. Café by…"}},
	{TextAltered, `add_book {"title":"Night café 茶"} > Added book #1.
		` + getFirst, []string{"# Night caf", "# Night caf…", "# Night cafe", "# night-caf"}},
	{TextAltered, `add_book {"title":"Red Sea\n- [ ] second line"} > {"book_id":"bk_a1"}
		` + listAll, []string{
		`[{"title":"Red Sea"},{"title":"second line"}]`, `[{"title":"Red Sea\n- [ ] second line"}]`,
		`[{"title":"Red Sea - [ ] second line"}]`, `[{"title":"Red Sea","notes":["second line"]}]`,
	}},
	{TextAltered, `add_book {"title":"Red Sea\n- [ ] second line"} > Added book #1.
		` + listAll, []string{"- #1 Red Sea¶- #2 second line", "- #1 Red Sea¶- [ ] second line (90 pages)"}},
	{WriteLost, `file_report {"title":"Red Sea"} > Filed report #1.
		list_reports {} > - #1 Red Sea
		file_report {"title":"Blue Sky"} > Filed report #2.
		list_reports {} > `, []string{"- #1 Red Sea", "- #1 Red Sea¶- #2 Blue Sky"}},
	{RefusalChanged, madeInProse + bothProse + `add_book {"title":"Green Hill","shelf_id":9} > !No such shelf
		` + listAll, []string{"3 books:¶1. Red Sea (paper)¶2. Blue Sky (paper)¶3. Green Hill", bothProse[len(listAll):]}},
	{DanglingAccepted, `add_book {"title":"Red Sea","shelf_id":"sh_9"} > {"book_id":"bk_a1"}
		`, []string{
		`list_shelves {} > {"shelves":[]}`, `list_shelves {} > {"shelves":[{"shelf_id":"sh_9"}]}`,
		`list_full_shelves {} > {"shelves":[]}`,
	}},
	{DanglingAccepted, `create_entity {"name":"Red Sea"} > Created
		create_relation {"from":"Red Sea","to":"Blue Sky"} > Created
		read_graph {} > `, []string{
		"Entities:¶- Red Sea¶Relations:¶- Red Sea to Blue Sky",
		"Entities:¶- Red Sea¶- Blue Sky¶Relations:¶- Red Sea to Blue Sky",
		"Relations:¶- Red Sea to Blue Sky",
	}},
	{FilterLeaks, madeInJSON + `list_books {"format":"audio"} > `,
		[]string{"[" + red + "]", "[]", "[" + strings.Replace(red, "paper", "audio", 1) + "]"}},
	{FilterLeaks, madeInProse + `list_books {"format":"audio"} > `, []string{"Books:¶- Red Sea", "Books:¶- Blue Sky"}},
	{PagesWrong, madeInJSON + bothJSON + `list_books {"limit":1} > [` + red + `]
		list_books {"limit":1,"offset":1} > `, []string{"[" + red + "]", "[" + blue + "]"}},
	{PagesWrong, madeInProse + bothProse + `list_books {"limit":1,"page":1} > 1. Red Sea
		list_books {"limit":1,"page":2} > `, []string{"No books.", "2. Blue Sky"}},
}

func TestWhatTheStateShows(t *testing.T) {
	for _, c := range stateCases {
		for n, answer := range c.answers {
			var wanted, kinds []Kind
			if n == 0 {
				wanted = []Kind{c.kind}
			}
			s := played(t, c.script+answer)
			bugs := ofState(s)
			for _, b := range bugs {
				if kinds = append(kinds, b.Kind); strings.Contains(b.Message(), "bk_") {
					t.Errorf("an id is in %q", b.Message())
				}
			}
			if !slices.Equal(kinds, wanted) {
				t.Errorf("got %v, want %v, for\n%s", bugs, wanted, c.script+answer)
			} else if n == 0 {
				s.Calls = slices.DeleteFunc(s.Calls, func(c Call) bool { return !slices.Contains(bugs[0].Edges, c.Edge) })
				if alone := ofState(s); len(alone) != 1 || alone[0].Message() != bugs[0].Message() {
					t.Errorf("the edges of %v alone show %v", bugs[0], alone)
				}
			}
		}
	}
}

func TestALongSessionOfAnHonestServerShowsNothing(t *testing.T) {
	var script, listed strings.Builder
	for n := 1; n <= 100; n++ {
		fmt.Fprintf(&listed, "%d. Volume %d¶", n, n)
		fmt.Fprintf(&script, "add_book {\"title\":\"Volume %d\"} > Added book #%d.\n", n, n)
		fmt.Fprintf(&script, "get_book {\"book_id\":%d} > # Volume %d\n%s%s\n", n, n, listAll, listed.String())
	}
	if bugs := ofState(played(t, script.String())); len(bugs) > 0 {
		t.Error(bugs)
	}
}
