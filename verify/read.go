package verify

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/supervisor/supervisor/internal/check/charter"
	"github.com/supervisor/supervisor/internal/check/coverage"
	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/finding"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/internal/check/limits"
	"github.com/supervisor/supervisor/internal/check/scrub"
	"github.com/supervisor/supervisor/internal/check/shape"
	"github.com/supervisor/supervisor/internal/check/signature"
	"github.com/supervisor/supervisor/schemas"
)

// A file is one that holds documents.
type file struct {
	input.File
	// spill has the skills that cannot be read from the file again.
	spill spill
	// searched marks one that was found and not named. Its JSON is skipped if it is well formed, but no artifact.
	searched bool
	// entries has its documents once it is read. If it could not be read to its end, the last says why.
	entries []*entry
}

func entriesOf(files []*file) (entries []*entry) {
	for _, f := range files {
		entries = append(entries, f.entries...)
	}
	return entries
}

// An entry is a subject in the making, with the facts that the later stages need of its document.
type entry struct {
	Subject
	// skipped says why it is no subject, if it is not.
	skipped string
	// absorbed marks a document that is reported as part of another.
	absorbed bool
	// hash is the content hash of any well-formed document, artifact or not.
	hash string

	pack     *charter.InvariantPack
	envelope *signature.Envelope
}

// bytesInFlight keeps a machine with many cores from holding many huge files at once.
const bytesInFlight = 256 << 20

// A reader spreads files, and the documents of a stream, over the cores.
type reader struct {
	workers errgroup.Group
	parsers sync.Pool
	// faulty counts the artifacts that have been found unverifiable.
	faulty atomic.Int64
}

// read parses each document of the files, and checks it as far as it can be without the others.
func read(files []*file) {
	r := &reader{parsers: sync.Pool{New: func() any { return new(jsondoc.Parser) }}}
	r.workers.SetLimit(runtime.GOMAXPROCS(0) + 1)
	memory := semaphore.NewWeighted(bytesInFlight)
	for _, f := range files {
		weight := min(max(f.Size, 0), bytesInFlight)
		_ = memory.Acquire(context.Background(), weight) // fails only when cancelled
		r.workers.Go(func() error {
			defer memory.Release(weight)
			f.entries = r.readFile(f)
			return nil
		})
	}
	_ = r.workers.Wait() // the workers record failures as entries, and return no error
}

func (r *reader) readFile(f *file) (entries []*entry) {
	content, err := f.Open()
	if err != nil {
		return []*entry{refused(finding.FromError(f.Name, err))}
	}
	defer content.Close()
	_, canSeek := content.(io.ReaderAt)
	docs, bufferInUse := docfile.NewReader(f.Name, content, f.Size), false
	defer func() {
		if !bufferInUse {
			docs.Recycle()
		}
	}()
	for {
		parser := r.parsers.Get().(*jsondoc.Parser)
		doc, err := docs.Next(parser)
		if err == nil && r.faulty.Load() >= limits.FaultyDocuments {
			err = limits.ErrFaultyDocuments
		}
		if err != nil {
			r.parsers.Put(parser)
			if err != io.EOF {
				return append(entries, refused(finding.FromError(f.Name, err)))
			}
			if len(entries) == 0 {
				return []*entry{nothingToVerify(f.Name, "")}
			}
			return entries
		}
		kind := schemas.Kind(shape.Identify(doc.Value))
		if last := len(entries) - 1; kind == "" && last >= 0 && entries[last].Kind == KindInput {
			r.parsers.Put(parser)
			continue // consecutive documents that are no artifacts share one finding
		}
		e := &entry{Subject: Subject{Kind: cmp.Or(kind, KindInput), File: f.Name, Line: doc.Line}}
		e.foundAsYAML = f.searched && doc.FromYAML
		entries = append(entries, e)
		staysOnDisk := kind == schemas.KindSkill && canSeek && f.Size > 0 && doc.FileOffset >= 0
		work := func() error {
			if e.check(doc, f, staysOnDisk); e.Kind != KindInput && !e.status().IsHonest() {
				r.faulty.Add(1)
			}
			if e.Kind == schemas.KindSkill || e.Kind == KindInput { // other kinds keep using the parser's memory
				r.parsers.Put(parser)
			}
			return nil
		}
		handedOff := (docs.More() || f.Size == 0) && r.workers.TryGo(work)
		if bufferInUse = bufferInUse || handedOff || !staysOnDisk; !handedOff {
			_ = work()
		}
	}
}

