package pack

import (
	"crypto/sha256"
	"io"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/check/docfile"
	"github.com/supervisor/supervisor/internal/check/input"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
	"github.com/supervisor/supervisor/verify"
)

// readDocuments returns a file's first document, and the content hashes of at most limit. It fails if there is none.
func readDocuments(f input.File, limit int) (first jsondoc.Value, hashes []string, err error) {
	content, err := f.Open()
	if err != nil {
		return first, nil, err
	}
	defer content.Close()
	parser := new(jsondoc.Parser)
	for reader := docfile.NewReader(f.Name, content, f.Size); len(hashes) < limit; {
		doc, err := reader.Next(parser)
		switch {
		case err == io.EOF && len(hashes) == 0:
			return first, nil, &docfile.Error{File: f.Name, Cause: "it holds no document"}
		case err == io.EOF:
			return first, hashes, nil
		case err != nil:
			return jsondoc.Value{}, nil, err
		case len(hashes) == 0:
			first, parser = doc.Value, new(jsondoc.Parser) // the old one holds its index
		}
		hashes = append(hashes, doc.ContentHash().String())
	}
	return first, hashes, nil
}

// A rereader reads a verified skill from its own file in order to compile it, and notes what comparing that file and
// checking its signature need to know. So the file is read once for all three. It is safe for concurrent use.
type rereader struct {
	// isSigned says whether any file's digest will be needed.
	isSigned bool
	sole     sync.Map // a file's Name to its soleDocument
}

// A soleDocument is all that a file was found to hold.
type soleDocument struct {
	hash string
	// written is the digest of the file that pack writes for the document, if the rereader isSigned.
	written [sha256.Size]byte
}

// bundles returns a function that gives the way to read a skill of a pack with these files.
func (r *rereader) bundles(files []input.File) func(*verify.ListedSkill) document {
	unclaimed := map[string]input.File{}
	for _, f := range files {
		if strings.HasSuffix(f.Path, bundleFile) {
			unclaimed[f.Name] = f
		}
	}
	return func(skill *verify.ListedSkill) document {
		f, found := unclaimed[skill.File]
		if !found {
			return listedSkill(skill).document
		}
		delete(unclaimed, skill.File) // a file that holds many skills must not be read whole for each
		return r.from(f, listedSkill(skill).document)
	}
}

// from returns a document that is read from f if it is all that f holds, and otherwise as before.
func (r *rereader) from(f input.File, d document) document {
	return document{d.hash, func() (jsondoc.Value, error) {
		v, hashes, err := readDocuments(f, 2)
		if err != nil || len(hashes) > 1 || hashes[0] != d.hash {
			return d.value()
		}
		found := soleDocument{hash: d.hash}
		if r.isSigned {
			found.written = sha256.Sum256(appendDocument(nil, v))
		}
		r.sole.Store(f.Name, found)
		return v, nil
	}}
}

// confirms reports whether got has been read, and held just what is wanted.
func (r *rereader) confirms(got input.File, want file) (soleDocument, bool) {
	stored, _ := r.sole.Load(got.Name)
	found, wasRead := stored.(soleDocument)
	return found, wasRead && !want.whole && len(want.documents) == 1 && want.documents[0].hash == found.hash
}
