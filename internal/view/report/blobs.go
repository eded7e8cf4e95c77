package report

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/supervisor/supervisor/internal/check/evidence"
	"github.com/supervisor/supervisor/internal/check/jsondoc"
)

// A blob is the id of the page's element that holds a document.
type blob string

// blobs holds each document once, as a line of JSON, gzipped and in base64.
type blobs struct {
	Content map[blob]string
	lines   map[blob][]byte
	packer
}

func (b *blobs) addDocument(verified *evidence.Document) (blob, error) {
	v, err := verified.Load()
	if err != nil {
		return "", err
	}
	return b.add(v)
}

func (b *blobs) add(v jsondoc.Value) (blob, error) {
	document := v.Raw()
	if bytes.ContainsAny(document, "\r\n") {
		var line bytes.Buffer
		if err := json.Compact(&line, document); err != nil { // it drops only the space between tokens
			return "", err
		}
		document = line.Bytes()
	}
	id := blob(fmt.Sprintf("doc-%x", sha256.Sum256(document)))
	if b.Content == nil {
		b.Content, b.lines = map[blob]string{}, map[blob][]byte{}
	}
	b.lines[id] = document
	b.Content[id] = base64.RawURLEncoding.EncodeToString(b.pack(document)) // HTML escapes nothing in this alphabet
	return id, nil
}

// A packer gzips documents. It reuses one compressor, which costs more to set up than a small skill does to pack.
type packer struct{ writer *gzip.Writer }

func (p *packer) pack(data []byte) []byte {
	var packed bytes.Buffer
	if p.writer == nil {
		p.writer, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed)
	}
	p.writer.Reset(&packed)
	_, _ = p.writer.Write(data) // a buffer takes every write
	_ = p.writer.Close()
	return packed.Bytes()
}
