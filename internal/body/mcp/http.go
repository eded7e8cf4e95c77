package mcp

import (
	"errors"
	"maps"
	"mime"
	"net/http"
	"net/url"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A courier adds what the user gave to each request, so that the SDK holds no credential to put in an error.
type courier struct {
	endpoint *url.URL
	headers  http.Header
	tap      *tap
}

func (s *Server) dial(t *tap) sdk.Transport {
	bare := *s.endpoint
	bare.User, bare.RawQuery, bare.Fragment = nil, "", ""
	client := &http.Client{Transport: courier{s.endpoint, s.config.Headers, t}}
	return &sdk.StreamableClientTransport{Endpoint: bare.String(), HTTPClient: client, MaxEventSize: maxMessageBytes, DisableStandaloneSSE: true}
}

func origin(u *url.URL) string { return u.Scheme + "://" + u.Host }

func (c courier) RoundTrip(request *http.Request) (*http.Response, error) {
	if origin(request.URL) != origin(c.endpoint) {
		return nil, errors.New("it redirects to another origin, " + origin(request.URL) + "; name that with --mcp if you trust it")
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
	// The tap hides the hook by which the SDK would learn the version.
	if version := c.tap.protocolVersion(); version != "" {
		request.Header.Set("MCP-Protocol-Version", version)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	// The SDK bounds the events of a stream, but no other body.
	if kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); kind != "text/event-stream" || response.StatusCode != http.StatusOK {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageBytes)
	}
	return response, nil
}