// recordHint is for input that is no evidence, as a trace is not.
const recordHint = "; an agent's logs go through `supervisor record --rules FILE` first"

// check has every rule that is about one document alone. Those of a curriculum need its skills: see [auditor.run].
func (e *entry) check(doc docfile.Document, f *file, staysOnDisk bool) {
	findings := &finding.List{File: e.File, Document: doc}
	switch e.Kind {
	case schemas.KindSkill:
		e.checkSkill(doc.Value, findings)
		load := fromFile(f.File, doc.FileOffset, len(doc.Raw()), e.ContentHash)
		if !staysOnDisk {
			load = f.spill.keep(doc.Raw())
		}
		e.Document = evidence.Stored(e.File, e.ContentHash, load)
		e.Document.Skill = evidence.FactsOf(doc.Value)
		for _, b := range e.Bugs {
			b.Document = e.Document
		}
	case schemas.KindCurriculum:
		e.hold(doc.Value, doc.Get("curriculum_id"))
		e.located = doc
	case schemas.KindCharter:
		e.hold(doc.Value, doc.Get("charter_id"))
		if c := charter.Check(doc.Value, findings); c != nil {
			e.Document.Charter, e.Coverage, e.Notes = c, newCoverage(coverage.NewTally(c)), coverage.Doubts(c)
			c.CheckBans(nil, findings)
		}
	case schemas.KindInvariantPack:
		e.hold(doc.Value, doc.Get("server_id"))
		e.pack = charter.CheckInvariantPack(doc.Value, findings)
	case schemas.KindSignature:
		e.hold(signature.Known(doc.Value), jsondoc.Value{})
		e.envelope = signature.Check(doc.Value, findings)
	default:
		if e.hash = doc.ContentHash().String(); f.searched {
			e.skipped = input.NoArtifact
		}
		hint := recordHint
		if doc.Kind() == jsondoc.Array {
			hint = "; to pass several, put them one after another, not in an array" + hint
		}
		findings.Addf(finding.NoArtifact, "", "the document is %s%s", shape.NoArtifact, hint)
	}
	if doc.Get("signature").Kind() == jsondoc.String {
		e.Notes = append(e.Notes, "its signature member lies outside the hash, and was not checked")
	}
	if e.Kind == schemas.KindSignature {
		e.hash = doc.Hash().String() // so that a pack has no room for the members that were ignored
	} else if e.Kind != KindInput {
		e.hash = e.ContentHash
		e.findUnhashed(doc.Value)
	}
	e.add(findings)
}

// hold identifies a document, and keeps it in memory.
func (e *entry) hold(doc, name jsondoc.Value) {
	e.Name, e.ContentHash = scrub.Message(name.Text()), doc.ContentHash().String()
	e.Document = evidence.Held(e.File, e.ContentHash, doc)
}

// fromBytes loads a skill whose bytes are kept, but not its index.
func fromBytes(raw []byte) func() (jsondoc.Value, error) {
	return func() (jsondoc.Value, error) { return jsondoc.Parse(raw) }
}

// fromFile loads a skill from its place in a file, provided that it still has the hash that was verified.
func fromFile(f input.File, offset int64, length int, hash string) func() (jsondoc.Value, error) {
	return func() (jsondoc.Value, error) {
		content, err := f.Open()
		if err != nil {
			return jsondoc.Value{}, err
		}
		defer content.Close()
		raw := make([]byte, length)
		n, _ := content.(io.ReaderAt).ReadAt(raw, offset) // a file that has become too short fails below
		if v, err := jsondoc.Parse(raw[:n]); err == nil && v.ContentHash().String() == hash {
			return v, nil
		}
		return jsondoc.Value{}, finding.Wrap(finding.RefusedReport, f.Name,
			fmt.Errorf("%s changed after it was verified", f.Name))
	}
}
