package redact

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// In these tables § stands for a secret, which is put together here so that no scanner finds one in this file.
var (
	random   = strings.Repeat("Zq7"+"Xw2Kp", 5)
	hex      = strings.Repeat("9f"+"3a", 8)
	password = "hunter" + "2!"
)

func TestSecretsGoAndTheirSurroundingsStay(t *testing.T) {
	for secret, places := range map[string][]string{
		password: {
			"postgres://shop@localhost/shop?password=§&sslmode=require", "host=db password=§ user=shop",
			`{"user":"shop","password":"§"}`, `{"a":"{\"password\": \"§\"}"}`, "{'passwd': '§'}", "password: §\nuser: a",
			`connect(user="a", password="§")`, "Server=db;Password=§;User Id=sa", "Uid=a;Pwd=§;", `password := "§"`,
			`'password' => '§',`, `os.environ["DB_PASSWORD"] = "§"`, "export PGPASSWORD=§", "DB_PASS=§", "X-Api-Key: §",
			"tool --password § -v", "tool --db-password='§'", `["--password", "§"]`, "mysql -u root -p§ shop",
			"curl -s -u admin:§ localhost", "sshpass -p '§' ssh db", "docker login -u a -p §", "redis-cli -a §",
			"machine db login a password §", "CREATE USER a IDENTIFIED BY '§';", "ALTER ROLE a PASSWORD '§'",
			"<password>§</password>", "- name: DB_PASSWORD\n  value: §", `{"name":"DB_PASSWORD","value":"§"}`,
			`<add key="Password" value="§" />`, "redis://:§@db:6379", "spring.datasource.password=§",
			"my password is § ok", `"a\npassword=§\nb"`, "clientSecret: '§'", "PASSWORD ?= §", "curl --user  a:'§' b",
			"db:\n  password: >-\n    §\n  host: db", "- password: | # new\r\n    §\r\n  user: a", "password:\n  §\nuser: a",
			`{"a":"db:\n  password: |\n    §\n","b":1}`, `{"a":"password: |\n  §"}`,
			"  9→  secret: |\n 10→    §\n 11→  a: b",
		},
		"correct horse":  {`password = "§"`, `{"passphrase":"§"}`},
		"swordfish":      {"password=§", "password: §", "POSTGRES_PASSWORD: §\n"},
		"p@ss&w0rd$x;y9": {"DB_PASSWORD=§", "mysql://root:§@db/x"},
		random: {
			"aws_secret_access_key = §", `{"SecretAccessKey": "§"}`, "aws configure set aws_secret_access_key §",
			"Authorization: Token §", `{"authorization":"Basic §"}`, "?token=§&a=1", "AccountKey=§;Endpoint=x",
			"https://a.test/b?sv=1&sig=§", "//registry.test/:_authToken=§", `{"auth": "§"}`, "MISTRAL_KEY=§",
			"openai_key=§", `{"stripeKey":"§"}`, "maps-key: §", "Authorization: Api-Token §",
			"token: |\n  §\nb: c", "curl --oauth2-bearer § a",
			"https://hooks.slack" + ".com/services/§", "https://a.webhook.office" + ".com/webhookb2/§",
		},
		"a=1; sid=" + hex: {
			"Cookie: §\nHost: a", `curl -H 'Cookie: §' a`, "curl 'a?b&c' -H 'd: e;f' \\\n -b '§'", `curl --cookie "§" a`,
			"curl -sSb '§' a", `["curl", "-b", "§"]`,
		},
		"sid=" + hex:                             {"curl -b § a", "curl --cookie=§ a"},
		"one\n\n  two":                           {"password: |\n  §\nuser: a"},
		"12/" + random:                           {"https://discord" + ".com/api/webhooks/§"},
		"-----BEGIN " + "PRIVATE KEY-----\\nabc": {`{"a":"§","b":1}`},
	} {
		for _, place := range places {
			for _, rules := range []*Rules{pii, secrets} {
				got := rules.Text(strings.ReplaceAll(place, "§", secret))
				if want := strings.ReplaceAll(place, "§", secretMarker); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			}
		}
	}
}

