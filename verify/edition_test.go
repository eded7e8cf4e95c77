package verify_test

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/verify"
)

func notesOf(report *verify.Report) string { return strings.Join(report.Subjects[0].Notes, "\n") }

func underPolicy(t *testing.T, report *verify.Report) *verify.Report {
	t.Helper()
	if err := (verify.Policy{MinCoverage: new(0.0)}).Apply(report); err != nil {
		t.Fatal(err)
	}
	return report
}

// TestWhatOnlyTheFirstEditionCounts counts every skill of each case. The last has the flaw, if the case names one.
func TestWhatOnlyTheFirstEditionCounts(t *testing.T) {
	const onlyCount, hints = `/mcp_targets/0/tool_subset=["count"]`, `"readOnlyHint": true`
	calling := func(kind, capability, server, name string) object {
		return object{"kind": kind, "capability": capability,
			"tool_call": object{"server": server, "name": name, "arguments": object{}}}
	}
	declare := func(s object, capability string) object {
		return edit(s, `/manifest/capabilities_required/-="`+capability+`"`)
	}
	in := func(body string, e object) object {
		return edit(declare(skill(says("a"), e), e["capability"].(string)), `/manifest/body_choice="`+body+`"`)
	}
	beside := func(e object) object { return declare(mcpSkill(count(1), e), e["capability"].(string)) }
	flagged := func(isError string) object {
		return call("add", `{"text":""}`, `{"content":[],"isError":`+isError+`}`, "ok")
	}
	marked := func(member string) object {
		e := call("add", `{"text":"[REDACTED_X]"}`, `{"content":["[REDACTED_X]"]}`, "ok")
		delete(e, member)
		return mcpSkill(e)
	}
	hinted := strings.Replace(tools, hints, hints+`, "idempotentHint": true`, 1)
	unlisted := func(trace ...object) object {
		return edit(mcpSkill(trace...), "/evidence/mcp/idempotent_tools", "/evidence/mcp/tools="+hinted,
			`/evidence/mcp/server_fingerprint="`+hashOf(object{"tools": decode(hinted)})+`"`)
	}
	forbid := func(capability string) object {
		return charter(`/rubric/forbidden_capabilities=["` + capability + `"]`)
	}
	reader := func() object { return calling("act", "ambient", "simulator", "read_record") }
	pure, subset := charter(space("state_mutation", "pure")), charter(targetsNotes, onlyCount)
	browser, server := charter(space("body", "browser")), charter(targetsNotes)
	answering := func(text string) object {
		return call("add", `{"text":""}`, `{"content":[{"type":"text","text":"`+text+`"}]}`, "ok")
	}
	writer := func() object { return in("simulator", calling("act", "&memory.write", "simulator", "write_record")) }
	one := func(s object) []object { return []object{s} }

	for _, c := range []struct {
		name    string
		charter object
		skills  []object
		flaw    string
	}{
		{"body", browser, one(in("browser", calling("perception", "&body.browser", "browser", "read_page"))), ""},
		{"body relabelled", charter(), one(in("browser", reader())), "read_record of the simulator"},
		{"server relabelled too", browser, one(in("browser", calling("act", "ambient", "browser", "read_record"))),
			"call in the simulator"},
		{"another body's capability", browser, one(in("browser", calling("act", "&host.shell", "x", "y"))),
			"call in the host"},
		{"write as a read", pure, one(in("simulator", calling("act", "ambient", "simulator", "delete_record"))),
			`that tool uses "&memory.write"`},
		{"click as a look", pure, one(in("browser", calling("perception", "&body.browser", "browser", "click"))),
			"which writes"},
		{"write of a new kind", pure, one(in("host", calling("action", "&db.write", "db", "drop"))), `kind "action"`},
		{"write as a decision", pure, one(in("host", calling("authorize", "&db.write", "db", "drop"))), `kind "authorize"`},
		{"a kind that decides nothing", charter(), one(in("host", calling("action", "&db.write", "db", "drop"))), ""},
		{"subset, other spelling", subset, one(beside(calling("mcp_call", "&mcp.notes.add", "", "add"))), "tool_subset"},
		{"subset, other server", subset, one(beside(calling("act", "ambient", "notes2", "add"))), "tool_subset"},
		{"whole machine", forbid("&body.os"), one(in("host", calling("act", "&host.shell", "x", "y"))), "&body.os"},
		{"not the machine", forbid("&body.os"), one(in("simulator", reader())), ""},
		{"ban, other spelling", edit(forbid("&host.shell"), "/rubric/min_passing_gates=4"),
			one(admit(skill(says("a"), act("Host.Shell")), "fail", "no_hidden_capability", "authority")), "forbidden"},
		{"ban of a tool with an ampersand", forbid("&mcp.notes.add"), one(mcpSkill(add())), "forbidden"},
		{"wildcard", forbid("&memory.*"), one(writer()), "forbidden"},
		{"family", forbid("&memory"), one(writer()), "forbidden"},
		{"another family", forbid("&host.*"), one(writer()), ""},
		{"all of a server", forbid("mcp.notes.*"), one(mcpSkill(add())), "forbidden"},
		{"some tools", forbid("mcp.*.a*d"), one(mcpSkill(add())), "forbidden"},
		{"other tools", forbid("mcp.notes.del*"), one(mcpSkill(add())), ""},
		{"error text", server, one(mcpSkill(answering("Error: no database"))), "reads as an error"},
		{"long error text", server, one(mcpSkill(answering("Error: " + strings.Repeat("at x ", 9000)))), "reads as an"},
		{"error text beside a success", server, one(mcpSkill(answering("Error: full"), add())), ""},
		{"error text beside a flag", server, one(mcpSkill(answering("Error: full"), flagged(`1`))), "reads as an"},
		{"text that the charter allows", charter(targetsNotes, `/mcp_targets/0/error_pattern="^Nope"`),
			one(mcpSkill(answering("Error: none"))), ""},
		{"isError as text", server, one(mcpSkill(flagged(`"true"`))), "isError"},
		{"isError as a number", server, one(mcpSkill(flagged(`0`))), "isError"},
		{"isError null", server, one(mcpSkill(flagged(`null`))), ""},
		{"isError false", server, one(mcpSkill(flagged(`false`))), ""},
		{"isError beside a success", server, one(mcpSkill(flagged(`1`), add())), ""},
		{"no state_hash", server, one(marked("state_hash")), "no state_hash"},
		{"no args_hash", server, one(marked("args_hash")), "no args_hash"},
		{"no result_hash", server, one(marked("result_hash")), "no result_hash"},
		{"redacted", server, one(edit(marked("state_hash"), profile+`"transcript_pii"`)), ""},
		{"a clock", server, one(unlisted(count(1), count(2))), ""},
		{"change after a write", server, one(unlisted(count(1), add(), count(2))), ""},
		{"call id", charter(), []object{skill(says("a"), reader()),
			edit(skill(says("a"), reader()), edges+`/1/tool_call/id="1"`)}, "same trace"},
		{"empty edge", charter(), []object{skill(says("a")), skill(says("a"), edge(`{"kind":"pause"}`))}, "same trace"},
	} {
		t.Run(c.name, func(t *testing.T) {
			last := len(c.skills) - 1
			as := func(version string, covered int) *verify.Report {
				run := edit(curriculum(c.charter, covered, c.skills...), `/supervisor_version="`+version+`"`)
				return check(append(c.skills, seal(run))...)
			}
			old, recent := as("0.2.0", last+1), as("0.2.0+edition.2", last+1)
			if c.flaw == "" {
				expect(t, old, verify.Verified)
				expect(t, recent, verify.Verified)
				return
			}
			expect(t, old, verify.Failed, "curriculum.outdated /skill_bundles/"+strconv.Itoa(last))
			if s := old.Subjects[0]; s.Coverage.CellsCovered != last || !strings.Contains(s.Findings[0].Message, c.flaw) {
				t.Errorf("got %d cells and %q, want %d and %q", s.Coverage.CellsCovered, s.Findings[0].Message, last, c.flaw)
			}
			if set, err := old.Evidence(); err != nil || set.Curricula[0].CellsCovered != last+1 ||
				!set.Curricula[0].Skills[last].Covers {
				t.Errorf("a pack would not be compiled from the counts of its edition: %v", err)
			}
			if !slices.Contains(found(recent), "curriculum.coverage /coverage/cells_covered") {
				t.Errorf("the same count in edition 2 gave %q", found(recent))
			}
			expect(t, as("0.2.0+edition.2", last), verify.Verified)
		})
	}
}

