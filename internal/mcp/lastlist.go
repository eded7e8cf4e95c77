package mcp

import (
	"bytes"
	"slices"
	"sync"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/mcp/discover"
)

// A lastList keeps what was made of a server's last tool list. Each skill has a session, which lists the tools twice,
// so reading them anew each time would cost the square of their number.
type lastList struct {
	mu      sync.Mutex
	pages   map[int]toolPage
	source  listSource
	listing *discover.Listing
}

type toolPage struct {
	raw     []byte
	page    jsondoc.Value
	digests []jsondoc.Digest
}

type listSource struct{ name, version, instructions, tools string }

// knownPage stands for a page that is as it was, so that the SDK does not go through it again.
const knownPage = `{"known_page":true}`

// elide puts knownPage in the place of a message's result, if that is a page of the last list, which it also returns.
func (l *lastList) elide(message []byte) (short, page []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, known := range l.pages {
		before, after, found := bytes.Cut(message, known.raw)
		if !found {
			continue
		}
		short = slices.Concat(before, []byte(knownPage), after)
		parsed, _ := jsondoc.Parse(short) // the SDK reports a malformed one
		if result := parsed.Get("result"); string(result.Raw()) == knownPage && bytes.Count(short, result.Raw()) == 1 {
			return short, known.raw
		}
	}
	return message, nil
}

// pageOnce is [Session.answer] for the nth page of tools.
func (s *Session) pageOnce(n int) (read toolPage, refused bool, err error) {
	last := &s.server.lastList
	last.mu.Lock()
	defer last.mu.Unlock()
	if read.raw = s.tap.result(); len(read.raw) > 0 && bytes.Equal(read.raw, last.pages[n].raw) {
		s.tap.take()
		return last.pages[n], false, nil
	}
	if read.page, refused, err = s.answer(); err != nil || refused {
		return read, refused, err
	}
	for _, tool := range read.page.Get("tools").Items() {
		read.digests = append(read.digests, tool.Hash())
	}
	if last.pages == nil {
		last.pages = map[int]toolPage{}
	}
	last.pages[n] = read
	return read, false, nil
}

// listingOnce returns a listing that sessions share, and so must not change.
func (s *Server) listingOnce(source listSource) (*discover.Listing, error) {
	last := &s.lastList
	last.mu.Lock()
	defer last.mu.Unlock()
	if last.source == source {
		return last.listing, nil
	}
	list, err := jsondoc.Parse([]byte(source.tools))
	if err != nil {
		return nil, err
	}
	listing, err := s.listing(source.name, source.version, source.instructions, list)
	if err == nil {
		last.source, last.listing = source, listing
	}
	return listing, err
}
