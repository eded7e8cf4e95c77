package input

import (
	"io"
	"iter"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A Document is a document with the name of its file.
type Document struct {
	docfile.Document
	File string
	// Searched is set if the file was found in a directory or archive, and not named by the user.
	Searched bool
}

// Findings starts a list of what is wrong with the document.
func (d Document) Findings() *finding.List { return &finding.List{File: d.File, Document: d.Document} }

// Documents yields every document of the arguments, in order. It ends at the first error, a *finding.Error.
func Documents(stdin io.Reader, arguments ...string) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		fail := func(name string, err error) {
			yield(Document{}, &finding.Error{Findings: []finding.Finding{Finding(name, err)}})
		}
		lister := &Lister{Stdin: stdin}
		for _, argument := range arguments {
			files, err := lister.List(argument)
			if err != nil {
				fail(Name(argument), err)
				return
			}
			for _, file := range files {
				more, err := file.yieldDocuments(yield)
				if err != nil {
					fail(file.Name, err)
				}
				if err != nil || !more {
					return
				}
			}
		}
	}
}

// FirstDocuments returns at most limit of the file's documents.
func (f File) FirstDocuments(limit int) (documents []jsondoc.Value, err error) {
	_, err = f.yieldDocuments(func(d Document, _ error) bool {
		documents = append(documents, d.Value)
		return len(documents) < limit
	})
	return documents, err
}

func (f File) yieldDocuments(yield func(Document, error) bool) (more bool, err error) {
	if !f.HoldsDocuments() && (f.Err == nil || f.IsIrregular()) {
		return true, nil
	}
	if f.Err != nil {
		return false, f.Err
	}
	content, err := f.Open()
	if err != nil {
		return false, err
	}
	defer content.Close()
	for reader := docfile.NewReader(f.Name, content, f.Size); ; {
		doc, err := reader.Next(new(jsondoc.Parser))
		if err == io.EOF {
			return true, nil
		}
		if err != nil || !yield(Document{doc, f.Name, f.Path != ""}, nil) {
			return false, err
		}
	}
}
