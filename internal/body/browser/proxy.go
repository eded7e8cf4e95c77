package browser

import (
	"cmp"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// origins lists the origins that the browser may reach, spelled as a browser spells them:
// in lower case, and without a default port.
type origins []string

func isOrigin(u *url.URL) bool {
	return defaultPorts[u.Scheme] != "" && u.Hostname() != "" && u.User == nil &&
		(u.Path == "" || u.Path == "/") && u.RawQuery+u.Fragment == "" &&
		!strings.ContainsFunc(u.Host, func(r rune) bool { return r == '*' || r > '~' })
}

func originOf(u *url.URL) string {
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), ":"+defaultPorts[u.Scheme])
}

func (o origins) String() string { return strings.Join(o, ", ") }

func (o origins) allow(address string) bool {
	scheme, rest, _ := strings.Cut(address, "://")
	// Browsers accept paths that url.Parse does not.
	u, err := url.Parse(scheme + "://" + rest[:strings.IndexAny(rest+"/", "/?#")])
	return err == nil && slices.Contains(o, originOf(u))
}

// allowTunnel reports whether a CONNECT request may go through.
// HTTPS and WebSockets use one, and the proxy sees only its host and port.
func (o origins) allowTunnel(hostPort string) bool {
	return slices.ContainsFunc(o, func(origin string) bool {
		u, err := url.Parse(origin)
		return err == nil && origin != PracticeOrigin &&
			hostPort == net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
	})
}

// A proxy is the browser's only way out, so the origins hold for redirects, frames, workers and WebSockets alike.
type proxy struct {
	origins           origins
	practice, forward http.Handler
}

// startProxy serves on loopback until ctx ends, and returns its address.
func startProxy(ctx context.Context, allowed origins) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	quiet, direct := log.New(io.Discard, "", 0), &http.Transport{}
	forward := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: direct, ErrorLog: quiet,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			http.Error(w, "The site did not answer.", http.StatusBadGateway)
		},
	}
	server := &http.Server{
		Handler:     proxy{allowed, newPracticeSite(), forward},
		ErrorLog:    quiet,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	go func() { _ = server.Serve(listener) }() // it ends when closed
	context.AfterFunc(ctx, func() {
		server.Close()
		direct.CloseIdleConnections()
	})
	return listener.Addr().String(), nil
}

func (p proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect && p.origins.allowTunnel(r.Host):
		tunnel(w, r)
	case r.Method == http.MethodConnect || !slices.Contains(p.origins, originOf(r.URL)):
		http.Error(w, "This origin is not allowed.", http.StatusForbidden)
	case originOf(r.URL) == PracticeOrigin:
		p.practice.ServeHTTP(w, r)
	default:
		p.forward.ServeHTTP(w, r)
	}
}

func tunnel(w http.ResponseWriter, r *http.Request) {
	site, err := new(net.Dialer).DialContext(r.Context(), "tcp", r.Host)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer site.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	go func() {
		_, _ = io.Copy(site, buffered) // either side may hang up at any time
		site.Close()
	}()
	_, _ = io.Copy(client, io.MultiReader(strings.NewReader("HTTP/1.1 200 OK\r\n\r\n"), site))
}
