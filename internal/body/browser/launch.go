package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/body/process"
)

const startTimeout = time.Minute

// Open starts a browser with an empty profile, behind a proxy of its own.
func (b *Body) Open(ctx context.Context) (body.Session, error) {
	program, err := b.findProgram()
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp("", "supervisor-browser-")
	if err != nil {
		return nil, err
	}
	running, stop := context.WithCancel(ctx)
	s := &session{Body: b, home: home, stop: stop}
	if err := s.start(running, program); err != nil {
		s.Close()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, fmt.Errorf("%s did not start: %w; %s", program, err, installHint)
	}
	return s, nil
}

func (s *session) start(ctx context.Context, program string) error {
	proxy, err := startProxy(ctx, s.origins)
	if err != nil {
		return err
	}
	stop := s.stop
	defer time.AfterFunc(startTimeout, stop).Stop()
	allocator, wait := chromedp.NewExecAllocator(ctx, options(ctx, program, s.home, proxy)...)
	s.stop = func() { stop(); wait() }
	s.tab, _ = chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {})) // it ends with ctx
	if err := chromedp.Do(s.tab); err != nil {
		return err
	}
	s.mainFrame = cdp.FrameID(chromedp.FromContext(s.tab).Target.TargetID)
	deny := cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDeny}
	_, err = chromedp.CallBrowser(s.tab, cdpbrowser.SetDownloadBehavior, deny)
	return errors.Join(err, chromedp.Listen(s.tab, s.notice))
}

func options(ctx context.Context, program, home, proxy string) []chromedp.ExecAllocatorOption {
	return slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program),
		chromedp.UserDataDir(filepath.Join(home, "profile")),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium will not start as root otherwise
		chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-popup-blocking", false),

		// Nothing goes round the proxy: not loopback, DNS or UDP.
		chromedp.ProxyServer("http://" + proxy),
		chromedp.Flag("proxy-bypass-list", "<-loopback>"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),

		// All that it writes stays under home. TMPDIR is relative because it holds a socket, whose path must be short.
		chromedp.NoInheritEnv,
		chromedp.Env(append(process.MinimalEnv(), "HOME="+home, "TMPDIR=.")...),
		chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
			cmd.Dir = home
			cmd.Cancel = func() error { return process.KillGroup(cmd) }
			if group := process.Command(ctx, program).SysProcAttr; group != nil {
				cmd.SysProcAttr = group
			}
		}),
	})
}

func (s *session) Close() (err error) {
	s.stop()
	for range 20 { // the browser's children may still be writing as they die
		if err = os.RemoveAll(s.home); err == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}
