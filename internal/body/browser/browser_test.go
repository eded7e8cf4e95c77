package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/trace"
	"github.com/supervisor/supervisor/internal/needs"
)

type call struct{ tool, argument, outcome, want string }

// start also checks, when the test ends, that a cancelled session leaves no file or process.
func start(t *testing.T, origins ...string) *session {
	t.Helper()
	needs.Program(t, Programs...)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	b, err := New("", origins, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	b.MayAct = func() bool { return true }
	s, err := b.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		err := s.Close()
		for tries := 0; processIn(temp) != ""; tries++ {
			if time.Sleep(50 * time.Millisecond); tries == 200 {
				t.Fatalf("left running: %s", processIn(temp))
			}
		}
		if left, _ := os.ReadDir(temp); err != nil || len(left) > 0 {
			t.Errorf("Close gave %v, and left %v", err, left)
		}
	})
	return s.(*session)
}

func processIn(dir string) string {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); strings.Contains(string(line), dir) {
			return string(line)
		}
	}
	return ""
}

func play(t *testing.T, s *session, calls ...call) {
	t.Helper()
	for _, c := range calls {
		arguments, _ := json.Marshal(map[string]string{"url": c.argument, "target": c.argument, "value": "<b>M-1"})
		got, err := s.Call(context.Background(), c.tool, arguments)
		if refusal := new(body.Refusal); errors.As(err, &refusal) {
			got, err = body.Result{Observation: []byte(refusal.Capability), Outcome: trace.Deny}, nil
		}
		if err != nil || got.Outcome != c.outcome || !strings.Contains(string(got.Observation), c.want) {
			t.Errorf("%s %q: got %s %.400s, %v; want %s with %s",
				c.tool, c.argument, got.Outcome, got.Observation, err, c.outcome, c.want)
		}
	}
}

func TestPracticeSiteStartsFreshInEachSession(t *testing.T) {
	for range 2 {
		play(t, start(t),
			call{Read, "", trace.ToolError, "no page is open"},
			call{Open, "/", trace.OK, "drill: available"},
			call{Click, "drill", trace.OK, `"url":"http://practice.test/tools/drill"`},
			call{Click, "Reserve", trace.OK, "Available."}, // the field is required
			call{Fill, "member number", trace.OK, `M-1"`},
			call{Click, "button 1", trace.OK, `Reserved for \u003cb\u003eM-1`},
			call{Click, "Reserve", trace.ToolError, "nothing called"},
			call{Open, "/absent", trace.ToolError, `"status":404`},
		)
	}
}

func TestOnlyNamedOriginsAreReached(t *testing.T) {
	other := httptest.NewUnstartedServer(http.NotFoundHandler())
	other.Config.ConnState = func(net.Conn, http.ConnState) { t.Error("the browser reached an origin that was not named") }
	other.Start()
	defer other.Close()
	host := other.Listener.Addr().String()

	tunnelled := make(chan bool, 1)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, other.URL, http.StatusSeeOther)
		case "/download":
			w.Header().Set("Content-Disposition", "attachment")
			fmt.Fprint(w, "data")
		case "/hang":
			<-r.Context().Done()
		case "/socket":
			tunnelled <- true
		case "/long":
			fmt.Fprint(w, strings.Repeat("word ", 9000))
		case "/busy":
			fmt.Fprintf(w, `<!doctype html><img src="http://%[1]s"><iframe src="http://%[1]s"></iframe><script>
				const ended = (target) => new Promise((done) => target.onerror = target.onmessage = done);
				open("http://%[1]s");
				Promise.allSettled([fetch("https://%[1]s"), ended(new WebSocket("ws://%[1]s")), `+
				`ended(new WebSocket("ws://" + location.host + "/socket")),
					ended(new Worker(URL.createObjectURL(new Blob(['fetch("http://%[1]s").finally(() => postMessage(1))']))))])`+
				`.then(() => fetch("/socket"));
				</script>`, host)
		default:
			fmt.Fprintf(w, `<!doctype html><a href="http://%s">Out</a> <a href="/long" target="_blank">Long</a>
				<form method="post" action="/away"><button>Send</button></form>`+
				`<button onclick="this.innerText = confirm()">Ask</button>`, host)
		}
	}))
	t.Cleanup(site.Close)

	s := start(t, site.URL)
	play(t, s,
		call{Open, other.URL, trace.Deny, "&net.http"},
		call{Open, "//" + host, trace.Deny, "&net.http"},
		call{Open, "file://" + t.TempDir(), trace.Deny, "&net.http"},
		call{Open, "chrome://version", trace.Deny, "&net.http"},
		call{Open, "/away", trace.Deny, "&net.http"},
		call{Open, "/download", trace.ToolError, "downloads are denied"},
		call{Open, "/", trace.OK, `"ref":"outside link 1"`},
		call{Click, "Out", trace.Deny, "&net.http"},
		call{Click, "Ask", trace.OK, `"label":"false"`},
		call{Click, "Send", trace.ToolError, "the action was taken"},
		call{Open, "/", trace.OK, ""},
		call{Click, "link 1", trace.OK, `"truncated":true`},
		call{Open, "/busy", trace.OK, ""},
	)
	for range 2 { // the site's own WebSocket, and then word that every other request has ended
		select {
		case <-tunnelled:
		case <-time.After(time.Minute):
			t.Fatal("the page's requests did not end")
		}
	}
	s.timeout = 300 * time.Millisecond
	play(t, s, call{Open, "/hang", trace.ToolError, "did not answer within 300ms"})
	s.timeout = time.Minute
	play(t, s, call{Open, "/", trace.OK, "Send"})
}

func TestOriginsAreComparedAsABrowserDoes(t *testing.T) {
	b, err := New("", []string{"HTTPS://Shop.Example:443/"}, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]bool{
		"https://shop.example/100%": true, "https://shop.example:443?a": true,
		"http://shop.example/": false, "https://shop.example:444/": false,
		"https://shop.example@other.example/": false, "https://a.shop.example/": false,
	} {
		if b.origins.allow(address) != want {
			t.Errorf("allow(%q) is not %v", address, want)
		}
	}
	if !b.origins.allowTunnel("shop.example:443") || b.origins.allowTunnel("shop.example:80") {
		t.Error("a tunnel must go to the origin's own port")
	}
}
