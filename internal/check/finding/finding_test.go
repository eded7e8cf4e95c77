package finding

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEveryCodeIsDocumented(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "codes.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile("../../../docs/reference.md")
	if err != nil {
		t.Fatal(err)
	}
	codes := 0
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING && strings.Contains(literal.Value, ".") {
			codes++
			code := strings.Trim(literal.Value, `"`)
			if !regexp.MustCompile("(?m)^\\|[^|]*`" + regexp.QuoteMeta(code) + "`").Match(page) {
				t.Errorf("docs/reference.md has no row for %s", code)
			}
		}
	}
	if codes < 30 {
		t.Errorf("found only %d codes", codes)
	}
}

func TestARunOfOneCodeIsCutWithItsCount(t *testing.T) {
	l := &List{File: "a.json"}
	for range 130 {
		l.Addf(Claim, "/a", "wrong")
	}
	l.Count(Claim, 20)
	l.Addf(Cell, "/a@example.test", "%s is wrong", "a@example.test")
	all := l.All()
	if len(all) != 102 {
		t.Fatalf("got %d findings", len(all))
	}
	got := (&Error{Findings: all[100:]}).Error()
	want := "a.json: /[REDACTED_EMAIL]: [REDACTED_EMAIL] is wrong [curriculum.cell]\n" +
		"a.json: 50 more like these are not shown (150 in all) [curriculum.claim]"
	if got != want {
		t.Errorf("got %s", got)
	}
}