func TestIdempotentToolsAreComparedWithTheContract(t *testing.T) {
	s := mcpSkill(count(1))
	notes := notesOf(check(s, seal(curriculum(charter(targetsNotes), 1, s))))
	if !strings.Contains(notes, "marks as idempotent what the contract does not: count") {
		t.Errorf("got the notes %q", notes)
	}
}

func TestAPolicyRefusesSkillsThatAreNotCounted(t *testing.T) {
	counted, idle := skill(says("a")), skill(act("ambient"))
	run := stream(counted, idle, seal(curriculum(charter(), 1, counted, idle)))
	for _, c := range []struct {
		file  string
		skill object
		want  []string
	}{
		{"skills/a/references/bundle.json", counted, nil},
		{"evidence/idle.json", idle, nil},
		{"skills/idle/references/bundle.json", idle, []string{"policy.unlisted"}},
		{"other.json", seal(skill(says("b"))), []string{"policy.unlisted"}},
	} {
		files := []input.File{inMemory("run.jsonl", run), inMemory(c.file, stream(c.skill))}
		report := verify.Inputs(input.Found{Files: files})
		expect(t, report, verify.Verified)
		if got := found(underPolicy(t, report)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.file, got, c.want)
		}
	}
}

func inMemory(name string, data []byte) input.File {
	return input.File{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}
}

func TestALaterEditionIsNoPass(t *testing.T) {
	for _, edition := range []string{"3", "0", "two", ""} {
		s := skill(says("a"))
		run := seal(edit(curriculum(charter(), 1, s), `/supervisor_version="9.0.0+edition.`+edition+`"`))
		expect(t, check(s, run), verify.Unverifiable, "curriculum.edition /supervisor_version")
	}
}

func TestBansThatMatchNothingAreRefused(t *testing.T) {
	for ban, want := range map[string]string{
		"&host.shel": `"&host.shell"?`, "&memroy.write": `"&memory.write"?`, "&memry.*": `"&memory.*"?`,
		"mcp.note": `server is "notes"`, "mcp.other.*": `server is "notes"`, "write_record": "names a capability",
		"&host.fs_?": "only wildcard",
		"&memory.*":  "", "&host": "", "mcp.notes.*": "", "mcp.*": "", "mcp.no*": "", "&Host.Shell": "", "&body.os": "",
		"ambient": "", "mcp.notes": "", "&mcp.notes": "", "mcp.notes.add": "", "&db.write": "", "&db.*": "",
	} {
		banning := charter(targetsNotes, `/rubric/forbidden_capabilities=["`+ban+`"]`)
		alone, stored := check(banning), check(seal(curriculum(banning, 0)))
		expect(t, stored, verify.Verified)
		if expectNote(t, stored, want); want == "" {
			expect(t, alone, verify.Verified)
		} else {
			expect(t, alone, verify.Failed, "charter.idle_ban /rubric/forbidden_capabilities/0")
		}
	}
}
