package browser

import (
	_ "embed" // for the practice site
	"html/template"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/check/trace"
)

// PracticeOrigin is the address of the practice site, which the proxy itself serves.
// Its fixed name keeps random ports out of traces.
const PracticeOrigin = trace.PracticeOrigin

// Stock is what the practice site lends. Each has a page, /tools/NAME, with a form that reserves it.
var Stock = []string{"drill", "ladder", "sander", "wheelbarrow", "jigsaw", "spade"}

//go:embed practice.html
var practiceHTML string

var practicePages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Parse(practiceHTML))
})

type loan struct {
	Tool, ReservedFor string
	Days              int
}

type practiceSite struct {
	mu    sync.Mutex
	loans []loan
}

func newPracticeSite() *practiceSite {
	site := &practiceSite{}
	for i, tool := range Stock {
		site.loans = append(site.loans, loan{Tool: tool, Days: 2 + i})
	}
	return site
}

func (s *practiceSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.loans, func(l loan) bool { return r.URL.Path == "/tools/"+l.Tool })
	switch {
	case at >= 0 && r.Method == http.MethodPost:
		s.loans[at].ReservedFor = strings.TrimSpace(r.PostFormValue("member"))
		http.Redirect(w, r, r.URL.Path, http.StatusSeeOther)
	case at >= 0:
		_ = practicePages().ExecuteTemplate(w, "tool", s.loans[at]) // it fails only if the browser has gone
	case practicePages().Lookup(r.URL.Path) != nil && r.URL.Path != "":
		_ = practicePages().ExecuteTemplate(w, r.URL.Path, s.loans)
	default:
		http.NotFound(w, r)
	}
}
