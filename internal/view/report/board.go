package report

import (
	"fmt"
	"html/template"
	"io"

	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/terminal"
)

// Board writes a leaderboard as one page, which has no script and needs nothing else.
func Board(w io.Writer, board *render.BoardPage) error {
	style := join("assets/style.css", "assets/board.css")
	funcs := template.FuncMap{"visible": terminal.Safe}
	layout := template.Must(template.New("board.html").Funcs(funcs).ParseFS(assets, "assets/board.html"))
	return layout.Execute(w, struct {
		*render.BoardPage
		Style          template.CSS
		SecurityPolicy string
	}{
		board, template.CSS(style),
		fmt.Sprintf("default-src 'none'; style-src %s; img-src data:; base-uri 'none'; form-action 'none'", allow(style)),
	})
}