func TestColoursHideNothing(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1ma\x1b[m\n\x1b[01;31m\x1b[KAPI_KEY\x1b[m\x1b[K=" + random: "\x1b[1ma\x1b[m\nAPI_KEY=" + secretMarker,
		"ghp\x1b[0m_" + random:                  keyMarker,
		`"\u001b[1mpassword\u001b[0m: hunter2"`: `"password: ` + secretMarker + `"`,
	} {
		if got := secrets.Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHomesAreReplacedOnlyAsWholePaths(t *testing.T) {
	var homes Homes
	for _, dir := range []string{"/home/ann/", `C:\Users\ann`, "/root", "/", ""} {
		homes.Add(dir)
	}
	for text, want := range map[string]string{
		`"/home/ann/a /home/ann. a\n/home/ann -I/home/ann file:///home/ann"`: `"~/a ~. a\n~ -I~ file://~"`,
		`"\/home\/ann\/a C:\\Users\\ann\\a C:/Users/ann p/-home-ann-shop"`:   `"~\/a ~\\a ~ p/~-shop"`,
		`"/home/anna /home/ann.b /srv/home/ann /root-ca xwd -root /a"`:       "",
	} {
		if got := string(homes.Replace([]byte(text), "~")); got != cmp.Or(want, text) {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestVendorsTokens(t *testing.T) {
	tokens := []string{
		"SK" + hex, "key-" + hex, hex + "-us12", "123456789:" + "AA" + random, "abc8" + "Q~" + random[:34],
		"MT" + random[:22] + ".abcdef." + random, "sk-" + "proj-" + random, "sk-" + "test-aaaa-bbbb-cccc-dddd",
	}
	for _, v := range vendorTokens {
		for prefix := range strings.FieldsSeq(v.prefixes) {
			tokens = append(tokens, prefix+strings.Repeat(random, 3)[:v.shortest+8])
		}
	}
	for _, token := range tokens {
		for _, before := range []string{"", "use ", `a\n`} {
			if got := secrets.Text(before + token + " now"); got != before+keyMarker+" now" {
				t.Errorf("%s%s became %s", before, token, got)
			}
		}
	}
}

func TestHarmlessLookAlikesSurvive(t *testing.T) {
	for _, text := range []string{
		"max_tokens: 100", `{"max_tokens":100000,"token_count":12345678}`, `"password": {"type": "string"}`,
		`"required": ["user", "password"]`, "password=$DB_PASSWORD", `password="${DB_PASSWORD}"`, "password: {{ vault }}",
		"--password $PW", "--password-stdin", "password=<your password>", "password: ********", "password=", `"password": ""`,
		`"password": null`, "password: string;", "password: Optional[str] = None", "self.password = password",
		`password = os.environ["PW"]`, "connect(password=args.password)", "token = lexer.next()", "if password == other:",
		`input("Password: ") + "x"`, "Invalid password: please try again", "password_min_length: 12", "password_file=/run/a1",
		"PWD=/home/a/project2", "bypass=allowed123", "author: someone1234", `credentials: "same-origin"`, "pass: 12",
		`"token": "identifier"`, "token_type: bearer", "Authorization: Bearer $TOKEN", "authorization: required",
		"commit " + hex + hex[:8], "123e4567-e89b-12d3-a456-426614174000", "task-123e4567-e89b-12d3-a456-426614174000",
		"nextPageToken=" + random, `{"next_token":"` + random + `"}`, "cursor=" + random, "key=" + random,
		"public_key: " + random, "sha512-" + random, "/etc/passwd:root:x:0", "mkdir -p a/b", "mysql -u root -p shop",
		"docs/task-queue-retry-policy-notes.md", "sk-learn-notes-for-new-people", "risk-assessment-for-q3-2024-v2",
		"git@github.com:team/widgets.git", "ssh://deploy@git.example.com/a", "scp a deploy@db.example.com:/srv",
		"icon@2x.png", "lodash@4.17.21.tgz", `"a\n@pytest.fixture"`, "secret_key_rotation_interval_in_days_for_users",
		"re_compile_all_the_patterns_once_at_start", `{"u":"http://db:80","e":"a@b"}`, "Password::new(x)",
		"def f(passwd=None):", "auth = base64.b64encode(a.encode())", "l.password = f[i+1]",
		"arn:aws:secretsmanager:eu-west-1:1:secret:prod/db-AbC123", "pass the --token flag", "the --password option",
		"output_cost_per_token: 0.0000027", "COST_PER_TOKEN=0.0000027", `{"token":"$0.000015"}`, "input_token: 2.5000e-06",
		"api_key: os.environ/DEPOT_API_KEY", "API_KEY=process.env.DEPOT_KEY", `"apiKey": "env:DEPOT"`, "password: !secret db",
		`api_key = "DEPOT_API_KEY"`, "password: op://shop/db/password", "curl -b cookies.txt a", "git checkout -b fix",
		"cache_key=" + hex, "issue_key: SHOP-12345", "api_path_key: user_settings_page_2", "SYS_MEMFD_SECRET = 447",
		"tenant_key: 123e4567-e89b-12d3-a456-426614174000", "password:\n  type: string", "password: |\nuser: a",
		"if password:\n    return", "\x1b[1mmax_tokens\x1b[0m=100", "token = token[:-1]",
	} {
		if got := secrets.Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestMembersAreKnownByName(t *testing.T) {
	for document, want := range map[string]string{
		`{"password":"a b","pin":1,"max_tokens":1000}`:        `{"password":"§","pin":1,"max_tokens":1000}`,
		`["Cookie: a=\"b\"; c=d"]`:                            `["Cookie: §"]`,
		`{"password":123456}`:                                 `{"password":"§"}`,
		`"{\"password\":123456}"`:                             `"{\"password\":\"§\"}"`,
		`{"Authorization":["Token abc12345"]}`:                `{"Authorization":["Token §"]}`,
		`{"value":"abc","name":"DB_PASSWORD"}`:                `{"value":"§","name":"DB_PASSWORD"}`,
		`["--password","abc","x"]`:                            `["--password","§","x"]`,
		`["+-----BEGIN ` + `PRIVATE KEY-----","+abc=","a b"]`: `["+§","§","a b"]`,
		`{"password":{"type":"string"},"secret":true}`:        `{"password":{"type":"string"},"secret":true}`,
	} {
		got, _ := secrets.JSON(parse(t, []byte(document)))
		if want = strings.ReplaceAll(want, "§", secretMarker); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSecretsSettlesPassesItsGateAndKeepsJSONText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := nearSecrets.Draw(t, "text")
		inner, _ := json.Marshal(map[string]string{text: nearSecrets.Draw(t, "value"), "z": text})
		for _, original := range []string{text, string(inner)} {
			clean := secrets.Text(original)
			if secrets.Text(clean) != clean || scrub.DetectPlain(parse(t, jsondoc.Quote(clean))) != "" ||
				original == string(inner) && !json.Valid([]byte(clean)) {
				t.Fatalf("%s became %s", original, clean)
			}
		}
	})
}

// Stored verdicts depend on these answers.
func TestWhatTheSecretsGateAsks(t *testing.T) {
	for text, forbidden := range map[string]bool{
		"sk-" + random: true, "a_sk-proj-" + random: true, "<a@example.test>": true,
		"task-" + random: false, "sk-aaaa-bbbb-cccc-dddd-eeee": false, "git@example.test": false,
		"a@example.test:b": false, "//a@example.test": false, `\na@example.test`: false, "a@2x.png": false,
		"password=" + password: false, "ghp_" + random: false,
	} {
		if got := scrub.DetectPlain(parse(t, jsondoc.Quote(text))); (got != "") != forbidden {
			t.Errorf("DetectPlain(%q) = %q", text, got)
		}
	}
}

func TestLikeFollowsTheRecordedRules(t *testing.T) {
	live := parse(t, []byte(`["a@example.test","git@example.test:a",{"password":"b"},"task-queue-retry-policy-notes"]`))
	for _, rules := range []*Rules{secrets, pii, fixedRule} {
		recorded, _ := rules.JSON(live)
		if got, _ := Like(parse(t, recorded), live); string(got) != string(recorded) {
			t.Errorf("got %s, want %s", got, recorded)
		}
	}
}
