package report

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/supervisor/supervisor/internal/needs"
	"github.com/supervisor/supervisor/verify"
)

// A tab shows a report in Chromium. Its test fails at any console message, exception or request.
type tab struct {
	*testing.T
	ctx        context.Context
	dir        string
	downloaded chan struct{}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, report *verify.Report) *tab {
	t.Helper()
	return openPage(t, must(HTML(report, Invocation{})))
}

func openPage(t *testing.T, html []byte) *tab {
	t.Helper()
	b := &tab{T: t, dir: t.TempDir(), downloaded: make(chan struct{}, 1)}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(needs.Program(t, "chromium", "google-chrome")),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
	})
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	b.ctx, _ = chromedp.NewContext(allocator)
	file := filepath.Join(b.dir, "report.html")
	b.check(Save(file, html))
	b.do(chromedp.EmulateViewport(1100, 900))
	b.check(chromedp.Listen(b.ctx, func(event any) {
		switch e := event.(type) {
		case *runtime.EventConsoleAPICalled:
			t.Errorf("console: %+v", e.Args[0])
		case *runtime.EventExceptionThrown:
			t.Errorf("exception: %+v", e.ExceptionDetails.Exception)
		case *cdplog.EventEntryAdded:
			t.Errorf("log: %s", e.Entry.Text)
		case *network.EventRequestWillBeSent:
			url, _, _ := strings.Cut(e.Request.URL, "#")
			if url != "file://"+file && !strings.HasPrefix(url, "data:") && !strings.HasPrefix(url, "blob:") {
				t.Errorf("request: %s", url)
			}
		case *browser.EventDownloadProgress:
			if e.State != browser.DownloadProgressStateInProgress {
				b.downloaded <- struct{}{}
			}
		}
	}))
	must(chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.dir, EventsEnabled: new(true),
	}))
	b.do(chromedp.Navigate("file://" + file))
	return b
}

func (b *tab) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.check(chromedp.Do(b.ctx, steps...))
}

// run runs a script, waits until nothing is loading, and returns the page's text.
func (b *tab) run(script string) string {
	b.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`(async () => {
		const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];
		const set = (e, name, value) => { e[name] = value; e.dispatchEvent(new Event("input")); `+
		`e.dispatchEvent(new Event("change")); };
		`+script+`;
		do await new Promise((done) => setTimeout(done, 30)); while ($("[aria-busy]"));
		return document.body.innerText;
	})()`, chromedp.EvalAwaitPromise))
	b.check(err)
	return text
}

func (b *tab) expect(script string, wanted ...string) {
	b.Helper()
	text := b.run(script)
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			b.Errorf("after %s, the page lacks %q:\n%.3000s", script, want, text)
		}
	}
}

func (b *tab) assert(condition string) {
	b.Helper()
	b.run(fmt.Sprintf("if (!(%s)) throw new Error(%q)", condition, condition))
}

func show(name string) string { return `$("#tab-` + name + `").click()` }

// click presses the first link that holds a text, with the pointer.
func (b *tab) click(text string, wanted ...string) {
	b.Helper()
	b.run(findLink(text) + `.scrollIntoView({block: "center"})`)
	at := must(chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](
		`[`+findLink(text)+`.getClientRects()[0]].flatMap((r) => [r.x + r.width / 2, r.y + r.height / 2])`)))
	b.do(chromedp.MouseClickXY(at[0], at[1]))
	b.expect("", wanted...)
}

// enter follows the first link that holds a text, with the keyboard.
func (b *tab) enter(text string, wanted ...string) {
	b.Helper()
	b.run(findLink(text) + `.focus()`)
	// chromedp.KeyEvent sends the character apart from the key, and so to whatever takes the focus in between.
	must(chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{
		Type: "keyDown", Key: "Enter", Text: "\r", WindowsVirtualKeyCode: 13,
	}))
	b.expect("", wanted...)
}

func findLink(text string) string {
	return fmt.Sprintf(`[...document.links].find((a) => a.textContent.includes(%q))`, text)
}

// reload requires that the page shows the same after a reload.
func (b *tab) reload() {
	b.Helper()
	before := b.run("")
	b.do(chromedp.Reload())
	if after := b.run(""); after != before {
		b.Errorf("a reload turned\n%.2000s\ninto\n%.2000s", before, after)
	}
}

const back = `await new Promise((done) => { addEventListener("popstate", done, {once: true}); history.back(); })`

const openRows = `$$("details").forEach((d) => d.open = true)`

func (b *tab) export() []byte {
	b.run(show("export"))
	b.run(`$("#download").click()`)
	<-b.downloaded
	return must(os.ReadFile(filepath.Join(b.dir, "evidence.jsonl")))
}

// screenshot saves both themes, if SUPERVISOR_SCREENSHOTS names a directory.
func (b *tab) screenshot(name string) {
	dir := os.Getenv("SUPERVISOR_SCREENSHOTS")
	if dir == "" {
		return
	}
	for _, theme := range []string{"dark", "light"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}
		must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}))
		image := must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))
		b.check(os.WriteFile(filepath.Join(dir, name+"-"+theme+".png"), image, 0o666))
	}
}
