package browser

import (
	"context"
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/supervisor/supervisor/internal/body"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/trace"
)

//go:embed page.js
var pageScript string

// A view is a page as a teacher sees it.
type view struct {
	URL      string `json:"url"`
	Status   int    `json:"status,omitempty"`
	Title    string `json:"title"`
	Content  string `json:"content"` // sorts before controls, so a shortened result keeps it
	Controls []struct {
		Ref     string `json:"ref"`
		Label   string `json:"label"`
		Href    string `json:"href,omitempty"`
		Value   string `json:"value,omitempty"`
		Checked bool   `json:"checked,omitempty"`
	} `json:"controls"`
	Truncated bool `json:"truncated,omitempty"`
}

// A request is the argument of the script in page.js.
type request struct {
	Action  string  `json:"action"`
	Target  string  `json:"target"`
	Value   string  `json:"value"`
	Origins origins `json:"origins"`
}

type reply struct {
	Page             view
	Problem, Outside string
}

type session struct {
	*Body
	home      string
	stop      func()
	tab       context.Context
	mainFrame cdp.FrameID

	loading atomic.Bool
	// strayed is where the tab tried to go during this call, if that was outside the origins.
	strayed atomic.Pointer[string]
}

func (s *session) notice(event any) {
	switch e := event.(type) {
	case *page.EventFrameRequestedNavigation:
		if e.FrameID == s.mainFrame && e.Disposition == page.ClientNavigationDispositionCurrentTab &&
			strings.HasPrefix(e.URL, "http") {
			s.loading.Store(true)
		}
	case *page.EventFrameStartedLoading:
		if e.FrameID == s.mainFrame {
			s.loading.Store(true)
		}
	case *page.EventFrameStoppedLoading:
		if e.FrameID == s.mainFrame {
			s.loading.Store(false)
		}
	case *network.EventRequestWillBeSent:
		if e.FrameID == s.mainFrame && e.Type == network.ResourceTypeDocument && !s.origins.allow(e.Request.URL) {
			s.strayed.Store(&e.Request.URL)
		}
	case *page.EventJavascriptDialogOpening:
		go func() { // a listener must not block; if this fails, the call runs out of time
			answer := page.HandleJavaScriptDialogParams{Accept: e.Type == page.DialogTypeBeforeunload}
			_, _ = chromedp.Call(s.tab, page.HandleJavaScriptDialog, answer)
		}()
	}
}

func (s *session) Call(ctx context.Context, tool string, arguments json.RawMessage) (body.Result, error) {
	given, err := jsondoc.Parse(arguments)
	if err != nil {
		return body.Result{}, err
	}
	if (tool == Click || tool == Fill) && !s.onlyPractice() && (s.MayAct == nil || !s.MayAct()) {
		return body.Result{}, &body.Refusal{
			Capability: actCapability, Reason: "this site may only be read; follow a link with " + Open,
		}
	}
	bounded, cancel := context.WithTimeout(s.tab, s.timeout)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()

	s.strayed.Store(nil)
	switch tool {
	case Open:
		err = s.open(bounded, given.Get("url").Text())
	case Click:
		err = s.act(bounded, request{Action: "click", Target: given.Get("target").Text()})
	case Fill:
		err = s.act(bounded, request{Action: "fill", Target: given.Get("target").Text(), Value: given.Get("value").Text()})
	}
	var seen view
	if err == nil {
		seen, err = s.read(bounded)
	}

	var refusal *body.Refusal
	switch {
	case ctx.Err() != nil:
		return body.Result{}, context.Cause(ctx)
	case s.tab.Err() != nil:
		return body.Result{}, errors.New("the browser has ended")
	case errors.As(err, &refusal):
		return body.Result{}, refusal
	case err != nil && bounded.Err() != nil:
		s.stopLoading()
		return body.Answer("", fmt.Errorf("the page did not answer within %s", s.timeout))
	}
	result, failure := body.Answer(seen, err)
	if seen.Status >= http.StatusBadRequest {
		result.Outcome = trace.ToolError
	}
	return result, failure
}

func (s *session) stopLoading() {
	ctx, cancel := context.WithTimeout(s.tab, time.Second)
	defer cancel()
	_ = chromedp.Do(ctx, chromedp.Stop()) // if the page is stuck, the next call says so
	s.loading.Store(false)
}

func (s *session) refuse(address string) *body.Refusal {
	reason := fmt.Sprintf("%q is outside the origins allowed: %s", address, s.origins)
	return &body.Refusal{Capability: outsideCapability, Reason: reason}
}

func (s *session) open(ctx context.Context, address string) error {
	first, _ := url.Parse(s.origins[0] + "/") // New has parsed it
	u, err := first.Parse(address)
	if err != nil {
		return err
	}
	if !s.origins.allow(u.String()) {
		return s.refuse(address)
	}
	went, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: u.String()})
	if err == nil {
		err = s.settle(ctx)
	}
	switch strayed := s.strayed.Load(); {
	case strayed != nil:
		return s.refuse(*strayed)
	case went.IsDownload:
		return errors.New("that is a download, and downloads are denied")
	case went.ErrorText != "":
		return errors.New("the page did not load: " + went.ErrorText)
	}
	return err
}

func (s *session) act(ctx context.Context, r request) error {
	if _, err := s.read(ctx); err != nil {
		return err
	}
	answer, err := s.evaluate(ctx, r)
	switch {
	case err != nil:
		return err
	case answer.Outside != "":
		return s.refuse(answer.Outside)
	case answer.Problem != "":
		return fmt.Errorf("%s; %s shows the controls", answer.Problem, Read)
	}
	err = s.settle(ctx)
	if strayed := s.strayed.Load(); strayed != nil {
		// This is no refusal: the action may have had an effect, so it must stay in the trace.
		return errors.New("the action was taken, but the page that it led to was blocked: " + s.refuse(*strayed).Reason)
	}
	return err
}

// settle gives the page's own handlers a turn, and then waits for any load that they began.
func (s *session) settle(ctx context.Context) error {
	// This fails if a new page replaces the old one meanwhile, which is just as good.
	pause := chromedp.Evaluate[chromedp.Void](`new Promise((done) => setTimeout(done, 30))`, chromedp.EvalAwaitPromise)
	_ = chromedp.Do(ctx, pause)
	for s.loading.Load() && ctx.Err() == nil {
		time.Sleep(5 * time.Millisecond)
	}
	return ctx.Err()
}

func (s *session) read(ctx context.Context) (view, error) {
	answer, err := s.evaluate(ctx, request{Action: "read"})
	if err == nil && !s.origins.allow(answer.Page.URL) {
		return view{}, errors.New("no page is open; use " + Open)
	}
	return answer.Page, err
}

func (s *session) evaluate(ctx context.Context, r request) (reply, error) {
	r.Origins = s.origins
	encoded, _ := json.Marshal(r) // it holds only strings
	return chromedp.Run(ctx, chromedp.Evaluate[reply](fmt.Sprintf("(%s)(%s)", pageScript, encoded)))
}
