package redact

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// init runs before flags are parsed, so -rapid.seed=0 still gives a random run.
func init() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "3000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

const letters = "abcdefghijklmnopqrstuvwxyzABCDEF"

// nearSecrets joins pieces of secrets, so that matches and near misses are both common.
var nearSecrets = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"sk-", "sk-", "a", "ab", "0", letters[:9], letters[:10], letters[:19], "@", "a@b", ".", ".co", "-",
	"_", "%", " ", "\n", `\n`, "é", "`", "{", "\xed\xa0\xbd",
	"://", ":", "AKIA", "ABCDEFGHIJKLMNOP", "ghp_", "hf_", "eyJ", "Bearer ", "TOKEN=",
	"-----BEGIN PRIVATE KEY-----", emailMarker, "]",
	"password", "password=", "token: ", "Cookie: ", "--password ", `"`, "'", `\`, "=", "&", ",", "git", "/", "ta", "gsk_",
	"12345", "curl -u a:", "Authorization: ",
}), 0, 12), func(pieces []string) string { return strings.Join(pieces, "") })

func parse(t rapid.TB, text []byte) jsondoc.Value {
	v, err := jsondoc.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

func TestDetectAgreesWithTheProfilesPatterns(t *testing.T) {
	either := regexp.MustCompile(`sk-[A-Za-z0-9_-]{20,}|[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}`)
	escaper := strings.NewReplacer("@", `\u0040`, "-", `\u002D`)
	rapid.Check(t, func(t *rapid.T) {
		text := nearSecrets.Draw(t, "text")
		quoted := string(jsondoc.Quote(text))
		for _, document := range []string{
			quoted, `["\nsk-\n@",` + quoted + `,"a.b"]`, `{"key@example.test":[` + escaper.Replace(quoted) + `]}`,
		} {
			if got := scrub.Detect(parse(t, []byte(document))); (got != "") != either.MatchString(text) {
				t.Fatalf("Detect(%s) = %q", document, got)
			}
		}
	})
}

func TestJSONSettlesAndLosesNoMember(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var members []string
		for _, text := range rapid.SliceOfNDistinct(nearSecrets, 0, 4, rapid.ID).Draw(t, "texts") {
			if clean := Text(text); Text(clean) != clean {
				t.Fatalf("Text(%q) changes again", clean)
			}
			members = append(members, fmt.Sprintf("%s:[1.0,%[1]s]", jsondoc.Quote(text)))
		}
		original := parse(t, []byte("{"+strings.Join(members, ",")+"}"))
		redacted, changed := JSON(original)
		v := parse(t, redacted)
		_, again := JSON(v)
		if again || scrub.Detect(v) != "" || v.Len() != len(members) ||
			changed == v.Equal(original) || changed && !scrub.HoldsMarker(v) {
			t.Fatalf("%s became %s", original.Raw(), redacted)
		}
	})
}

func TestJSONNumbersKeysThatCollide(t *testing.T) {
	got, _ := JSON(parse(t, []byte(`{"a@b.cc":1,"[REDACTED_EMAIL]":2,"d@e.ff":3}`)))
	if want := `{"[REDACTED_EMAIL] 2":1,"[REDACTED_EMAIL]":2,"[REDACTED_EMAIL] 3":3}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"sk-" + letters[:20] + " to a.b+c@example.test.":         keyMarker + " to " + emailMarker + ".",
		"sk-" + letters[:19] + " a@b.c @scope/pkg pkg@1.2.3":     "sk-" + letters[:19] + " a@b.c @scope/pkg pkg@1.2.3",
		"task-list-for-the-weekly-shopping":                      "ta" + keyMarker,
		"postgres://app:hunter2@db/x":                            "postgres://app:" + secretMarker + "@db/x",
		"AKIAABCDEFGHIJKLMNOP ghp_" + letters + " hf_" + letters: keyMarker + " " + keyMarker + " " + keyMarker,
		"Bearer " + letters + " DB_PASSWORD='" + letters + "'": "Bearer " + secretMarker +
			" DB_PASSWORD='" + secretMarker + "'",
		"eyJ" + letters + "." + letters + ".x":   secretMarker,
		"a -----BEGIN RSA PRIVATE KEY-----\nxyz": "a " + secretMarker,
		`"one\nghp_` + letters + `\u001bBearer ` + letters + `\tx"`: `"one\n` + keyMarker +
			`\u001bBearer ` + secretMarker + `\tx"`,
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}
