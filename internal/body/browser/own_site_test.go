package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/supervisor/supervisor/internal/check/trace"
)

func TestOwnSiteIsOnlyRead(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("the site got a %s", r.Method)
		}
		fmt.Fprint(w, `<!doctype html><form method=post><input aria-label=Name><button>Delete</button></form>`)
	}))
	defer site.Close()
	s := start(t, site.URL)
	s.MayAct = nil
	play(t, s, call{Open, "/", trace.OK, "Delete"},
		call{Fill, "Name", trace.Deny, actCapability}, call{Click, "Delete", trace.Deny, actCapability})
}
