package seal_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/supervisor/supervisor/internal/check/gate"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/seal"
	"github.com/supervisor/supervisor/schemas"
	"github.com/supervisor/supervisor/verify"
)

const (
	at     = "2026-01-01T00:00:00.000Z"
	apiKey = "sk-FAKE-FAKE-FAKE-0000000000"
)

func sealed(t *testing.T, name string, profile schemas.Profile) jsondoc.Value {
	t.Helper()
	edges := []schemas.Edge{
		{TS: at, Kind: "user_message", Observation: json.RawMessage(`{"content":"cut \ud83d","id":9007199254740993}`)},
		{TS: at, Kind: "act", Capability: "&host.shell", ToolCall: &schemas.ToolCall{
			Name: "run", Arguments: json.RawMessage(`{"key":"` + apiKey + `"}`),
		}},
		{TS: at, Kind: "observe", Observation: json.RawMessage(`{"orders@shop.example":"ghp_FAKEFAKEFAKEFAKEFAKE"}`)},
	}
	examined, err := seal.ExaminedSkill(seal.Draft{
		Name: name, Description: name, Body: schemas.BodyHost, Profile: profile, At: at, Edges: edges,
	})
	if err != nil {
		t.Fatal(err)
	}
	if report := verify.Bytes("skill.json", examined.Document.Raw()); report.Status != verify.Verified {
		t.Fatalf("%s: %v", report.Status, report.Subjects[0].Findings)
	}
	if fresh := gate.Examine(examined.Document); !reflect.DeepEqual(examined.Gates, fresh) {
		t.Fatalf("sealing found %+v, but the sealed skill gives %+v", examined.Gates, fresh)
	}
	return examined.Document
}

func TestEachProfileRemovesWhatItPromises(t *testing.T) {
	for profile, want := range map[schemas.Profile]struct{ hashes, secrets int }{
		schemas.ProfileNone: {2, 3}, schemas.ProfilePII: {1, 0}, schemas.ProfileFull: {0, 0},
	} {
		text := string(sealed(t, "Order", profile).Raw())
		secrets := strings.Count(text, apiKey) + strings.Count(text, "orders@") + strings.Count(text, "ghp_")
		if hashes := strings.Count(text, "state_hash"); hashes != want.hashes || secrets != want.secrets {
			t.Errorf("%s leaves %d hashes and %d secrets, want %+v", profile, hashes, secrets, want)
		}
		kept := strings.Contains(text, `"content":"cut \ud83d","id":9007199254740993`)
		if kept != (profile != schemas.ProfileFull) {
			t.Errorf("under %s, the lone surrogate and long integer were kept: %t", profile, kept)
		}
	}
}

func TestResealingChangesNothing(t *testing.T) {
	for _, profile := range []schemas.Profile{schemas.ProfileNone, schemas.ProfilePII, schemas.ProfileFull} {
		skill := sealed(t, "Mail orders@shop.example", profile)
		if again, err := seal.Reseal(skill, profile, at); err != nil || !bytes.Equal(again, skill.Raw()) {
			t.Errorf("%s: %v\n%s\n%s", profile, err, skill.Raw(), again)
		}
	}
}

func TestNamesAndSlugs(t *testing.T) {
	for name, slug := range map[string]string{
		"Task list for the weekly shopping": "tasklist-for-the-weekly-shopping",
		"Mail orders@shop.example":          "mail-redacted-email",
		"在庫を数える":                            "skill",
		"":                                  "untitled-skill",
		strings.Repeat("😀", 100):            "skill",
		strings.Repeat(".", 105) + " use " + apiKey: "use-redacted",
	} {
		manifest := sealed(t, name, schemas.ProfilePII).Get("manifest")
		written := manifest.Get("name").Text()
		got := manifest.Get("slug").Text()
		if got != slug || len(utf16.Encode([]rune(written))) > 120 || strings.Contains(written, "FAKE") {
			t.Errorf("%q became %q with the slug %q, want %q", name, written, got, slug)
		}
	}
}
