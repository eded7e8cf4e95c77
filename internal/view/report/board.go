package report

import (
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/supervisor/supervisor/internal/view/rank"
	"github.com/supervisor/supervisor/internal/view/render"
	"github.com/supervisor/supervisor/internal/view/terminal"
)

// Board writes a leaderboard as one page, which has no script and needs nothing else.
func Board(w io.Writer, board *rank.Board) error {
	style := join("assets/style.css", "assets/board.css")
	funcs := template.FuncMap{
		"visible": terminal.Safe, "split": strings.Split,
		"isBaseline": func(submission string) bool { return submission == board.Baseline },
	}
	layout := template.Must(template.New("board.html").Funcs(funcs).ParseFS(assets, "assets/board.html"))
	page, refused := render.NewBoardPage(board), fmt.Sprint(len(board.Refused), " refused")
	before, after, _ := strings.Cut(page.Summary, refused)
	return layout.Execute(w, struct {
		*render.BoardPage
		// The summary is in three parts, so that the count of refusals can be a link.
		Before, RefusedCount, After string
		Style                       template.CSS
		SecurityPolicy              string
	}{
		page, before, refused, after, template.CSS(style),
		fmt.Sprintf("default-src 'none'; style-src %s; img-src data:; base-uri 'none'; form-action 'none'", allow(style)),
	})
}
