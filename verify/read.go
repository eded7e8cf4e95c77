package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/check/signature"
	"github.com/supervisor/supervisor/schemas"
)

// An entry is one document, checked as far as it can be without the others.
type entry struct {
	Subject
	skipped bool
	// absorbed marks a document that is reported as part of another.
	absorbed bool

	skill      *skillSummary
	curriculum *docfile.Document
	pack       *charter.InvariantPack
	envelope   *signature.Envelope
}

// bytesInFlight keeps a machine with many cores from holding many huge files at once.
const bytesInFlight = 256 << 20

// A reader spreads files, and the documents of a stream, over the cores.
type reader struct {
	workers errgroup.Group
	parsers sync.Pool
}

func readAll(inputs []Input) [][]*entry {
	r := &reader{parsers: sync.Pool{New: func() any { return new(jsondoc.Parser) }}}
	r.workers.SetLimit(runtime.GOMAXPROCS(0) + 1)
	memory := semaphore.NewWeighted(bytesInFlight)
	byFile := make([][][]*entry, len(inputs))
	for i, input := range inputs {
		byFile[i] = make([][]*entry, len(input.Files))
		for f, file := range input.Files {
			weight := min(max(file.Size, 0), bytesInFlight)
			_ = memory.Acquire(context.Background(), weight) // fails only when cancelled
			r.workers.Go(func() error {
				defer memory.Release(weight)
				byFile[i][f] = r.readFile(file)
				return nil
			})
		}
	}
	_ = r.workers.Wait() // the workers record failures as entries, and return no error
	byInput := make([][]*entry, len(inputs))
	for i, files := range byFile {
		byInput[i] = slices.Concat(files...)
	}
	return byInput
}

func (r *reader) readFile(file File) (entries []*entry) {
	content, err := file.Open()
	if err != nil {
		return []*entry{refused(file.Name, err)}
	}
	defer content.Close()
	_, canReread := content.(io.ReaderAt)
	handedOff := false
	docs := docfile.NewReader(file.Name, content, file.Size)
	defer func() {
		// Nothing points into the bytes of a lone skill that has been checked and can be read again.
		if !handedOff && len(entries) == 1 && entries[0].source != nil && entries[0].source.kept == nil {
			docs.Recycle()
		}
	}()
	for {
		parser := r.parsers.Get().(*jsondoc.Parser)
		doc, err := docs.Next(parser)
		if err != nil {
			r.parsers.Put(parser)
			if err == io.EOF && len(entries) > 0 {
				return entries
			}
			last := &entry{Subject: *nothingToVerify(file.Name)}
			if err != io.EOF {
				last = refused(file.Name, err)
			}
			return append(entries, last)
		}
		kind := schemas.Kind(shape.Identify(doc.Value))
		if last := len(entries) - 1; kind == "" && last >= 0 && entries[last].Kind == KindInput {
			r.parsers.Put(parser)
			continue // consecutive documents that are no artifacts share one finding
		}
		e := &entry{Subject: Subject{Kind: cmp.Or(kind, KindInput), File: file.Name, Line: doc.Line}}
		e.foundAsYAML = file.Searched && doc.FromYAML
		entries = append(entries, e)
		e.source = &source{kept: doc.Raw()}
		if kind == schemas.KindSkill && canReread && file.Size > 0 && doc.FileOffset >= 0 {
			e.source = &source{file: file, offset: doc.FileOffset, length: len(doc.Raw())}
		}
		work := func() error {
			e.check(doc, file.Searched)
			if e.Kind == schemas.KindSkill || e.Kind == KindInput { // other kinds keep using the parser's memory
				r.parsers.Put(parser)
			}
			return nil
		}
		if (docs.More() || file.Size == 0) && r.workers.TryGo(work) {
			handedOff = true
		} else {
			_ = work()
		}
	}
}

func refused(name string, err error) *entry {
	e := &entry{Subject: Subject{Kind: KindInput, File: name}}
	e.AddFindings(Finding(finding.FromError(name, err)))
	return e
}

func (e *entry) check(doc docfile.Document, searched bool) {
	findings := &finding.List{File: e.File, Document: doc}
	switch e.Kind {
	case schemas.KindSkill:
		e.checkSkill(doc.Value, findings)
		e.source.hash = e.ContentHash
	case schemas.KindCurriculum:
		e.identify(doc.Value, "curriculum_id")
		e.curriculum = &doc
	case schemas.KindCharter:
		e.identify(doc.Value, "charter_id")
		if c := charter.Check(doc.Value, findings); c != nil {
			e.Coverage, e.Notes = newCoverage(coverage.NewTally(c)), coverage.Doubts(c)
		}
	case schemas.KindInvariantPack:
		e.identify(doc.Value, "server_id")
		e.pack = charter.CheckInvariantPack(doc.Value, findings)
	case schemas.KindSignature:
		e.ContentHash, e.envelope = doc.ContentHash().String(), signature.Check(doc.Value, findings)
	default:
		e.source, e.skipped = nil, searched
		hint := ""
		if doc.Kind() == jsondoc.Array {
			hint = "; to pass several, put them one after another, not in an array"
		}
		findings.Addf(finding.NoArtifact, "", "the document is %s%s", shape.NoArtifact, hint)
	}
	if doc.Get("signature").Kind() == jsondoc.String {
		e.Notes = append(e.Notes, "its signature member lies outside the hash, and was not checked")
	}
	if e.Kind != KindInput {
		e.findUnhashed(doc.Value)
	}
	e.conclude(findings)
}

func (e *entry) identify(doc jsondoc.Value, idKey string) {
	e.Name, e.ContentHash = scrub.Message(doc.Get(idKey).Text()), doc.ContentHash().String()
}

// A source is a document's bytes, or the place to find them again.
type source struct {
	kept []byte

	file   File
	offset int64
	length int
	hash   string
}

func (s *source) bytes() ([]byte, error) {
	if s != nil && s.kept != nil {
		return slices.Clone(s.kept), nil
	}
	v, err := s.value()
	return v.Raw(), err
}

func (s *source) value() (jsondoc.Value, error) {
	if s == nil {
		return jsondoc.Value{}, finding.Wrap(finding.RefusedReport, "", errors.New("the subject has no document"))
	}
	if s.kept != nil {
		return jsondoc.Parse(s.kept)
	}
	data, err := s.unchecked()
	if err != nil {
		return jsondoc.Value{}, err
	}
	if v, err := jsondoc.Parse(data); err == nil && v.ContentHash().String() == s.hash {
		return v, nil
	}
	return jsondoc.Value{}, finding.Wrap(finding.RefusedReport, s.file.Name,
		fmt.Errorf("%s changed after it was verified", s.file.Name))
}

// unchecked returns the bytes that are now in the document's place, or none if the file has become too short.
func (s *source) unchecked() ([]byte, error) {
	if s.kept != nil {
		return s.kept, nil
	}
	content, err := s.file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	data := make([]byte, s.length)
	if at, ok := content.(io.ReaderAt); ok {
		if n, _ := at.ReadAt(data, s.offset); n == len(data) {
			return data, nil
		}
	}
	return nil, nil
}
