package mcp

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/supervisor/supervisor/internal/model/settings"
)

func TestAStoredServerHoldsNoSecretOrLocalPathAndComesBackWhole(t *testing.T) {
	home := t.TempDir()
	project := filepath.Join(home, "my project")
	if err := os.Mkdir(project, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("SHOP_LOGIN", "held-by-the-shell")
	t.Chdir(project)
	const url = "http://127.0.0.1:1/mcp"
	for want, flags := range map[string]Flags{
		"s map[DB:{scratch}/db.json MODE:read-only]": {Env: []string{"DB={scratch}/db.json", "MODE=read-only"}},
		"s map[API_KEY:${API_KEY} X:${X}]":           {Env: []string{"API_KEY=abc", "X=zq8x7Kp2mm"}},
		"s map[A:${A} B:${B} C:2026-01-31]": {
			Env: []string{"A=hunter2-horse", "B=correct-horse-battery", "C=2026-01-31"},
		},

		"s map[DSN:${DSN}]":                               {Env: []string{"DSN=postgres://me:hunter22@127.0.0.1/db"}},
		"s map[API:http://127.0.0.1:8080/v1]":             {Env: []string{"API=http://127.0.0.1:8080/v1"}},
		"s map[SHOP_LOGIN:${SHOP_LOGIN}]":                 {Env: []string{"SHOP_LOGIN"}},
		"s map[P:${workspaceFolder}/src:${userHome}/lib]": {Env: []string{"P=" + project + "/src:" + home + "/lib"}},

		"s --password ${MCP_PASSWORD} --api-key=${MCP_API_KEY}": {Server: "s --password abc --api-key=def"},
		"s ${MCP_ARGUMENT_SECRET} @scope/server-name-v2":        {Server: "s Zx81kQp0aa73Lm2Rt9 @scope/server-name-v2"},
		"s postgres://me:${MCP_PASSWORD}@127.0.0.1/db":          {Server: "s postgres://me:pw@127.0.0.1/db"},
		`sh -c 'echo $${X} '\''a b'\'''`:                        {Server: `sh -c "echo \${X} 'a b'"`},

		url + "?key=${MCP_KEY}&v=2":               {Server: url + "?key=abc&v=2"},
		url + "/${MCP_URL_SECRET}":                {Server: url + "/9f8e7d6c5b4a39281706"},
		url + " map[X-Team:${MCP_X_TEAM_SECRET}]": {Server: url, Headers: []string{"X-Team: blue"}},
		url + " map[Authorization:Bearer ${SHOP_LOGIN}]": {
			Server: url, Headers: []string{"Authorization: Bearer held-by-the-shell"},
		},
	} {
		t.Run(want, func(t *testing.T) {
			if flags.Server == "" {
				flags.Server = "s"
			}
			given, err := flags.Resolve(settings.MCP{})
			if err != nil {
				t.Fatal(err)
			}
			stored, variables, err := Store(flags, given, project)
			got := strings.ReplaceAll(fmt.Sprint(stored.Command, stored.URL, " ", stored.Env, stored.Headers), " map[]", "")
			if err != nil || got != want {
				t.Fatalf("stored %s, %v", got, err)
			}
			for name, value := range variables {
				t.Setenv(name, value)
			}
			back, faults, err := stored.Resolve(Flags{}, project)
			if err != nil || faults != nil {
				t.Fatal(faults, err)
			}
			back.Dir, back.ResetDir, back.Secrets, given.Secrets = "", "", nil, nil
			if !reflect.DeepEqual(back, given) {
				t.Errorf("got back %+v, want %+v", back, given)
			}
		})
	}
}
