package scenario

import (
	"errors"
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/internal/check/expr"
)

const opener = "${"

// A template is text with formulas in it, cut into pieces.
type template []piece

// A piece is a formula, or else plain text.
type piece struct {
	text    string
	formula *expr.Formula
}

func parseTemplate(text string, names expr.Names) (t template, err error) {
	for text != "" {
		before, rest, found := strings.Cut(text, opener)
		if plain, escaped := strings.CutSuffix(before, "$"); found && escaped {
			t, text = append(t, piece{text: plain + opener}), rest
			continue
		}
		if before != "" {
			t = append(t, piece{text: before})
		}
		if !found {
			break
		}
		end := closingBrace(rest)
		if end < 0 {
			return nil, errors.New("a ${ is never closed")
		}
		formula, err := expr.CompileFormula(rest[:end], names)
		if err != nil {
			return nil, fmt.Errorf("${%s} does not compile: %w", rest[:end], err)
		}
		t, text = append(t, piece{formula: formula}), rest[end+1:]
	}
	return t, nil
}

// closingBrace finds the brace that ends a formula, passing over CEL's own maps and strings. It is -1 if none does.
func closingBrace(text string) int {
	depth, quote, raw := 0, byte(0), false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\' && !raw:
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote, raw = c, i > 0 && (text[i-1] == 'r' || text[i-1] == 'R')
		case c == '{':
			depth++
		case c == '}' && depth == 0:
			return i
		case c == '}':
			depth--
		}
	}
	return -1
}
