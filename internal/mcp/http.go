package mcp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

var errSignIn = errors.New("it asks for authorization (HTTP 401), and supervisor cannot sign in by OAuth; " +
	"get a valid access token or API key, and pass it as --mcp-header 'Authorization: Bearer TOKEN', " +
	"or under headers in --mcp-config")

// A credentialTransport is an HTTP transport that adds the user's headers, query and password to each request. The SDK
// never sees them, so it cannot put them in an error.
type credentialTransport struct {
	endpoint *url.URL
	headers  http.Header
	tap      *tap
}

// httpClient returns the server's URL without its credentials, and a client that adds them.
func (s *Server) httpClient(t *tap) (string, *http.Client) {
	bare := *s.endpoint
	bare.User, bare.RawQuery, bare.Fragment = nil, "", ""
	transport := &resender{next: credentialTransport{s.endpoint, s.config.Headers, t}, tap: t}
	return bare.String(), &http.Client{Transport: transport}
}

func (s *Server) dial(t *tap, d dialect) sdk.Transport {
	endpoint, client := s.httpClient(t)
	if d.legacySSE {
		return lastingTransport{&sdk.SSEClientTransport{
			Endpoint: endpoint, HTTPClient: client, MaxEventSize: maxMessageBytes,
		}}
	}
	return &sdk.StreamableClientTransport{
		Endpoint: endpoint, HTTPClient: client, MaxEventSize: maxMessageBytes, DisableStandaloneSSE: true,
	}
}

// lastingTransport wraps a transport so that its event stream stays open after the context of Connect ends.
type lastingTransport struct{ sdk.Transport }

func (l lastingTransport) Connect(start context.Context) (sdk.Connection, error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(start))
	defer context.AfterFunc(start, cancel)()
	return l.Transport.Connect(ctx)
}

func origin(u *url.URL) string { return u.Scheme + "://" + u.Host }

func (c credentialTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if origin(request.URL) != origin(c.endpoint) {
		return nil, errors.New("it redirects to another origin, " + origin(request.URL) +
			"; name that with --mcp if you trust it")
	}
	request = request.Clone(request.Context())
	if request.URL.RawQuery == "" {
		request.URL.RawQuery = c.endpoint.RawQuery
	}
	if user := c.endpoint.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	maps.Copy(request.Header, c.headers)
	// The SDK cannot set this header itself, because the tap wraps the connection that it would tell the version.
	if version := c.tap.protocolVersion(); version != "" {
		request.Header.Set("MCP-Protocol-Version", version)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	// The SDK bounds the events of a stream, but no other body.
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if kind != "text/event-stream" || response.StatusCode != http.StatusOK {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageBytes)
	}
	return c.interpret(response)
}

// interpret handles the HTTP statuses with a special meaning: the server wants a sign-in, or refuses the dialect.
func (c credentialTransport) interpret(response *http.Response) (*http.Response, error) {
	switch response.StatusCode {
	case http.StatusUnauthorized:
		_ = response.Body.Close()
		return nil, errSignIn
	case http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed:
		c.tap.refused.Store(true)
		data, err := io.ReadAll(response.Body)
		if _ = response.Body.Close(); err != nil {
			return nil, err
		}
		response.Body = io.NopCloser(bytes.NewReader(data))
		// This revision sends some errors with a status to match. They are answers, and are recorded.
		if response.Request.Header.Get("MCP-Protocol-Version") == discoverRevision && c.tap.awaits(data) {
			response.StatusCode = http.StatusOK
		}
	}
	return response, nil
}
