package docfile_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

func TestAPipeYieldsALineWithoutWaitingForTheNext(t *testing.T) {
	readTooFar := errors.New("read past the first line")
	pipe := io.MultiReader(strings.NewReader(`{"first":"document"}`+"\n"), iotest.ErrReader(readTooFar))
	r := docfile.NewReader("stdin", pipe, 0)
	if doc, err := r.Next(new(jsondoc.Parser)); err != nil || !doc.Get("first").Is("document") {
		t.Fatalf("got %s, %v", doc.Raw(), err)
	}
}
