package mcp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSplitGoRun(t *testing.T) {
	for command, want := range map[string]string{
		"go run . ./data":                    ".|./data",
		"go run -race -tags a ./cmd/s -v":    "-race -tags a ./cmd/s|-v",
		"/opt/go run --mod=mod a.go b.go db": "--mod=mod a.go b.go|db",
		"go run ./lint main.go":              "./lint|main.go",
		"go run example.com/s@v1 ./data":     "|",
		"go run -tags":                       "|",
		"cargo run --release":                "|",
	} {
		build, arguments := splitGoRun(strings.Fields(command))
		if got := strings.Join(build, " ") + "|" + strings.Join(arguments, " "); got != want {
			t.Errorf("%s is split as %s, want %s", command, got, want)
		}
	}
}

const packageJSON = `{"name": "s", "version": "1", "scripts": {
	"start": "node .", "dev": "cross-env MODE=dev tsx src/a.ts", "again": "npm run dev -- more", "loop": "yarn loop",
	"prefresh": "npm run build", "fresh": "tsc && node dist/a", "inner": "cd src && node a.ts",
	"seeded": "node seed.js && node .", "logged": "node . | tee log", "own": "DB=/tmp/real.db node ."}}`

// Code is found in the project, which is written P. Data never is.
func TestLaunchFromAProject(t *testing.T) {
	project := t.TempDir()
	for _, name := range strings.Fields(`package.json src/a.ts dist/a.js node_modules/.bin/tsx node_modules/tsx/a.js
		shop/__main__.py lib/a.jar data.db`) {
		path := filepath.Join(project, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(packageJSON), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	const tsx = "P/node_modules/.bin/tsx P/src/a.ts"
	for command, want := range map[string]string{
		"node . . data.db":                     "[node P . data.db]",
		"node --enable-source-maps dist/a src": "[node --enable-source-maps P/dist/a src]",
		"node --import tsx src/a.ts":           "[node --import tsx P/src/a.ts] beside P/node_modules",
		"npm start --loglevel=warn -- .":       "[node P .]",
		"npm --prefix src run -s dev":          "[" + tsx + "] MODE=dev",
		"npm start --prefix=shop":              "[node P]",
		"pnpm start --dir shop":                "[node P --dir shop]",
		"pnpm again .":                         "[" + tsx + " more .] MODE=dev",
		"npx -y tsx src/a.ts":                  "[" + tsx + "]",
		"yarn tsx src/a.ts":                    "[" + tsx + "]",
		"npx -y other .":                       "[npx -y other .]",
		"bun run src/a.ts":                     "[bun run P/src/a.ts]",
		"bun run fresh":                        "[node P/dist/a] after [{P [npm run build]} {P [tsc]}]",
		"npm run inner":                        "[node P/src/a.ts]",
		"python -m shop shop":                  "[python -m shop shop] PYTHONPATH=P",
		"python -m installed":                  "[python -m installed]",
		"uv run shop .":                        "[uv run shop .] UV_PROJECT=P",
		"uv --directory=P/src run a.ts":        "[uv run P/src/a.ts] UV_PROJECT=P/src",
		"uvx --from . shop --project .":        "[uvx --from P shop --project .]",
		"uvx --from shop shop":                 "[uvx --from shop shop]",
		"java -cp lib/*:dist Main -cp .":       "[java -cp P/lib/*:P/dist Main -cp .]",
		"shop --runtime node .":                "[shop --runtime node .]",
		"cargo run --release -- .": "[the program that cargo builds .] " +
			"after [{P [cargo build --message-format=json-render-diagnostics --release]}]",

		"npm run seeded":              "run that yourself if it is needed, and write --mcp 'node .'",
		"npm run logged":              "only a shell can run `node . | tee log`",
		"npm start -w shop":           "the flag -w of npm is not followed",
		"npm start --prefix absent":   "the flag --prefix of npm is not followed",
		"npm run loop":                "runs itself",
		"npm run deb":                 `has no script "deb"`,
		"npm run own":                 "write --mcp-env 'DB={scratch}/real.db' instead",
		"uvx --from P s --project P/": "is given P/ in its command, outside its scratch directory",
	} {
		words := strings.Fields(strings.ReplaceAll(command, "P", project))
		server, err := New(Config{Command: words, Dir: project, Scratch: true})
		got := fmt.Sprint(err)
		if err == nil {
			got = describeLaunch(server.launch)
		}
		if got = strings.ReplaceAll(got, project, "P"); got != want && (err == nil || !strings.Contains(got, want)) {
			t.Errorf("%s gives %s, want %s", command, got, want)
		}
	}
}

func describeLaunch(l *launch) string {
	text := fmt.Sprint(l.command)
	for _, name := range []string{"MODE", "PYTHONPATH", "UV_PROJECT"} {
		if l.env[name] != "" {
			text += " " + name + "=" + l.env[name]
		}
	}
	if l.modules != "" {
		text += " beside " + l.modules
	}
	if l.build.steps != nil {
		text += fmt.Sprint(" after ", l.build.steps)
	}
	return text
}

func TestCargoMustBuildOneProgram(t *testing.T) {
	const one = `{"reason":"compiler-artifact","executable":null}` + "\n" + `{"executable":"/t/server"}` + "\n"
	if program, err := cargoProgram([]byte(one)); program != "/t/server" || err != nil {
		t.Errorf("got %q, %v", program, err)
	}
	if _, err := cargoProgram([]byte(one + `{"executable":"/t/cli"}`)); !strings.Contains(fmt.Sprint(err), "--bin") {
		t.Errorf("two programs give %v", err)
	}
}
