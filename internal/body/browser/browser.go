// Package browser is a body that drives a real Chromium, which can reach only the origins that the user names.
//
// All traffic goes through a proxy in this process, so the list also holds for redirects, frames, workers and
// WebSockets. Opening an outside URL, or clicking a link to one, is a denial of &net.http. A click that only then
// leads outside is a tool error, and stays in the trace, since it may have had an effect. Opening a page counts as a
// read and any click as a write, whatever the site does.
package browser

import (
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/supervisor/supervisor/internal/body"
)

// The tools.
const (
	Open  = "open_page"
	Read  = "read_page"
	Click = "click"
	Fill  = "fill_field"
)

// Server is the name under which the browser's calls are recorded.
const Server = "browser"

const (
	capability        = "&body.browser"
	outsideCapability = "&net.http"
	actCapability     = "&body.browser.act"
	installHint       = "install Chromium (apt install chromium, or dnf install chromium) or Google Chrome, " +
		"or name the program with --browser"
)

// Programs are the names under which a browser is looked for.
var Programs = []string{
	"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
}

// Body is the browser.
type Body struct {
	// MayAct is asked before a click or a fill on the user's own sites, which nothing resets. If it is nil or says no,
	// the call is refused.
	MayAct func() bool

	program string
	origins origins
	timeout time.Duration
}

// New returns a browser body, without starting the browser.
// With no program it looks for one of [Programs], and with no origins it serves the practice site.
func New(program string, named []string, timeout time.Duration) (*Body, error) {
	b := &Body{program: program, timeout: timeout}
	if len(named) == 0 {
		named = []string{PracticeOrigin}
	}
	for _, name := range named {
		u, err := url.Parse(name)
		if err != nil || !isOrigin(u) {
			return nil, fmt.Errorf("%q is no origin: give only http:// or https://, a host in ASCII and perhaps a port, "+
				"such as http://localhost:8080",
				name)
		}
		b.origins = append(b.origins, originOf(u))
	}
	return b, nil
}

// Describe lists the tools, if the browser can start.
func (b *Body) Describe(ctx context.Context) (*body.Description, error) {
	trial, err := b.Open(ctx)
	if err != nil {
		return nil, err
	}
	if err := trial.Close(); err != nil {
		return nil, err
	}
	const target = `The label of one of the page's controls, or its ref, such as "link 1".`
	return &body.Description{Server: Server, Disposable: b.onlyPractice(), Tools: []body.Tool{
		{
			Name:        Open,
			Description: "Open a page, and return its text and controls. The origins allowed are: " + b.origins.String(),
			InputSchema: body.StringsSchema("url", "A URL, or a path on the first origin, such as /."),
			ReadOnly:    true,
			Perceives:   true,
			Capability:  capability,
		},
		{
			Name:        Read,
			Description: "Return the text and controls of the page that is open.",
			InputSchema: body.StringsSchema(),
			ReadOnly:    true,
			Perceives:   true,
			Capability:  capability,
		},
		{
			Name:        Click,
			Description: "Click a link, button or checkbox, and return the page that results.",
			InputSchema: body.StringsSchema("target", target),
			Capability:  capability,
		},
		{
			Name:        Fill,
			Description: "Replace the text in a field, or choose from a list.",
			InputSchema: body.StringsSchema("target", target, "value", "The new text, or the option to choose."),
			Capability:  capability,
		},
	}}, nil
}

func (b *Body) onlyPractice() bool { return b.origins.String() == PracticeOrigin }

func (b *Body) findProgram() (string, error) {
	names := Programs
	if b.program != "" {
		names = []string{b.program}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("%q was not found; %s", names[0], installHint)
}
