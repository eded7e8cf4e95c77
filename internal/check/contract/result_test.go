package contract

import (
	"testing"

	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestABlockMustHoldItsTexts(t *testing.T) {
	for block, isSound := range map[string]bool{
		`{"type":"text","text":""}`: true, `{"type":"resource","resource":{"uri":"a:b"}}`: true, `{"type":"later"}`: true,
		`"hello"`: false, `{"type":"text"}`: false, `{"type":"resource","resource":"a:b"}`: false,
	} {
		answer, _ := jsondoc.Parse([]byte(`{"content":[` + block + `]}`))
		if err := CheckResult(answer); (err == nil) != isSound {
			t.Errorf("%s: got %v", block, err)
		}
	}
}
